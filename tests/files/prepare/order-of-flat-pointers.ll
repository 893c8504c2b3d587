; With %i at -1, the LDS address of %q would wrap around and compare as the greater.
; RUN: wavelens opt -passes=infer-address-spaces %s | FileCheck
; CHECK: icmp uge ptr %q, %b
target triple = "amdgcn-amd-amdhsa"
@l = addrspace(3) global [8 x i32] poison
define amdgpu_kernel void @k(ptr addrspace(1) %o, i64 %i) {
  %b = addrspacecast ptr addrspace(3) @l to ptr
  %q = getelementptr i32, ptr %b, i64 %i
  %c = icmp uge ptr %q, %b
  %v = zext i1 %c to i32
  store i32 %v, ptr addrspace(1) %o
  ret void
}
