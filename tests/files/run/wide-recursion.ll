; The frames fill memory long before the calls are too deep.
; RUN: not wavelens run %s | FileCheck
; CHECK: the calls in progress hold more than 262144 scalars
target triple = "amdgcn-amd-amdhsa"

define void @again(<1024 x i32> %value) {
  %doubled = add <1024 x i32> %value, %value
  call void @again(<1024 x i32> %doubled)
  ret void
}

define amdgpu_kernel void @k() {
  call void @again(<1024 x i32> zeroinitializer)
  ret void
}
