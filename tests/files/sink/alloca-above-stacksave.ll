; Below the save, the restore would free %a, and %d would take its place.
; RUN: wavelens opt -passes=sink %s | FileCheck
; CHECK: %a = alloca
; CHECK-NEXT: @llvm.stacksave
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(ptr addrspace(1) %o, i32 %n) {
e:
  %m = and i32 %n, 3
  %c = add i32 %m, 1
  %a = alloca i32, i32 %c, addrspace(5)
  %s = call ptr addrspace(5) @llvm.stacksave.p5()
  br label %b
b:
  store volatile i32 1, ptr addrspace(5) %a
  call void @llvm.stackrestore.p5(ptr addrspace(5) %s)
  %d = alloca i32, i32 %c, addrspace(5)
  store volatile i32 2, ptr addrspace(5) %d
  %v = load volatile i32, ptr addrspace(5) %a
  store i32 %v, ptr addrspace(1) %o
  ret void
}
