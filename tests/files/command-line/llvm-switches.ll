; LLVM's switches for passes that we have too switch ours.
; RUN: wavelens llc -march=amdgcn -filetype=asm -mcpu=gfx1100 %s | FileCheck --check-prefixes=PAIRS,REGISTERS
; RUN: wavelens llc -mcpu=gfx1100 -amdgpu-enable-vopd=0 %s | FileCheck --check-prefixes=SINGLES
; RUN: wavelens llc -mcpu=gfx1100 -disable-promote-alloca-to-vector %s | FileCheck --check-prefixes=STACK
; PAIRS: v_dual_
; REGISTERS-NOT: scratch_
; SINGLES-NOT: v_dual_
; STACK: ScratchSize: 16
target triple = "amdgcn-amd-amdhsa"

define <2 x float> @pair(float %a, float %b, float %c, float %d) {
  %x = fadd float %a, %c
  %y = fmul float %b, %d
  %low = insertelement <2 x float> poison, float %x, i32 0
  %both = insertelement <2 x float> %low, float %y, i32 1
  ret <2 x float> %both
}

define float @pick(float %x, i32 %i, i32 %j) {
  %array = alloca [4 x float], addrspace(5)
  store <4 x float> zeroinitializer, ptr addrspace(5) %array, align 4
  %to = getelementptr float, ptr addrspace(5) %array, i32 %i
  store float %x, ptr addrspace(5) %to
  %from = getelementptr float, ptr addrspace(5) %array, i32 %j
  %z = load float, ptr addrspace(5) %from
  ret float %z
}
