; LLVM 22 calls each %differs uniform, and the lanes of a wave can disagree on it.
; RUN: wavelens explain -mcpu=gfx900 %s %differs
target triple = "amdgcn-amd-amdhsa"

; Lanes that repeat the header fall an iteration behind those that go on.
define amdgpu_kernel void @header_is_its_own_latch(i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %header
header:
  %i = phi i32 [ 0, %entry ], [ %next, %header ], [ %next, %test ]
  %next = add i32 %i, 1
  %skip = icmp ult i32 %i, %id
  br i1 %skip, label %header, label %test
test:
  %round = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i)
  %enough = icmp uge i32 %round, %n
  br i1 %enough, label %exit, label %header
exit:
  %differs = add i32 %round, 0
  ret void
}

define amdgpu_kernel void @divergent_mask() !reqd_work_group_size !0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %mask = shl i32 %id, 6
  %differs = and i32 %id, %mask
  ret void
}

; Lane 0 gets 7, and the others, which no lane writes to, get 0.
define amdgpu_kernel void @permute() {
  %differs = call i32 @llvm.amdgcn.ds.permute(i32 0, i32 7)
  ret void
}

declare i32 @llvm.amdgcn.invented()

define amdgpu_kernel void @unknown_intrinsic() {
  %differs = call i32 @llvm.amdgcn.invented()
  ret void
}

!0 = !{i32 256, i32 1, i32 1}
