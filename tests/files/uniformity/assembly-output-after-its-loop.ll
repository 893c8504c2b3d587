; Each lane has the output of its last iteration.
; RUN: wavelens explain %s %x | FileCheck
; CHECK: %x is divergent
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%j, %loop]
  %pair = call {i32, i32} asm "s_mov_b32 $0, $2\0As_mov_b32 $1, 0", "=s,=s,s"(i32 %i)
  %j = add i32 %i, 1
  %c = icmp eq i32 %i, %tid
  br i1 %c, label %exit, label %loop
exit:
  %x = extractvalue {i32, i32} %pair, 0
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  store i32 %x, ptr addrspace(1) %p
  ret void
}
