; RUN: not wavelens llc -mcpu=gfx1030 %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

; CHECK-DAG: note: `module asm` is left out
module asm ".globl extra"

; CHECK-DAG: note: no kernel is made to run the global constructors
@llvm.global_ctors = appending addrspace(1) global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @wide, ptr null }]

; CHECK-DAG: .quad 4294967295
@widened = addrspace(1) global ptr addrspace(1) inttoptr (i32 -1 to ptr addrspace(1))

; CHECK-DAG: error: @wide: an immediate of inline assembly that is not a 32-bit constant
define void @wide() {
  call void asm sideeffect "; $0", "i"(i64 4294967301)
  ret void
}
