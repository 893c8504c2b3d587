; A uniform index picks a register. One that differs between lanes is compared with each element's number.
; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck --check-prefixes=CHECK,MODE
; RUN: wavelens llc -mcpu=gfx1030 %s | FileCheck --check-prefixes=CHECK,RELATIVE
; RUN: wavelens check -mcpu=gfx900 %s | FileCheck --check-prefixes=SAME
; RUN: wavelens check -mcpu=gfx942 %s | FileCheck --check-prefixes=SAME
; RUN: wavelens check -mcpu=gfx1201 %s | FileCheck --check-prefixes=SAME
target triple = "amdgcn-amd-amdhsa"

; SAME-COUNT-4: no difference

; CHECK-LABEL: read:
; CHECK-NOT: v_cndmask
; MODE: s_set_gpr_idx_on {{.*}}gpr_idx(SRC0)
; MODE: s_set_gpr_idx_off
; RELATIVE: v_movrels_b32
define amdgpu_kernel void @read(ptr addrspace(1) %data, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <16 x i32>, ptr addrspace(1) %data, i32 %id
  %vector = load <16 x i32>, ptr addrspace(1) %own
  %index = and i32 %n, 15
  %element = extractelement <16 x i32> %vector, i32 %index
  store i32 %element, ptr addrspace(1) %own
  ret void
}

; CHECK-LABEL: write:
; CHECK-NOT: v_cndmask
; MODE-COUNT-2: s_set_gpr_idx_on {{.*}}gpr_idx(DST)
; RELATIVE-COUNT-2: v_movreld_b32
define amdgpu_kernel void @write(ptr addrspace(1) %data, i32 %n, i64 %element) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <8 x i64>, ptr addrspace(1) %data, i32 %id
  %vector = load <8 x i64>, ptr addrspace(1) %own
  %index = and i32 %n, 7
  %changed = insertelement <8 x i64> %vector, i64 %element, i32 %index
  store <8 x i64> %changed, ptr addrspace(1) %own
  ret void
}

; An index past the end makes the vector poison, and must not write over %kept or the address.
; CHECK-LABEL: past_the_end:
; CHECK: s_min_u32 {{.*}}7
define amdgpu_kernel void @past_the_end(ptr addrspace(1) %data, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <8 x i32>, ptr addrspace(1) %data, i32 %id
  %vector = load <8 x i32>, ptr addrspace(1) %own
  %kept = mul i32 %id, 7
  %changed = insertelement <8 x i32> %vector, i32 -1, i32 %n
  %is_inside = icmp ult i32 %n, 8
  %chosen = select i1 %is_inside, <8 x i32> %changed, <8 x i32> %vector
  %result = insertelement <8 x i32> %chosen, i32 %kept, i32 0
  store <8 x i32> %result, ptr addrspace(1) %own
  ret void
}

; CHECK-LABEL: divergent:
; CHECK-COUNT-7: v_cndmask
define amdgpu_kernel void @divergent(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr <8 x i32>, ptr addrspace(1) %data, i32 %id
  %vector = load <8 x i32>, ptr addrspace(1) %own
  %index = and i32 %id, 7
  %element = extractelement <8 x i32> %vector, i32 %index
  store i32 %element, ptr addrspace(1) %own
  ret void
}
