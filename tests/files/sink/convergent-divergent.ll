; RUN: wavelens opt -mcpu=gfx900 -passes=sink --remarks -disable-output %s
; RUN: wavelens opt -mcpu=gfx900 -passes=sink --set sink.convergent=uniform --remarks -disable-output %s
; RUN: wavelens check -mcpu=gfx900 -passes=sink --set sink.convergent=uniform %s
; RUN: not wavelens check -mcpu=gfx900 -passes=sink --set sink.convergent=always %s

; (a) The use is under a per-lane branch. In the first wave %r is 0 here; moved
; into %use it would be 5, the first lane that takes the branch.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @divergent(ptr addrspace(1) %out, i32 %n) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %tid)
  %c = icmp ugt i32 %tid, 4
  br i1 %c, label %use, label %exit
use:
  store i32 %r, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

; Control: the same shape with a call that is not convergent.
define amdgpu_kernel void @control(ptr addrspace(1) %out, i32 %n) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  %r = call i32 @llvm.ctpop.i32(i32 %tid)
  %c = icmp ugt i32 %tid, 4
  br i1 %c, label %use, label %exit
use:
  store i32 %r, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
declare i32 @llvm.ctpop.i32(i32)
