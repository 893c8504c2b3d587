; RUN: wavelens llc -mcpu=gfx1030 %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: outside_its_range:
; CHECK: v_and_b32_e32 v{{[0-9]+}}, 7,
define amdgpu_kernel void @outside_its_range(ptr addrspace(1) %p, ptr addrspace(1) %o) {
  store volatile i32 1000, ptr addrspace(1) %p
  %v = load volatile i32, ptr addrspace(1) %p, !range !0
  %f = freeze i32 %v
  %a = and i32 %f, 7
  store i32 %a, ptr addrspace(1) %o
  ret void
}
!0 = !{i32 0, i32 8}

; CHECK-LABEL: wide_poison:
; CHECK-COUNT-2: global_store_dwordx4
define amdgpu_kernel void @wide_poison(ptr addrspace(1) %p, ptr addrspace(1) %o) {
  %f = freeze i128 poison
  store i128 %f, ptr addrspace(1) %p
  store i128 %f, ptr addrspace(1) %o
  ret void
}
