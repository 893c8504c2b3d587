; RUN: wavelens opt -mcpu=gfx900 -passes=loop-reduce,dce --remarks %s
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

; CHECK-COUNT-3: no difference

; The address steps by 64 floats.
define amdgpu_kernel void @column(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop

loop:
  %row = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %start = mul nsw i32 %row, 64
  %index = add nsw i32 %start, %id
  %wide = sext i32 %index to i64
  %address = getelementptr inbounds float, ptr addrspace(1) %in, i64 %wide
  %value = load float, ptr addrspace(1) %address
  %more = fadd float %sum, %value
  %next = add nsw i32 %row, 1
  %again = icmp slt i32 %next, 5
  br i1 %again, label %loop, label %done

done:
  %slot = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %more, ptr addrspace(1) %slot
  ret void
}

; The index wraps round before it is extended, so the address has no one step.
define amdgpu_kernel void @wraps(ptr addrspace(1) %in, ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = trunc i32 %id to i8
  br label %loop

loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = phi i8 [ %first, %entry ], [ %further, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %wide = zext i8 %index to i64
  %address = getelementptr inbounds float, ptr addrspace(1) %in, i64 %wide
  %value = load float, ptr addrspace(1) %address
  %more = fadd float %sum, %value
  %further = add i8 %index, 100
  %next = add nsw i32 %count, 1
  %again = icmp slt i32 %next, 5
  br i1 %again, label %loop, label %done

done:
  %slot = getelementptr float, ptr addrspace(1) %out, i32 %id
  store float %more, ptr addrspace(1) %slot
  ret void
}

; Only the product that differs between lanes becomes a sum.
define amdgpu_kernel void @products(ptr addrspace(1) %out, i32 %factor) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %hash = phi i32 [ 0, %entry ], [ %mixed, %loop ]
  %divergent = mul i32 %i, %id
  %uniform = mul i32 %i, %factor
  %both = xor i32 %divergent, %uniform
  %mixed = xor i32 %hash, %both
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, 5
  br i1 %again, label %loop, label %done

done:
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %mixed, ptr addrspace(1) %slot
  ret void
}
