; RUN: wavelens opt -mcpu=gfx900 -passes=sink --remarks -disable-output %s
; RUN: wavelens opt -mcpu=gfx900 -passes=sink --set sink.convergent=uniform --remarks -disable-output %s
; RUN: wavelens check -mcpu=gfx900 -passes=sink --set sink.convergent=uniform %s

; Cases (a) and (b) with the call tied to the entry token.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @token_divergent(ptr addrspace(1) %out, i32 %n) convergent {
entry:
  %tok = call token @llvm.experimental.convergence.entry()
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %tid) [ "convergencectrl"(token %tok) ]
  %c = icmp ugt i32 %tid, 4
  br i1 %c, label %use, label %exit
use:
  store i32 %r, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

define amdgpu_kernel void @token_uniform(ptr addrspace(1) %out, i32 %n) convergent {
entry:
  %tok = call token @llvm.experimental.convergence.entry()
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %tid) [ "convergencectrl"(token %tok) ]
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
declare token @llvm.experimental.convergence.entry()
