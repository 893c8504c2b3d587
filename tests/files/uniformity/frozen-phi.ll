; A wave that skips %t freezes whatever its register held.
; RUN: wavelens explain %s %f | FileCheck
; CHECK: %f is wave-uniform
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %a) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  %c = icmp ult i32 %tid, 64
  br i1 %c, label %t, label %e
t:
  %y = add i32 %a, 7
  store volatile i32 1, ptr addrspace(1) %p
  br label %e
e:
  %ph = phi i32 [%y, %t], [poison, %entry]
  %f = freeze i32 %ph
  store i32 %f, ptr addrspace(1) %p
  ret void
}
