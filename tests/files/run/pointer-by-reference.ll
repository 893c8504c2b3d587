; The argument is the eight bytes of a pointer, and no buffer.
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck
; CHECK: no difference
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %o, ptr addrspace(4) byref(ptr) %a) {
  %v = load i32, ptr addrspace(4) %a
  store i32 %v, ptr addrspace(1) %o
  ret void
}
