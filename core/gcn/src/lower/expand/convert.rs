//! Conversions between floats and integers of any width, and between formats.

use wavelens_float::Format;
use wavelens_ir::FloatPredicate::{Oge, Ogt, Ole, Olt, One, Uno};
use wavelens_ir::{FloatKind, IntPredicate};
use wavelens_model::Feature;

use super::Ints;
use super::float::{TWO_32, power_of_two};
use crate::isa::Op;
use crate::lir::{Builder, Float, FloatOp, IntOp, Node, Number, Ty};

/// The exponent of the least power of two that a double cannot hold. As a double, that power is infinity.
const OVERFLOWING_EXPONENT: u32 = 1024;

/// A half is never converted directly: it becomes a float first.
impl Float {
    /// Saturates, and gives zero for NaN.
    pub fn to_dword(self, b: &mut Builder, value: Node, signed: bool) -> Node {
        b.convert(self.into(), if signed { Number::I32 } else { Number::U32 }, value)
    }

    fn of_dword(self, b: &mut Builder, value: Node, signed: bool) -> Node {
        if self == Self::Single && b.known(value).fits(8, false) {
            return b.convert(Number::U8, self.into(), b.only_low_bits(value, 8));
        }
        b.convert(if signed { Number::I32 } else { Number::U32 }, self.into(), value)
    }

    /// The result is undefined out of range.
    pub fn to_integer(self, b: &mut Builder, value: Node, bits: u32, signed: bool) -> Node {
        if bits <= 32 {
            return self.to_dword(b, value, signed);
        }
        let ints = Ints::of(bits);
        let top = b.extract(value, (self.bits() / 64) as u8);
        let sign = b.ashr(top, 31);
        let sign = b.resize(sign, 32, bits, true);
        if ints.is_wide() {
            let magnitude = self.wide_magnitude(b, value, ints);
            return ints.with_sign(b, magnitude, sign);
        }
        // The low half of a negative number needs more precision than a float has.
        let by_magnitude = signed && self == Self::Single;
        let value = if by_magnitude { self.abs(b, value) } else { value };
        let whole = self.apply(b, FloatOp::Trunc, &[value]);
        let high = self.mul(b, whole, 1.0 / TWO_32);
        let high = self.apply(b, FloatOp::Floor, &[high]);
        let low = self.fma(b, high, -TWO_32, whole);
        let low = self.to_dword(b, low, false);
        let high = self.to_dword(b, high, signed && !by_magnitude);
        let pair = b.pair(low, high);
        if by_magnitude { ints.with_sign(b, pair, sign) } else { pair }
    }

    /// The mantissa as a 64-bit integer, shifted to its place.
    fn wide_magnitude(self, b: &mut Builder, value: Node, ints: Ints) -> Node {
        let mantissa = self.apply(b, FloatOp::Mantissa, &[value]);
        let mantissa = self.abs(b, mantissa);
        let word_bits = b.dword(64);
        let mantissa = self.scale(b, mantissa, word_bits);
        let mantissa = self.to_integer(b, mantissa, 64, false);
        let mantissa = b.resize(mantissa, 64, ints.bits, false);
        let exponent = self.apply(b, FloatOp::Exponent, &[value]);
        let exponent = b.smax(exponent, 0);
        let excess = b.sub(exponent, word_bits);
        let left = ints.shift(b, IntOp::Shl, mantissa, excess);
        let shortfall = b.sub(word_bits, exponent);
        let right = ints.shift(b, IntOp::LShr, mantissa, shortfall);
        let is_large = b.compare(IntPredicate::Sgt, exponent, word_bits);
        b.select_scalar(is_large, left, right)
    }

    pub fn saturated(self, b: &mut Builder, value: Node, bits: u32, signed: bool, may_be_nan: bool) -> Node {
        let ints = Ints::of(bits);
        let (least, greatest) = ints.limits(b, signed);
        if bits <= 32 {
            b.note("saturating-conversion", "The hardware's conversion saturates at 32 bits and turns NaN into zero.");
            let wide = self.to_dword(b, value, signed);
            return if signed { b.clamp(wide, least, greatest) } else { b.umin(wide, greatest) };
        }
        let limit = power_of_two((bits - u32::from(signed)).min(OVERFLOWING_EXPONENT) as i32);
        let is_too_high = self.compare(b, Oge, value, limit);
        let converted = self.to_integer(b, value, bits, signed);
        let capped = b.select_scalar(is_too_high, greatest, converted);
        let is_too_low = if signed { self.compare(b, Ole, value, -limit) } else { self.compare(b, Olt, value, 0.0) };
        let clamped = b.select_scalar(is_too_low, least, capped);
        if !may_be_nan {
            return clamped;
        }
        let is_nan = self.compare(b, Uno, value, value);
        let zero = ints.constant(b, 0);
        b.select_scalar(is_nan, zero, clamped)
    }

