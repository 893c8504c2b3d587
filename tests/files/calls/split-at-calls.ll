; More values outlive the call than a callee preserves. The rest are saved around the call, and the loop has no spill.
; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck
; RUN: wavelens llc -mcpu=gfx900 --disable split-at-calls %s | FileCheck --check-prefixes=WHOLE
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck --check-prefixes=SAME
; RUN: wavelens check -mcpu=gfx1100 %s | FileCheck --check-prefixes=SAME

; CHECK: ; %loop
; CHECK-NOT: buffer_
; CHECK: ; %call
; CHECK: buffer_store_dword
; CHECK: s_swappc_b64
; CHECK: buffer_load_dword

; WHOLE: ; %loop
; WHOLE: buffer_store_dword
; WHOLE: ; %call

; SAME: no difference
target triple = "amdgcn-amd-amdhsa"

define linkonce_odr i32 @triple(i32 %x) noinline {
  %y = mul i32 %x, 3
  ret i32 %y
}

define amdgpu_kernel void @k(ptr addrspace(1) %data) "amdgpu-num-vgpr"="64" {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <32 x i32>, ptr addrspace(1) %data, i32 %id
  %first = load <32 x i32>, ptr addrspace(1) %own
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %values = phi <32 x i32> [ %first, %entry ], [ %mixed, %loop ]
  %squares = mul <32 x i32> %values, %values
  %mixed = add <32 x i32> %squares, splat (i32 1)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %call

call:
  %tripled = call i32 @triple(i32 %id)
  store volatile i32 %tripled, ptr addrspace(1) %own
  store volatile <32 x i32> %mixed, ptr addrspace(1) %own
  ret void
}
