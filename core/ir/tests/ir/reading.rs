//! What valid text means.

use wavelens_ir::parse;

use crate::{kernel, module};

/// The instructions that `body` is read as.
fn read_as(body: &str) -> String {
    let text = module(&kernel(body)).to_string();
    let lines = text.lines().filter_map(|line| line.strip_prefix("  ")).filter(|line| *line != "ret void");
    lines.collect::<Vec<_>>().join("\n")
}

fn notes(text: &str) -> Vec<String> {
    parse(text).unwrap().notes.into_iter().map(|note| note.message).collect()
}

#[test]
fn every_construct_is_printed_as_it_was_written() {
    let text = include_str!("everything.ll");
    assert_eq!(module(text).to_string(), text);
}

#[test]
fn literals_have_llvms_values() {
    for (written, read) in [
        ("i8 255", "i8 -1"),
        ("i8 257", "i8 1"),
        ("i32 u0xff", "i32 255"),
        ("i32 s0x80", "i32 -128"),
        ("i64 18446744073709551615", "i64 -1"),
        ("half 1.0", "half 0xH3C00"),
        ("half 0x3E70000000000000", "half 0xH0001"),
        ("half 65520.0", "half 0xH7C00"),
        ("bfloat -2.0", "bfloat 0xRC000"),
        ("float 0.1", "float 0x3FB99999A0000000"),
        ("float 16777217.0", "float 0x4170000000000000"),
        ("float f0x3F800000", "float 1.000000e+00"),
        ("float -inf", "float 0xFFF0000000000000"),
        ("float -0.0", "float -0.000000e+00"),
        ("double 4.9e-324", "double 4.940660e-324"),
        ("<2 x i8> <i8 0, i8 0>", "<2 x i8> zeroinitializer"),
        ("[0 x i32] []", "[0 x i32] poison"),
    ] {
        assert_eq!(read_as(&format!("store {written}, ptr %p")), format!("store {read}, ptr %p"));
    }
    assert_eq!(notes(&kernel("fneg float 0.1")), ["rounded 0.1 to the nearest float, 0x3FB99999A0000000"]);
}

#[test]
fn many_rounded_floats_do_not_hide_an_assumption() {
    let notes = notes(&kernel(&format!("{}call void @misspelt()", "fneg float 0.1\n".repeat(30))));
    assert!(notes.iter().any(|note| note.contains("@misspelt")), "{notes:?}");
}

#[test]
fn a_folded_offset_leaves_no_range_behind() {
    let cast = "addrspacecast (ptr addrspace(1) inttoptr (i64 8 to ptr addrspace(1)) to ptr)";
    let written = format!("load i8, ptr getelementptr inbounds inrange(0, 8) (i8, ptr {cast}, i64 0)");
    assert!(!read_as(&written).contains("inrange"));
}

