; Operands are filled in, and no value lives in a register that the text overwrites.
; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

; CHECK: v_mov_b32_e32 v1, v0
; CHECK-NEXT: ;;#ASMSTART
; CHECK-NEXT: v_add_u32 v0, -7, v1 ; $ 7
; CHECK-NEXT: ;;#ASMEND
define void @operands(i32 %x) {
  call void asm sideeffect "v_add_u32 v0, ${1:n}, $0 ; $$ ${1}", "v,i,~{v0}"(i32 %x, i32 7)
  ret void
}
