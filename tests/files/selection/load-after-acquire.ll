; The acquire invalidates the vector cache alone, so a scalar load after it could be stale.
; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

; CHECK: buffer_wbinvl1_vol
; CHECK: global_load_dword
; CHECK: global_store_dword
define amdgpu_kernel void @consume(ptr addrspace(1) %flag, ptr addrspace(1) %data, ptr addrspace(1) %out) {
entry:
  br label %wait
wait:
  %state = load atomic i32, ptr addrspace(1) %flag acquire, align 4
  %is_empty = icmp eq i32 %state, 0
  br i1 %is_empty, label %wait, label %read
read:
  %value = load i32, ptr addrspace(1) %data
  store i32 %value, ptr addrspace(1) %out
  ret void
}
