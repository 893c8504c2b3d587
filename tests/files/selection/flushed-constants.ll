; A denormal constant that is widened is flushed as any other operand would be.
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck
; RUN: wavelens check -mcpu=gfx1100 -O0 %s | FileCheck
; CHECK: @flushed: no difference
; CHECK: @only_floats_flushed: no difference
; CHECK: @kept: no difference
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @flushed(ptr addrspace(1) %floats, ptr addrspace(1) %doubles) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %of.half = fpext half 0xH0011 to float
  store float %of.half, ptr addrspace(1) %floats
  %of.float = fpext float 0xB6A0000000000000 to double
  store double %of.float, ptr addrspace(1) %doubles
  ret void
}

define amdgpu_kernel void @only_floats_flushed(ptr addrspace(1) %floats, ptr addrspace(1) %doubles) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %of.half = fpext half 0xH0011 to float
  store float %of.half, ptr addrspace(1) %floats
  %of.float = fpext float 0xB6A0000000000000 to double
  store double %of.float, ptr addrspace(1) %doubles
  ret void
}

define amdgpu_kernel void @kept(ptr addrspace(1) %floats, ptr addrspace(1) %doubles) {
  %of.half = fpext half 0xH0011 to float
  store float %of.half, ptr addrspace(1) %floats
  %of.float = fpext float 0xB6A0000000000000 to double
  store double %of.float, ptr addrspace(1) %doubles
  ret void
}
