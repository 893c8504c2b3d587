; RUN: wavelens opt -passes=combine --remarks %s
; RUN: wavelens opt -passes=combine --set combine.reassociate=extended %s
; RUN: wavelens check -mcpu=gfx900 -passes=combine --set combine.reassociate=extended %s
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @operators(ptr addrspace(1) %out, i32 %u, i32 %v) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %sum.first = add nsw i32 %id, %u
  %sum = add nsw i32 %sum.first, %v
  %product.first = mul i32 %sum, %u
  %product = mul i32 %v, %product.first
  %mask.first = and i32 %u, %product
  %mask = and i32 %mask.first, 4095
  %up = add i32 %mask, 7
  %back = add i32 %up, -7
  %base = add i32 %u, 4
  %small = and i32 %base, 15
  %shifted = add nuw i32 %small, 16
  %index = add nuw i32 %shifted, %id
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %index
  store i32 %back, ptr addrspace(1) %slot
  ret void
}

; %i is uniform in the loop and divergent after it, so there is nothing to group.
define i32 @after_a_divergent_loop(i32 inreg %u, i32 %d) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %d
  br i1 %again, label %loop, label %after
after:
  %mixed = xor i32 %d, %i
  %result = xor i32 %mixed, %u
  ret i32 %result
}
