; The module's own get_group_id is not OpenCL's.
; RUN: wavelens check -mcpu=gfx900 --set uniformity.precision=sharp %s | FileCheck
; CHECK: no difference
; CHECK-NOT: not checked
target triple = "amdgcn-amd-amdhsa"
define internal i32 @_Z12get_group_idi(i32 %size) noinline {
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %g = udiv i32 %tid, %size
  ret i32 %g
}
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %g = call i32 @_Z12get_group_idi(i32 8)
  %h = mul i32 %g, 77
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  store i32 %h, ptr addrspace(1) %p
  ret void
}
