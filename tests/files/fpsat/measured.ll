; The cost table folds neither on amdgcn. Selected, the 64-bit clamp is far longer than its saturating form.
; RUN: wavelens opt -mcpu=gfx900 -passes=aggressive-instcombine --set fpsat.fold=measured %s | FileCheck
; CHECK-LABEL: @through_i64
; CHECK-NEXT: @llvm.fptosi.sat.i32.f32
; CHECK-LABEL: @through_i32
; CHECK-NEXT: fptosi float
target triple = "amdgcn-amd-amdhsa"

define i64 @through_i64(float %x) {
  %wide = fptosi float %x to i64
  %capped = call i64 @llvm.smin.i64(i64 %wide, i64 2147483647)
  %clamped = call i64 @llvm.smax.i64(i64 %capped, i64 -2147483648)
  ret i64 %clamped
}

define i32 @through_i32(float %x) {
  %wide = fptosi float %x to i32
  %capped = call i32 @llvm.smin.i32(i32 %wide, i32 127)
  %clamped = call i32 @llvm.smax.i32(i32 %capped, i32 -128)
  ret i32 %clamped
}
