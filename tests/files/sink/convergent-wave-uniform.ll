; RUN: wavelens opt -mcpu=gfx900 -passes=sink --set sink.convergent=uniform --remarks -disable-output %s
; RUN: wavelens check -mcpu=gfx900 -passes=sink --set sink.convergent=uniform %s
; RUN: not wavelens check -mcpu=gfx900 -passes=sink --set sink.convergent=wave-uniform %s
; RUN: wavelens explain -mcpu=gfx900 %s %c
; RUN: wavelens explain -mcpu=gfx900 --set uniformity.precision=sharp --function per_wave_compare %s %c

; (c) A workgroup of 256 threads and a sum over all of them.
target triple = "amdgcn-amd-amdhsa"

; Each wave agrees on %c, but the waves disagree. In %use the sum would cover
; 64 threads (2016) instead of 256 (32640).
define amdgpu_kernel void @per_wave(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  %r = call i32 @__ockl_wgred_add_i32(i32 %tid)
  %lead = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %tid)
  %c = icmp ult i32 %lead, 64
  br i1 %c, label %use, label %exit
use:
  store i32 %r, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

; The same condition without readfirstlane.
define amdgpu_kernel void @per_wave_compare(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  %r = call i32 @__ockl_wgred_add_i32(i32 %tid)
  %c = icmp ult i32 %tid, 64
  br i1 %c, label %use, label %exit
use:
  store i32 %r, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

; The same condition through a shift by log2(64).
define amdgpu_kernel void @per_wave_shift(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  %r = call i32 @__ockl_wgred_add_i32(i32 %tid)
  %wave = lshr i32 %tid, 6
  %c = icmp eq i32 %wave, 0
  br i1 %c, label %use, label %exit
use:
  store i32 %r, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

; Contrast: the whole workgroup agrees on %c, so the sum would not change.
define amdgpu_kernel void @per_group(ptr addrspace(1) %out, i32 %n) #0 !reqd_work_group_size !0 {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %out, i32 %tid
  %r = call i32 @__ockl_wgred_add_i32(i32 %tid)
  %gid = call i32 @llvm.amdgcn.workgroup.id.x()
  %c = icmp eq i32 %gid, 0
  br i1 %c, label %use, label %exit
use:
  store i32 %r, ptr addrspace(1) %p
  br label %exit
exit:
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
declare i32 @llvm.amdgcn.workgroup.id.x()
; The ROCm device library's sum over the whole workgroup, declared as the pure operation that it models.
declare i32 @__ockl_wgred_add_i32(i32) convergent nounwind willreturn memory(none)

attributes #0 = { "amdgpu-flat-work-group-size"="256,256" }
!0 = !{i32 256, i32 1, i32 1}
