; RUN: wavelens llc -mcpu=gfx1030 -O0 -stop-after=lcssa %s
; RUN: wavelens llc -mcpu=gfx1030 -O0 -stop-after=lcssa -amdgpu-enable-structurizer-workarounds=0 %s | FileCheck
; RUN: wavelens check -mcpu=gfx900 -O0 %s | FileCheck --check-prefixes=SAME
; RUN: wavelens check -mcpu=gfx900 -O0 -amdgpu-enable-structurizer-workarounds=0 %s | FileCheck --check-prefixes=SAME
; SAME: no difference
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @two_exits
; CHECK-NOT: loop.exit.guard
; CHECK: call i1 @llvm.amdgcn.loop.i32
define i32 @two_exits(i32 %x, i32 %y) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %found = icmp eq i32 %i, %x
  br i1 %found, label %hit, label %body
body:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %head, label %miss
hit:
  ret i32 %i
miss:
  %sum = add i32 %next, %y
  ret i32 %sum
}

; All lanes leave together, so both exits stay, and nothing needs a phi.
; CHECK-LABEL: @uniform_exits
; CHECK-NOT: Flow
define i32 @uniform_exits(i32 inreg %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %found = icmp eq i32 %i, %n
  br i1 %found, label %hit, label %body
body:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 9
  br i1 %more, label %head, label %miss
hit:
  ret i32 %i
miss:
  ret i32 -1
}

define amdgpu_kernel void @drive(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 0
  %r0 = call i32 @two_exits(i32 %id, i32 %n)
  store i32 %r0, ptr addrspace(1) %p0
  %p1 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 1
  %r1 = call i32 @uniform_exits(i32 inreg %n)
  store i32 %r1, ptr addrspace(1) %p1
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
