; A little of everything that a feature or an option bears on. The property over random configurations runs it too.
; RUN: wavelens check -mcpu=gfx1030 %s | FileCheck
; CHECK-COUNT-3: no difference
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @integers(ptr addrspace(1) %in, ptr addrspace(1) %out, i32 %u, i32 %w) {
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr <2 x i32>, ptr addrspace(1) %in, i32 %tid
  %pair = load <2 x i32>, ptr addrspace(1) %from
  %x = extractelement <2 x i32> %pair, i32 0
  %y = extractelement <2 x i32> %pair, i32 1
  %mixed = xor i32 %x, %u
  %xnor = xor i32 %mixed, -1
  %three = xor i32 %xnor, %y
  %scaled = mul i32 %u, %three
  %sum = add i32 %scaled, %w
  %short = trunc i32 %sum to i16
  %square = mul i16 %short, %short
  %least = call i16 @llvm.smin.i16(i16 %square, i16 1000)
  %halves = bitcast i32 %y to <2 x i16>
  %packed = add <2 x i16> %halves, <i16 3, i16 -7>
  %joined = insertelement <2 x i16> %packed, i16 %least, i32 0
  %word = bitcast <2 x i16> %joined to i32
  %left = zext i32 %word to i64
  %right = sext i32 %sum to i64
  %product = mul i64 %left, %right
  %amount = and i64 %left, 31
  %shifted = lshr i64 %product, %amount
  %to = getelementptr i64, ptr addrspace(1) %out, i32 %tid
  store i64 %shifted, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @floats(ptr addrspace(1) %out, float %a, float %b) {
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %x = uitofp i32 %tid to float
  %fused = call float @llvm.fma.f32(float %x, float %a, float %b)
  %half = fptrunc float %x to half
  %times = fmul half %half, 0xH3E00
  %both = insertelement <2 x half> <half 0xH3C00, half 0xH4000>, half %times, i32 0
  %doubled = fadd <2 x half> %both, %both
  %first = extractelement <2 x half> %doubled, i32 0
  %wide = fpext half %first to float
  %big = fmul float %wide, 400.0
  %integer = fptosi float %big to i32
  %low = call i32 @llvm.smin.i32(i32 %integer, i32 32767)
  %clamped = call i32 @llvm.smax.i32(i32 %low, i32 -32768)
  %to = getelementptr { float, i32 }, ptr addrspace(1) %out, i32 %tid
  store float %fused, ptr addrspace(1) %to
  %next = getelementptr i8, ptr addrspace(1) %to, i32 4
  store i32 %clamped, ptr addrspace(1) %next
  ret void
}

define amdgpu_kernel void @branches(ptr addrspace(1) %out, i32 %n) {
entry:
  %slot = alloca i32, addrspace(5)
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %lead = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %tid)
  %limit = and i32 %tid, 7
  store i32 %tid, ptr addrspace(5) %slot
  %wanted = icmp ne i32 %n, 12345
  br i1 %wanted, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %next = add i32 %i, 1
  switch i32 %i, label %latch [ i32 5, label %early
                                i32 2, label %bump ]
bump:
  %old = load i32, ptr addrspace(5) %slot
  %new = add i32 %old, %lead
  store i32 %new, ptr addrspace(5) %slot
  br label %latch
latch:
  %more = icmp ult i32 %i, %limit
  br i1 %more, label %loop, label %late
early:
  store i32 -1, ptr addrspace(5) %slot
  br label %late
late:
  %kept = load i32, ptr addrspace(5) %slot
  %result = add i32 %kept, %next
  %to = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  store i32 %result, ptr addrspace(1) %to
  br label %exit
exit:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
declare i16 @llvm.smin.i16(i16, i16)
declare i32 @llvm.smin.i32(i32, i32)
declare i32 @llvm.smax.i32(i32, i32)
declare float @llvm.fma.f32(float, float, float)
