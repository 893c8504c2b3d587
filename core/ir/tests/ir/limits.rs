//! Each limit, at its value and just past it.

use wavelens_ir::{limits, parse};

use crate::{errors, kernel};

/// `text(n)` is read at `limit` and refused, by name, one past it.
fn assert_limit(limit: impl Into<u64>, text: impl Fn(u64) -> String) {
    let limit = limit.into();
    assert_eq!(parse(&text(limit)).err(), None);
    let found = errors(&text(limit + 1));
    assert!(found[0].contains("the limit of") || found[0].contains("up to"), "{found:?}");
}

fn nest(depth: u64, open: &str, inner: &str, close: &str) -> String {
    [open.repeat(depth as usize), inner.to_owned(), close.repeat(depth as usize)].concat()
}

#[test]
fn input_size() {
    let text = " ".repeat(limits::INPUT_BYTES + 1);
    assert_eq!(errors(&text), ["1:1: the input is larger than the limit of 16 MiB"]);
}

#[test]
fn nesting() {
    assert_limit(limits::NESTING, |depth| format!("@g = external global {}", nest(depth, "[1 x ", "i8", "]")));
    assert_limit(limits::NESTING, |depth| format!("!0 = {}", nest(depth, "!{", "", "}")));
    assert_limit(limits::NESTING, |depth| format!("@g = global i8 {}", nest(depth, "add (i8 1, i8 ", "1", ")")));
    assert_limit(limits::NESTING, |depth| {
        (1..depth).map(|level| format!("%t{level} = type {{ %t{} }}\n", level - 1)).collect::<String>()
            + "%t0 = type { i8 }"
    });
}

#[test]
fn sizes_of_types() {
    assert_limit(limits::INTEGER_BITS, |bits| format!("@g = global i{bits} -1"));
    assert_limit(limits::VECTOR_LANES, |lanes| format!("@g = external global <{lanes} x i8>"));
    assert_limit(limits::TYPE_BYTES, |bytes| format!("@g = external global [{bytes} x i8]"));
    assert_limit(limits::VALUE_BYTES, |bytes| kernel(&format!("load [{bytes} x i8], ptr %p")));
    assert_limit(limits::VALUE_BYTES, |count| kernel(&format!("load [{count} x {{}}], ptr %p")));
    assert_limit(limits::VALUE_BYTES / 1024, |lanes| kernel(&format!("load <{lanes} x i8192>, ptr %p")));
    assert_limit(limits::ALIGNMENT.ilog2(), |power| format!("@g = global i8 0, align {}", 1u64 << power));
}

#[test]
fn types_that_double_at_each_level() {
    assert_limit(limits::TYPE_MEMBERS.ilog2() - 1, |levels| {
        (1..=levels).map(|level| format!("%t{level} = type {{ %t{0}, %t{0} }}\n", level - 1)).collect::<String>()
            + "%t0 = type {}"
    });
}

#[test]
fn lanes_written_in_a_word() {
    let lanes = limits::VECTOR_LANES;
    assert_limit(limits::EXPANDED_LANES / u64::from(lanes), |count| {
        let shuffle = format!("shufflevector <2 x i32> %v, <2 x i32> %v, <{lanes} x i32> poison\n");
        format!("%v = freeze <2 x i32> poison\n{}", shuffle.repeat(count as usize))
    });
}

#[test]
fn lanes_that_become_instructions() {
    let store = "store <65536 x i64> splat (i64 zext (i32 ptrtoint (ptr @k to i32) to i64)), ptr %p\n";
    assert!(errors(&kernel(&store.repeat(2)))[0].contains("the limit of"));
}

#[test]
fn errors_at_once() {
    assert_eq!(errors(&kernel(&"%x = oops\n".repeat(100))).len(), limits::ERRORS);
}

#[test]
fn attribute_groups_written_out() {
    let group = format!("attributes #0 = {{ \"key\"=\"{}\" }}\n", "x".repeat(1 << 20));
    // The group's own definition counts once, and each attribute a little more than its text.
    assert_limit((limits::JOINED_ATTRIBUTE_BYTES >> 20) as u64 - 2, |uses| {
        (0..uses).map(|index| format!("declare void @f{index}() \"{index}\" #0\n")).collect::<String>() + &group
    });
}

#[test]
fn length_of_an_alias() {
    let alias = |length: usize| format!("%a = type [1 x {:1$}]", "i8", length - "[1 x ]".len());
    assert_eq!(parse(&alias(256)).err(), None);
    assert_eq!(errors(&alias(257)), ["1:1: an alias of a type has a limit of 256 characters"]);
}
