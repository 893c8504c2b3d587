; Each unknown name is an error that suggests the nearest.
; RUN: not wavelens llc -mcpu=gfx9000 %s
; RUN: not wavelens llc -mattr=+dl-inst %s
; RUN: not wavelens llc -print-afterall %s
; RUN: not wavelens llc --set sink.polcy=pressure %s
; RUN: not wavelens llc --set sink.policy=presure %s
; RUN: not wavelens llc --disable snik %s
; RUN: not wavelens opt -passes=verfy %s
; RUN: not wavelens opt --function=@g %s

define void @f() {
  ret void
}
