; Cache bits, waits and invalidations, by scope and ordering.
; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck --check-prefixes=ALL,GFX9
; RUN: wavelens llc -mcpu=gfx1030 %s | FileCheck --check-prefixes=ALL,GFX10
target triple = "amdgcn-amd-amdhsa"

; ALL-LABEL: acquire_agent:
; GFX9: global_load_dword {{.*}} glc
; GFX9-NEXT: s_waitcnt vmcnt(0)
; GFX9-NEXT: buffer_wbinvl1_vol
; GFX10: global_load_dword {{.*}} glc dlc
; GFX10-NEXT: s_waitcnt vmcnt(0)
; GFX10-NEXT: buffer_gl1_inv
; GFX10-NEXT: buffer_gl0_inv
define i32 @acquire_agent(ptr addrspace(1) %p) {
  %v = load atomic i32, ptr addrspace(1) %p syncscope("agent") acquire, align 4
  ret i32 %v
}

; A workgroup shares one cache on gfx9, and two on gfx10.
; ALL-LABEL: acquire_workgroup:
; GFX9-NOT: {{glc|buffer_wbinvl1}}
; GFX10: global_load_dword {{.*}} glc
; GFX10-NEXT: s_waitcnt vmcnt(0)
; GFX10-NEXT: buffer_gl0_inv
; ALL: s_setpc_b64
define i32 @acquire_workgroup(ptr addrspace(1) %p) {
  %v = load atomic i32, ptr addrspace(1) %p syncscope("workgroup") acquire, align 4
  ret i32 %v
}

; ALL-LABEL: release:
; ALL: global_store_dword
; GFX9-NEXT: s_waitcnt vmcnt(0)
; GFX10-NEXT: s_waitcnt_vscnt null, 0
; ALL-NEXT: global_store_dword
define void @release(ptr addrspace(1) %data, ptr addrspace(1) %flag, i32 %v) {
  store i32 %v, ptr addrspace(1) %data
  store atomic i32 %v, ptr addrspace(1) %flag release, align 4
  ret void
}

; Nothing is outstanding, so nothing is waited for.
; ALL-LABEL: idle_fence:
; ALL-NOT: s_waitcnt
; ALL: s_endpgm
define amdgpu_kernel void @idle_fence() {
  fence release
  ret void
}
