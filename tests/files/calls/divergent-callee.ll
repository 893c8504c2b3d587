; Lanes call different functions through a waterfall loop, in both conventions, and the code gives the IR's results.
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck
; RUN: wavelens check -mcpu=gfx1010 -O0 %s | FileCheck
; RUN: wavelens check -mcpu=gfx1030 %s | FileCheck
; RUN: wavelens check -mcpu=gfx1100 -mattr=+wavefrontsize64 %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

define i32 @double(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

define i32 @graphics_inside(i32 %x) {
  %y = call amdgpu_gfx i32 @add(i32 inreg 5, i32 %x)
  %z = xor i32 %y, %x
  ret i32 %z
}

define amdgpu_gfx i32 @add(i32 inreg %a, i32 %x) noinline {
  %y = add i32 %x, %a
  ret i32 %y
}

define amdgpu_gfx i32 @plain_inside(i32 inreg %a, i32 %x) {
  %y = call i32 @double(i32 %x)
  %z = sub i32 %y, %a
  ret i32 %z
}

; CHECK: @k: no difference
; CHECK-NOT: cannot be run
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  %first = select i1 %odd, ptr @double, ptr @graphics_inside
  %a = call i32 %first(i32 %id)
  %low = icmp ult i32 %id, 3
  %second = select i1 %low, ptr @add, ptr @plain_inside
  %b = call amdgpu_gfx i32 %second(i32 inreg %n, i32 %a)
  %c = add i32 %b, %n
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %c, ptr addrspace(1) %slot
  ret void
}
