; s_trap 2 does nothing on gfx11.0, so the wave asks the host to abort the queue, and halts.
; RUN: wavelens llc -mcpu=gfx1100 %s | FileCheck --check-prefixes=SIMULATED
; RUN: wavelens llc -mcpu=gfx1030 %s | FileCheck --check-prefixes=PLAIN
target triple = "amdgcn-amd-amdhsa"

; SIMULATED: s_trap 2
; SIMULATED-NEXT: s_branch .LBB0_
; SIMULATED: s_sendmsg_rtn_b32 s0, 0x80
; SIMULATED-NEXT: s_waitcnt lgkmcnt(0)
; SIMULATED-NEXT: s_and_b32 s0, s0, 0x3ff
; SIMULATED-NEXT: s_delay_alu
; SIMULATED-NEXT: s_or_b32 m0, s0, 0x400
; SIMULATED-NEXT: s_sendmsg 1
; SIMULATED-NEXT: .LBB0_
; SIMULATED-NEXT: s_sethalt 5
; SIMULATED-NEXT: s_branch
; PLAIN: s_trap 2
; PLAIN-NOT: s_sethalt
define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {
  %bad = icmp eq i32 %n, 0
  br i1 %bad, label %die, label %ok
die:
  call void @llvm.trap()
  unreachable
ok:
  store i32 %n, ptr addrspace(1) %p
  ret void
}
