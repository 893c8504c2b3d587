; The top of so small a budget holds the return address, and the resource must survive the first call.
; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck
; CHECK: s_swappc_b64
; CHECK: s_mov_b{{32|64}} {{s0|s\[0:1\]}}, {{s64|s\[64:65\]}}
; CHECK: s_swappc_b64
target triple = "amdgcn--amdpal"
declare hidden amdgpu_gfx void @f()
define amdgpu_cs void @k() "amdgpu-num-sgpr"="40" {
  call amdgpu_gfx void @f()
  call amdgpu_gfx void @f()
  ret void
}
