; RUN: wavelens opt -passes=fix-irreducible --remarks %s
; RUN: not wavelens llc -mcpu=gfx900 -amdgpu-enable-structurizer-workarounds=0 -stop-after=lcssa -o /dev/null %s
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck --check-prefixes=SAME
; SAME: no difference
target triple = "amdgcn-amd-amdhsa"

define i32 @two_entries(i32 %x) {
entry:
  %odd = trunc i32 %x to i1
  %start = and i32 %x, 7
  br i1 %odd, label %a, label %b
a:
  %i = phi i32 [ %start, %entry ], [ %j.next, %b ]
  %i.next = add i32 %i, 3
  br label %b
b:
  %j = phi i32 [ 0, %entry ], [ %i.next, %a ]
  %j.next = add i32 %j, 1
  %more = icmp ult i32 %j.next, 20
  br i1 %more, label %a, label %done
done:
  ret i32 %j.next
}

define amdgpu_kernel void @drive(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 0
  %r0 = call i32 @two_entries(i32 %id)
  store i32 %r0, ptr addrspace(1) %p0
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
