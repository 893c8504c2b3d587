; RUN: wavelens llc -O0 -mcpu=gfx900 %s | FileCheck --check-prefixes=REMOVED
; RUN: wavelens llc -O0 -mcpu=gfx1010 %s | FileCheck --check-prefixes=SELECTED
; RUN: not wavelens llc -O0 %s | FileCheck --check-prefixes=GENERIC

; REMOVED: warning: @swap_rows: the function is removed: it asks for +gfx10-insts, which gfx900 does not have
; REMOVED-NOT: v_permlanex16_b32
; REMOVED: s_endpgm
; SELECTED-NOT: warning:
; SELECTED: v_permlanex16_b32
; GENERIC: error: @swap_rows: cannot select llvm.amdgcn.permlanex16.i32
; GENERIC: caller:

; A library helper asks for gfx10 instructions by attribute. Its caller reaches
; it only when a constant says the device has them, and here that constant is 0.
target triple = "amdgcn-amd-amdhsa"

@device_has_permlane = internal addrspace(4) constant i32 0

define internal i32 @swap_rows(i32 %v) #0 {
  %r = call i32 @llvm.amdgcn.permlanex16.i32(i32 %v, i32 %v, i32 0, i32 0, i1 false, i1 false)
  ret i32 %r
}

define amdgpu_kernel void @caller(ptr addrspace(1) %out) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %flag = load i32, ptr addrspace(4) @device_has_permlane
  %has = icmp ne i32 %flag, 0
  br i1 %has, label %fast, label %done
fast:
  %s = call i32 @swap_rows(i32 %tid)
  br label %done
done:
  %r = phi i32 [ %s, %fast ], [ %tid, %entry ]
  store i32 %r, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.permlanex16.i32(i32, i32, i32, i32, i1 immarg, i1 immarg)

attributes #0 = { convergent "target-features"="+gfx10-insts" }
