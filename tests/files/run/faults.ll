; Each fault names its instruction and work-item.
; RUN: not wavelens run -mcpu=gfx900 --launch %S/faults.json %s
; RUN: not wavelens run -mcpu=gfx900 --launch %S/misfit.json %s
; RUN: not wavelens run -mcpu=gfx900 --function some_lanes %s
; RUN: not wavelens run -mcpu=gfx900 --function some_waves %s
; RUN: not wavelens run -mcpu=gfx900 --function endless --max-steps 1000 %s
; RUN: not wavelens run -mcpu=gfx900 --function unwritten %s
; RUN: not wavelens run -mcpu=gfx900 --function past_the_stack %s
; RUN: not wavelens run -mcpu=gfx900 --function divide %s
; RUN: wavelens check -mcpu=gfx900 -passes=dce --function opaque %s
target triple = "amdgcn-amd-amdhsa"

@flag = addrspace(3) global i1 poison

define amdgpu_kernel void @overrun(ptr addrspace(1) %out) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %slot = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %id, ptr addrspace(1) %slot
  ret void
}

define amdgpu_kernel void @some_lanes() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %id, 5
  br i1 %low, label %wait, label %end
wait:
  call void @llvm.amdgcn.s.barrier()
  br label %end
end:
  ret void
}

define amdgpu_kernel void @some_waves() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %low = icmp ult i32 %id, 64
  br i1 %low, label %wait, label %end
wait:
  call void @llvm.amdgcn.s.barrier()
  br label %end
end:
  ret void
}

define amdgpu_kernel void @endless() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %stuck = icmp eq i32 %id, 40
  br label %spin
spin:
  br i1 %stuck, label %spin, label %end
end:
  ret void
}

define amdgpu_kernel void @unwritten() {
  %flag = load i1, ptr addrspace(3) @flag
  br i1 %flag, label %end, label %end
end:
  ret void
}

define amdgpu_kernel void @past_the_stack() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %array = alloca [4 x i32], addrspace(5)
  %slot = getelementptr i32, ptr addrspace(5) %array, i32 %id
  store i32 1, ptr addrspace(5) %slot
  ret void
}

define amdgpu_kernel void @divide() {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %by = sub i32 %id, 9
  %quotient = udiv i32 1, %by
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare void @llvm.amdgcn.s.barrier()
declare void @elsewhere()

define amdgpu_kernel void @opaque() {
  call void @elsewhere()
  ret void
}
