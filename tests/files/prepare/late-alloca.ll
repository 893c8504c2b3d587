; RUN: wavelens opt -passes=pre-isel-intrinsic-lowering %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

; Splitting the entry block leaves its stack variables in it.
; CHECK: %late = alloca
; CHECK-NEXT: br label %transfer.loop
define void @late(ptr addrspace(1) %p) {
  call void @llvm.memset.p1.i64(ptr addrspace(1) %p, i8 0, i64 300, i1 false)
  %late = alloca i32, addrspace(5)
  store volatile i32 0, ptr addrspace(5) %late
  ret void
}

declare void @llvm.memset.p1.i64(ptr addrspace(1), i8, i64, i1)
