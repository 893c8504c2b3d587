; The lanes that left in each iteration read their own first lane, so %f is divergent.
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck
; CHECK: no difference
; CHECK-NOT: not checked
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) convergent {
entry:
  %t0 = call token @llvm.experimental.convergence.entry()
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %n = and i32 %tid, 3
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %t = call token @llvm.experimental.convergence.loop() ["convergencectrl"(token %t0)]
  %j = add i32 %i, 1
  %c = icmp eq i32 %i, %n
  br i1 %c, label %exit, label %loop
exit:
  %f = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %tid) ["convergencectrl"(token %t)]
  br label %after
after:
  %g = and i32 %f, 1
  %z = icmp eq i32 %g, 0
  br i1 %z, label %then, label %end
then:
  store i32 7, ptr addrspace(1) %p
  br label %end
end:
  ret void
}
