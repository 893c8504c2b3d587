; The lanes that left in each iteration reach the barrier on their own.
; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck
; CHECK: warning: {{.*}}needs the whole workgroup, but the lanes of a wave may part at the branch in %loop
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) convergent {
entry:
  %t0 = call token @llvm.experimental.convergence.entry()
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %n = and i32 %tid, 3
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %t = call token @llvm.experimental.convergence.loop() ["convergencectrl"(token %t0)]
  %j = add i32 %i, 1
  %c = icmp eq i32 %i, %n
  br i1 %c, label %exit, label %loop
exit:
  call void @llvm.amdgcn.s.barrier() ["convergencectrl"(token %t)]
  ret void
}
