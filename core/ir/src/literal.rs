//! Numbers and strings, to and from their spelling in the IR.

use std::fmt::Write;

use wavelens_float::Format;

use crate::constants::ConstKind;
use crate::types::FloatKind;

/// An integer literal, truncated to `bits` as LLVM does: decimal, or hexadecimal after `u0x` or `s0x`.
pub(crate) fn parse_int(text: &str, bits: u32) -> Option<ConstKind> {
    if bits <= 128
        && let Ok(value) = text.parse::<i64>()
    {
        return Some(ConstKind::Int(i128::from(value) as u128 & u128::MAX >> (128 - bits)));
    }
    let (digits, radix) = match text.get(..3) {
        Some("u0x" | "s0x") => (&text[3..], 16),
        _ => (text.trim_start_matches(['-', '+']), 10),
    };
    // No digit further up can reach the bits that are kept.
    let digits = &digits[digits.len().saturating_sub(bits as usize)..];
    let mut words = vec![0u64; bits.div_ceil(64).max(2) as usize];
    for digit in digits.chars() {
        let mut carry = u128::from(digit.to_digit(radix)?);
        for word in &mut words {
            carry += u128::from(*word) * u128::from(radix);
            (*word, carry) = (carry as u64, carry >> 64);
        }
    }
    if text.starts_with('-') {
        negate(&mut words);
    } else if text.starts_with('s') {
        extend_top_bit(&mut words);
    }
    truncate(&mut words, bits);
    Some(match words[2..].iter().all(|&word| word == 0) {
        true => ConstKind::Int(u128::from(words[1]) << 64 | u128::from(words[0])),
        false => ConstKind::WideInt(words.into()),
    })
}

fn negate(words: &mut [u64]) {
    let mut carry = true;
    for word in words {
        (*word, carry) = (!*word).overflowing_add(carry.into());
    }
}

/// LLVM takes the highest set bit of an `s0x` literal for its sign.
fn extend_top_bit(words: &mut [u64]) {
    if let Some(top) = words.iter().rposition(|&word| word != 0) {
        words[top] |= u64::MAX << words[top].ilog2();
        words[top + 1..].fill(u64::MAX);
    }
}

fn truncate(words: &mut [u64], bits: u32) {
    for (index, word) in words.iter_mut().enumerate() {
        let kept = bits.saturating_sub(index as u32 * 64).min(64);
        *word &= u64::MAX.checked_shr(64 - kept).unwrap_or(0);
    }
}

/// An integer of more than 128 bits, in signed decimal.
pub(crate) fn wide_int_text(words: &[u64], bits: u32) -> String {
    const CHUNK: u128 = 10u128.pow(19);
    let mut words = words.to_vec();
    let negative = words.get((bits as usize - 1) / 64).is_some_and(|word| word >> ((bits - 1) % 64) & 1 == 1);
    if negative {
        negate(&mut words);
        truncate(&mut words, bits);
    }
    let mut chunks = Vec::new();
    while words.iter().any(|&word| word != 0) {
        let remainder = words.iter_mut().rev().fold(0, |remainder, word| {
            let value = remainder << 64 | u128::from(*word);
            *word = (value / CHUNK) as u64;
            value % CHUNK
        });
        chunks.push(format!("{remainder:019}"));
    }
    chunks.reverse();
    format!("{}{:0>1}", if negative { "-" } else { "" }, chunks.concat().trim_start_matches('0'))
}

/// The formats that a `double` literal can spell.
fn format_of(kind: FloatKind) -> Option<Format> {
    match kind {
        FloatKind::Half => Some(Format::HALF),
        FloatKind::BFloat => Some(Format::BFLOAT),
        FloatKind::Float => Some(Format::SINGLE),
        FloatKind::Double => Some(Format::DOUBLE),
        _ => None,
    }
}

/// A float literal's bits, and whether it is exactly that value. `None` if it cannot be of that type.
pub(crate) fn parse_float(text: &str, kind: FloatKind) -> Option<(u128, bool)> {
    let hex = |digits| u128::from_str_radix(digits, 16).ok();
    let fitting = |bits: u128| (128 - bits.leading_zeros() <= kind.bits()).then_some((bits, true));
    if let Some(digits) = text.strip_prefix("f0x") {
        return fitting(hex(digits)?);
    }
    let unsigned = text.trim_start_matches(['+', '-']);
    if unsigned.starts_with(['n', 'q', 's']) {
        return parse_nan(unsigned, format_of(kind)?, text.starts_with('-')).map(|bits| (bits.into(), true));
    }
    let double = match text.strip_prefix("0x") {
        _ if unsigned.starts_with("0x") && unsigned.contains('.') => {
            hexf_parse::parse_hexf64(text, false).ok()?.to_bits()
        }
        Some(digits) if digits.starts_with(hex_letter(kind)) && !hex_letter(kind).is_empty() => {
            let bits = hex(&digits[1..])?;
            return fitting(if kind.bits() == 128 { bits.rotate_left(64) } else { bits });
        }
        Some(digits) => {
            let bits = Format::DOUBLE.convert_exactly(hex(digits)?.try_into().ok()?, format_of(kind)?)?;
            return Some((bits.into(), true));
        }
        _ => text.parse::<f64>().ok()?.to_bits(),
    };
    let format = format_of(kind)?;
    Some(match Format::DOUBLE.convert_exactly(double, format) {
        Some(bits) => (bits.into(), true),
        // Going through a double would round a decimal twice.
        None if kind == FloatKind::Float
            && let Ok(single) = text.parse::<f32>() =>
        {
            (single.to_bits().into(), false)
        }
        None => (Format::DOUBLE.convert(double, format).into(), false),
    })
}

