; RUN: wavelens llc -mcpu=gfx900 --disable sink -stop-after=lcssa %s | FileCheck
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck --check-prefixes=SAME
; SAME: no difference
target triple = "amdgcn-amd-amdhsa"

; Lanes that go round and lanes that leave keep %sum in one phi.
; CHECK-LABEL: @one_register
; CHECK: Flow:
; CHECK-NOT: poison
; CHECK: @llvm.amdgcn.end.cf
define amdgpu_kernel void @one_register(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %id
  br label %head
head:
  %sum = phi i32 [ %id, %entry ], [ %next, %body ]
  %small = icmp ult i32 %sum, 40
  br i1 %small, label %body, label %done
body:
  %next = add i32 %sum, 7
  %more = icmp ne i32 %next, 21
  br i1 %more, label %head, label %done
done:
  %result = phi i32 [ %sum, %head ], [ %next, %body ]
  store i32 %result, ptr addrspace(1) %p
  ret void
}

; The lanes of %inner go to %second at once or by way of %first, so that arm needs no mask for %second.
; CHECK-LABEL: @told_again
; CHECK: Flow:
; CHECK-NOT: %to.second
; CHECK: @llvm.amdgcn.end.cf
define amdgpu_kernel void @told_again(ptr addrspace(1) %out) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %low = icmp ult i32 %id, 8
  br i1 %low, label %inner, label %other
inner:
  %lowest = icmp ult i32 %id, 4
  br i1 %lowest, label %arm, label %first
arm:
  store i32 1, ptr addrspace(1) %p
  br label %second
other:
  %middle = icmp ult i32 %id, 16
  br i1 %middle, label %first, label %done
first:
  store i32 2, ptr addrspace(1) %p
  %odd = trunc i32 %id to i1
  br i1 %odd, label %second, label %done
second:
  %old = atomicrmw add ptr addrspace(1) %p, i32 10 monotonic
  br label %done
done:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
