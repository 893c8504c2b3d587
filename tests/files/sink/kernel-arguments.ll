; Arguments that lie side by side stay together, so that one load fetches them.
; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck
; CHECK: s_load_dwordx4
; CHECK-NOT: s_load
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @neighbours(ptr addrspace(1) %out, i32 %value, i32 %mode) {
entry:
  %wanted = icmp ne i32 %mode, 0
  br i1 %wanted, label %use, label %exit
use:
  store i32 %value, ptr addrspace(1) %out
  br label %exit
exit:
  ret void
}
