; Two independent instructions issue as one on gfx11, in wave32 alone.
; RUN: wavelens llc -mcpu=gfx1100 %s | FileCheck --check-prefixes=PAIRS
; RUN: wavelens llc -mcpu=gfx1100 -mattr=+wavefrontsize64 %s | FileCheck --check-prefixes=WAVE64
; WAVE64-NOT: v_dual
target triple = "amdgcn-amd-amdhsa"

; PAIRS-LABEL: independent:
; PAIRS: v_dual_mul_f32 v0, v0, v2 :: v_dual_add_f32 v1, v1, v3
define { float, float } @independent(float %a, float %b, float %c, float %d) {
  %x = fmul float %a, %c
  %y = fadd float %b, %d
  %first = insertvalue { float, float } poison, float %x, 0
  %both = insertvalue { float, float } %first, float %y, 1
  ret { float, float } %both
}

; PAIRS-LABEL: dependent:
; PAIRS-NOT: v_dual
define { float, float } @dependent(float %a, float %b, float %c) {
  %x = fmul float %a, %c
  %y = fadd float %b, %x
  %first = insertvalue { float, float } poison, float %x, 0
  %both = insertvalue { float, float } %first, float %y, 1
  ret { float, float } %both
}
