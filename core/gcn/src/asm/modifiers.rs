//! Reads the words that follow an instruction's operands, and the operands that have a symbolic form.

use wavelens_target::Family;

use super::cache::{named_bit, scope, temporal_hint};
use super::expression::integer;
use super::names::{DPP_AMOUNTS, DPP_FIXED, OUTPUT_SCALES, UNUSED_BITS};
use crate::isa::{Counter, Depctr, Flags, Format, Op, Waits};
use crate::mir::{Detail, Dpp, MatrixControls, Modifiers, Select};

const HARDWARE_REGISTERS: [(&str, i64); 10] = [
    ("HW_REG_WAVE_MODE", 1),
    ("HW_REG_MODE", 1),
    ("HW_REG_STATUS", 2),
    ("HW_REG_TRAPSTS", 3),
    ("HW_REG_SH_MEM_BASES", 15),
    ("HW_REG_FLAT_SCR_LO", 20),
    ("HW_REG_FLAT_SCR_HI", 21),
    ("HW_REG_SHADER_CYCLES", 29),
    ("HW_REG_SHADER_CYCLES_LO", 29),
    ("HW_REG_SHADER_CYCLES_HI", 30),
];

const MESSAGES: [(&str, i64); 3] =
    [("sendmsg(MSG_INTERRUPT)", 1), ("sendmsg(MSG_DEALLOC_VGPRS)", 3), ("sendmsg(MSG_RTN_GET_DOORBELL)", 128)];

pub(super) fn is_modifier(word: &str) -> bool {
    let is_keyed =
        word.split_once(':').is_some_and(|(key, _)| key.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_'));
    is_keyed
        || named_bit(word).is_some()
        || ["offen", "idxen", "clamp", "gds", "lds", "tfe", "row_mirror", "row_half_mirror"].contains(&word)
}

/// The arguments of `name(a, b)`.
fn arguments<'a>(text: &'a str, name: &str) -> Option<Vec<&'a str>> {
    Some(text.strip_prefix(name)?.strip_prefix('(')?.strip_suffix(')')?.split(',').map(str::trim).collect())
}

/// Packs the numbers of `[a,b,c]` into fields of so many bits, the first lowest.
fn list(text: &str, bits: u32) -> Option<u32> {
    let mut items = text.strip_prefix('[')?.strip_suffix(']')?.rsplit(',');
    items.try_fold(0u32, |packed, item| {
        Some(packed << bits | item.trim().parse().ok().filter(|&item: &u32| item >> bits == 0)?)
    })
}

fn select(text: &str) -> Option<Select> {
    match text.split_once('_') {
        Some(("BYTE", index)) => index.parse().ok().filter(|&index| index < 4).map(Select::Byte),
        Some(("WORD", index)) => index.parse().ok().filter(|&index| index < 2).map(Select::Word),
        _ => (text == "DWORD").then_some(Select::Dword),
    }
}

fn with_control(controls: MatrixControls, key: &str, value: &str, op: Op) -> Option<MatrixControls> {
    let field = |bits: u32| u8::try_from(integer(value)?).ok().filter(|&field| field >> bits == 0);
    Some(match key {
        "cbsz" => MatrixControls { cbsz: field(3)?, ..controls },
        "abid" => MatrixControls { abid: field(4)?, ..controls },
        "blgp" => MatrixControls { blgp: field(3)?, ..controls },
        _ if op.negates_by_blgp(Family::Gfx942) => MatrixControls { blgp: list(value, 1)? as u8 & 7, ..controls },
        _ => return None,
    })
}

