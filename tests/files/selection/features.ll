; With no processor, every optional feature is off, and each one changes the code.
; RUN: wavelens llc %s | FileCheck --check-prefixes=BASE
; RUN: wavelens llc -mattr=+16-bit-insts,+mad64_32,+vop3p %s | FileCheck --check-prefixes=WITH
target triple = "amdgcn-amd-amdhsa"

; BASE-LABEL: halves:
; BASE: v_cvt_f32_f16
; BASE: v_add_f32
; WITH-LABEL: halves:
; WITH: v_add_f16
define half @halves(half %a, half %b) {
  %r = fadd half %a, %b
  ret half %r
}

; BASE-LABEL: shorts:
; BASE-NOT: v_pk_
; BASE: v_add_u32
; WITH-LABEL: shorts:
; WITH: v_pk_add_u16
define <2 x i16> @shorts(<2 x i16> %a, <2 x i16> %b) {
  %r = add <2 x i16> %a, %b
  ret <2 x i16> %r
}

; BASE-LABEL: wide_product:
; BASE: v_mul_hi_u32
; WITH-LABEL: wide_product:
; WITH: v_mad_u64_u32
define i64 @wide_product(i32 %a, i32 %b) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %r = mul i64 %x, %y
  ret i64 %r
}
