; RUN: wavelens llc -mcpu=gfx1030 -stop-after=dce --remarks -disable-output %s
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @barriers() {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lead = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first.wave = icmp eq i32 %lead, 0
  %first.group = icmp eq i32 %group, 0
  br i1 %first.wave, label %some.waves, label %all
some.waves:
  call void @llvm.amdgcn.s.barrier()
  br label %all
all:
  br i1 %first.group, label %some.groups, label %exit
some.groups:
  call void @llvm.amdgcn.s.barrier()
  br label %exit
exit:
  ret void
}

define void @irreducible(i1 inreg %which, i1 inreg %done) {
entry:
  br i1 %which, label %ping, label %pong
ping:
  %lanes = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  br label %pong
pong:
  br i1 %done, label %exit, label %ping
exit:
  ret void
}

define i32 @selector(i32 %value) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %picked = call i32 @llvm.amdgcn.readlane.i32(i32 %value, i32 %lane)
  ret i32 %picked
}

; Only a note: whether %rounds is uniform is up to the callers.
define void @helper(i32 %rounds) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.amdgcn.s.barrier()
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %rounds
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
