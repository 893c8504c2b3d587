; Paste your own LLVM IR over this,
; or drop a file or a log of llc here.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @welcome(ptr addrspace(1) %out, i32 %n, i32 %key) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %base = shl i32 %group, 6
  %id = add i32 %base, %lane
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  %mixed = xor i32 %id, %key
  %same = xor i32 %mixed, -1
  %half = lshr i32 %n, 1
  %inside = icmp ult i32 %id, %half
  br i1 %inside, label %work, label %done

work:
  %sum = add i32 %same, %first
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %slot
  br label %done

done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.workgroup.id.x()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
