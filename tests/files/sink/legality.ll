; One function for each placement rule.
; RUN: wavelens opt -mcpu=gfx900 -passes=sink --remarks %s

target triple = "amdgcn-amd-amdhsa"

; A later store that may alias pins the load. The add moves alone.
define void @load_then_store(ptr addrspace(1) %p, ptr addrspace(1) %q, i1 %c) {
entry:
  %x = load i32, ptr addrspace(1) %p
  %y = add i32 %x, 9
  store i32 0, ptr addrspace(1) %q
  br i1 %c, label %use, label %exit
use:
  store i32 %y, ptr addrspace(1) %q
  br label %exit
exit:
  ret void
}

; %join has two predecessors. The invariant load and the mul move, %plain stays.
define i32 @into_join(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %n, i1 %c) {
entry:
  %plain = load i32, ptr addrspace(1) %p
  %fixed = load i32, ptr addrspace(1) %q, !invariant.load !0
  %m = mul i32 %n, %n
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %t = add i32 %plain, %fixed
  %r = add i32 %t, %m
  ret i32 %r
}

; The only use is in a loop. %m stops at %pre, the last dominator outside it.
define void @stops_before_loop(ptr addrspace(1) %p, i32 %n, i1 %c) {
entry:
  %m = mul i32 %n, %n
  br i1 %c, label %pre, label %exit
pre:
  br label %loop
loop:
  %i = phi i32 [ 0, %pre ], [ %next, %loop ]
  store volatile i32 %m, ptr addrspace(1) %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A phi use counts in its incoming block: %m moves to %side.
define i32 @phi_use(i32 %n, i1 %c) {
entry:
  %m = mul i32 %n, %n
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %r = phi i32 [ %m, %side ], [ 0, %entry ]
  ret i32 %r
}

; Used in both arms: the common dominator is %entry and nothing is cloned.
define i32 @both_arms(i32 %n, i1 %c) {
entry:
  %m = mul i32 %n, %n
  br i1 %c, label %left, label %right
left:
  ret i32 %m
right:
  %r = sub i32 0, %m
  ret i32 %r
}

!0 = !{}
