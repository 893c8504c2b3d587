; RUN: wavelens opt -passes=infer-address-spaces,dce --remarks %s
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @walk(ptr %from_host, i1 %c) {
entry:
  %first = addrspacecast ptr addrspace(3) @tile to ptr
  %end = getelementptr i32, ptr %first, i32 64
  br label %loop
loop:
  %p = phi ptr [ %first, %entry ], [ %next, %loop ]
  store i32 0, ptr %p
  %next = getelementptr i32, ptr %p, i32 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  call void @llvm.memcpy.p0.p0.i64(ptr %from_host, ptr %first, i64 16, i1 false)
  %either = select i1 %c, ptr %first, ptr %from_host
  store i32 1, ptr %either
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
