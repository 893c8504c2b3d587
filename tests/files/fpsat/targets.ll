; Each target's table, and the settings that ignore the tables.
; RUN: wavelens opt -passes=aggressive-instcombine -mtriple=thumbv6m-none-eabi --remarks -disable-output %s
; RUN: wavelens opt -passes=aggressive-instcombine -mtriple=thumbv8.1m.main-none-eabi --remarks -disable-output %s
; RUN: wavelens opt -passes=aggressive-instcombine -mtriple=thumbv8.1m.main-none-eabi -mattr=+mve.fp --remarks -disable-output %s
; RUN: wavelens opt -passes=aggressive-instcombine -mtriple=thumbv8.1m.main-none-eabi -mattr=+mve.fp,+fp64 --remarks -disable-output %s
; RUN: wavelens opt -passes=aggressive-instcombine -mtriple=aarch64 --remarks -disable-output %s
; RUN: wavelens opt -passes=aggressive-instcombine -mtriple=aarch64 -mattr=+fullfp16 --remarks -disable-output %s
; RUN: wavelens opt -passes=aggressive-instcombine -mtriple=x86_64 --remarks -disable-output %s
; RUN: wavelens opt -passes=aggressive-instcombine -mtriple=riscv64 --remarks -disable-output %s
; RUN: wavelens opt -passes=aggressive-instcombine -mcpu=gfx900 --remarks -disable-output %s
; RUN: wavelens opt -passes=aggressive-instcombine -mtriple=aarch64 --set fpsat.fold=never --remarks -disable-output %s
; RUN: wavelens opt -passes=aggressive-instcombine -mcpu=gfx900 --set fpsat.fold=always %s

define i64 @scalar(double %x) {
  %wide = fptosi double %x to i64
  %capped = call i64 @llvm.smin.i64(i64 %wide, i64 2147483647)
  %clamped = call i64 @llvm.smax.i64(i64 %capped, i64 -2147483648)
  ret i64 %clamped
}

define <4 x i32> @vector(<4 x half> %x) {
  %wide = fptosi <4 x half> %x to <4 x i32>
  %capped = call <4 x i32> @llvm.smin.v4i32(<4 x i32> %wide, <4 x i32> splat (i32 32767))
  %clamped = call <4 x i32> @llvm.smax.v4i32(<4 x i32> %capped, <4 x i32> splat (i32 -32768))
  ret <4 x i32> %clamped
}
