; The amdgpu_gfx convention: inreg arguments from s4, and s4 to s29 survive a call.
; RUN: not wavelens llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 %s | FileCheck

; CHECK-DAG: error: @reads_an_id: cannot select llvm.amdgcn.workitem.id.x: this input in graphics code is not supported
define amdgpu_gfx i32 @reads_an_id() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %id
}

; CHECK-LABEL: scale:
; CHECK: v_mul_f32_e32 v0, s4, v0
define amdgpu_gfx float @scale(float inreg %factor, float %x) {
  %y = fmul float %factor, %x
  ret float %y
}

; CHECK-LABEL: shader:
; CHECK-DAG: s_mov_b32 s32, 0
; CHECK-DAG: s_mov_b32 s4,
; CHECK: s_swappc_b64
define amdgpu_ps float @shader(float inreg %factor, float %x) {
  %y = call amdgpu_gfx float @scale(float inreg %factor, float %x)
  ret float %y
}
