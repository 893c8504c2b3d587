; Under the branch it would read another mask.
; RUN: wavelens opt -mcpu=gfx900 -passes=sink --set sink.convergent=uniform %s | FileCheck
; CHECK: %m = call
; CHECK: br i1
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %m = call i64 @llvm.read_register.i64(metadata !0) convergent
  %c = icmp ult i32 %tid, 5
  br i1 %c, label %then, label %end
then:
  %p = getelementptr i64, ptr addrspace(1) %out, i32 %tid
  store i64 %m, ptr addrspace(1) %p
  br label %end
end:
  ret void
}
!0 = !{!"exec"}
