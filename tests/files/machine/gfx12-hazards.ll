; RUN: wavelens llc -mcpu=gfx1201 %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

@table = internal addrspace(1) global i32 0

; A caller's vector instructions may have read VCC, so a new mask is waited for.
; CHECK-LABEL: compare_then_select:
; CHECK: v_cmp_
; CHECK-NEXT: s_wait_alu 0xfffd
; CHECK-NEXT: v_cndmask_b32
define i32 @compare_then_select(i32 %a, i32 %b, i32 %c) {
  %is = icmp eq i32 %a, 0
  %y = select i1 %is, i32 %b, i32 %c
  ret i32 %y
}

; CHECK-LABEL: scalar_then_vector:
; CHECK: s_add_co_i32
; CHECK-NEXT: s_wait_alu 0xfffe
; CHECK-NEXT: v_mul_lo_u32
define i32 @scalar_then_vector(i32 %a, i32 %b) {
  %first = call i32 @llvm.amdgcn.readfirstlane(i32 %a)
  %more = add i32 %first, 5
  %r = mul i32 %more, %b
  ret i32 %r
}

; The PC has 48 bits, and each relocation counts from its own literal.
; CHECK-LABEL: address:
; CHECK: s_getpc_b64
; CHECK-NEXT: s_wait_alu 0xfffe
; CHECK-NEXT: s_sext_i32_i16
; CHECK-NEXT: s_add_co_u32 {{.*}} table@rel32@lo+12
; CHECK-NEXT: s_wait_alu 0xfffe
; CHECK-NEXT: s_add_co_ci_u32 {{.*}} table@rel32@hi+24
define ptr addrspace(1) @address() {
  ret ptr addrspace(1) @table
}

; CHECK-LABEL: product_of_a_product:
; CHECK: v_wmma_f16_16x16x16_f16
; CHECK-NEXT: v_nop
; CHECK-NEXT: s_delay_alu
; CHECK-NEXT: v_wmma_f16_16x16x16_f16
define amdgpu_kernel void @product_of_a_product(ptr addrspace(1) %p) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <8 x half>, ptr addrspace(1) %p, i32 %id
  %a = load <8 x half>, ptr addrspace(1) %at
  %d = call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.v8f16.v8f16(<8 x half> %a, <8 x half> %a, <8 x half> zeroinitializer, i1 false)
  %e = call <8 x half> @llvm.amdgcn.wmma.f16.16x16x16.f16.v8f16.v8f16(<8 x half> %d, <8 x half> %a, <8 x half> zeroinitializer, i1 false)
  store <8 x half> %e, ptr addrspace(1) %at
  ret void
}
