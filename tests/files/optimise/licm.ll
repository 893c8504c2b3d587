; RUN: wavelens opt -passes=licm --remarks %s
target triple = "amdgcn-amd-amdhsa"

define void @loop(ptr addrspace(1) %out, ptr addrspace(3) %lds, i32 %x, i32 %y, i1 %skip) {
entry:
  br i1 %skip, label %done, label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %product = mul i32 %x, %y
  %limit = load i32, ptr addrspace(3) %lds
  %seen = load i32, ptr addrspace(1) %out
  %lead = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  %c = icmp ult i32 %i, %lead
  br i1 %c, label %divide, label %latch
divide:
  %quotient = udiv i32 %product, %y
  store i32 %quotient, ptr addrspace(1) %out
  br label %latch
latch:
  %next = add i32 %i, %seen
  %more = icmp ult i32 %next, %limit
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
