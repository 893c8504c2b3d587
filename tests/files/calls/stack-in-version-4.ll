; Version 4 cannot mark the stack as dynamic, so the kernel must ask for room.
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck
; CHECK: no difference
; CHECK-NOT: not checked
target triple = "amdgcn-amd-amdhsa"
define void @f(ptr addrspace(1) %out) noinline {
  %slot = alloca [16 x i32], addrspace(5)
  store volatile i32 7, ptr addrspace(5) %slot
  %v = load volatile i32, ptr addrspace(5) %slot
  store i32 %v, ptr addrspace(1) %out
  ret void
}
@table = addrspace(1) global ptr @f
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %f = load volatile ptr, ptr addrspace(1) @table
  call void %f(ptr addrspace(1) %out)
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 400}
