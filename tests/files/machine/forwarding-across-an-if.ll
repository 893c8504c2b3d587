; %sum reads a register from before the `if` and one from inside it, and exec has changed twice since the first.
; RUN: wavelens check -mcpu=gfx1100 -mattr=+wavefrontsize64 %s | FileCheck
; CHECK: no difference
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %id, 9
  %before = xor i32 %id, 5
  br i1 %low, label %then, label %join
then:
  %inside = add i32 %before, 3
  br label %join
join:
  %either = phi i32 [ %inside, %then ], [ %id, %entry ]
  %sum = sub i32 %either, %before
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %slot
  ret void
}
