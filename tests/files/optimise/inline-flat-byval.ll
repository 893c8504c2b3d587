; The copy is on the stack, whatever the argument's address space.
; RUN: wavelens opt -passes=always-inline %s | FileCheck
; RUN: wavelens check -mcpu=gfx900 -passes=always-inline %s | FileCheck --check-prefixes=SAME
; CHECK: alloca [2 x i32], align 4, addrspace(5)
; CHECK-NEXT: addrspacecast
; SAME: no difference
target triple = "amdgcn-amd-amdhsa"
define internal i32 @f(ptr byval([2 x i32]) %p, i32 %i) alwaysinline {
  %q = getelementptr i32, ptr %p, i32 %i
  store i32 7, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define amdgpu_kernel void @k(ptr %o, i32 %n) {
  %i = and i32 %n, 1
  %v = call i32 @f(ptr byval([2 x i32]) %o, i32 %i)
  %r = getelementptr i32, ptr %o, i32 4
  store i32 %v, ptr %r
  ret void
}
