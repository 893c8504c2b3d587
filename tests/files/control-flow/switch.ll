; RUN: wavelens opt -passes=lower-switch --remarks %s
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck --check-prefixes=SAME
; SAME: no difference
target triple = "amdgcn-amd-amdhsa"

define i32 @ranges(i8 %x) {
entry:
  switch i8 %x, label %done [
    i8 -128, label %low
    i8 -127, label %low
    i8 1, label %middle
    i8 2, label %middle
    i8 3, label %middle
    i8 5, label %low
    i8 9, label %done
    i8 127, label %middle
  ]
low:
  br label %done
middle:
  br label %done
done:
  %r = phi i32 [ 0, %entry ], [ 0, %entry ], [ 1, %low ], [ 2, %middle ]
  ret i32 %r
}

define i32 @no_default(i32 %x) {
entry:
  %bit = and i32 %x, 1
  switch i32 %bit, label %never [
    i32 0, label %even
    i32 1, label %odd
  ]
never:
  unreachable
even:
  ret i32 10
odd:
  ret i32 11
}

define amdgpu_kernel void @drive(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %byte = trunc i32 %id to i8
  %p0 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 0
  %r0 = call i32 @ranges(i8 %byte)
  store i32 %r0, ptr addrspace(1) %p0
  %p1 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 1
  %r1 = call i32 @no_default(i32 %id)
  store i32 %r1, ptr addrspace(1) %p1
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
