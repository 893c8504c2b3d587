; RUN: wavelens explain %s %value
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @constant_memory(ptr addrspace(4) %table) {
  %value = load i32, ptr addrspace(4) %table
  ret void
}

define amdgpu_kernel void @read_only_argument(ptr addrspace(1) noalias readonly %input) {
  %value = load i32, ptr addrspace(1) %input
  ret void
}

define amdgpu_kernel void @written_memory(ptr addrspace(1) %buffer) {
  %value = load i32, ptr addrspace(1) %buffer
  ret void
}

define void @scalar_argument(i32 inreg %value) {
  ret void
}

define amdgpu_kernel void @join_of_workgroups() {
entry:
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %first = icmp eq i32 %group, 0
  br i1 %first, label %side, label %join
side:
  br label %join
join:
  %value = phi i32 [ 1, %side ], [ 2, %entry ]
  ret void
}

define amdgpu_kernel void @waves_leave_apart() {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lead = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %lead
  br i1 %again, label %loop, label %exit
exit:
  %value = add i32 %i, 0
  ret void
}

define void @entered_apart(i1 %which, i1 inreg %done, i32 inreg %u) {
entry:
  br i1 %which, label %ping, label %pong
ping:
  %value = add i32 %u, 1
  br label %pong
pong:
  br i1 %done, label %exit, label %ping
exit:
  ret void
}
