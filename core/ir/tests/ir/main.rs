//! The parser, the printer and the verifier, through the public API.

mod editing;
mod errors;
mod limits;
mod names;
mod newer;
mod reading;
mod verifier;

use wavelens_ir::{Module, parse};

fn module(text: &str) -> Module {
    parse(text).unwrap_or_else(|errors| panic!("{errors:?}\nin:\n{text}")).module
}

/// A kernel around `body`, which begins on line 2.
fn kernel(body: &str) -> String {
    let params = "i32 %a, float %f, ptr %p, i1 %c, <2 x i32> %v";
    format!("define amdgpu_kernel void @k({params}) convergent {{\n{body}\nret void\n}}\n")
}

/// Each error as `LINE:COLUMN: message`.
fn errors(text: &str) -> Vec<String> {
    let errors = parse(text).err().unwrap_or_else(|| panic!("this was accepted:\n{text}"));
    let located = |error: &wavelens_model::Diagnostic| {
        let before = &text[..error.span.expect("an error has a place").start as usize];
        let column = before.len() - before.rfind('\n').map_or(0, |newline| newline + 1);
        format!("{}:{}: {}", before.matches('\n').count() + 1, column + 1, error.message)
    };
    errors.iter().map(located).collect()
}

/// Asserts for each pair that the text has exactly one error, which begins as given.
fn assert_errors(wrap: fn(&str) -> String, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        let found = errors(&wrap(text));
        assert!(found.len() == 1 && found[0].starts_with(expected), "{text}\nexpected: {expected}\nfound: {found:?}");
    }
}
