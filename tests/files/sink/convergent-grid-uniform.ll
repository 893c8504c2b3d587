; RUN: wavelens opt -mcpu=gfx900 -passes=sink --remarks -disable-output %s
; RUN: wavelens opt -mcpu=gfx900 -passes=sink --set sink.convergent=uniform --remarks -disable-output %s
; RUN: wavelens check -mcpu=gfx900 -passes=sink --set sink.convergent=uniform %s
; RUN: wavelens explain %s %c

; (b) The branch depends only on a kernel argument: every thread of the grid
; goes the same way, so the set of threads at the call would not change.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @wave_op(ptr addrspace(1) %out, i32 %n) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %tid)
  %c = icmp ugt i32 %n, 4
  br i1 %c, label %use, label %exit
use:
  store i32 %r, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

define amdgpu_kernel void @group_op(ptr addrspace(1) %out, i32 %n) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  %r = call i32 @__ockl_wgred_add_i32(i32 %tid)
  %c = icmp ugt i32 %n, 4
  br i1 %c, label %use, label %exit
use:
  store i32 %r, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
; The ROCm device library's sum over the whole workgroup, declared as the pure operation that it models.
declare i32 @__ockl_wgred_add_i32(i32) convergent nounwind willreturn memory(none)
