; A length that is a constant expression may be zero.
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck
; CHECK: no difference
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %o) {
  call void @llvm.memset.p1.i64(ptr addrspace(1) %o, i8 1, i64 ptrtoint (ptr getelementptr ([0 x i8], ptr null, i32 1) to i64), i1 false)
  ret void
}
