; LLVM's rules find every %sharp and %never value divergent. Sharp proves the first kind uniform.
; RUN: wavelens opt -mcpu=gfx900 -passes='print<uniformity>' -disable-output %s | FileCheck --check-prefixes=LLVM
; RUN: wavelens opt -mcpu=gfx900 -passes='print<uniformity>' -disable-output --set uniformity.precision=sharp %s | FileCheck --check-prefixes=SHARP
; RUN: wavelens check -mcpu=gfx900 -passes=dce --set uniformity.precision=sharp %s
; RUN: wavelens explain -mcpu=gfx900 --set uniformity.precision=sharp %s sharp.difference
; LLVM-COUNT-7: DIVERGENT: %sharp
; SHARP-NOT: DIVERGENT: %sharp
; SHARP-COUNT-6: DIVERGENT: %never
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @ids(ptr %flat, i32 %u, i32 %stride) !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %start = shl i32 %group, 8
  %global = add i32 %start, %x
  %rounded = and i32 %u, -64
  %scaled = mul i32 %x, %stride
  %scaled.again = mul i32 %stride, %x
  %left = add i32 %scaled, %group
  %right = add i32 %scaled.again, %u
  %skewed = add i32 %x, 1
  %doubled = shl i32 %x, 1

  %sharp.below = icmp ult i32 %x, 128
  %sharp.above = icmp ugt i32 %x, 63
  %sharp.bound = icmp slt i32 %global, %rounded
  %sharp.wave = lshr i32 %global, 6
  %sharp.difference = sub i32 %left, %right
  %sharp.equal = icmp eq i32 %left, %right
  %sharp.load = load i32, ptr %flat

  %never.below = icmp ult i32 %x, 96
  %never.above = icmp ugt i32 %x, 64
  %never.bound = icmp slt i32 %global, %u
  %never.skewed = lshr i32 %skewed, 6
  %never.doubled = lshr i32 %doubled, 6
  %never.difference = sub i32 %doubled, %x
  ret void
}

!0 = !{i32 256, i32 1, i32 1}
