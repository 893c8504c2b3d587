; Loads start together, and each is waited for only when it is needed.
; RUN: wavelens llc -mcpu=gfx1030 %s | FileCheck --check-prefixes=ON
; RUN: wavelens llc -mcpu=gfx1030 --disable machine-scheduler %s | FileCheck --check-prefixes=OFF
target triple = "amdgcn-amd-amdhsa"

; ON: global_load_dword
; ON-NEXT: global_load_dword
; ON-NEXT: s_waitcnt vmcnt(1)
; ON-NEXT: v_mul_f32_e32
; ON-NEXT: s_waitcnt vmcnt(0)
; ON-NEXT: v_add_f32_e32 v0,
; ON-NEXT: s_setpc_b64

; OFF: global_load_dword
; OFF-NEXT: s_waitcnt vmcnt(0)
; OFF-NEXT: v_mul_f32_e32
; OFF-NEXT: global_load_dword
define float @two_loads(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %a = load float, ptr addrspace(1) %p
  %square = fmul float %a, %a
  %b = load float, ptr addrspace(1) %q
  %sum = fadd float %square, %b
  ret float %sum
}
