; What cannot be compiled is named, and the other functions still come out.
; RUN: not wavelens llc -mcpu=gfx900 %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

; CHECK-DAG: error: @double_sine: cannot select llvm.sin.f64: a transcendental function of doubles
define double @double_sine(double %x) {
  %r = call double @llvm.sin.f64(double %x)
  ret double %r
}

; CHECK-DAG: error: @quad: arithmetic on fp128 is not supported
define fp128 @quad(fp128 %x) {
  %r = fadd fp128 %x, %x
  ret fp128 %r
}

; CHECK-DAG: error: @matrix: the intrinsic llvm.amdgcn.mfma.f32.4x4x1f32 is not supported
define <4 x float> @matrix(float %a, <4 x float> %c) {
  %r = call <4 x float> @llvm.amdgcn.mfma.f32.4x4x1f32(float %a, float %a, <4 x float> %c, i32 0, i32 0, i32 0)
  ret <4 x float> %r
}

@scratchpad = internal addrspace(3) global i32 poison

; CHECK-DAG: warning: @no_kernel_calls_this: local memory global used by non-kernel function
; CHECK-DAG: s_trap 2
define void @no_kernel_calls_this() {
  store i32 1, ptr addrspace(3) @scratchpad
  ret void
}
