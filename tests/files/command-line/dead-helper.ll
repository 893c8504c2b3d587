; A local helper whose last use the passes delete is not compiled, so it cannot be refused. At -O0 the use stays.
; RUN: wavelens llc --set pipeline.optimise=on %s | FileCheck
; RUN: not wavelens llc -O0 %s | FileCheck --check-prefixes=O0

; CHECK-NOT: {{^}}helper:
; CHECK: {{^}}caller:
; CHECK: {{^}}never_used:
; O0: error: @helper:
target triple = "amdgcn-amd-amdhsa"

@has_permlane = internal addrspace(4) constant i1 false

define internal i32 @helper(i32 %v) convergent "target-features"="+gfx10-insts" {
  %r = call i32 @llvm.amdgcn.permlane16.i32(i32 %v, i32 %v, i32 0, i32 0, i1 false, i1 false)
  ret i32 %r
}

define i32 @caller(i32 %v) convergent {
entry:
  %has = load i1, ptr addrspace(4) @has_permlane
  br i1 %has, label %fast, label %done
fast:
  %swapped = call i32 @helper(i32 %v)
  br label %done
done:
  %r = phi i32 [ %swapped, %fast ], [ %v, %entry ]
  ret i32 %r
}

define internal void @never_used() {
  ret void
}

declare i32 @llvm.amdgcn.permlane16.i32(i32, i32, i32, i32, i1, i1)
