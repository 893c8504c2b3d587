target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @example(ptr addrspace(1) %out, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  %mask = xor i32 %n, 255
  %bits = and i32 %lane, %mask
  %x = bitcast i32 %n to float
  %square = fmul float %x, %x
  %y = bitcast float %square to i32
  %sum = sub i32 %y, %bits
  store i32 %sum, ptr addrspace(1) %slot
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
