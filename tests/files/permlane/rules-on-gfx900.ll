; What a real gfx900 could not run under each rule. Only isel.constant-bus=feature reaches into ordinary code.
; RUN: wavelens sweep -mcpu=gfx900 -mattr=+gfx10-insts -amdgpu-enable-remove-incompatible-functions=0 --against '--set isel.predicates=feature' --against '--set isel.predicates=feature --set isel.constant-bus=instruction' --against '--set isel.predicates=feature --set isel.constant-bus=feature' %s | FileCheck
; RUN: wavelens llc -mcpu=gfx900 -mattr=+gfx10-insts -amdgpu-enable-remove-incompatible-functions=0 --set isel.constant-bus=feature --function two_scalars %s | FileCheck --check-prefixes=WARNED

; CHECK: could not run: 0 → 1
; CHECK: could not run: 0 → 2
; CHECK: could not run: 0 → 3
; WARNED: warning: @two_scalars: v_fma_f32 reads two scalar values, as gfx10 can: gfx900 is gfx9 and cannot run it
; WARNED: v_fma_f32 v0, s16, s17, v0

target triple = "amdgcn-amd-amdhsa"

define i32 @xor3(i32 %a, i32 %b, i32 %c) {
  %t = xor i32 %a, %b
  %r = xor i32 %t, %c
  ret i32 %r
}

define i32 @permlane(i32 %v, i32 inreg %lo, i32 inreg %hi) {
  %r = call i32 @llvm.amdgcn.permlane16.i32(i32 %v, i32 %v, i32 %lo, i32 %hi, i1 false, i1 false)
  ret i32 %r
}

define float @two_scalars(float %v, float inreg %a, float inreg %b) {
  %r = call float @llvm.fma.f32(float %a, float %b, float %v)
  ret float %r
}
