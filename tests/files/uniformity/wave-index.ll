; RUN: wavelens explain %s %wave
; RUN: wavelens explain --set uniformity.precision=sharp %s %wave

; Right, for wave64: %wave is uniform in @row_256 (each wave holds 64 consecutive x ids)
; and divergent in @rows_96_by_2 (the second wave holds x = 64..95 and then x = 0..31).
target triple = "amdgcn-amd-amdhsa"

declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @row_256(ptr addrspace(1) %out) #0 !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %wave, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @rows_96_by_2(ptr addrspace(1) %out) #0 !reqd_work_group_size !1 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %x, 6
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %wave, ptr addrspace(1) %slot
  ret void
}

attributes #0 = { "target-cpu"="gfx900" }

!0 = !{i32 256, i32 1, i32 1}
!1 = !{i32 96, i32 2, i32 1}
