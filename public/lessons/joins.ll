target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @example(ptr addrspace(1) %out, i32 %n) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %lane
  %big = icmp ugt i32 %n, 2
  br i1 %big, label %scale, label %test

scale:
  br label %test

test:
  %factor = phi i32 [ 10, %scale ], [ 1, %entry ]
  %low = icmp ult i32 %lane, %n
  br i1 %low, label %then, label %join

then:
  %scaled = mul i32 %n, %factor
  br label %join

join:
  %result = phi i32 [ %scaled, %then ], [ 0, %test ]
  store i32 %result, ptr addrspace(1) %slot
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
