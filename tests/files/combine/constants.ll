; RUN: wavelens opt -passes=combine %s
; RUN: wavelens opt -passes=combine --set combine.reassociate=extended --function sign_bit %s

; Constants other than -1, and a constant in place of the uniform value.
; inreg arguments (%u, %u2) are uniform; the others (%d, %d2) are divergent.
target triple = "amdgcn-amd-amdhsa"

define i32 @inline_const(i32 inreg %u, i32 %d) {
  %t = xor i32 %d, %u
  %r = xor i32 %t, 21
  ret i32 %r
}

define i32 @literal_const(i32 inreg %u, i32 %d) {
  %t = xor i32 %d, %u
  %r = xor i32 %t, 70000
  ret i32 %r
}

define i32 @xnor_with_const(i32 inreg %u, i32 %d) {
  %t = xor i32 %d, 70000
  %r = xor i32 %t, -1
  ret i32 %r
}

define i32 @allones_first(i32 inreg %u, i32 %d) {
  %t = xor i32 %d, %u
  %r = xor i32 -1, %t
  ret i32 %r
}

define i32 @sign_bit(i32 inreg %u, i32 %d) {
  %t = xor i32 %d, %u
  %r = xor i32 %t, -2147483648
  ret i32 %r
}

define i64 @wide_const(i64 inreg %u, i64 %d) {
  %t = xor i64 %d, %u
  %r = xor i64 %t, 21474906480
  ret i64 %r
}

define i64 @low_half_not(i64 inreg %u, i64 %d) {
  %t = xor i64 %d, %u
  %r = xor i64 %t, 4294967295
  ret i64 %r
}
