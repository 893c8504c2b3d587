; The move reads %t in the then-side's lanes, so that side must leave its register alone.
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck
; RUN: wavelens check -mcpu=gfx1100 %s | FileCheck
; CHECK: no difference
; CHECK-NOT: not checked
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %t
  %bit = and i32 %t, 1
  %c = icmp eq i32 %bit, 0
  br i1 %c, label %a, label %b
a:
  store volatile i32 1000, ptr addrspace(1) %q
  br label %join
b:
  %d = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %t, i32 177, i32 15, i32 15, i1 false)
  %w = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %d)
  store i32 %w, ptr addrspace(1) %q
  br label %join
join:
  ret void
}
