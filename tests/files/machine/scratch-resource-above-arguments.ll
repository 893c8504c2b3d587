; The top of so small a budget holds arguments.
; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck
; CHECK: buffer_store_dword {{.*}} s[48:51]
target triple = "amdgcn--amdpal"
define amdgpu_cs float @k(<16 x i32> inreg %a, i32 %i) "amdgpu-num-sgpr"="24" {
  %s = alloca [8 x float], addrspace(5)
  %p = getelementptr float, ptr addrspace(5) %s, i32 %i
  %e = extractelement <16 x i32> %a, i32 13
  store volatile i32 %e, ptr addrspace(5) %p
  %v = load volatile float, ptr addrspace(5) %p
  ret float %v
}
