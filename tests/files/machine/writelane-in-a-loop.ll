; v_writelane_b32 writes lane 0 after it has left the loop, and must not hit what that lane took with it.
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck
; RUN: wavelens check -mcpu=gfx1100 -O0 %s | FileCheck
; CHECK: no difference{{.*}}the assembly
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @kernel(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %written = call i32 @llvm.amdgcn.writelane.i32(i32 77, i32 0, i32 %sum)
  %more = add i32 %written, 3
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %id
  br i1 %again, label %loop, label %exit
exit:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %more, ptr addrspace(1) %slot
  ret void
}
