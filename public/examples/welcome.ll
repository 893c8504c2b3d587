; Paste your own LLVM IR here,
; or drop a file or a log of llc.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @welcome(ptr addrspace(1) %out) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %mixed = xor i32 %lane, %group
  %same = xor i32 %mixed, -1
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %lane)
  %limit = add i32 %group, 24
  %inside = icmp ult i32 %lane, %limit
  br i1 %inside, label %work, label %done

work:
  %sum = add i32 %same, %first
  %slot = getelementptr [256 x i32], ptr addrspace(1) %out, i32 %group, i32 %lane
  store i32 %sum, ptr addrspace(1) %slot
  br label %done

done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
