; The estimate sees no harm in this move. But the condition then has to outlive SCC, so the finished code is longer.
; RUN: wavelens llc -mcpu=gfx900 --set sink.policy=pressure --remarks %s | FileCheck
; `opt` has no back end to ask.
; RUN: wavelens opt -mcpu=gfx900 -passes=sink --set sink.policy=pressure --remarks %s | FileCheck --check-prefixes=OPT
target triple = "amdgcn-amd-amdhsa"

; CHECK: sink refused [measured]: %width stays: with no move the function compiles to {{[0-9]+}} instructions in place of
; OPT: sink applied [sink]: %width moves
define i32 @width_if_narrow(i32 inreg %size, i32 %fallback) {
entry:
  %narrow = icmp ult i32 %size, 48
  %width = select i1 %narrow, i32 16, i32 64
  br i1 %narrow, label %scale, label %end
scale:
  %scaled = mul i32 %fallback, %width
  br label %end
end:
  %result = phi i32 [ %scaled, %scale ], [ %fallback, %entry ]
  ret i32 %result
}
