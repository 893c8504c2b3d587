; The return address is saved around the statement.
; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck
; CHECK: v_writelane_b32 v{{\d+}}, s30
; CHECK: ; use s30
; CHECK: v_readlane_b32 s30
target triple = "amdgcn-amd-amdhsa"
define void @f() noinline {
  call void asm sideeffect "; use $0", "{s30}"(i32 4)
  ret void
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  call void @f()
  store i32 7, ptr addrspace(1) %out
  ret void
}
