; RUN: wavelens opt -mcpu=gfx900 -passes=sink --remarks -disable-output %s
; RUN: wavelens opt -mcpu=gfx900 -passes=sink --set sink.policy=pressure --remarks -disable-output %s

; Right: the three additions stay in %start. There, one per-lane value (%sum) crosses
; the branch; sunk to %finish, the four loaded values cross it instead. Sinking is
; legal and changes no result: it only costs three more live vector registers.
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @sink_raises_pressure(ptr addrspace(1) %data, ptr addrspace(1) %log, i32 %trace) {
start:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %p0 = getelementptr i32, ptr addrspace(1) %data, i32 %lane
  %p1 = getelementptr i32, ptr addrspace(1) %p0, i32 64
  %p2 = getelementptr i32, ptr addrspace(1) %p0, i32 128
  %p3 = getelementptr i32, ptr addrspace(1) %p0, i32 192
  %north = load i32, ptr addrspace(1) %p0
  %south = load i32, ptr addrspace(1) %p1
  %east = load i32, ptr addrspace(1) %p2
  %west = load i32, ptr addrspace(1) %p3
  %ns = add i32 %north, %south
  %ew = add i32 %east, %west
  %sum = add i32 %ns, %ew
  %tracing = icmp ne i32 %trace, 0
  br i1 %tracing, label %note, label %finish
note:
  store i32 %trace, ptr addrspace(1) %log
  br label %finish
finish:
  store i32 %sum, ptr addrspace(1) %p0
  ret void
}
