; In wave32 there is no other half, and the operand is the result.
; RUN: wavelens check -mcpu=gfx1100 %s | FileCheck
; RUN: wavelens check -mcpu=gfx1100 -mattr=+wavefrontsize64 %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

; CHECK: no difference on these inputs {{.*}} and the assembly
define amdgpu_kernel void @swap_halves(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %other = call i32 @llvm.amdgcn.permlane64.i32(i32 %id)
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %other, ptr addrspace(1) %slot
  ret void
}
