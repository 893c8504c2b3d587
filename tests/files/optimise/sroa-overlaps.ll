; Accesses of different types to the same bytes. Each kernel must keep its results.
; RUN: wavelens check -mcpu=gfx900 -passes=sroa %s | FileCheck
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck
; CHECK-COUNT-4: no difference
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @bit_and_byte(ptr addrspace(1) %o) {
  %a = alloca i8, addrspace(5)
  store i1 true, ptr addrspace(5) %a
  %b = load i1, ptr addrspace(5) %a
  store i8 200, ptr addrspace(5) %a
  %v = load i8, ptr addrspace(5) %a
  %r = select i1 %b, i8 %v, i8 7
  store i8 %r, ptr addrspace(1) %o
  ret void
}

define amdgpu_kernel void @bit_in_a_word(ptr addrspace(1) %o, i1 %c) {
  %a = alloca i32, addrspace(5)
  store i1 %c, ptr addrspace(5) %a
  store i32 200, ptr addrspace(5) %a
  %v = load i32, ptr addrspace(5) %a
  store i32 %v, ptr addrspace(1) %o
  ret void
}

define amdgpu_kernel void @copy_from_a_pointer_kept_in_it(ptr addrspace(1) %o, ptr addrspace(1) %in) {
  %a = alloca [2 x i64], addrspace(5)
  %i = ptrtoint ptr addrspace(1) %in to i64
  store i64 %i, ptr addrspace(5) %a
  %p = load ptr addrspace(1), ptr addrspace(5) %a
  %f = getelementptr i8, ptr addrspace(5) %a, i32 8
  call void @llvm.memcpy.p5.p1.i64(ptr addrspace(5) %f, ptr addrspace(1) %p, i64 8, i1 false)
  %v = load i64, ptr addrspace(5) %f
  store i64 %v, ptr addrspace(1) %o
  ret void
}

define amdgpu_kernel void @poison_lane(ptr addrspace(1) %o, i32 %x) {
  %a = alloca i64, addrspace(5)
  store i64 0, ptr addrspace(5) %a
  %v = insertelement <2 x i32> poison, i32 %x, i32 0
  store <2 x i32> %v, ptr addrspace(5) %a
  %w = load <2 x i32>, ptr addrspace(5) %a
  %e = extractelement <2 x i32> %w, i32 0
  store i32 %e, ptr addrspace(1) %o
  ret void
}
