; RUN: wavelens opt -passes=simplifycfg --remarks %s
; RUN: wavelens check -mcpu=gfx900 -passes=simplifycfg %s | FileCheck --check-prefixes=SAME
; SAME: no difference
target triple = "amdgcn-amd-amdhsa"

define i32 @both(i32 %x, i32 %y) {
entry:
  %first = icmp ult i32 %x, 4
  br i1 %first, label %second, label %decided
second:
  %also = icmp ugt i32 %y, 2
  br label %decided
decided:
  %c = phi i1 [ false, %entry ], [ %also, %second ]
  br i1 %c, label %divide, label %done
divide:
  %q = udiv i32 %x, %y
  br label %done
done:
  %r = phi i32 [ %q, %divide ], [ 0, %decided ]
  ret i32 %r
}

define i32 @convergent_arm(i32 %x) {
entry:
  %c = icmp ugt i32 %x, 4
  br i1 %c, label %arm, label %done
arm:
  %lead = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  br label %done
done:
  %r = phi i32 [ %lead, %arm ], [ 0, %entry ]
  ret i32 %r
}

; Without its dead edge, %leave would follow the loop, and the ballot would see the leavers of all iterations.
define i64 @dead_edge(i32 %x) {
entry:
  %rounds = and i32 %x, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ], [ %next, %leave ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %rounds
  br i1 %more, label %loop, label %leave
leave:
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  br i1 true, label %done, label %loop
done:
  ret i64 %lanes
}

define amdgpu_kernel void @drive(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 0
  %r0 = call i32 @both(i32 %id, i32 %n)
  store i32 %r0, ptr addrspace(1) %p0
  %p1 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 1
  %r1 = call i32 @convergent_arm(i32 %id)
  store i32 %r1, ptr addrspace(1) %p1
  %p2 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 2
  %r2 = call i64 @dead_edge(i32 %id)
  store i64 %r2, ptr addrspace(1) %p2
  ret void
}

declare i64 @llvm.amdgcn.ballot.i64(i1)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
declare i32 @llvm.amdgcn.workitem.id.x()
