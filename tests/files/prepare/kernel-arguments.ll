; RUN: wavelens opt -passes=amdgpu-lower-kernel-arguments --remarks %s
; RUN: wavelens opt -mtriple=amdgcn-- -passes=amdgpu-lower-kernel-arguments %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

; CHECK: %segment_word.kernarg.offset = getelementptr inbounds i8, ptr addrspace(4) %kernarg.segment, i64 36
define amdgpu_kernel void @all_kinds(i8 %segment_word, half %h, i32 %unused, ptr addrspace(4) byref(i64) align 16 %r, ptr addrspace(1) noalias %out) {
  store volatile i8 %segment_word, ptr addrspace(1) %out
  store volatile half %h, ptr addrspace(1) %out
  %wide = load i64, ptr addrspace(4) %r
  store volatile i64 %wide, ptr addrspace(1) %out
  ret void
}
