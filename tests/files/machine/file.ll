; Symbols, data, the kernel descriptor and the metadata.
; RUN: wavelens llc -mcpu=gfx900 %s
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
