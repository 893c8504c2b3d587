; RUN: wavelens opt -passes=early-cse --remarks %s
target triple = "amdgcn-amd-amdhsa"

define i32 @values(i32 %a, i32 %b, ptr addrspace(1) %p, ptr addrspace(1) %q, ptr addrspace(3) %lds, i1 %c) {
entry:
  %sum = add nsw i32 %a, %b
  %same = add i32 %b, %a
  %first = load i32, ptr addrspace(1) %p
  store i32 %sum, ptr addrspace(3) %lds
  %again = load i32, ptr addrspace(1) %p
  store i32 %again, ptr addrspace(1) %q
  %changed = load i32, ptr addrspace(1) %p
  %forwarded = load i32, ptr addrspace(3) %lds
  %lead = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %a)
  br i1 %c, label %some, label %done
some:
  %other_lead = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %a)
  ret i32 %other_lead
done:
  %r = xor i32 %same, %forwarded
  ret i32 %r
}

declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
