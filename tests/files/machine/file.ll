; Symbols, data, the kernel descriptor and the metadata.
; RUN: wavelens llc -mcpu=gfx900 %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

@zeros = internal addrspace(1) global [4 x i32] zeroinitializer
@record = addrspace(1) global { i32, ptr addrspace(1), [3 x i8] } { i32 1, ptr addrspace(1) getelementptr (i8, ptr addrspace(1) @zeros, i64 4), [3 x i8] c"ab\00" }
@"two words" = weak hidden addrspace(4) constant [2 x float] [float 1.0, float 2.0]
@bits = addrspace(1) global <4 x i1> <i1 1, i1 0, i1 1, i1 1>
@other_name = alias i32 (i32), ptr @twice

define hidden i32 @twice(i32 %x) #1 {
  %y = add i32 %x, %x
  ret i32 %y
}

define protected amdgpu_kernel void @kernel(ptr addrspace(1) %out, i32 %n) #0 {
  %r = call i32 @twice(i32 %n)
  store i32 %r, ptr addrspace(1) %out
  ret void
}

attributes #0 = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
attributes #1 = { noinline }

; CHECK: .hidden twice
; CHECK-NEXT: .globl twice
; CHECK: .protected kernel
; CHECK: .amdhsa_kernel kernel
; CHECK: .amdhsa_uses_dynamic_stack 0
; CHECK: .amdhsa_float_denorm_mode_32 0
; CHECK-NEXT: .amdhsa_float_denorm_mode_16_64 3

; CHECK: .section .bss
; CHECK-NOT: .globl
; CHECK: zeros:
; CHECK-NEXT: .zero 16
; CHECK: record:
; CHECK-NEXT: .long 1
; CHECK-NEXT: .zero 4
; CHECK-NEXT: .quad zeros+4
; CHECK-NEXT: .short 25185
; CHECK: .size record, 24
; CHECK: .weak "two words"
; CHECK: .long 1065353216
; CHECK-NEXT: .long 1073741824
; CHECK: bits:
; CHECK-NEXT: .byte 13
; CHECK: .set other_name, twice

; CHECK: .offset: 8
; CHECK-NEXT: .size: 4
; CHECK-NEXT: .value_kind: by_value
; CHECK: .symbol: kernel.kd
