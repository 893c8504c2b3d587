target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @example(ptr addrspace(1) %out, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  %twice = shl i32 %n, 1
  %offset = add i32 %lane, %twice
  %shared = load i32, ptr addrspace(1) %out
  %mine = load i32, ptr addrspace(1) %slot
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %offset)
  %ticket = atomicrmw add ptr addrspace(1) %out, i32 1 monotonic
  %a = add i32 %shared, %first
  %b = add i32 %mine, %ticket
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %slot
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
