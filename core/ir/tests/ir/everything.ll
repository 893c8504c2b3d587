source_filename = "caf\C3\A9\FF.cl"
target triple = "amdgcn-amd-amdhsa"

%pair = type { i32, <{ i8, double }> }
%"a name" = type opaque

module asm "; top"
$shared = comdat any

@0 = private unnamed_addr addrspace(4) constant [3 x i8] c"a\\\00", section ".text.x", align 4
@lds = internal addrspace(3) global [4 x %pair] poison, align 16, !absolute_symbol !0
@extern = external protected addrspace(1) externally_initialized global %"a name" #0
@table = linkonce_odr addrspace(1) global { ptr, i64 } { ptr @shared, i64 ptrtoint (ptr addrspace(3) getelementptr inbounds (i8, ptr addrspace(3) @lds, i32 4) to i64) }, comdat($shared)
@floats = global { half, bfloat, float, float, float, double, fp128, x86_fp80 } { half 0xH3C00, bfloat 0xR3F80, float 1.500000e+00, float 0x3FB99999A0000000, float 0x7FF4000000000000, double -1.000000e-300, fp128 0xL00000000000000013FFF000000000000, x86_fp80 0xK3FFF8000000000000000 }
@ints = global { i1, i7, i128, i200, i200 } { i1 true, i7 -64, i128 -1, i200 -2, i200 340282366920938463463374607431768211457 }
@other = hidden alias i8, ptr @floats

define linkonce_odr hidden noundef range(i32 0, 9) i32 @shared(ptr addrspace(5) byref(%pair) align 8 %0, i32 inreg %"x y", ...) unnamed_addr #1 comdat align 256 !note !1 {
  %2 = alloca %pair, i32 2, align 8, addrspace(5)
  %3 = getelementptr inbounds nuw %pair, ptr addrspace(5) %2, i32 1, i32 1, i32 0
  %4 = load atomic volatile i8, ptr addrspace(5) %3 syncscope("agent") acquire, align 1, !range !2
  store i8 %4, ptr addrspace(5) %0
  %old = cmpxchg weak volatile ptr addrspace(3) @lds, i32 0, i32 1 acq_rel monotonic, align 4
  %sum = atomicrmw fadd ptr addrspace(3) @lds, <2 x half> splat (half 0xH3C00) syncscope("workgroup") seq_cst
  fence syncscope("wavefront") release
  %ok = extractvalue { i32, i1 } %old, 1
  %both = insertvalue { i32, i1 } %old, i32 7, 0
  %wide = shufflevector <2 x half> %sum, <2 x half> poison, <3 x i32> <i32 1, i32 poison, i32 2>
  %lane = extractelement <3 x half> %wide, i8 %4
  %less = fcmp nnan ninf olt half %lane, 0xH0000
  %most = select fast i1 %less, half %lane, half undef
  %asm = tail call i32 asm sideeffect "v_mov_b32 $0, 0\0A", "=v"() #2
  switch i32 %asm, label %done [
    i32 0, label %loop
    i32 -1, label %loop
  ]

loop:                                             ; preds = %loop, %1, %1
  %i = phi i32 [ 0, %1 ], [ 0, %1 ], [ %next, %loop ]
  %next = add nuw nsw i32 %i, %"x y"
  %byte = trunc nuw i32 %next to i8
  %more = icmp samesign ult i8 %byte, 9
  call void @llvm.assume(i1 true) [ "align"(ptr addrspace(5) %0, i64 8) ]
  %again = call i32 (ptr addrspace(5), i32, ...) @shared(ptr addrspace(5) byref(%pair) null, i32 inreg 1, double 0.000000e+00)
  br i1 %more, label %loop, label %done, !llvm.loop !3

done:                                             ; preds = %loop, %1
  %frozen = freeze i32 %asm
  ret i32 %frozen
}

define void @throws(ptr %callee) personality ptr @shared {
entry:
  invoke void %callee() to label %fine unwind label %pad

fine:                                             ; preds = %entry
  indirectbr ptr blockaddress(@throws, %end), [label %end]

pad:                                              ; preds = %entry
  %caught = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] zeroinitializer
  resume { ptr, i32 } %caught

end:                                              ; preds = %fine
  unreachable
}

define void @funclets() personality ptr @shared {
entry:
  invoke void @funclets() to label %end unwind label %dispatch

dispatch:                                         ; preds = %entry
  %switch = catchswitch within none [label %handler] unwind label %cleanup

handler:                                          ; preds = %dispatch
  %catch = catchpad within %switch [ptr null]
  catchret from %catch to label %end

cleanup:                                          ; preds = %dispatch
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller

end:                                              ; preds = %handler, %entry
  ret void
}

define void @debugged(i32 %x) !dbg !6 {
entry:
    #dbg_value(!DIArgList(i32 %x, i32 1), !7, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !8)
  ret void, !dbg !8
}

declare void @llvm.assume(i1 noundef)

attributes #0 = { "key"="value" }
attributes #1 = { alignstack=16 memory(argmem: read) "target-cpu"="gfx900" }
attributes #2 = { convergent }

!llvm.dbg.cu = !{!4}
!llvm.module.flags = !{!9}

!0 = !{i32 0, i32 1}
!1 = !{!"text", null, ptr @shared}
!2 = !{i8 0, i8 2}
!3 = distinct !{!3}
!4 = distinct !DICompileUnit(language: DW_LANG_OpenCL, file: !5, isOptimized: true, emissionKind: FullDebug)
!5 = !DIFile(filename: "a.cl", directory: "")
!6 = distinct !DISubprogram(name: "debugged", scope: null, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !4)
!7 = !DILocalVariable(name: "x", scope: !6)
!8 = !DILocation(line: 1, scope: !6)
!9 = !{i32 2, !"Debug Info Version", i32 3}