/// `None` if the word is unknown or its value is wrong. A DPP control comes before the words that adjust it.
pub(super) fn read_modifier(word: &str, op: Op, modifiers: &mut Modifiers) -> Option<()> {
    if let Some(bit) = named_bit(word) {
        modifiers.cache.explicit |= bit;
        return Some(());
    }
    let (key, value) = word.split_once(':').unwrap_or((word, ""));
    let row =
        |control| Some(Dpp::Row { control, row_mask: 15, bank_mask: 15, bound_ctrl: false, fetch_inactive: false });
    match (key, &mut modifiers.dpp) {
        ("offen", _) => modifiers.offen = true,
        ("idxen", _) => modifiers.idxen = true,
        ("clamp", _) => modifiers.clamp = true,
        ("lds", _) if op.has(Flags::TO_LDS) => {}
        ("th", _) => modifiers.cache.explicit |= temporal_hint(value, op)?,
        ("scope", _) => modifiers.cache.explicit |= scope(value)?,
        ("bitop3", _) if matches!(op, Op::v_bitop3_b32 | Op::v_bitop3_b16) => {
            modifiers.detail = Detail::TruthTable(integer(value)?.try_into().ok()?)
        }
        ("byte_sel", _) if op.has(Flags::FROM_FP8) => {
            modifiers.detail = Detail::ByteSelect(value.parse().ok().filter(|&byte| byte < 4)?)
        }
        ("cbsz" | "abid" | "blgp" | "neg", _) if op.matrix_shape().is_some_and(|shape| shape.is_mfma()) => {
            modifiers.detail = Detail::Matrix(with_control(modifiers.matrix_controls(), key, value, op)?)
        }
        // Other permutes write these two as the bits of `op_sel`.
        ("fi", _) if op.swaps_lanes() => modifiers.op_sel |= u8::from(value != "0"),
        ("bound_ctrl", _) if op.swaps_lanes() => modifiers.op_sel |= 2,
        ("offset" | "offset0", _) => modifiers.offset = integer(value).or_else(|| swizzle(value))?.try_into().ok()?,
        ("offset1", _) => modifiers.offset1 = integer(value)?.try_into().ok()?,
        ("format", _) => modifiers.format = integer(value)?.try_into().ok()?,
        ("mul" | "div", _) => modifiers.omod = OUTPUT_SCALES.iter().position(|&scale| scale == word)? as u8 + 1,
        ("op_sel", _) => {
            let bits = list(value, 1)? as u8;
            // A list with more entries than there are sources ends with the result's.
            let last = value.matches(',').count().min(3);
            let has_result = op.format() != Format::Vop3p && last >= op.info().uses().len();
            modifiers.op_sel |= if has_result { bits & !(1 << last) | (bits >> last & 1) << 3 } else { bits };
        }
        ("op_sel_hi", _) => modifiers.op_sel_hi = list(value, 1)? as u8,
        ("neg_lo", _) => modifiers.neg = list(value, 1)? as u8,
        ("neg_hi", _) => modifiers.neg_hi = list(value, 1)? as u8,
        ("dst_sel", _) => modifiers.sdwa.get_or_insert_default().dst = select(value)?,
        ("src0_sel", _) => modifiers.sdwa.get_or_insert_default().src[0] = select(value)?,
        ("src1_sel", _) => modifiers.sdwa.get_or_insert_default().src[1] = select(value)?,
        ("dst_unused", _) => {
            modifiers.sdwa.get_or_insert_default().dst_unused =
                UNUSED_BITS.iter().position(|&name| name == value)? as u8;
        }
        ("quad_perm", dpp) => *dpp = row(list(value, 2)? as u16),
        ("dpp8", dpp) => *dpp = Some(Dpp::Eight { selectors: list(value, 3)?, fetch_inactive: false }),
        ("row_mask", Some(Dpp::Row { row_mask, .. })) => *row_mask = integer(value)? as u8,
        ("bank_mask", Some(Dpp::Row { bank_mask, .. })) => *bank_mask = integer(value)? as u8,
        // Older assemblers wrote the set bit as `bound_ctrl:0`.
        ("bound_ctrl", Some(Dpp::Row { bound_ctrl, .. })) => *bound_ctrl = true,
        ("fi", Some(Dpp::Row { fetch_inactive, .. } | Dpp::Eight { fetch_inactive, .. })) => {
            *fetch_inactive = value != "0"
        }
        (_, dpp) => {
            let fixed = DPP_FIXED.iter().find(|&&(name, _)| name == word).map(|&(_, control)| control);
            let counted = || {
                let key = if key == "row_newbcast" { "row_share" } else { key };
                let amount = value.parse().ok().filter(|&amount: &u16| amount < 16)?;
                Some(DPP_AMOUNTS.iter().find(|&&(name, _)| name == key)?.1 | amount)
            };
            *dpp = row(fixed.or_else(counted)?);
        }
    }
    Some(())
}

