; %f is uniform in the loop, so the call has no waterfall, and must not sink to where %f is divergent.
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck
; CHECK: no difference
; CHECK-NOT: not checked
target triple = "amdgcn-amd-amdhsa"
define i32 @a() nounwind willreturn memory(none) { ret i32 10 }
define i32 @b() nounwind willreturn memory(none) { ret i32 20 }
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %n = and i32 %tid, 3
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %f = phi ptr [@a, %entry], [@b, %loop]
  %v = call i32 %f() nounwind willreturn memory(none)
  %j = add i32 %i, 1
  %c = icmp eq i32 %i, %n
  br i1 %c, label %exit, label %loop
exit:
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  store i32 %v, ptr addrspace(1) %p
  ret void
}
