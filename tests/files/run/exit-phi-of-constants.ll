; RUN: wavelens run -mcpu=gfx900 --launch %S/limit-test-first.json %s | FileCheck
; RUN: wavelens llc -mcpu=gfx900 %s | wavelens run --launch %S/limit-test-first.json - | FileCheck
; RUN: wavelens llc -mcpu=gfx1030 -O0 %s | wavelens run --launch %S/limit-test-first.json - | FileCheck
; RUN: wavelens run -mcpu=gfx900 --launch %S/lane-test-first.json %s | FileCheck
; RUN: wavelens llc -mcpu=gfx900 %s | wavelens run --launch %S/lane-test-first.json - | FileCheck
; RUN: wavelens llc -mcpu=gfx1030 -O0 %s | wavelens run --launch %S/lane-test-first.json - | FileCheck
; CHECK: "0": [1,1,1,1,0,0]
; Right: %found is divergent in both kernels. A lane whose id is reached leaves by one
; edge and gets 1; the rest leave by the other edge and get 0. With %limit = 4, lanes
; 0..3 store 1 and all others store 0. Neither phi input is defined in the loop.
; The kernels differ in which of the two exit tests comes first.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @lane_test_first(ptr addrspace(1) %out, i32 %limit) {
start:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %probe
probe:
  %i = phi i32 [ 0, %start ], [ %next, %step ]
  %hit = icmp eq i32 %i, %lane
  br i1 %hit, label %done, label %step
step:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %limit
  br i1 %more, label %probe, label %done
done:
  %found = phi i32 [ 1, %probe ], [ 0, %step ]
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %found, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @limit_test_first(ptr addrspace(1) %out, i32 %limit) {
start:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  br label %bound
bound:
  %i = phi i32 [ 0, %start ], [ %next, %probe ]
  %more = icmp ult i32 %i, %limit
  br i1 %more, label %probe, label %done
probe:
  %next = add i32 %i, 1
  %hit = icmp eq i32 %i, %lane
  br i1 %hit, label %done, label %bound
done:
  %found = phi i32 [ 0, %bound ], [ 1, %probe ]
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  store i32 %found, ptr addrspace(1) %slot
  ret void
}
