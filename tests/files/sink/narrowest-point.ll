; Four values become one, and that becomes three. Under sink.policy=pressure only the one crosses the branch.
; RUN: wavelens opt -passes=sink --set sink.policy=pressure --remarks %s
target triple = "amdgcn-amd-amdhsa"

define void @hourglass(i32 %a, i32 %b, i32 %c, i32 %d, i1 inreg %wanted, ptr addrspace(1) inreg %out) {
entry:
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %waist = xor i32 %ab, %cd
  %x = mul i32 %waist, 3
  %y = mul i32 %waist, 5
  %z = mul i32 %waist, 7
  br i1 %wanted, label %use, label %exit
use:
  store volatile i32 %x, ptr addrspace(1) %out
  store volatile i32 %y, ptr addrspace(1) %out
  store volatile i32 %z, ptr addrspace(1) %out
  br label %exit
exit:
  ret void
}

; Sinking the load would save two scalar registers and cost a wait.
define void @scalar_load(ptr addrspace(4) inreg %table, i1 inreg %wanted, ptr addrspace(1) inreg %out) {
entry:
  %row = load <4 x i32>, ptr addrspace(4) %table
  br i1 %wanted, label %use, label %exit
use:
  store <4 x i32> %row, ptr addrspace(1) %out
  br label %exit
exit:
  ret void
}
