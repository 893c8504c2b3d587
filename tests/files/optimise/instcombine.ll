; RUN: wavelens opt -passes=instcombine --remarks %s
; RUN: wavelens opt -passes=instcombine --disable select-to-min-max %s | FileCheck
; RUN: wavelens check -mcpu=gfx900 -passes=instcombine %s | FileCheck --check-prefixes=SAME
; SAME: no difference
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @clamp
; CHECK-NOT: @llvm.smin
define i32 @clamp(i32 %x) {
  %small = icmp sle i32 %x, 127
  %r = select i1 %small, i32 %x, i32 127
  ret i32 %r
}

define i32 @arithmetic(i32 %x) {
  %eight = shl i32 1, 3
  %a = mul i32 %eight, %x
  %b = sub i32 %a, 3
  %c = add i32 %b, 3
  %d = urem i32 %c, 8
  %r = or i32 %d, %x
  ret i32 %r
}

define i1 @boolean_round_trip(i32 %x) {
  %c = icmp ult i32 %x, 3
  %byte = zext i1 %c to i8
  %word = zext i8 %byte to i32
  %r = icmp eq i32 %word, 0
  ret i1 %r
}

define i32 @narrowed(i32 %x, i32 %y) {
  %wide = zext i32 %x to i64
  %sum = add i64 %wide, 5
  %low = trunc i64 %sum to i32
  %v = insertelement <2 x i32> poison, i32 %low, i32 0
  %w = insertelement <2 x i32> %v, i32 %y, i32 1
  %r = extractelement <2 x i32> %w, i32 0
  ret i32 %r
}

define i1 @flag_byte(i1 %c) {
  %byte = select i1 %c, i8 2, i8 3
  %r = trunc i8 %byte to i1
  ret i1 %r
}

; Whether a denormal is flushed depends on the mode, so it is left to run time.
define float @denormal() {
  %normal = fmul float 0x3810000000000000, 2.0
  %r = fmul float %normal, 0.25
  ret float %r
}

define amdgpu_kernel void @drive(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr [8 x i64], ptr addrspace(1) %out, i32 %id, i32 0
  %r0 = call i32 @clamp(i32 %id)
  store i32 %r0, ptr addrspace(1) %p0
  %p1 = getelementptr [8 x i64], ptr addrspace(1) %out, i32 %id, i32 1
  %r1 = call i32 @arithmetic(i32 %id)
  store i32 %r1, ptr addrspace(1) %p1
  %p2 = getelementptr [8 x i64], ptr addrspace(1) %out, i32 %id, i32 2
  %r2 = call i1 @boolean_round_trip(i32 %id)
  store i1 %r2, ptr addrspace(1) %p2
  %p3 = getelementptr [8 x i64], ptr addrspace(1) %out, i32 %id, i32 3
  %r3 = call i32 @narrowed(i32 %id, i32 %n)
  store i32 %r3, ptr addrspace(1) %p3
  %p4 = getelementptr [8 x i64], ptr addrspace(1) %out, i32 %id, i32 4
  %r4 = call float @denormal()
  store float %r4, ptr addrspace(1) %p4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
