; An invented buffer has the type that the code reads, even through a stack variable and a call.
; RUN: wavelens run -mcpu=gfx900 %s | FileCheck
; CHECK: "0": [1.5,
target triple = "amdgcn-amd-amdhsa"

define void @body(ptr addrspace(1) %p) {
  store float 1.5, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  %slot = alloca ptr addrspace(1), addrspace(5)
  store ptr addrspace(1) %p, ptr addrspace(5) %slot
  %again = load ptr addrspace(1), ptr addrspace(5) %slot
  call void @body(ptr addrspace(1) %again)
  ret void
}
