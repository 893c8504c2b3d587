; RUN: wavelens opt -passes=aggressive-instcombine --remarks -disable-output %s
; RUN: wavelens opt -passes=aggressive-instcombine --function min_then_max %s

; Which clamps the fold recognises, on a target where i32 saturation is cheap.
target triple = "aarch64"

; Upper bound first.
define i64 @min_then_max(float %x) {
  %i = fptosi float %x to i64
  %t = call i64 @llvm.smin.i64(i64 %i, i64 2147483647)
  %r = call i64 @llvm.smax.i64(i64 %t, i64 -2147483648)
  ret i64 %r
}

; Lower bound first.
define i64 @max_then_min(float %x) {
  %i = fptosi float %x to i64
  %t = call i64 @llvm.smax.i64(i64 %i, i64 -2147483648)
  %r = call i64 @llvm.smin.i64(i64 %t, i64 2147483647)
  ret i64 %r
}

; Compare and select instead of the intrinsics.
define i64 @selects(float %x) {
  %i = fptosi float %x to i64
  %a = icmp slt i64 %i, 2147483647
  %t = select i1 %a, i64 %i, i64 2147483647
  %b = icmp sgt i64 %t, -2147483648
  %r = select i1 %b, i64 %t, i64 -2147483648
  ret i64 %r
}

; Constant as the first operand.
define i64 @constant_first(float %x) {
  %i = fptosi float %x to i64
  %t = call i64 @llvm.smin.i64(i64 2147483647, i64 %i)
  %r = call i64 @llvm.smax.i64(i64 -2147483648, i64 %t)
  ret i64 %r
}

; Lower bound is off by one.
define i64 @symmetric(float %x) {
  %i = fptosi float %x to i64
  %t = call i64 @llvm.smin.i64(i64 %i, i64 2147483647)
  %r = call i64 @llvm.smax.i64(i64 %t, i64 -2147483647)
  ret i64 %r
}

; Clamp to 0 .. 2^32-1.
define i64 @unsigned_range(float %x) {
  %i = fptosi float %x to i64
  %t = call i64 @llvm.smin.i64(i64 %i, i64 4294967295)
  %r = call i64 @llvm.smax.i64(i64 %t, i64 0)
  ret i64 %r
}

; Unsigned conversion with an upper bound.
define i64 @from_fptoui(float %x) {
  %i = fptoui float %x to i64
  %r = call i64 @llvm.umin.i64(i64 %i, i64 4294967295)
  ret i64 %r
}

; The conversion has a second use.
define i64 @convert_used_twice(float %x, ptr %p) {
  %i = fptosi float %x to i64
  %t = call i64 @llvm.smin.i64(i64 %i, i64 2147483647)
  %r = call i64 @llvm.smax.i64(i64 %t, i64 -2147483648)
  store i64 %i, ptr %p
  ret i64 %r
}

; The inner bound has a second use.
define i64 @inner_used_twice(float %x, ptr %p) {
  %i = fptosi float %x to i64
  %t = call i64 @llvm.smin.i64(i64 %i, i64 2147483647)
  %r = call i64 @llvm.smax.i64(i64 %t, i64 -2147483648)
  store i64 %t, ptr %p
  ret i64 %r
}

; A 12-bit range.
define i64 @odd_width(float %x) {
  %i = fptosi float %x to i64
  %t = call i64 @llvm.smin.i64(i64 %i, i64 2047)
  %r = call i64 @llvm.smax.i64(i64 %t, i64 -2048)
  ret i64 %r
}

declare i64 @llvm.smin.i64(i64, i64)
declare i64 @llvm.smax.i64(i64, i64)
declare i64 @llvm.umin.i64(i64, i64)
