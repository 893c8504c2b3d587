; RUN: wavelens run -mcpu=gfx900 --launch %S/set-inactive-of-uniforms.json %s | FileCheck
; RUN: wavelens llc -mcpu=gfx900 %s | wavelens run --launch %S/set-inactive-of-uniforms.json - | FileCheck
; RUN: wavelens llc -mcpu=gfx1030 -O0 %s | wavelens run --launch %S/set-inactive-of-uniforms.json - | FileCheck
; CHECK: "0": [0]
; Right: %filled is divergent although both operands are uniform: in whole-wave mode
; active lanes hold %weight and inactive lanes hold 0. Lane 20 is inactive in %some,
; so the readlane must stay and the kernel stores 0, not %weight.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.set.inactive.i32(i32, i32)
declare i32 @llvm.amdgcn.readlane.i32(i32, i32)
declare i32 @llvm.amdgcn.strict.wwm.i32(i32)

define amdgpu_kernel void @set_inactive_of_uniforms(ptr addrspace(1) %out, i32 %weight) {
start:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %lane, 8
  br i1 %low, label %some, label %end
some:
  %filled = call i32 @llvm.amdgcn.set.inactive.i32(i32 %weight, i32 0)
  %peek = call i32 @llvm.amdgcn.readlane.i32(i32 %filled, i32 20)
  %whole = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %peek)
  store i32 %whole, ptr addrspace(1) %out
  br label %end
end:
  ret void
}
