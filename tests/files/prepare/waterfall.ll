; RUN: wavelens opt -passes=amdgpu-waterfall --remarks %s
target triple = "amdgcn-amd-amdhsa"

define i32 @divergent_callee(ptr %f) {
  %r = call i32 %f()
  ret i32 %r
}

define float @divergent_offset(ptr addrspace(8) inreg %buffer, i32 %offset) {
  %uniform = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0)
  %r = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %buffer, i32 0, i32 %offset, i32 0)
  ret float %r
}

declare float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8), i32, i32, i32)