/// `qnan`, `nan(0x1)` or `snan(0x1)`. The payload lies below the quiet bit.
fn parse_nan(text: &str, format: Format, is_negative: bool) -> Option<u64> {
    let (word, payload) = match text.split_once("(0x") {
        Some((word, digits)) => (word, u64::from_str_radix(digits.strip_suffix(')')?, 16).ok()?),
        None => (text, 0),
    };
    let quiet = if word == "snan" { 0 } else { format.quiet_bit() };
    let sign = if is_negative { format.sign() } else { 0 };
    (payload < format.quiet_bit() && quiet | payload != 0).then_some(sign | format.infinity() | quiet | payload)
}

/// Whether a decimal has the form in which LLVM prints it, such as `1.000000e-01`. From LLVM 23 that need not be exact.
pub(crate) fn is_printed_decimal(text: &str) -> bool {
    matches!(text.trim_start_matches('-').as_bytes(), [_, b'.', _, _, _, _, _, _, b'e', b'+' | b'-', _, _, ..])
}

fn hex_letter(kind: FloatKind) -> &'static str {
    ["H", "R", "", "", "K", "L", "M"][kind as usize]
}

pub(crate) fn float_text(bits: u128, kind: FloatKind) -> String {
    let double = match kind {
        FloatKind::Double => bits as u64,
        FloatKind::Float => Format::SINGLE.convert_exactly(bits as u64, Format::DOUBLE).unwrap_or_default(),
        _ => {
            let bits = if kind.bits() == 128 { bits.rotate_left(64) } else { bits };
            return format!("0x{}{bits:0digits$X}", hex_letter(kind), digits = kind.bits() as usize / 4);
        }
    };
    let short = format!("{:.5e}", f64::from_bits(double));
    match short.split_once('e') {
        Some((digits, exponent)) if short.parse().map(f64::to_bits) == Ok(double) => {
            format!("{digits}0e{:+03}", exponent.parse::<i32>().unwrap_or(0))
        }
        _ => format!("0x{double:X}"),
    }
}

/// The bytes of a string whose `\\` and `\XX` escapes are undone.
pub(crate) fn unescape(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    let digit = |byte: &u8| char::from(*byte).to_digit(16);
    while let [first, tail @ ..] = rest {
        let (byte, skip) = match (first, tail.first().and_then(digit), tail.get(1).and_then(digit)) {
            (b'\\', Some(high), Some(low)) => ((high * 16 + low) as u8, 2),
            (b'\\', ..) if tail.first() == Some(&b'\\') => (b'\\', 1),
            _ => (*first, 0),
        };
        bytes.push(byte);
        rest = &tail[skip..];
    }
    bytes
}

/// Bytes that are not UTF-8 are held in text as characters from here up, in a private-use plane.
const RAW_BYTES: u32 = 0x10_ff00;

/// A quoted name or string, given without its quotes, as a module holds it.
pub fn unescape_text(text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    for chunk in unescape(text).utf8_chunks() {
        decoded.push_str(chunk.valid());
        decoded.extend(chunk.invalid().iter().filter_map(|&byte| char::from_u32(RAW_BYTES + u32::from(byte))));
    }
    decoded
}

pub(crate) fn push_escaped_byte(out: &mut String, byte: u8) {
    match byte {
        b'\\' => out.push_str("\\\\"),
        b' '..=b'~' if byte != b'"' => out.push(byte.into()),
        // Writing to a string cannot fail.
        _ => _ = write!(out, "\\{byte:02X}"),
    }
}

pub(crate) fn push_quoted(out: &mut String, text: &str) {
    out.push('"');
    for character in text.chars() {
        match u32::from(character).checked_sub(RAW_BYTES) {
            Some(byte) => push_escaped_byte(out, byte as u8),
            None => character.encode_utf8(&mut [0; 4]).bytes().for_each(|byte| push_escaped_byte(out, byte)),
        }
    }
    out.push('"');
}

pub(crate) const fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_')
}

/// A name without its sigil, in quotes if it needs them.
pub(crate) fn push_name(out: &mut String, name: &str) {
    let plain = |byte| is_name_byte(byte) && byte != b'$';
    if name.bytes().next().is_some_and(|first| !first.is_ascii_digit()) && name.bytes().all(plain) {
        out.push_str(name);
    } else {
        push_quoted(out, name);
    }
}

pub(crate) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
