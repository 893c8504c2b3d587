; A load named %free may pass the writes that follow it, and one named %pinned may not.
; RUN: wavelens opt -passes=sink --remarks -disable-output %s
target triple = "amdgcn-amd-amdhsa"

define i32 @offsets(ptr addrspace(1) %p, i64 %i, i64 %j, i1 %c) {
entry:
  %written = getelementptr [2 x i32], ptr addrspace(1) %p, i64 %i, i64 0
  %odd = getelementptr [2 x i32], ptr addrspace(1) %p, i64 %j, i64 1
  %even = getelementptr [2 x i32], ptr addrspace(1) %p, i64 %j, i64 0
  %free = load i32, ptr addrspace(1) %odd
  %pinned = load i32, ptr addrspace(1) %even
  store i32 0, ptr addrspace(1) %written
  br i1 %c, label %use, label %exit
use:
  %sum = add i32 %free, %pinned
  ret i32 %sum
exit:
  ret i32 0
}

define i32 @spaces(ptr addrspace(1) %global, ptr %flat, ptr addrspace(3) %lds, i1 %c) {
entry:
  %free = load i32, ptr addrspace(1) %global
  %pinned = load i32, ptr %flat
  store i32 0, ptr addrspace(3) %lds
  br i1 %c, label %use, label %exit
use:
  %sum = add i32 %free, %pinned
  ret i32 %sum
exit:
  ret i32 0
}

; A barrier shows what other work-items wrote, even through a noalias pointer.
define i32 @barrier(ptr addrspace(1) noalias %p, ptr addrspace(4) %constant, i1 %c) {
entry:
  %free = load i32, ptr addrspace(4) %constant
  %pinned = load i32, ptr addrspace(1) %p
  call void @llvm.amdgcn.s.barrier()
  br i1 %c, label %use, label %exit
use:
  %sum = add i32 %free, %pinned
  ret i32 %sum
exit:
  ret i32 0
}

define i32 @promises(ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(1) noalias %own, i1 %c) {
entry:
  %free.by.type = load i32, ptr addrspace(1) %p, !tbaa !3
  %free.by.scope = load i32, ptr addrspace(1) %p, !alias.scope !8
  %free.by.argument = load i32, ptr addrspace(1) %own
  %pinned = load i32, ptr addrspace(1) %p, !tbaa !9
  store float 0.0, ptr addrspace(1) %q, !tbaa !5, !noalias !8
  br i1 %c, label %use, label %exit
use:
  %a = add i32 %free.by.type, %free.by.scope
  %b = add i32 %free.by.argument, %pinned
  %sum = add i32 %a, %b
  ret i32 %sum
exit:
  ret i32 0
}

!0 = !{!"types"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!2, !2, i64 0}
!4 = !{!"float", !1, i64 0}
!5 = !{!4, !4, i64 0}
!6 = distinct !{!6}
!7 = distinct !{!7, !6}
!8 = !{!7}
!9 = !{!1, !1, i64 0}
