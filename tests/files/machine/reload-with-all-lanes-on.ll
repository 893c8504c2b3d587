; A reload writes every lane here, so it needs a register in which the lanes that are off keep nothing.
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck
; RUN: wavelens check -mcpu=gfx1030 %s | FileCheck
; CHECK: no difference
; CHECK-NOT: not checked
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-num-vgpr"="10" {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %t
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %v0 = load volatile i32, ptr addrspace(1) %p
  %v1 = load volatile i32, ptr addrspace(1) %p
  %v2 = load volatile i32, ptr addrspace(1) %p
  %e0 = add i32 %t, 100
  %e1 = add i32 %t, 101
  %e2 = add i32 %t, 102
  %e3 = add i32 %t, 103
  %e4 = add i32 %t, 104
  %c = icmp ult i32 %t, 7
  br i1 %c, label %then, label %join
then:
  %s0 = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v0, i32 0)
  %w0 = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %s0)
  store volatile i32 %w0, ptr addrspace(1) %q
  %s1 = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v1, i32 0)
  %w1 = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %s1)
  store volatile i32 %w1, ptr addrspace(1) %q
  %s2 = call i32 @llvm.amdgcn.set.inactive.i32(i32 %v2, i32 0)
  %w2 = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %s2)
  store volatile i32 %w2, ptr addrspace(1) %q
  br label %join
join:
  %r0 = phi i32 [%e0, %entry], [0, %then]
  %r1 = phi i32 [%e1, %entry], [1, %then]
  %r2 = phi i32 [%e2, %entry], [2, %then]
  %r3 = phi i32 [%e3, %entry], [3, %then]
  %r4 = phi i32 [%e4, %entry], [4, %then]
  %x0 = add i32 %r0, %t
  %x1 = add i32 %r1, %x0
  %x2 = add i32 %r2, %x1
  %x3 = add i32 %r3, %x2
  %x4 = add i32 %r4, %x3
  store i32 %x4, ptr addrspace(1) %q
  ret void
}
