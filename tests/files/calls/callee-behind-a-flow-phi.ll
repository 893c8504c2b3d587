; The lanes that make the call agree on %callee, so it gets no waterfall loop. Structurizing then passes %which through
; a Flow phi, which makes it look divergent. That is no reason to refuse the call.
; RUN: wavelens llc -mcpu=gfx900 --stop-after=lcssa %s | wavelens opt -passes=print<uniformity> -disable-output - | FileCheck --check-prefixes=FLOW
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck
; FLOW: DIVERGENT: %callee = select
; CHECK: no difference
target triple = "amdgcn-amd-amdhsa"

define i32 @double(i32 %x) noinline {
  %y = shl i32 %x, 1
  ret i32 %y
}

define i32 @flip(i32 %x) noinline {
  %y = xor i32 %x, 85
  ret i32 %y
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  br label %outer
outer:
  %which = phi i32 [ %n, %entry ], [ %which, %inner ]
  %start = phi i32 [ %id, %entry ], [ %next, %inner ]
  br label %inner
inner:
  %count = phi i32 [ %start, %outer ], [ %next, %call ]
  %next = add i32 %count, 1
  %low = and i32 %next, 3
  %again = icmp eq i32 %low, 0
  br i1 %again, label %outer, label %call
call:
  %odd = trunc i32 %which to i1
  %callee = select i1 %odd, ptr @double, ptr @flip
  %result = call i32 %callee(i32 %next)
  store i32 %result, ptr addrspace(1) %slot
  %more = icmp ult i32 %next, 9
  br i1 %more, label %inner, label %exit
exit:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
