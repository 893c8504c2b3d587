; The fold makes the helper one instruction shorter, which is enough for the inliner only if it comes first.
; RUN: wavelens llc -mcpu=gfx900 --set pipeline.optimise=on --set fpsat.fold=always -stop-after=dce %s | FileCheck --check-prefixes=EARLY
; RUN: wavelens llc -mcpu=gfx900 --set pipeline.optimise=on --set fpsat.fold=always --set fpsat.position=late -stop-after=dce %s | FileCheck --check-prefixes=LATE
; EARLY-LABEL: @caller
; EARLY-NOT: @helper
; EARLY: @llvm.fptosi.sat
; LATE-LABEL: @caller
; LATE-NEXT: call i64 @helper
target triple = "amdgcn-amd-amdhsa"

define i64 @helper(float %x) "function-inline-threshold"="0" {
  %square = fmul float %x, %x
  %cube = fmul float %square, %x
  %sum = fadd float %cube, %square
  %polynomial = fadd float %sum, %x
  %wide = fptosi float %polynomial to i64
  %capped = call i64 @llvm.smin.i64(i64 %wide, i64 2147483647)
  %clamped = call i64 @llvm.smax.i64(i64 %capped, i64 -2147483648)
  ret i64 %clamped
}

define i64 @caller(float %x) {
  %result = call i64 @helper(float %x)
  ret i64 %result
}
