; A store is not merged with a later one across a buffer load of the same memory.
; RUN: wavelens llc -mcpu=gfx1030 %s | FileCheck
; CHECK: global_store_dword v
; CHECK: buffer_load_dword
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %o) {
  %r = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %p, i16 0, i64 64, i32 822243328)
  store i32 1234567, ptr addrspace(1) %p, align 8
  %v = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %r, i32 0, i32 0, i32 0)
  %q = getelementptr i8, ptr addrspace(1) %p, i64 4
  store i32 7, ptr addrspace(1) %q
  store i32 %v, ptr addrspace(1) %o
  ret void
}
