; RUN: wavelens sweep -mcpu=gfx900 --features +dl-insts,+gfx10-insts %s
; RUN: wavelens sweep -mcpu=gfx906 --cpus gfx900,gfx1030 --format csv %s
; RUN: wavelens sweep --cpus gfx906 --against '-mattr=-dl-insts' --function=xnor --json %s
; RUN: wavelens sweep -mcpu=gfx900 -mattr=+gfx10-insts -amdgpu-enable-remove-incompatible-functions=0 --against '--set isel.predicates=feature' --against '--set isel.predicates=feature --set isel.constant-bus=feature' %s
target triple = "amdgcn-amd-amdhsa"

define i32 @xnor(i32 %a, i32 %b) {
  %x = xor i32 %a, %b
  %r = xor i32 %x, -1
  ret i32 %r
}

define i32 @"=formula,"(i32 %a) {
  ret i32 %a
}

define i32 @permlane(i32 %v, i32 inreg %low, i32 inreg %high) {
  %r = call i32 @llvm.amdgcn.permlanex16.i32(i32 %v, i32 %v, i32 %low, i32 %high, i1 false, i1 false)
  ret i32 %r
}

declare i32 @llvm.amdgcn.permlanex16.i32(i32, i32, i32, i32, i1, i1)
