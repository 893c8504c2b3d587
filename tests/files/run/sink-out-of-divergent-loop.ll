; RUN: wavelens run -mcpu=gfx900 --launch %S/sink-out-of-divergent-loop.json %s | FileCheck
; RUN: wavelens llc -mcpu=gfx900 %s | wavelens run --launch %S/sink-out-of-divergent-loop.json - | FileCheck
; RUN: wavelens llc -mcpu=gfx1030 -O0 %s | wavelens run --launch %S/sink-out-of-divergent-loop.json - | FileCheck
; CHECK: "0": [86,92,78,4]
; Right: %total and %mixed (as written) are uniform inside the loop, but lanes leave in
; different rounds, so a use in %after is divergent. If %mixed is sunk to %after it must
; become divergent and read a per-lane copy of %total made inside the loop.
; Lane n stores (%factor to the power n + 1) xor 85.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @sink_out_of_divergent_loop(ptr addrspace(1) %out, i32 %factor) {
start:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %round
round:
  %i = phi i32 [ 0, %start ], [ %next, %round ]
  %power = phi i32 [ 1, %start ], [ %total, %round ]
  %total = mul i32 %power, %factor
  %mixed = xor i32 %total, 85
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %lane
  br i1 %again, label %round, label %after
after:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %mixed, ptr addrspace(1) %slot
  ret void
}
