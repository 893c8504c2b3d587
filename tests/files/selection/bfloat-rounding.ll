; Results that a second rounding would change.
; RUN: wavelens check -mcpu=gfx1030 %s | FileCheck
; CHECK-COUNT-2: no difference
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @from_i64(ptr addrspace(1) %p) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %z = zext i32 %t to i64
  %x = add i64 %z, 1157425104234217473
  %f = uitofp i64 %x to bfloat
  %q = getelementptr bfloat, ptr addrspace(1) %p, i32 %t
  store bfloat %f, ptr addrspace(1) %q
  ret void
}

define amdgpu_kernel void @tie_with_a_tiny_addend(ptr addrspace(1) %p) {
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %s = trunc i32 %t to i16
  %i = add i16 %s, 16264
  %a = bitcast i16 %i to bfloat
  %f = call bfloat @llvm.fma.bf16(bfloat %a, bfloat %a, bfloat 0xR0D80)
  %q = getelementptr bfloat, ptr addrspace(1) %p, i32 %t
  store bfloat %f, ptr addrspace(1) %q
  ret void
}
