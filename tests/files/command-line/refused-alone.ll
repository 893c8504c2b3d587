; A function that cannot be compiled gets one line, and the others are still printed.
; RUN: not wavelens llc -mcpu=gfx900 %s | FileCheck
; RUN: wavelens llc -mcpu=gfx900 --retarget %s | FileCheck --check-prefixes=RETARGET
; RUN: wavelens llc -mcpu=gfx900 --function=plain -stop-after=sink -amdgpu-load-store-vectorizer=0 %s | FileCheck --check-prefixes=ONE

; CHECK: note: a function's own "target-cpu" wins over -mcpu
; CHECK-NEXT: refused-alone.ll:{{\d+:\d+}}: error: @old: no code is generated for fiji; retarget
; CHECK-NOT: {{^}}old:
; CHECK: {{^}}plain:
; CHECK-NOT: {{^}}old:

; RETARGET: {{^}}old:
; RETARGET: {{^}}plain:

; ONE: note: -amdgpu-load-store-vectorizer has no effect
; ONE-NOT: error
; ONE: define i32 @plain
target triple = "amdgcn-amd-amdhsa"

define i32 @old(i32 %x) "target-cpu"="fiji" "target-features"="+s-memtime-inst" {
  ret i32 %x
}

define i32 @plain(i32 %x) {
  ret i32 %x
}
