; With no mode of its own for floats, @f flushes them too, and @k does not.
; RUN: wavelens opt -passes=inline %s | FileCheck
; CHECK: call float @f
target triple = "amdgcn-amd-amdhsa"
define internal float @f(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v = fmul float %x, 0x3800000000000000
  ret float %v
}
define amdgpu_kernel void @k(ptr addrspace(1) %o) "denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="ieee,ieee" {
  %x = load float, ptr addrspace(1) %o
  %v = call float @f(float 1.0)
  store float %v, ptr addrspace(1) %o
  ret void
}
