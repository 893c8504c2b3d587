; Each rule does its part, and none does when it is switched off.
; RUN: wavelens opt -passes=instcombine,simplifycfg %s | FileCheck --check-prefixes=ON
; RUN: wavelens opt -passes=instcombine,simplifycfg --disable merge-offsets,resolve-query,branch-to-select,skip-empty-block %s | FileCheck --check-prefixes=OFF
target triple = "amdgcn-amd-amdhsa"

; ON-LABEL: @offsets
; ON: getelementptr i8, ptr %p, i64 12
; OFF-LABEL: @offsets
; OFF: getelementptr i8, ptr %a, i64 8
define ptr @offsets(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 4
  %b = getelementptr i8, ptr %a, i64 8
  ret ptr %b
}

; ON-LABEL: @query
; ON: ret i32 %x
; OFF-LABEL: @query
; OFF: ret i32 %hinted
define i32 @query(i32 %x) {
  %hinted = call i32 @llvm.expect.i32(i32 %x, i32 0)
  ret i32 %hinted
}

; ON-LABEL: @triangle
; ON: select i1 %c, i32 %y, i32 %x
; OFF-LABEL: @triangle
; OFF: br i1 %c
define i32 @triangle(i1 %c, i32 %x) {
entry:
  br i1 %c, label %then, label %join
then:
  %y = xor i32 %x, 5
  br label %join
join:
  %r = phi i32 [ %y, %then ], [ %x, %entry ]
  ret i32 %r
}

; ON-LABEL: @detour
; ON: br i1 %c, label %end, label %work
; OFF-LABEL: @detour
; OFF: br i1 %c, label %empty, label %work
define void @detour(i1 %c, ptr %p) {
entry:
  br i1 %c, label %empty, label %work
empty:
  br label %end
work:
  store i32 1, ptr %p
  br label %end
end:
  ret void
}

declare i32 @llvm.expect.i32(i32, i32)
