target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @k(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %n = load i32, ptr addrspace(1) %slot, align 4, !range !0
  %odd = trunc i32 %id to i1
  br i1 %odd, label %loop, label %exit

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %step = or i32 %id, 3
  %next = add i32 %i, %step
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done

done:
  store i32 %next, ptr addrspace(1) %slot, align 4
  br label %exit

exit:
  ret void
}

!0 = !{i32 0, i32 100}