    /// Converts an integer's `seen` leading bits, the last of which also stands for all below it. With as many as the
    /// format has, that rounds to nearest.
    pub fn of_integer(self, b: &mut Builder, value: Node, bits: u32, signed: bool, seen: u32) -> Node {
        let ints = Ints::of(bits);
        let value = ints.clean(b, value, signed);
        if bits <= 32 || !ints.is_wide() && b.known(value).fits(32, signed) {
            let low = b.low(value);
            return self.of_dword(b, low, signed);
        }
        if !ints.is_wide() && seen == 64 {
            let [low, high] = b.halves(value);
            let high = self.of_dword(b, high, signed);
            let low = self.of_dword(b, low, false);
            return self.fma(b, high, TWO_32, low);
        }
        let padded = ints.padded();
        let magnitude = if signed { padded.abs(b, value) } else { value };
        let zeros = padded.count_zeros(b, IntOp::LeadingZeros, magnitude, true);
        let zeros = b.low(zeros);
        let zeros = b.umin(zeros, padded.bits - seen);
        let normalised = padded.shift(b, IntOp::Shl, magnitude, zeros);
        let leading = leading_with_sticky_bit(b, normalised, seen);
        let mantissa = self.of_integer(b, leading, seen, false, self.bits());
        let exponent = b.sub_from(padded.bits - seen, zeros);
        let result = self.scale(b, mantissa, exponent);
        let dwords = b.dwords(value);
        if !signed {
            return result;
        }
        let top = dwords[dwords.len() - 1];
        let sign = if self == Self::Double { b.pair(0, top) } else { top };
        self.copy_sign(b, result, sign)
    }
}

/// The top `bits` of a value, the lowest of which is also set if any below it is.
fn leading_with_sticky_bit(b: &mut Builder, value: Node, bits: u32) -> Node {
    let mut dwords = b.dwords(value);
    let first_kept = dwords.len() - (bits / 32) as usize;
    let mut dropped = b.dword(0);
    for &dword in &dwords[..first_kept] {
        dropped = b.or(dropped, dword);
    }
    let sticky = b.umin(dropped, 1);
    dwords[first_kept] = b.or(dwords[first_kept], sticky);
    b.concat(&dwords[first_kept..])
}

/// A float in a format that is at least as wide.
pub fn promote(b: &mut Builder, value: Node, from: FloatKind, to: Float) -> Node {
    let source = if from == FloatKind::Half { Format::HALF } else { Format::SINGLE };
    let keeps_denormals =
        if from == FloatKind::Half { b.mode.keeps_halves_and_doubles() } else { b.mode.keeps_singles() };
    // What the mode may flush is left to the hardware.
    let folds = |bits| !source.is_nan(bits) && (keeps_denormals || !source.is_denormal(bits));
    let single = match (from, to, b.as_constant(value)) {
        (FloatKind::Double, ..) | (_, Float::Half, _) | (FloatKind::Float, Float::Single, _) => return value,
        (FloatKind::BFloat, ..) => b.shl(value, 16),
        (.., Some(bits)) if folds(bits) => return to.number(b, source.decode(bits)),
        (FloatKind::Half, ..) => b.convert(Float::Half.into(), Float::Single.into(), value),
        _ => value,
    };
    if to == Float::Double { b.convert(Float::Single.into(), to.into(), single) } else { single }
}

/// Rounds to a format that is at most as wide, once.
pub fn demote(b: &mut Builder, value: Node, from: Float, to: FloatKind) -> Node {
    let single = match (to, from) {
        (FloatKind::Double, _) | (_, Float::Half) => return value,
        (_, Float::Single) => value,
        (FloatKind::Float, _) => b.convert(from.into(), Float::Single.into(), value),
        _ => round_to_odd(b, value),
    };
    match to {
        FloatKind::Half => b.convert(Float::Single.into(), Float::Half.into(), single),
        FloatKind::BFloat => round_to_bfloat(b, single),
        _ => single,
    }
}

/// A bfloat is the high half of a float, so rounding is an integer addition: just under a half, and one more if odd.
fn round_to_bfloat(b: &mut Builder, single: Node) -> Node {
    let native = Op::v_cvt_pk_bf16_f32;
    if native.info().exists_on(b.subtarget.family()) && b.has(Feature::Gfx950Insts) {
        return b.valu(native, Ty::B32, &[single, single]);
    }
    let high = b.lshr(single, 16);
    let is_odd = b.and(high, 1);
    let biased = b.add(single, is_odd);
    let rounded = b.add(biased, 0x7fff);
    let is_nan = Float::Single.compare(b, Uno, single, single);
    let quiet = b.or(single, Format::SINGLE.quiet_bit());
    let chosen = b.select(is_nan, quiet, rounded);
    b.lshr(chosen, 16)
}

/// A double as a float whose last bit says that it is inexact, so that a second rounding comes out right.
fn round_to_odd(b: &mut Builder, value: Node) -> Node {
    let f = Float::Double;
    let nearest = b.convert(f.into(), Float::Single.into(), value);
    let back = b.convert(Float::Single.into(), f.into(), nearest);
    let [rounded, exact] = [back, value].map(|value| f.abs(b, value));
    let went_away = f.compare(b, Ogt, rounded, exact);
    let step = b.choose(went_away, 1, 0);
    let towards_zero = b.sub(nearest, step);
    let is_inexact = f.compare(b, One, back, value);
    let sticky = b.choose(is_inexact, 1, 0);
    b.or(towards_zero, sticky)
}
