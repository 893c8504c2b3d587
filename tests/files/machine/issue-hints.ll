; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck --check-prefixes=NONE
; RUN: wavelens llc -mcpu=gfx1030 %s | FileCheck --check-prefixes=CLAUSE
; RUN: wavelens llc -mcpu=gfx1100 %s | FileCheck --check-prefixes=CLAUSE,DELAY
; RUN: wavelens llc -mcpu=gfx1100 --disable si-insert-hard-clauses --disable amdgpu-insert-delay-alu %s | FileCheck --check-prefixes=NONE
; RUN: wavelens check -mcpu=gfx1100 %s | FileCheck --check-prefixes=SAME
target triple = "amdgcn-amd-amdhsa"

; NONE-NOT: {{s_clause|s_delay_alu}}
; SAME-COUNT-3: no difference

; CLAUSE-LABEL: one_base:
; CLAUSE: s_clause 0x1
; CLAUSE-NEXT: global_load
; CLAUSE-NEXT: global_load{{.*}} offset:1024
define amdgpu_kernel void @one_base(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %near = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %far = getelementptr i32, ptr addrspace(1) %near, i32 256
  %a = load i32, ptr addrspace(1) %near
  %b = load i32, ptr addrspace(1) %far
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %near
  ret void
}

; CLAUSE-LABEL: limited:
; CLAUSE-NOT: s_clause
; CLAUSE: s_endpgm
define amdgpu_kernel void @limited(ptr addrspace(1) %data) "amdgpu-hard-clause-length-limit"="1" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %near = getelementptr i32, ptr addrspace(1) %data, i32 %id
  %far = getelementptr i32, ptr addrspace(1) %near, i32 256
  %a = load i32, ptr addrspace(1) %near
  %b = load i32, ptr addrspace(1) %far
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %near
  ret void
}

; DELAY-LABEL: chain:
; DELAY: v_mul_f32
; DELAY-NEXT: s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
; DELAY-NEXT: v_floor_f32
; DELAY-NEXT: v_add_f32
define amdgpu_kernel void @chain(ptr addrspace(1) %data) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr float, ptr addrspace(1) %data, i32 %id
  %x = load float, ptr addrspace(1) %own
  %square = fmul float %x, %x
  %whole = call float @llvm.floor.f32(float %square)
  %sum = fadd float %whole, 1.0
  store float %sum, ptr addrspace(1) %own
  ret void
}
