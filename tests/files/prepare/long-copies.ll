; RUN: wavelens opt -passes=pre-isel-intrinsic-lowering --remarks %s
; RUN: wavelens check -mcpu=gfx900 -passes=pre-isel-intrinsic-lowering %s | FileCheck --check-prefixes=SAME
; SAME: no difference
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @overlapping(ptr addrspace(1) %p, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %is_first = icmp eq i32 %id, 0
  br i1 %is_first, label %move, label %done
move:
  %some = and i32 %n, 7
  %length = add i32 %some, 37
  %later = getelementptr i8, ptr addrspace(1) %p, i32 4
  call void @llvm.memmove.p1.p1.i32(ptr addrspace(1) align 4 %later, ptr addrspace(1) align 4 %p, i32 %length, i1 false)
  br label %done
done:
  ret void
}

define amdgpu_kernel void @fill(ptr addrspace(1) %p, i8 %byte) {
  call void @llvm.memset.p1.i64(ptr addrspace(1) align 4 %p, i8 %byte, i64 272, i1 false)
  call void @llvm.memset.p1.i64(ptr addrspace(1) align 4 %p, i8 0, i64 8, i1 false)
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.memmove.p1.p1.i32(ptr addrspace(1), ptr addrspace(1), i32, i1)
declare void @llvm.memset.p1.i64(ptr addrspace(1), i8, i64, i1)
