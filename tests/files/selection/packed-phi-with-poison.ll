; The structurizer gives a phi of bytes poison from one side, which makes it uniform. The other side's lanes must keep
; their value.
; RUN: wavelens check -mcpu=gfx900 --preset=best --launch %S/packed-phi-with-poison.json %s | FileCheck
; CHECK: no difference on these inputs {{.*}} and the assembly
target triple = "amdgcn-amd-amdhsa"
!0 = !{i32 64, i32 1, i32 1}

define amdgpu_kernel void @k(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, ptr addrspace(1) %common, i8 %byte, i16 %short, i32 %word, i64 %long) convergent "amdgpu-flat-work-group-size"="64,64" !reqd_work_group_size !0 {
b0:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %base = mul i32 %group, 64
  %item = add i32 %base, %id
  %own = getelementptr [96 x i8], ptr addrspace(1) %out, i32 %item
  switch i32 %id, label %b14 [ i32 0, label %b5 i32 1, label %b13 i32 2, label %b14 ]
b5:
  %t1 = and i32 0, 252
  %t2 = getelementptr i8, ptr addrspace(1) %in, i32 %t1
  %t3 = getelementptr inbounds i8, ptr addrspace(1) %t2, i64 8
  %s5.0 = load <4 x i8>, ptr addrspace(1) %t3, align 4
  br label %b7
b7:
  %v7.7 = phi i32 [ 0, %b5 ], [ %s8.0, %b8 ]
  %t4 = trunc i32 %id to i16
  %t5 = icmp ult i16 %t4, 58
  br i1 %t5, label %b13, label %b8
b8:
  %s8.0 = add i32 %v7.7, 1
  %t6 = and i32 0, 3
  %t7 = icmp ule i32 %s8.0, %t6
  br i1 %t7, label %b7, label %b12
b12:
  br label %b14
b13:
  %v2.13 = phi <4 x i8> [ zeroinitializer, %b0 ], [ %s5.0, %b7 ]
  br label %b14
b14:
  %v2.14 = phi <4 x i8> [ zeroinitializer, %b0 ], [ zeroinitializer, %b0 ], [ %s5.0, %b12 ], [ %v2.13, %b13 ]
  %t8 = getelementptr i8, ptr addrspace(1) %own, i32 44
  store <4 x i8> %v2.14, ptr addrspace(1) %t8
  ret void
}