#[test]
fn old_forms_become_todays() {
    for (written, read) in [
        ("%x = load i32 addrspace(1)*, i32 addrspace(1)** %p", "%x = load ptr addrspace(1), ptr %p"),
        ("%x = call i32 @llvm.ctlz.i32(i32 %a)", "%x = call i32 @llvm.ctlz.i32(i32 %a, i1 false)"),
        ("%x = call i32 @llvm.amdgcn.readfirstlane(i32 %a)", "%x = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %a)"),
        (
            "%x = call i32 @llvm.amdgcn.alignbit(i32 %a, i32 1, i32 2)",
            "%x = call i32 @llvm.fshr.i32(i32 %a, i32 1, i32 2)",
        ),
        (
            "%x = call float @llvm.amdgcn.ldexp.f32(float %f, i32 %a)",
            "%x = call float @llvm.ldexp.f32.i32(float %f, i32 %a)",
        ),
        (
            "call void @llvm.memset.p0i8.i64(i8* %p, i8 0, i64 8, i32 4, i1 false)",
            "call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 8, i1 false)",
        ),
        (
            "%x = call i32 @llvm.amdgcn.atomic.inc.i32.p3i32(i32 addrspace(3)* null, i32 %a, i32 2, i32 0, i1 true)",
            "%1 = atomicrmw volatile uinc_wrap ptr addrspace(3) null, i32 %a syncscope(\"agent\") monotonic, align 4",
        ),
        (
            "%s = alloca i32\n%b = bitcast i32* %s to i8*\ncall void @llvm.lifetime.end.p0i8(i64 4, i8* %b)",
            "%s = alloca i32\n%b = bitcast ptr %s to ptr\ncall void @llvm.lifetime.end.p0(ptr %s)",
        ),
        ("call void @llvm.lifetime.start.p0i8(i64 4, i8* %p)", ""),
        (
            "store i64 zext (i32 ptrtoint (ptr @k to i32) to i64), ptr %p",
            "%1 = zext i32 ptrtoint (ptr @k to i32) to i64\nstore i64 %1, ptr %p",
        ),
        ("store i8* bitcast (void ()* @k to i8*), ptr %p", "store ptr @k, ptr %p"),
    ] {
        assert_eq!(read_as(written), read);
    }
    let text = module("declare void @f(ptr nocapture) argmemonly readonly").to_string();
    assert_eq!(text, "declare void @f(ptr captures(none)) #0\n\nattributes #0 = { memory(argmem: read) }\n");
}

#[test]
fn an_undeclared_intrinsic_may_have_several_types() {
    let body = "%x = call i32 @llvm.umin(i32 %a, i32 1)\n%y = call i8 @llvm.umin(i8 1, i8 2)";
    assert_eq!(read_as(body), "%x = call i32 @llvm.umin.i32(i32 %a, i32 1)\n%y = call i8 @llvm.umin.i8(i8 1, i8 2)");
}

#[test]
fn globals_keep_the_order_of_their_definitions() {
    let module = module(
        "define void @a() {\ncall void @c()\nret void\n}\ndefine void @b() {\nret void\n}\ndefine void @c() {\nret void\n}",
    );
    assert_eq!(module.definitions().map(|body| module.global_name(body.id)).collect::<Vec<_>>(), ["a", "b", "c"]);
    assert!(module.to_string().contains("call void @c()"));
}

#[test]
fn what_an_excerpt_lacks_is_made_up_with_a_note() {
    let text = kernel("%x = call i32 @helper(ptr addrspace(3) @lds) #4, !range !1, !note !2") + "!2 = !{!3}";
    assert_eq!(
        notes(&text),
        [
            "read the missing attribute groups as empty: #4",
            "assumed external functions that may be convergent: @helper",
            "assumed external variables of unknown size: @lds",
            "left out what refers to missing metadata: !1 and !3",
        ]
    );
    assert!(module(&text).to_string().contains("%x = call i32 @helper(ptr addrspace(3) @lds)\n"));
}

#[test]
fn bare_instructions_become_a_function() {
    let text = module("%2 = add i32 %0, %n\nstore i32 %2, ptr %1").to_string();
    assert!(
        text.starts_with("define amdgpu_kernel void @snippet(i32 %0, i32 %n, ptr %1) {\nentry:\n  %2 = add"),
        "{text}"
    );
    let text = module("%y = mul i32 %x, 3\nret i32 %y").to_string();
    assert!(text.starts_with("define i32 @snippet(i32 inreg %x) {"), "{text}");

    let lone_loop =
        "loop:\n%i = phi i32 [ 0, %pre ], [ %j, %loop ]\n%j = add i32 %i, 1\nbr i1 %c, label %loop, label %out";
    assert_eq!(
        notes(lone_loop),
        [
            "assumed that the block %pre, which is not shown, is the entry",
            "assumed that the block %out, which is not shown, returns",
            "read the bare instructions as the kernel @snippet, whose uniform arguments are the undefined names: %c",
        ]
    );
}
