; RUN: wavelens opt -mcpu=gfx900 -passes=sink --remarks -disable-output %s
; RUN: wavelens opt -mcpu=gfx900 -passes=sink --set sink.convergent=uniform --remarks -disable-output %s
; RUN: wavelens check -mcpu=gfx900 -passes=sink --set sink.convergent=uniform %s
; RUN: wavelens explain %s sum
; RUN: wavelens opt -passes='print<uniformity>' -disable-output %s

; Lanes leave the loop on different iterations. %i, %scaled and %r are uniform
; inside the loop, yet each lane carries a different value out of it.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @temporal(ptr addrspace(1) %out, i32 %n) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %scaled = mul i32 %i, %n
  %r = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %tid)
  %next = add i32 %i, 1
  %leave = icmp uge i32 %i, %tid
  br i1 %leave, label %after, label %loop
after:
  %sum = add i32 %scaled, %r
  store i32 %sum, ptr addrspace(1) %p
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
