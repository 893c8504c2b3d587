; RUN: wavelens opt -passes=amdgpu-annotate-uniform --remarks %s
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @loads(ptr addrspace(1) %a, ptr addrspace(1) noalias %b, ptr addrspace(3) %lds, i1 %more) {
entry:
  store i32 0, ptr addrspace(3) %lds
  call void @llvm.amdgcn.s.barrier()
  %before = load i32, ptr addrspace(1) %a
  br label %loop
loop:
  %last_round = load i32, ptr addrspace(1) %a
  %apart = load i32, ptr addrspace(1) %b
  store i32 %apart, ptr addrspace(1) %a
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare void @llvm.amdgcn.s.barrier()
