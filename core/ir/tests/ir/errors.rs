//! What the parser refuses, and where it says so.

use crate::{assert_errors, errors, kernel};

#[test]
fn faults_in_a_body_are_placed() {
    assert_errors(
        kernel,
        &[
            ("%x = jcmp eq i32 %a, 0", "2:6: unknown instruction 'jcmp'; did you mean"),
            ("%x = add i16 %a, 1", "2:14: '%a' has type i32, but i16 is expected here"),
            ("%x = add i32 %a, %b", "2:18: the value %b is never defined"),
            ("%x = add i32 %a,\n%y = add i32 %x, 1", "2:17: expected a value before the end of the line"),
            ("%a = add i32 1, 1", "2:1: %a is defined twice"),
            ("%x = store i32 0, ptr %p", "2:1: this instruction has no result to name"),
            ("br label %nowhere", "2:10: the block %nowhere is never defined"),
            ("br label %a", "2:10: %a is a value, not a block"),
            ("%x = add i32 1, 1\nnext:", "3:1: expected a terminator"),
            ("%x = fadd float %f, 1", "2:21: a float needs a decimal point: write 1.0"),
            ("%x = fadd float %f, 0x3FB999999999999A", "2:21: '0x3FB999999999999A' is not a constant of type float"),
            ("store <2 x i8> <i8 1>, ptr %p", "2:16: <2 x i8> has 2 members, but 1 are given"),
            ("store i32 0, ptr %p, align 3", "2:28: an alignment must be a power of two"),
            ("%x = load %missing, ptr %p", "2:11: the type %missing is never defined"),
            ("store i32 trunc (i8 1 to i32), ptr %p", "2:11: 'trunc' cannot turn i8 into i32"),
        ],
    );
}

#[test]
fn faults_at_the_top_level_are_placed() {
    assert_errors(
        str::to_owned,
        &[
            (
                "define void @f() {\nret void",
                "2:9: expected an instruction, or '}' to end the function, but the input ends",
            ),
            ("define void @f() {\n}", "2:1: expected a terminator"),
            ("declare void @f()\ndeclare void @f()", "2:14: @f is defined twice"),
            (
                "define amdgpu_kernal void @f() {\nret void\n}",
                "1:8: unknown calling convention 'amdgpu_kernal'; did you mean 'amdgpu_kernel'?",
            ),
            (
                "@p = global ptr @g\n@g = addrspace(1) global i8 0",
                "1:17: '@g' has type ptr addrspace(1), but ptr is expected",
            ),
            ("%t = type { %t }", "1:1: this type contains itself"),
            ("source_filename = \"a", "1:19: this string has no closing quote"),
            ("attributes #0 = { fast }", "1:19: expected an attribute or '}', found 'fast'"),
            ("@a = alias i8, ptr @a", "1:1: this alias leads back to itself"),
        ],
    );
}

#[test]
fn several_errors_are_reported_without_echoes() {
    let text =
        kernel("%x = ad i32 1, 2\n%y = add i32 %x, 1\nstore i32 %y ptr %p") + "@g = global i8\ndeclare void @f(i0)";
    let places: Vec<String> = errors(&text).iter().map(|error| error.split(": ").next().unwrap().to_owned()).collect();
    assert_eq!(places, ["2:6", "4:14", "8:1", "8:17"]);
}
