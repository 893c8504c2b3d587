; RUN: wavelens opt -passes=unify-loop-exits %s | FileCheck
; RUN: wavelens check -mcpu=gfx900 -O0 %s | FileCheck --check-prefixes=SAME
; SAME: no difference
target triple = "amdgcn-amd-amdhsa"

; A number stands in for seven guards.
; CHECK: loop.exit.guard:
; CHECK-NEXT: %target = phi i32
; CHECK-NOT: phi i1
define i32 @seven(i32 %x) {
entry:
  br label %t0
t0:
  %i = phi i32 [ 0, %entry ], [ %next, %t7 ]
  %next = add i32 %i, 1
  %sum = add i32 %i, %x
  %low = and i32 %sum, 15
  %c0 = icmp eq i32 %low, 0
  br i1 %c0, label %r0, label %t1
r0:
  %v0 = add i32 %i, 0
  ret i32 %v0
t1:
  %c1 = icmp eq i32 %low, 2
  br i1 %c1, label %r1, label %t2
r1:
  %v1 = add i32 %i, 100
  ret i32 %v1
t2:
  %c2 = icmp eq i32 %low, 4
  br i1 %c2, label %r2, label %t3
r2:
  %v2 = add i32 %i, 200
  ret i32 %v2
t3:
  %c3 = icmp eq i32 %low, 6
  br i1 %c3, label %r3, label %t4
r3:
  %v3 = add i32 %i, 300
  ret i32 %v3
t4:
  %c4 = icmp eq i32 %low, 8
  br i1 %c4, label %r4, label %t5
r4:
  %v4 = add i32 %i, 400
  ret i32 %v4
t5:
  %c5 = icmp eq i32 %low, 10
  br i1 %c5, label %r5, label %t6
r5:
  %v5 = add i32 %i, 500
  ret i32 %v5
t6:
  %c6 = icmp eq i32 %low, 12
  br i1 %c6, label %r6, label %t7
r6:
  %v6 = add i32 %i, 600
  ret i32 %v6
t7:
  br label %t0
}

define amdgpu_kernel void @drive(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 0
  %r0 = call i32 @seven(i32 %id)
  store i32 %r0, ptr addrspace(1) %p0
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
