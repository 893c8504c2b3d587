; In the sized form of a TBAA tag the fourth operand is a size, and 1 does not mean that the memory is constant.
; RUN: wavelens opt -passes=early-cse %s | FileCheck
; CHECK: %b = load
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %o, ptr addrspace(1) %p, i32 %n) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr i8, ptr addrspace(1) %p, i32 %t
  %m = and i32 %t, 1023
  %q2 = getelementptr i8, ptr addrspace(1) %p, i32 %m
  %a = load i8, ptr addrspace(1) %q, !tbaa !2
  %a1 = add i8 %a, 1
  store i8 %a1, ptr addrspace(1) %q2, !tbaa !2
  %b = load i8, ptr addrspace(1) %q, !tbaa !2
  %r = getelementptr i8, ptr addrspace(1) %o, i32 %t
  store i8 %b, ptr addrspace(1) %r
  ret void
}
!0 = !{!"Simple C++ TBAA"}
!1 = !{!0, i64 1, !"omnipotent char"}
!2 = !{!1, !1, i64 0, i64 1}
