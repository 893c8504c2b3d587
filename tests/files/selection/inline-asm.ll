; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

; A clobbered register is neither the result nor an operand.
; CHECK-LABEL: result_and_clobber:
; CHECK: v_not_b32 {{v[1-9][0-9]*}}, {{v[1-9][0-9]*}}
; CHECK: v_mov_b32_e32 v0,
define i32 @result_and_clobber(i32 %x) {
  %y = call i32 asm "v_not_b32 $0, $1", "=v,v,~{v0}"(i32 %x)
  ret i32 %y
}
