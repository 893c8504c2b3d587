; A defined function has the scope of what it calls, an unknown one the widest, and none may pass a kill.
; RUN: wavelens opt -passes=sink --set sink.convergent=uniform --remarks -disable-output %s
target triple = "amdgcn-amd-amdhsa"

declare i32 @unknown(i32) #0

define i32 @first_lane(i32 %x) #0 {
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  ret i32 %first
}

define i32 @scopes(i32 %x, i1 inreg %c) {
entry:
  %inferred = call i32 @first_lane(i32 %x)
  %opaque = call i32 @unknown(i32 %x)
  br i1 %c, label %use, label %exit
use:
  %sum = add i32 %inferred, %opaque
  ret i32 %sum
exit:
  ret i32 0
}

define amdgpu_ps i64 @past_a_kill(i1 %alive, i1 inreg %c) {
entry:
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  call void @llvm.amdgcn.kill(i1 %alive)
  br i1 %c, label %use, label %exit
use:
  ret i64 %lanes
exit:
  ret i64 0
}

attributes #0 = { convergent nounwind willreturn memory(none) }
