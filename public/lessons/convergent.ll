target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @example(ptr addrspace(1) %out, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %lane)
  %triple = mul i32 %lane, 3
  %high = icmp uge i32 %lane, %n
  br i1 %high, label %use, label %done

use:
  %sum = add i32 %first, %triple
  store i32 %sum, ptr addrspace(1) %slot
  br label %done

done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
