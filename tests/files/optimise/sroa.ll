; RUN: wavelens opt -passes=sroa,instcombine --remarks %s
; RUN: wavelens check -mcpu=gfx900 -passes=sroa,instcombine %s | FileCheck --check-prefixes=SAME
; SAME: no difference
target triple = "amdgcn-amd-amdhsa"

%pair = type { float, i16, i8 }

; The struct is copied in and out, and its address is kept in another variable.
define amdgpu_kernel void @copied(ptr addrspace(1) %all) {
  %s = alloca %pair, addrspace(5)
  %s.addr = alloca ptr addrspace(5), addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr %pair, ptr addrspace(1) %all, i32 %id
  store ptr addrspace(5) %s, ptr addrspace(5) %s.addr
  call void @llvm.memcpy.p5.p1.i64(ptr addrspace(5) align 4 %s, ptr addrspace(1) align 4 %p, i64 8, i1 false)
  %back = load ptr addrspace(5), ptr addrspace(5) %s.addr
  %field = getelementptr %pair, ptr addrspace(5) %back, i32 0, i32 1
  store i16 7, ptr addrspace(5) %field
  call void @llvm.memcpy.p1.p5.i64(ptr addrspace(1) align 4 %p, ptr addrspace(5) align 4 %s, i64 8, i1 false)
  ret void
}

define float @punned(i32 %x, i1 %c) {
entry:
  %u = alloca i32, addrspace(5)
  store i32 %x, ptr addrspace(5) %u
  br i1 %c, label %patch, label %done
patch:
  %high = getelementptr i8, ptr addrspace(5) %u, i32 2
  store i16 16256, ptr addrspace(5) %high
  br label %done
done:
  %r = load float, ptr addrspace(5) %u
  ret float %r
}

define i32 @kept(i32 %x) {
  %v = alloca i32, addrspace(5)
  store volatile i32 %x, ptr addrspace(5) %v
  ret i32 %x
}

define amdgpu_kernel void @drive(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %odd = trunc i32 %id to i1
  %p0 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 0
  %r0 = call float @punned(i32 %id, i1 %odd)
  store float %r0, ptr addrspace(1) %p0
  %p1 = getelementptr [4 x i64], ptr addrspace(1) %out, i32 %id, i32 1
  %r1 = call i32 @kept(i32 %id)
  store i32 %r1, ptr addrspace(1) %p1
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.memcpy.p1.p5.i64(ptr addrspace(1), ptr addrspace(5), i64, i1)
declare void @llvm.memcpy.p5.p1.i64(ptr addrspace(5), ptr addrspace(1), i64, i1)
