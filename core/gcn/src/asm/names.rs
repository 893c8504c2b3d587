//! The words of the assembly language that both the printer and the parser know.

use crate::mir::{Physical, Relocation};

/// The special scalar registers. A pair's halves add `_lo` and `_hi`.
pub(super) const PAIRS: [(&str, u16); 3] =
    [("vcc", Physical::VCC), ("exec", Physical::EXEC), ("flat_scratch", Physical::FLAT_SCRATCH)];

/// Those that have one name at any width.
pub(super) const SINGLES: [(&str, u16); 5] = [
    ("m0", Physical::M0),
    ("null", Physical::NULL),
    ("src_shared_base", Physical::SHARED_BASE),
    ("src_private_base", Physical::PRIVATE_BASE),
    ("src_scc", Physical::SCC),
];

pub(super) const RELOCATIONS: [(&str, Relocation); 6] = [
    ("rel32@lo", Relocation::Rel32Lo),
    ("rel32@hi", Relocation::Rel32Hi),
    ("gotpcrel32@lo", Relocation::GotPcRel32Lo),
    ("gotpcrel32@hi", Relocation::GotPcRel32Hi),
    ("abs32@lo", Relocation::Abs32Lo),
    ("abs32@hi", Relocation::Abs32Hi),
];

/// DPP controls whose low four bits are an amount.
pub(super) const DPP_AMOUNTS: [(&str, u16); 5] =
    [("row_shl", 0x100), ("row_shr", 0x110), ("row_ror", 0x120), ("row_share", 0x150), ("row_xmask", 0x160)];

pub(super) const DPP_FIXED: [(&str, u16); 8] = [
    ("wave_shl:1", 0x130),
    ("wave_rol:1", 0x134),
    ("wave_shr:1", 0x138),
    ("wave_ror:1", 0x13c),
    ("row_mirror", 0x140),
    ("row_half_mirror", 0x141),
    ("row_bcast:15", 0x142),
    ("row_bcast:31", 0x143),
];

/// The operands that `s_set_gpr_idx_on` can index, by their bits in its mode.
pub(super) const INDEXED_OPERANDS: [&str; 4] = ["SRC0", "SRC1", "SRC2", "DST"];

pub(super) const OUTPUT_SCALES: [&str; 3] = ["mul:2", "mul:4", "div:2"];
pub(super) const UNUSED_BITS: [&str; 3] = ["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"];

/// `v3`, `s[4:5]`, `vcc_lo`.
pub fn physical_name(register: Physical) -> String {
    let mut name = String::new();
    push_physical_name(&mut name, register);
    name
}

/// Most of an assembly file is these, so they do without `fmt`.
pub(super) fn push_physical_name(out: &mut String, register: Physical) {
    let Physical { class, index, width } = register;
    if register.is_special() {
        if let Some((name, _)) = SINGLES.iter().find(|&&(_, number)| number == index) {
            return out.push_str(name);
        }
        if let Some((name, first)) = PAIRS.iter().find(|&&(_, first)| first == index & !1) {
            let half = if index == *first { "_lo" } else { "_hi" };
            return out.extend([*name, if width == 1 { half } else { "" }]);
        }
    }
    let is_trap = !class.is_per_lane() && (Physical::TRAP..Physical::TRAP + Physical::TRAP_COUNT).contains(&index);
    let index = if is_trap {
        out.push_str("ttmp");
        index - Physical::TRAP
    } else {
        out.push(class.prefix());
        index
    };
    if width == 1 {
        return push_number(out, index);
    }
    out.push('[');
    push_number(out, index);
    out.push(':');
    push_number(out, index + u16::from(width) - 1);
    out.push(']');
}

/// So few digits are pushed faster than they are copied.
fn push_number(out: &mut String, number: u16) {
    if number >= 10 {
        push_number(out, number / 10);
    }
    out.push(char::from(b'0' + (number % 10) as u8));
}

/// A symbol as the assembler reads it: in quotes, unless it is a plain word.
pub fn quoted_symbol(name: &str) -> String {
    let is_plain = |each: char| each.is_ascii_alphanumeric() || "_.$".contains(each);
    if name.chars().all(is_plain) && name.starts_with(|first: char| !first.is_ascii_digit() && first != '$') {
        return name.to_owned();
    }
    format!("\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r"))
}

/// A name as it was before it was put in quotes, for the assembler or for YAML.
pub fn unescaped(text: &str) -> String {
    let (mut name, mut rest) = (String::new(), text.chars());
    while let Some(each) = rest.next() {
        name.push(match if each == '\\' { rest.next() } else { None } {
            None => each,
            Some('n') => '\n',
            Some('r') => '\r',
            Some('x') => u8::from_str_radix(&rest.by_ref().take(2).collect::<String>(), 16).map_or('x', char::from),
            Some(other) => other,
        });
    }
    name
}