fn swizzle(text: &str) -> Option<i64> {
    let arguments = arguments(text, "swizzle")?;
    let numbers: Option<Vec<i64>> =
        arguments[1..].iter().map(|text| integer(text).filter(|n| (0..=32).contains(n))).collect();
    let masks = |and: i64, or: i64, xor: i64| Some(and | or << 5 | xor << 10);
    match (arguments[0], numbers.as_deref()) {
        ("QUAD_PERM", Some(&[a, b, c, d])) => Some(0x8000 | a | b << 2 | c << 4 | d << 6),
        ("SWAP", Some(&[size])) => masks(31, 0, size),
        ("REVERSE", Some(&[size @ 1..=32])) => masks(31, 0, size - 1),
        ("BROADCAST", Some(&[size, lane])) => masks(32 - size, lane, 0),
        ("FFT", Some(&[mask])) => Some(0xe000 | mask),
        ("ROTATE", Some(&[direction, size])) => Some(0xc000 | direction << 10 | size << 5),
        ("BITMASK_PERM", _) => {
            let pattern = arguments.get(1)?.trim_matches('"');
            let bits =
                |letters: &str| pattern.chars().take(5).fold(0, |bits, c| bits << 1 | i64::from(letters.contains(c)));
            masks(bits("pi"), bits("1"), bits("i"))
        }
        _ => None,
    }
}

/// The bits of `hwreg(…)`, `gpr_idx(…)` and of the messages that compute code sends.
pub(super) fn symbolic_immediate(text: &str) -> Option<i64> {
    if let Some(names) = arguments(text, "gpr_idx") {
        let bit = |name: &str| super::names::INDEXED_OPERANDS.iter().position(|&each| each == name);
        return names.into_iter().try_fold(0, |mask, name| Some(mask | 1 << bit(name)?));
    }
    if let Some(&(_, number)) = MESSAGES.iter().find(|&&(name, _)| name == text) {
        return Some(number);
    }
    let arguments = arguments(text, "hwreg")?;
    let named = HARDWARE_REGISTERS.iter().find(|&&(name, _)| name == arguments[0]).map(|&(_, id)| id);
    let (offset, size) =
        if let [_, offset, size] = arguments[..] { (integer(offset)?, integer(size)?) } else { (0, 32) };
    Some(named.or_else(|| integer(arguments[0]))? & 63 | (offset & 31) << 6 | (size.wrapping_sub(1) & 31) << 11)
}

/// The names and counts of `a(1) & b(0)`.
fn counts(text: &str) -> impl Iterator<Item = Option<(&str, u8)>> {
    text.split([' ', '\t', '&', ',']).filter(|part| !part.is_empty()).map(|part| {
        let (name, count) = part.strip_suffix(')')?.split_once('(')?;
        Some((name, count.parse().ok()?))
    })
}

/// The operand of `s_waitcnt`.
pub(super) fn waits(text: &str, family: Family) -> Option<Waits> {
    if let Some(bits) = integer(text) {
        return Some(Waits::decode(bits as u64, family));
    }
    counts(text).try_fold(Waits::NONE, |waits, part| {
        let (name, count) = part?;
        let counter = Counter::COMBINED.into_iter().find(|counter| counter.name() == name)?;
        Some(waits.with_written(counter, count.into(), family))
    })
}

/// The operand of `s_waitcnt_depctr`.
pub(super) fn dependences(text: &str) -> Option<u64> {
    if let Some(bits) = integer(text) {
        return Some(bits as u64);
    }
    counts(text).try_fold(Depctr::only(0), |bits, part| {
        let (name, count) = part?;
        let &(_, field) = Depctr::NAMED.iter().find(|(known, _)| name.strip_prefix("depctr_") == Some(known))?;
        Some(bits & !field | u64::from(count) << field.trailing_zeros() & field)
    })
}
