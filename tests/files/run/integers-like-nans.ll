; Both integers have the bits of a NaN. That excuses nothing in a kernel that made none.
; RUN: not wavelens check -mcpu=gfx900 %s | FileCheck
; CHECK: B changes the result
; *** IR Dump After A on [module] ***
; ModuleID = 'm'
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q, float %x) {
  %y = fadd float %x, 1.0
  store float %y, ptr addrspace(1) %q
  store i32 -1, ptr addrspace(1) %p
  ret void
}
; *** IR Dump After B on [module] ***
; ModuleID = 'm'
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q, float %x) {
  %y = fadd float %x, 1.0
  store float %y, ptr addrspace(1) %q
  store i32 -5000, ptr addrspace(1) %p
  ret void
}
