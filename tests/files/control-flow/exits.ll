; RUN: wavelens opt -passes=amdgpu-unify-divergent-exit-nodes --remarks %s
; RUN: wavelens llc -mcpu=gfx900 -verify-each -stop-after=lcssa %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @every_way_out
; CHECK: UnifiedReturnBlock:
define i32 @every_way_out(ptr addrspace(1) %p, i32 %x, i1 inreg %u) {
entry:
  br i1 %u, label %early, label %test
early:
  ret i32 7
test:
  switch i32 %x, label %plain [
    i32 1, label %spin
    i32 2, label %never
  ]
spin:
  store volatile i32 0, ptr addrspace(1) %p
  br label %spin
never:
  store volatile i32 1, ptr addrspace(1) %p
  unreachable
plain:
  ret i32 %x
}
