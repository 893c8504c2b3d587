; What the command prints besides its result.
; RUN: wavelens opt -passes=sink,dce -print-after-all --remarks -disable-output %s
; RUN: wavelens opt -passes=sink --remarks --json -disable-output %s
; RUN: wavelens explain %s a
; RUN: wavelens explain --json %s %n
; RUN: not wavelens explain %s %tod
; RUN: wavelens link -mcpu=gfx900 --pass sink --export lit --set sink.policy=pressure %s
; RUN: not wavelens link --pass snik %s
; RUN: not wavelens llc -mcpu=gfx900 -stop-after=regaloc %s
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %a = mul i32 %tid, %n
  %c = icmp ult i32 %tid, %n
  br i1 %c, label %then, label %exit
then:
  store i32 %a, ptr addrspace(1) %out
  br label %exit
exit:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
