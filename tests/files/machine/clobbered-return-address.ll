; RUN: wavelens llc -mcpu=gfx1030 %s | wavelens run - | FileCheck
; CHECK: "0": [7,
target triple = "amdgcn-amd-amdhsa"

define void @leaf() noinline {
  call void asm sideeffect "s_mov_b64 s[30:31], 0", "~{s30},~{s31}"()
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  call void @leaf()
  store i32 7, ptr addrspace(1) %out
  ret void
}
