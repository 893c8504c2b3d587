; RUN: not wavelens llc -O0 -mattr=+gfx10-insts,+16-bit-insts %s | FileCheck --check-prefixes=PREDICATE
; RUN: not wavelens llc -O0 -mattr=+gfx10-insts,+16-bit-insts --set isel.predicates=feature %s | FileCheck --check-prefixes=BUS
; RUN: wavelens llc -O0 -mattr=+gfx10-insts,+16-bit-insts --set isel.predicates=feature --set isel.constant-bus=feature %s | FileCheck --check-prefixes=SELECTED
; RUN: wavelens llc -O0 -mattr=+gfx10-insts,+16-bit-insts --set isel.predicates=feature --set isel.constant-bus=instruction %s | FileCheck --check-prefixes=SELECTED
; RUN: not wavelens llc -O2 -mattr=+gfx10-insts,+16-bit-insts %s | FileCheck --check-prefixes=PREDICATE
; RUN: not wavelens llc -O2 -mattr=+gfx10-insts,+16-bit-insts --set isel.predicates=feature %s | FileCheck --check-prefixes=BUS
; RUN: wavelens llc -O2 -mattr=+gfx10-insts,+16-bit-insts --set isel.predicates=feature --set isel.constant-bus=feature %s | FileCheck --check-prefixes=SELECTED
; RUN: wavelens llc -O2 -mattr=+gfx10-insts,+16-bit-insts --set isel.predicates=feature --set isel.constant-bus=instruction %s | FileCheck --check-prefixes=SELECTED
; RUN: not wavelens llc -mcpu=gfx1010 -mattr=-gfx10-insts %s | FileCheck --check-prefixes=OFF

; PREDICATE-COUNT-4: error: {{.*}} the predicate of v_permlanex16_b32 needs generation gfx10 or later as well as +gfx10-insts
; BUS: error: @uniform_selectors: bad machine code: VOP* instruction violates constant bus restriction: it reads 2 scalar values and the limit is 1
; BUS: error: @divergent_selectors: {{.*}} constant bus
; BUS: error: @literal_selectors: {{.*}} constant bus
; BUS-NOT: error:
; BUS: v_permlanex16_b32 v0, v0, 0, -1
; SELECTED-COUNT-4: warning: {{.*}} v_permlanex16_b32 is taken from the gfx10 encoding family
; SELECTED-COUNT-3: v_permlanex16_b32 v0, v0, s{{[0-9]+}}, s{{[0-9]+}}
; SELECTED: v_permlanex16_b32 v0, v0, 0, -1
; OFF-COUNT-4: error: {{.*}} the predicate of v_permlanex16_b32 needs +gfx10-insts, which is off for gfx1010

; permlanex16 with each kind of lane selector. inreg arguments are uniform.
target triple = "amdgcn-amd-amdhsa"

define i32 @uniform_selectors(i32 %v, i32 inreg %lo, i32 inreg %hi) {
  %r = call i32 @llvm.amdgcn.permlanex16.i32(i32 %v, i32 %v, i32 %lo, i32 %hi, i1 false, i1 false)
  ret i32 %r
}

define i32 @divergent_selectors(i32 %v, i32 %lo, i32 %hi) {
  %r = call i32 @llvm.amdgcn.permlanex16.i32(i32 %v, i32 %v, i32 %lo, i32 %hi, i1 false, i1 false)
  ret i32 %r
}

define i32 @literal_selectors(i32 %v) {
  %r = call i32 @llvm.amdgcn.permlanex16.i32(i32 %v, i32 %v, i32 1732584193, i32 -271733879, i1 false, i1 false)
  ret i32 %r
}

define i32 @inline_selectors(i32 %v) {
  %r = call i32 @llvm.amdgcn.permlanex16.i32(i32 %v, i32 %v, i32 0, i32 -1, i1 false, i1 false)
  ret i32 %r
}

declare i32 @llvm.amdgcn.permlanex16.i32(i32, i32, i32, i32, i1 immarg, i1 immarg)
