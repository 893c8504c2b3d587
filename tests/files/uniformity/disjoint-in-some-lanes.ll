; %o is a sum only in the lanes where it is not poison, so %n does not cancel for the wave.
; RUN: wavelens check -mcpu=gfx900 --set uniformity.precision=sharp %s | FileCheck
; CHECK: no difference
; CHECK-NOT: not checked
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %out) {
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %n = add i32 %tid, 1
  %o = or disjoint i32 %n, 1        ; poison where %n is odd
  %d = sub i32 %o, %n               ; 1 where %n is even
  %e = mul i32 %d, 77
  %odd = trunc i32 %n to i1
  %r = select i1 %odd, i32 5, i32 %e ; never poison
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  store i32 %r, ptr addrspace(1) %p
  ret void
}
