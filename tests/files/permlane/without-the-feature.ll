; Switching gfx10-insts off takes away what that generation added to arithmetic, but not its wave32 masks.
; RUN: wavelens llc -mcpu=gfx1010 -mattr=-gfx10-insts %s | FileCheck

; CHECK: s_and_saveexec_b32
; CHECK-COUNT-2: v_xor_b32

target triple = "amdgcn-amd-amdhsa"

define void @masked_xor3(ptr addrspace(1) %out, i32 %a, i32 %b, i32 %c, i1 %wanted) {
entry:
  br i1 %wanted, label %store, label %done
store:
  %t = xor i32 %a, %b
  %r = xor i32 %t, %c
  store i32 %r, ptr addrspace(1) %out
  br label %done
done:
  ret void
}
