; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck --check-prefixes=SCALAR
; RUN: wavelens llc -mcpu=gfx900 --set combine.reassociate=guarded %s | FileCheck --check-prefixes=GUARDED
; RUN: wavelens llc -mcpu=gfx900 -mattr=+dl-insts %s | FileCheck --check-prefixes=XNOR
; SCALAR-COUNT-6: s_not_b32
; GUARDED-COUNT-6: v_not_b32
; XNOR-COUNT-6: v_xnor_b32
; RUN: wavelens opt -passes=combine --remarks %s
; RUN: wavelens opt -passes=combine --set combine.reassociate=guarded --function notu_d --remarks %s
; RUN: not wavelens opt -passes=combine --set combine.reassociate=unguarded --function not_of_du --remarks -disable-output %s
; RUN: wavelens opt -passes=combine --set combine.reassociate=unguarded --disable constant-outward --function not_of_du --remarks -disable-output %s

; Every way to write ~(u ^ d) with two xors, i32.
; inreg arguments (%u, %u2) are uniform; the others (%d, %d2) are divergent.
target triple = "amdgcn-amd-amdhsa"

define i32 @not_of_du(i32 inreg %u, i32 %d) {
  %t = xor i32 %d, %u
  %r = xor i32 %t, -1
  ret i32 %r
}

define i32 @not_of_ud(i32 inreg %u, i32 %d) {
  %t = xor i32 %u, %d
  %r = xor i32 %t, -1
  ret i32 %r
}

define i32 @notu_d(i32 inreg %u, i32 %d) {
  %t = xor i32 %u, -1
  %r = xor i32 %t, %d
  ret i32 %r
}

define i32 @d_notu(i32 inreg %u, i32 %d) {
  %t = xor i32 %u, -1
  %r = xor i32 %d, %t
  ret i32 %r
}

define i32 @notd_u(i32 inreg %u, i32 %d) {
  %t = xor i32 %d, -1
  %r = xor i32 %t, %u
  ret i32 %r
}

define i32 @u_notd(i32 inreg %u, i32 %d) {
  %t = xor i32 %d, -1
  %r = xor i32 %u, %t
  ret i32 %r
}
