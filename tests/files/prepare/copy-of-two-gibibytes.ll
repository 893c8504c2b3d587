; An i32 length is unsigned, and an i32 index is not.
; RUN: wavelens opt -passes=pre-isel-intrinsic-lowering %s | FileCheck
; CHECK: zext i32
; CHECK-NOT: getelementptr {{.*}}, i32 %
target triple = "amdgcn-amd-amdhsa"
declare void @llvm.memmove.p1.p1.i32(ptr addrspace(1), ptr addrspace(1), i32, i1)
define amdgpu_kernel void @k(ptr addrspace(1) %o) {
  %d = getelementptr i8, ptr addrspace(1) %o, i64 4
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) %d, ptr addrspace(1) %o, i32 -2147483644, i1 false)
  ret void
}
