; Device libraries read the exec mask by name. In wave32 its upper half is zero.
; RUN: not wavelens llc -mcpu=gfx1030 %s | FileCheck
target triple = "amdgcn-amd-amdhsa"

; CHECK: error: @other_register: cannot select llvm.read_register.i32: reading m0 as i32 is not supported
; CHECK-LABEL: active_lanes:
; CHECK-DAG: exec_lo
; CHECK-DAG: v_mov_b32{{(_e32)?}} v1, 0
define i64 @active_lanes() {
  %mask = call i64 @llvm.read_register.i64(metadata !0)
  ret i64 %mask
}

define i32 @other_register() {
  %value = call i32 @llvm.read_register.i32(metadata !1)
  ret i32 %value
}

!0 = !{!"exec"}
!1 = !{!"m0"}
