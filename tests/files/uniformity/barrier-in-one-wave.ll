; A workgroup of one wave cannot part at a wave-uniform branch.
; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck
; CHECK-NOT: warning
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) !reqd_work_group_size !0 {
entry:
  %v = load i32, ptr addrspace(1) %out
  %c = icmp eq i32 %v, 0
  br i1 %c, label %t, label %e
t:
  call void @llvm.amdgcn.s.barrier()
  br label %e
e:
  %ph = phi i32 [1, %t], [2, %entry]
  store i32 %ph, ptr addrspace(1) %out
  ret void
}
!0 = !{i32 64, i32 1, i32 1}
