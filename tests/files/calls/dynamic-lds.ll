; Dynamic LDS starts at one address for a kernel and its callee, though only the kernel asks for 16-byte alignment.
; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

@shared = external addrspace(3) global [0 x i32], align 4
@aligned = external addrspace(3) global [0 x i32], align 16
@fixed = addrspace(3) global [5 x i32] poison, align 4

; CHECK-LABEL: where:
; CHECK: v_mov_b32_e32 v0, 32
define ptr addrspace(3) @where() noinline {
  ret ptr addrspace(3) @shared
}

; CHECK-LABEL: strict:
; CHECK: offset:32
define amdgpu_kernel void @strict() {
  store volatile i32 1, ptr addrspace(3) @aligned
  %address = call ptr addrspace(3) @where()
  store volatile i32 2, ptr addrspace(3) %address
  ret void
}

define amdgpu_kernel void @larger() {
  store volatile i32 1, ptr addrspace(3) @fixed
  %address = call ptr addrspace(3) @where()
  store volatile i32 2, ptr addrspace(3) %address
  ret void
}
