; RUN: wavelens opt -mcpu=gfx900 -passes=amdgpu-promote-alloca --remarks %s
; RUN: wavelens check -mcpu=gfx900 -passes=amdgpu-promote-alloca %s | FileCheck --check-prefixes=SAME
; SAME: no difference
target triple = "amdgcn-amd-amdhsa"

define i32 @small(i32 %x) {
  %table = alloca [2 x [2 x i32]], addrspace(5)
  %large = alloca [64 x i32], addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) %table, i8 1, i32 16, i1 false)
  %row = and i32 %x, 1
  %p = getelementptr [2 x [2 x i32]], ptr addrspace(5) %table, i32 0, i32 %row, i32 1
  store i32 %x, ptr addrspace(5) %p
  %last = getelementptr i32, ptr addrspace(5) %table, i32 3
  %r = load i32, ptr addrspace(5) %last
  %q = getelementptr i32, ptr addrspace(5) %large, i32 %row
  store i32 %r, ptr addrspace(5) %q
  ret i32 %r
}

define amdgpu_kernel void @drive(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 0
  %r0 = call i32 @small(i32 %id)
  store i32 %r0, ptr addrspace(1) %p0
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.memset.p5.i32(ptr addrspace(5), i8, i32, i1)
