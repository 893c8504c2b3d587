; Operands are filled in, and no value lives in a register that the text overwrites.
; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

; CHECK: v_mov_b32_e32 {{v[1-9]}}, v0
; CHECK: ;;#ASMSTART
; CHECK-NEXT: v_add_u32 {{v[1-9]}}, -7, {{v[1-9]}} ; $ 7
; CHECK-NEXT: ;;#ASMEND
define i32 @operands(i32 %x) {
  %y = call i32 asm "v_add_u32 $0, ${2:n}, $1 ; $$ ${2}", "=v,v,i,~{v0}"(i32 %x, i32 7)
  ret i32 %y
}
