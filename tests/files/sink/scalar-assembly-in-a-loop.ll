; After the loop, %i is divergent and fits no scalar register.
; RUN: wavelens llc -mcpu=gfx900 --remarks %s | FileCheck
; CHECK: %v does not sink to %exit: it needs a scalar operand
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %v = call i32 asm "s_add_i32 $0, $1, 100", "=s,s,~{scc}"(i32 %i) nounwind willreturn memory(none)
  %j = add i32 %i, 1
  %c = icmp eq i32 %i, %tid
  br i1 %c, label %exit, label %loop
exit:
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  store i32 %v, ptr addrspace(1) %p
  ret void
}
