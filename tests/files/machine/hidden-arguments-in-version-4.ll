; The runtime fills only what is listed.
; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck
; CHECK: .offset: 56
; CHECK: hidden_multigrid_sync_arg
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %p = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %g = getelementptr i8, ptr addrspace(4) %p, i32 48
  %v = load i64, ptr addrspace(4) %g
  store i64 %v, ptr addrspace(1) %out
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 400}
