; The token stays in the entry block.
; RUN: wavelens opt -mcpu=gfx900 -passes=amdgpu-waterfall,verify %s | FileCheck
; CHECK: convergence.entry()
; CHECK: br label %waterfall
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, <4 x i32> %rsrc) convergent {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %v = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %rsrc, i32 0, i32 %tid, i32 0)
  %t0 = call token @llvm.experimental.convergence.entry()
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %v) ["convergencectrl"(token %t0)]
  store i32 %f, ptr addrspace(1) %out
  ret void
}
