; V1 is v1.
; RUN: wavelens explain %s %up | FileCheck
; CHECK: %up is divergent
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %up = call i32 asm "v_mbcnt_lo_u32_b32 $0, -1, 0", "={V1}"()
  %m = mul i32 %up, 77
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  store i32 %m, ptr addrspace(1) %p
  ret void
}
