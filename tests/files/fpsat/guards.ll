; RUN: wavelens llc -mcpu=gfx900 --function guarded_conversion %s | FileCheck
; CHECK: v_cvt_u32_f32
; CHECK-NEXT: s_setpc_b64
; RUN: wavelens opt -passes=aggressive-instcombine --remarks %s

; Right: the whole function equals llvm.fptoui.sat.i32.f32 of %depth (NaN and negative
; inputs give 0, inputs from 2^32 up give all ones), which is one v_cvt_u32_f32.
target triple = "amdgcn-amd-amdhsa"

define i32 @guarded_conversion(float %depth) {
  %raw = fptoui float %depth to i32
  %not.negative = fcmp oge float %depth, 0.0
  %floored = select i1 %not.negative, i32 %raw, i32 0
  %too.big = fcmp oge float %depth, 0x41F0000000000000
  %fixed = select i1 %too.big, i32 -1, i32 %floored
  ret i32 %fixed
}

define i32 @signed(double %x) {
  %raw = fptosi double %x to i32
  %low = fcmp ult double %x, -2147483648.0
  %floored = select i1 %low, i32 -2147483648, i32 %raw
  %high = fcmp ogt double %x, 2147483647.0
  %capped = select i1 %high, i32 2147483647, i32 %floored
  %nan = fcmp uno double %x, %x
  %fixed = select i1 %nan, i32 0, i32 %capped
  ret i32 %fixed
}

; NaN gives all ones here, and 0 when saturated.
define i32 @nan_goes_up(float %x) {
  %raw = fptoui float %x to i32
  %not.negative = fcmp oge float %x, 0.0
  %floored = select i1 %not.negative, i32 %raw, i32 0
  %too.big = fcmp uge float %x, 0x41F0000000000000
  %fixed = select i1 %too.big, i32 -1, i32 %floored
  ret i32 %fixed
}

; Inputs from 2^31 to 2^32 give all ones here, and themselves when saturated.
define i32 @bound_too_low(float %x) {
  %raw = fptoui float %x to i32
  %not.negative = fcmp oge float %x, 0.0
  %floored = select i1 %not.negative, i32 %raw, i32 0
  %too.big = fcmp oge float %x, 0x41E0000000000000
  %fixed = select i1 %too.big, i32 -1, i32 %floored
  ret i32 %fixed
}
