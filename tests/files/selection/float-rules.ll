; RUN: wavelens llc -mcpu=gfx906 %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: source_modifiers:
; CHECK: v_mul_f64 v[0:1], -|v[0:1]|, v[2:3]
define double @source_modifiers(double %a, double %b) {
  %size = call double @llvm.fabs.f64(double %a)
  %negative = fneg double %size
  %r = fmul double %negative, %b
  ret double %r
}

; CHECK-LABEL: contract:
; CHECK: v_fma_f32 v0, v0, v1, -v2
define float @contract(float %a, float %b, float %c) {
  %product = fmul contract float %a, %b
  %r = fsub contract float %product, %c
  ret float %r
}

; CHECK-LABEL: no_contraction_without_leave:
; CHECK: v_mul_f32
; CHECK: v_add_f32
define float @no_contraction_without_leave(float %a, float %b, float %c) {
  %product = fmul float %a, %b
  %r = fadd float %product, %c
  ret float %r
}

; CHECK-LABEL: unfused_multiply_add:
; CHECK: {{v_mad_f32|v_mac_f32}}
define float @unfused_multiply_add(float %a, float %b, float %c) "denormal-fp-math-f32"="preserve-sign" {
  %product = fmul float %a, %b
  %r = fadd float %product, %c
  ret float %r
}

; CHECK-LABEL: mixed_precision:
; CHECK: v_fma_mix_f32 v0, v0, v0, v1 op_sel:[0,1,0] op_sel_hi:[1,1,0]
define float @mixed_precision(<2 x half> %pair, float %c) {
  %wide = fpext <2 x half> %pair to <2 x float>
  %a = extractelement <2 x float> %wide, i32 0
  %b = extractelement <2 x float> %wide, i32 1
  %r = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %r
}

; CHECK-LABEL: packed:
; CHECK: v_pk_mul_f16 v0, v0, v1 op_sel:[0,1] op_sel_hi:[1,0]
define <2 x half> @packed(<2 x half> %a, <2 x half> %b) {
  %swapped = shufflevector <2 x half> %b, <2 x half> poison, <2 x i32> <i32 1, i32 0>
  %r = fmul <2 x half> %a, %swapped
  ret <2 x half> %r
}

; CHECK-LABEL: byte_conversion:
; CHECK: v_cvt_f32_ubyte2{{(_e32)?}} v0, v0
define float @byte_conversion(i32 %pixel) {
  %down = lshr i32 %pixel, 16
  %byte = trunc i32 %down to i8
  %r = uitofp i8 %byte to float
  ret float %r
}

; CHECK-LABEL: exact_division:
; CHECK: v_div_fmas_f32
; CHECK: v_div_fixup_f32
define float @exact_division(float %a, float %b) {
  %r = fdiv float %a, %b
  ret float %r
}

; CHECK-LABEL: close_division:
; CHECK-NOT: v_div_scale_f32
; CHECK: v_ldexp_f32
define float @close_division(float %a, float %b) {
  %r = fdiv float %a, %b, !fpmath !{float 2.5}
  ret float %r
}

; CHECK-LABEL: approximate_division:
; CHECK: v_rcp_f32
; CHECK-NEXT: v_mul_f32
; CHECK-NEXT: s_setpc_b64
define float @approximate_division(float %a, float %b) {
  %r = fdiv afn float %a, %b
  ret float %r
}

; A signalling NaN would come out of v_med3_f32 as a NaN, and comes out of the clamp as 0.
; CHECK-LABEL: median_with_0_and_1:
; CHECK: v_max_f32_e64 v0, v0, v0 clamp
define float @median_with_0_and_1(float %x) {
  %r = call float @llvm.amdgcn.fmed3.f32(float 0.0, float 1.0, float %x)
  ret float %r
}

; CHECK-LABEL: median_where_the_clamp_keeps_nans:
; CHECK: v_med3_f32
define float @median_where_the_clamp_keeps_nans(float %x) "amdgpu-dx10-clamp"="false" {
  %r = call float @llvm.amdgcn.fmed3.f32(float %x, float 0.0, float 1.0)
  ret float %r
}

; CHECK-LABEL: shader_in_ieee_mode:
; CHECK-COUNT-2: v_max_f32
; CHECK: v_min_f32
define amdgpu_cs float @shader_in_ieee_mode(float %a, float %b) "amdgpu-ieee"="true" {
  %r = call float @llvm.minimumnum.f32(float %a, float %b)
  ret float %r
}
