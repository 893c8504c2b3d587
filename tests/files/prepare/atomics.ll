; RUN: wavelens opt -mcpu=gfx900 -passes=atomic-expand --remarks %s
; RUN: wavelens check -mcpu=gfx900 -passes=atomic-expand %s | FileCheck --check-prefixes=SAME
; SAME: no difference
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @narrow_add(ptr addrspace(1) %bytes) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i8, ptr addrspace(1) %bytes, i32 %id
  %old = atomicrmw add ptr addrspace(1) %p, i8 200 monotonic, align 1
  ret void
}

define amdgpu_kernel void @narrow_swap(ptr addrspace(1) %halves, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i16, ptr addrspace(1) %halves, i32 %id
  %pair = cmpxchg ptr addrspace(1) %p, i16 1, i16 9 acquire monotonic, align 2
  %swapped = extractvalue { i16, i1 } %pair, 1
  %q = getelementptr i8, ptr addrspace(1) %out, i32 %id
  store i1 %swapped, ptr addrspace(1) %q
  ret void
}

define i32 @on_the_stack(i32 %x) {
  %slot = alloca i32, addrspace(5)
  store i32 %x, ptr addrspace(5) %slot
  %old = atomicrmw udec_wrap ptr addrspace(5) %slot, i32 3 seq_cst
  %new = load i32, ptr addrspace(5) %slot
  ret i32 %new
}

define amdgpu_kernel void @drive(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 0
  %r0 = call i32 @on_the_stack(i32 %id)
  store i32 %r0, ptr addrspace(1) %p0
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
