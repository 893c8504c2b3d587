; The interpreter keeps the NaN's payload and the code does not. Either is right, in half of an integer too.
; RUN: wavelens check -mcpu=gfx900 --launch %S/nan-in-half-a-word.json %s | FileCheck
; CHECK: no difference
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %r = atomicrmw fminimum ptr addrspace(1) %p, half 0xH3C00 monotonic
  ret void
}
