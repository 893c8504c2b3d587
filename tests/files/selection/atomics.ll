; As in llc: a 64-bit flat atomic tests for scratch memory, and one that PCIe cannot carry needs a promise or a loop.
; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck
; RUN: wavelens check -mcpu=gfx1030 %s | FileCheck --check-prefixes=RUNS
target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: f:
; CHECK-DAG: src_private_base
; CHECK-DAG: flat_atomic_add_x2
; RUNS: no difference
define internal i64 @f(ptr %p) noinline {
  %r = atomicrmw add ptr %p, i64 1 syncscope("agent") monotonic
  ret i64 %r
}
define amdgpu_kernel void @k(ptr addrspace(1) %o) {
  %a = alloca i64, addrspace(5)
  store i64 5, ptr addrspace(5) %a
  %p = addrspacecast ptr addrspace(5) %a to ptr
  %r = call i64 @f(ptr %p)
  %v = load i64, ptr addrspace(5) %a
  store i64 %v, ptr addrspace(1) %o
  ret void
}

; CHECK-LABEL: never_private:
; CHECK-NOT: src_private_base
; CHECK: flat_atomic_add_x2
define void @never_private(ptr %p) {
  %r = atomicrmw add ptr %p, i64 1 monotonic, !noalias.addrspace !{i32 5, i32 6}
  ret void
}

; CHECK-LABEL: maybe_on_the_host:
; CHECK: global_atomic_cmpswap
define void @maybe_on_the_host(ptr addrspace(1) %p) {
  %r = atomicrmw or ptr addrspace(1) %p, i32 1 monotonic
  ret void
}

; CHECK-LABEL: on_the_device:
; CHECK: global_atomic_or
define void @on_the_device(ptr addrspace(1) %p) {
  %r = atomicrmw or ptr addrspace(1) %p, i32 1 monotonic, !amdgpu.no.fine.grained.memory !{}
  ret void
}
