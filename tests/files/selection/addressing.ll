; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck
; RUN: wavelens llc -mcpu=gfx900 --disable merge-accesses %s | FileCheck --check-prefixes=APART
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [4096 x i32] poison, align 16

; CHECK-LABEL: scalar_base_and_offset:
; CHECK: s_load_dwordx4
; CHECK: global_load_dwordx2 {{v\[[0-9:]+\]}}, {{v[0-9]+}}, {{s\[[0-9:]+\]}} offset:16
; APART-LABEL: scalar_base_and_offset:
; APART-COUNT-2: global_load_dword v
define amdgpu_kernel void @scalar_base_and_offset(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %fourth = add i32 %id, 4
  %fifth = add i32 %id, 5
  %p = getelementptr i32, ptr addrspace(1) %in, i32 %fourth
  %q = getelementptr i32, ptr addrspace(1) %in, i32 %fifth
  %a = load i32, ptr addrspace(1) %p
  %b = load i32, ptr addrspace(1) %q
  %sum = add i32 %a, %b
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %sum, ptr addrspace(1) %slot
  ret void
}

; A store between two loads may write what the second one reads.
; CHECK-LABEL: store_keeps_loads_apart:
; CHECK: global_load_dword v
; CHECK: global_store_dword v
; CHECK: global_load_dword v
define i32 @store_keeps_loads_apart(ptr addrspace(1) %p, ptr addrspace(1) %other) {
  %a = load i32, ptr addrspace(1) %p
  store i32 0, ptr addrspace(1) %other
  %q = getelementptr i32, ptr addrspace(1) %p, i32 1
  %b = load i32, ptr addrspace(1) %q
  %r = add i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: lds_pair:
; CHECK: ds_read2st64_b32 {{.*}} offset1:16
define amdgpu_kernel void @lds_pair(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(3) @tile, i32 %id
  %q = getelementptr i32, ptr addrspace(3) %p, i32 1024
  %a = load i32, ptr addrspace(3) %p
  %b = load i32, ptr addrspace(3) %q
  %sum = add i32 %a, %b
  store i32 %sum, ptr addrspace(1) %out
  ret void
}

; The kernel writes the memory first, so the uniform load cannot be scalar.
; CHECK-LABEL: written_memory:
; CHECK: global_store_dword
; CHECK: global_load_dword
define amdgpu_kernel void @written_memory(ptr addrspace(1) %data, i32 %index) {
  %p = getelementptr i32, ptr addrspace(1) %data, i32 %index
  store i32 1, ptr addrspace(1) %p
  %first = load i32, ptr addrspace(1) %data
  %next = getelementptr i32, ptr addrspace(1) %data, i32 1
  store i32 %first, ptr addrspace(1) %next
  ret void
}

; CHECK-LABEL: widen_scalar_load:
; CHECK: s_load_dword
; CHECK-NOT: global_load
; CHECK: s_endpgm
define amdgpu_kernel void @widen_scalar_load(ptr addrspace(1) %out, i8 %small, i8 %smaller) {
  store i8 %smaller, ptr addrspace(1) %out
  ret void
}

; The base of a flat address chooses the memory, so only an inbounds offset is folded.
; CHECK-LABEL: flat_offsets:
; CHECK-DAG: v_add_co_u32
; CHECK-DAG: flat_store_dword v[2:3], {{v[0-9]+}} offset:8
define void @flat_offsets(ptr %anywhere, ptr %object) {
  %p = getelementptr i8, ptr %anywhere, i64 8
  store i32 1, ptr %p
  %q = getelementptr inbounds i8, ptr %object, i64 8
  store i32 2, ptr %q
  ret void
}
