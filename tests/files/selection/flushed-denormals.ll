; Roots and quotients stay correctly rounded where denormal operands, results or both are flushed. The steps towards
; them pass through denormals for these values.
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck
; RUN: wavelens check -mcpu=gfx1100 %s | FileCheck
; CHECK-COUNT-5: no difference
; CHECK-NOT: not checked
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @root(ptr addrspace(1) %out) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %first = freeze i32 274647028
  %a = bitcast i32 %first to float
  %r = call float @llvm.sqrt.f32(float %a)
  %bits = bitcast float %r to i32
  store i32 %bits, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @quotient(ptr addrspace(1) %out) "denormal-fp-math-f32"="preserve-sign,ieee" {
  %first = freeze i32 211193313
  %a = bitcast i32 %first to float
  %b = bitcast i32 115394951 to float
  %r = fdiv float %a, %b
  %bits = bitcast float %r to i32
  store i32 %bits, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @denormal_quotient(ptr addrspace(1) %out) "denormal-fp-math-f32"="ieee,preserve-sign" {
  %first = freeze i32 483567481
  %a = bitcast i32 %first to float
  %b = bitcast i32 1593204944 to float
  %r = fdiv float %a, %b
  %bits = bitcast float %r to i32
  store i32 %bits, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @double_quotient(ptr addrspace(1) %out) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %first = freeze i64 245598980000923928
  %a = bitcast i64 %first to double
  %b = bitcast i64 160453900752869817 to double
  %r = fdiv double %a, %b
  %bits = bitcast double %r to i64
  store i64 %bits, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @denormal_operand(ptr addrspace(1) %out) "denormal-fp-math-f32"="preserve-sign,ieee" {
  %first = freeze i32 4194304
  %a = bitcast i32 %first to float
  %b = bitcast i32 1258291200 to float
  %r = fmul float %a, %b
  %bits = bitcast float %r to i32
  store i32 %bits, ptr addrspace(1) %out
  ret void
}

declare float @llvm.sqrt.f32(float)
