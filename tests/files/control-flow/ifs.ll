; RUN: wavelens llc -mcpu=gfx900 -O0 -stop-after=lcssa %s
; RUN: wavelens check -mcpu=gfx900 -O0 %s | FileCheck --check-prefixes=SAME
; SAME: no difference
target triple = "amdgcn-amd-amdhsa"

; An else needs one Flow block, which flips the mask. Each arm's value is poison on the other's path.
define void @if_else(ptr addrspace(1) %p, i32 %x) {
entry:
  %c = icmp ult i32 %x, 5
  br i1 %c, label %then, label %else
then:
  %a = add i32 %x, 1
  br label %join
else:
  %b = mul i32 %x, 3
  br label %join
join:
  %r = phi i32 [ %a, %then ], [ %b, %else ]
  store i32 %r, ptr addrspace(1) %p
  ret void
}

; The arm is on the false side: the comparison is inverted, and there is no `xor`.
define void @inverted(ptr addrspace(1) %p, i32 %x) {
entry:
  %c = icmp eq i32 %x, 0
  br i1 %c, label %join, label %arm
arm:
  store i32 %x, ptr addrspace(1) %p
  br label %join
join:
  ret void
}

; The uniform branches inside the arm are not nested, and need not be.
define void @uniform_within(ptr addrspace(1) %p, i32 %x, i1 inreg %u, i1 inreg %v) {
entry:
  %c = icmp ult i32 %x, 5
  br i1 %c, label %first, label %join
first:
  br i1 %u, label %second, label %shared
second:
  store i32 1, ptr addrspace(1) %p
  br i1 %v, label %shared, label %join
shared:
  store i32 2, ptr addrspace(1) %p
  br label %join
join:
  ret void
}

; A uniform branch enters the divergent branch's arm from the side.
define void @side_entry(ptr addrspace(1) %p, i32 %x, i1 inreg %u) {
entry:
  br i1 %u, label %test, label %shared
test:
  %c = icmp ult i32 %x, 5
  br i1 %c, label %shared, label %join
shared:
  store i32 2, ptr addrspace(1) %p
  br label %join
join:
  ret void
}

define amdgpu_kernel void @drive(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %flag = trunc i32 %n to i1
  %p0 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 0
  call void @if_else(ptr addrspace(1) %p0, i32 %id)
  %p1 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 1
  call void @inverted(ptr addrspace(1) %p1, i32 %id)
  %p2 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 2
  call void @uniform_within(ptr addrspace(1) %p2, i32 %id, i1 inreg %flag, i1 inreg %flag)
  %p3 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 3
  call void @side_entry(ptr addrspace(1) %p3, i32 %id, i1 inreg %flag)
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
