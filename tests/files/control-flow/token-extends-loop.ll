; RUN: wavelens opt -passes=lower-switch,amdgpu-unify-divergent-exit-nodes,fix-irreducible,unify-loop-exits,structurizecfg %s
; RUN: wavelens check -mcpu=gfx900 -O0 %s | FileCheck --check-prefixes=SAME
; SAME: no difference
target triple = "amdgcn-amd-amdhsa"

; The ballot names the loop's token, so it runs once for each iteration's leavers, before the latch.
define amdgpu_kernel void @leavers(ptr addrspace(1) %out) convergent {
entry:
  %all = call token @llvm.experimental.convergence.entry()
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %rounds = and i32 %id, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %round = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %all) ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, %rounds
  br i1 %more, label %loop, label %after
after:
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 true) [ "convergencectrl"(token %round) ]
  %p = getelementptr i64, ptr addrspace(1) %out, i32 %id
  store i64 %lanes, ptr addrspace(1) %p
  ret void
}

declare i64 @llvm.amdgcn.ballot.i64(i1)
declare i32 @llvm.amdgcn.workitem.id.x()
declare token @llvm.experimental.convergence.entry()
declare token @llvm.experimental.convergence.loop()
