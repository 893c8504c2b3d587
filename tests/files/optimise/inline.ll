; RUN: wavelens opt -mcpu=gfx900 -passes=inline --remarks %s
; RUN: wavelens check -mcpu=gfx900 -passes=inline %s | FileCheck --check-prefixes=SAME
; SAME: no difference
target triple = "amdgcn-amd-amdhsa"

define i32 @two_returns(i32 %x) {
entry:
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %flip, label %keep
flip:
  %minus = sub i32 0, %x
  ret i32 %minus
keep:
  ret i32 %x
}

define i32 @needs_dot(i32 %x) "target-features"="+dot1-insts" {
  ret i32 %x
}

define i32 @forbidden(i32 %x) noinline {
  ret i32 %x
}

define i32 @caller(i32 %x) {
  %a = call i32 @two_returns(i32 %x)
  %b = call i32 @two_returns(i32 %a) "function-inline-threshold"="-100"
  %c = call i32 @needs_dot(i32 %b)
  %d = call i32 @forbidden(i32 %c)
  %e = call i32 @forbidden(i32 %d) alwaysinline
  ret i32 %e
}

define amdgpu_kernel void @drive(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 0
  %r0 = call i32 @caller(i32 %id)
  store i32 %r0, ptr addrspace(1) %p0
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
