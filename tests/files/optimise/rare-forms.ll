; Rare forms that the passes must leave valid.
; RUN: wavelens opt -passes=licm,instcombine,always-inline,amdgpu-waterfall -verify-each %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @pads_stay(
; CHECK: c:
; CHECK-NEXT: cleanuppad
declare void @g()
declare i32 @p(...)
define void @pads_stay() personality ptr @p {
e:
  br label %l
l:
  invoke void @g() to label %l unwind label %c
c:
  %t = cleanuppad within none []
  cleanupret from %t unwind label %c2
c2:
  %s = catchswitch within none [label %h] unwind to caller
h:
  %u = catchpad within %s []
  catchret from %u to label %l
}

; CHECK-LABEL: @bundle(
; CHECK: @llvm.smin.i32(i32 %p, i32 1) [ "x"(i32 %q) ]
define i32 @bundle(i32 %p, i32 %q) {
  %c = call i32 @llvm.smin.i32(i32 1, i32 %p) [ "x"(i32 %q) ]
  ret i32 %c
}

define internal i32 @id(i32 %x) alwaysinline { ret i32 %x }
define i32 @own_result(i32 %a) {
  ret i32 %a
dead:
  %x = call i32 @id(i32 %x)
  %y = add i32 %x, 1
  ret i32 %y
}

; CHECK-LABEL: @waterfall_with_tokens(
; CHECK: llvm.experimental.convergence.anchor
define void @waterfall_with_tokens(ptr %f) convergent {
  %t = call token @llvm.experimental.convergence.entry()
  call void %f() convergent [ "convergencectrl"(token %t) ]
  ret void
}
