; Names that the assembly and its metadata must escape.
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck
; CHECK-COUNT-2: no difference
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @"a;b"(ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(1) %p
  ret void
}

define amdgpu_kernel void @"a\22b\5Cc"(ptr addrspace(1) %p) {
  store i32 2, ptr addrspace(1) %p
  ret void
}
