; Every lane moves the same bytes, so the kernel has no one right result once the copy is a loop.
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck
; CHECK: not checked: {{.*}} no one right result
target triple = "amdgcn-amd-amdhsa"
declare void @llvm.memmove.p1.p1.i32(ptr addrspace(1), ptr addrspace(1), i32, i1)
define amdgpu_kernel void @k(ptr addrspace(1) %o) {
  %d = getelementptr i8, ptr addrspace(1) %o, i64 4
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) %d, ptr addrspace(1) %o, i32 300, i1 false)
  ret void
}
