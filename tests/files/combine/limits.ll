; RUN: wavelens opt -passes=combine --remarks -disable-output %s
; RUN: wavelens opt -passes=combine --set combine.reassociate=extended --function narrow %s

; Where the regrouping does not apply, and longer chains.
; inreg arguments (%u, %u2) are uniform; the others (%d, %d2) are divergent.
target triple = "amdgcn-amd-amdhsa"

define i32 @both_divergent(i32 inreg %u, i32 %d, i32 %d2) {
  %t = xor i32 %d, %d2
  %r = xor i32 %t, -1
  ret i32 %r
}

define i64 @both_divergent64(i64 inreg %u, i64 %d, i64 %d2) {
  %t = xor i64 %d, %d2
  %r = xor i64 %t, -1
  ret i64 %r
}

define i32 @both_uniform(i32 inreg %u, i32 %d, i32 inreg %u2) {
  %t = xor i32 %u, %u2
  %r = xor i32 %t, -1
  ret i32 %r
}

define i32 @inner_used_twice(i32 inreg %u, i32 %d, ptr addrspace(1) %p) {
  %t = xor i32 %d, %u
  %r = xor i32 %t, -1
  store i32 %t, ptr addrspace(1) %p
  ret i32 %r
}

define i32 @two_uniform(i32 inreg %u, i32 %d, i32 inreg %u2) {
  %t = xor i32 %u, %d
  %t2 = xor i32 %t, %u2
  %r = xor i32 %t2, -1
  ret i32 %r
}

define i16 @narrow(i16 inreg %u, i16 %d) {
  %t = xor i16 %d, %u
  %r = xor i16 %t, -1
  ret i16 %r
}
