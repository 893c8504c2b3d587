//! Integer operations of any width, stated once on mathematical integers.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Neg, Rem, Shl, Shr, Sub};

use num_bigint::BigInt;
use wavelens_ir::{BinaryOp, CastOp, Flags, IntPredicate, Intrinsic};

use super::{Function, Operation, low_bits, sign_extend};
use crate::float::Format;

/// A signed integer with room for the exact result of an operation: `i128` for up to 64 bits, `BigInt` for more.
pub trait Integer:
    Clone
    + Ord
    + From<u64>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// The product. One too large for the type may wrap, since it then fits no width anyway.
    fn times(self, other: Self) -> Self;
    /// The low 64 bits of a number that is not negative.
    fn low(&self) -> u64;
    /// How many bits a number that is not negative needs.
    fn length(&self) -> u32;
    /// The low bits, read as unsigned.
    fn wrap(self, bits: u32) -> Self;
    /// The low bits, read as signed.
    fn signed(self, bits: u32) -> Self;
}

impl Integer for i128 {
    #[inline]
    fn times(self, other: Self) -> Self {
        self.wrapping_mul(other)
    }

    #[inline]
    fn low(&self) -> u64 {
        *self as u64
    }

    #[inline]
    fn length(&self) -> u32 {
        128 - self.leading_zeros()
    }

    #[inline]
    fn wrap(self, bits: u32) -> Self {
        (self as u64 & low_bits(bits)).into()
    }

    #[inline]
    fn signed(self, bits: u32) -> Self {
        sign_extend(self as u64, bits).into()
    }
}

impl Integer for BigInt {
    fn times(self, other: Self) -> Self {
        self * other
    }

    fn low(&self) -> u64 {
        self.iter_u64_digits().next().unwrap_or(0)
    }

    fn length(&self) -> u32 {
        self.bits() as u32
    }

    fn wrap(self, bits: u32) -> Self {
        self & (power::<Self>(bits) - Self::from(1u64))
    }

    fn signed(self, bits: u32) -> Self {
        let value = self.wrap(bits);
        if value.length() == bits { value - power::<Self>(bits) } else { value }
    }
}

#[inline]
fn power<N: Integer>(exponent: u32) -> N {
    N::from(1) << exponent
}

/// How an operation reads its bits.
#[derive(Clone, Copy)]
struct Reading {
    bits: u32,
    signed: bool,
}

impl Reading {
    #[inline(always)]
    fn of<N: Integer>(self, value: &N) -> N {
        if self.signed { value.clone().signed(self.bits) } else { value.clone().wrap(self.bits) }
    }

    #[inline(always)]
    fn fits<N: Integer>(self, value: &N) -> bool {
        self.of(value) == *value
    }

    fn clamp<N: Integer>(self, value: N) -> N {
        let limit: N = power(self.bits - u32::from(self.signed));
        let least = if self.signed { -limit.clone() } else { N::from(0) };
        value.clamp(least, limit - N::from(1))
    }

    /// The mathematical result of an operation that can overflow.
    #[inline(always)]
    fn exact<N: Integer>(self, op: BinaryOp, a: &N, b: &N) -> N {
        match op {
            BinaryOp::Add => self.of(a) + self.of(b),
            BinaryOp::Sub => self.of(a) - self.of(b),
            BinaryOp::Shl => self.of(a) << b.low() as u32,
            _ => self.of(a).times(self.of(b)),
        }
    }
}

#[inline(always)]
fn readings(bits: u32) -> (Reading, Reading) {
    (Reading { bits, signed: false }, Reading { bits, signed: true })
}

#[inline(always)]
pub fn binary<N: Integer>(op: BinaryOp, flags: Flags, bits: u32, a: N, b: N) -> Option<N> {
    use BinaryOp::*;
    let (unsigned, signed) = readings(bits);
    let zero = N::from(0);
    if matches!(op, Shl | LShr | AShr) && b >= N::from(bits.into()) {
        return None;
    }
    let reading = if matches!(op, SDiv | SRem | AShr) { signed } else { unsigned };
    match op {
        Add | Sub | Mul | Shl => {
            let result = unsigned.exact(op, &a, &b);
            let wraps = flags.contains(Flags::NUW) && !unsigned.fits(&result)
                || flags.contains(Flags::NSW) && !signed.fits(&signed.exact(op, &a, &b));
            (!wraps).then_some(result)
        }
        LShr | AShr => {
            let amount = b.low() as u32;
            (!flags.contains(Flags::EXACT) || a.clone().wrap(amount) == zero).then(|| reading.of(&a) >> amount)
        }
        UDiv | SDiv | URem | SRem if b == zero => None,
        UDiv | SDiv => {
            let quotient = reading.of(&a) / reading.of(&b);
            let inexact = flags.contains(Flags::EXACT) && reading.of(&a) % reading.of(&b) != zero;
            (reading.fits(&quotient) && !inexact).then_some(quotient)
        }
        URem | SRem => Some(reading.of(&a) % reading.of(&b)),
        And => Some(a & b),
        Or if flags.contains(Flags::DISJOINT) && a.clone() & b.clone() != zero => None,
        Or => Some(a | b),
        _ => Some(a ^ b),
    }
}

#[inline(always)]
pub fn compare<N: Integer>(predicate: IntPredicate, flags: Flags, bits: u32, a: N, b: N) -> Option<bool> {
    use IntPredicate::*;
    if flags.contains(Flags::SAMESIGN) && (a.length() == bits) != (b.length() == bits) {
        return None;
    }
    let (a, b) = if predicate.is_signed() { (a.signed(bits), b.signed(bits)) } else { (a, b) };
    Some(match predicate {
        Eq => a == b,
        Ne => a != b,
        Ugt | Sgt => a > b,
        Uge | Sge => a >= b,
        Ult | Slt => a < b,
        Ule | Sle => a <= b,
    })
}

#[inline(always)]
pub fn cast<N: Integer>(op: CastOp, operation: &Operation, a: N) -> Option<N> {
    let Operation { flags, first, result, .. } = *operation;
    let (unsigned, signed) = readings(result.bits);
    if flags.contains(Flags::NNEG) && a.length() == first.bits {
        return None;
    }
    match op {
        CastOp::Trunc if flags.contains(Flags::NUW) && !unsigned.fits(&a) => None,
        CastOp::Trunc if flags.contains(Flags::NSW) && !signed.fits(&a.clone().signed(first.bits)) => None,
        CastOp::SExt => Some(a.signed(first.bits)),
        CastOp::UiToFp => Some(N::from(to_float(a, result.float?))),
        CastOp::SiToFp => Some(N::from(to_float(a.signed(first.bits), result.float?))),
        CastOp::FpToUi | CastOp::FpToSi => {
            let reading = if op == CastOp::FpToSi { signed } else { unsigned };
            truncate(first.float?.decode(a.low()), result.bits).filter(|value| reading.fits(value))
        }
        _ => Some(a),
    }
}

fn to_float<N: Integer>(value: N, format: Format) -> u64 {
    let negative = value < N::from(0);
    let magnitude = if negative { -value } else { value };
    // Rounding to odd first leaves just one rounding that matters.
    let dropped = magnitude.length().saturating_sub(if format.bits == 64 { 63 } else { 53 });
    let top = (magnitude.clone() >> dropped).low() | u64::from(magnitude.wrap(dropped) != N::from(0));
    let float = libm::ldexp(top as f64, dropped as i32);
    format.encode(if negative { -float } else { float })
}

/// The integer part of a float, or, if that is far too large for the width, any number too large for it.
fn truncate<N: Integer>(value: f64, bits: u32) -> Option<N> {
    let (fraction, exponent) = libm::frexp(value.abs());
    let magnitude = match exponent {
        _ if value.is_nan() => return None,
        _ if value.is_infinite() || exponent > bits as i32 => power(bits),
        ..=53 => N::from(value.abs() as u64),
        _ => N::from(libm::ldexp(fraction, 53) as u64) << (exponent - 53) as u32,
    };
    Some(if value < 0.0 { -magnitude } else { magnitude })
}

/// Whether an intrinsic makes an integer of a float's value.
pub fn rounds(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(intrinsic, FpToSiSat | FpToUiSat | LRound | LlRound | LRint | LlRint)
}

pub fn round<N: Integer>(intrinsic: Intrinsic, value: f64, bits: u32) -> Option<N> {
    let reading = Reading { bits, signed: intrinsic != Intrinsic::FpToUiSat };
    let rounded = match intrinsic {
        Intrinsic::LRound | Intrinsic::LlRound => libm::round(value),
        Intrinsic::LRint | Intrinsic::LlRint => libm::rint(value),
        _ => return Some(truncate(value, bits).map_or(N::from(0), |whole| reading.clamp(whole))),
    };
    truncate(rounded, bits).filter(|whole| reading.fits(whole))
}

/// The outer `None` is for an intrinsic that is not one of these.
pub fn intrinsic<N: Integer>(
    which: Intrinsic,
    operation: &Operation,
    [a, b, c]: [N; 3],
    bits: u32,
) -> Option<Option<N>> {
    use Intrinsic::*;
    let is_signed =
        matches!(which, SMax | SMin | SCmp | SAddSat | SSubSat | SShlSat | SAddOverflow | SSubOverflow | SMulOverflow);
    let reading = Reading { bits, signed: is_signed };
    let zero = N::from(0);
    let count = |count: u32| N::from(count.into());
    let words = || (0..bits.div_ceil(64)).map(|index| (a.clone() >> (64 * index)).low());
    let reversed = |reverse: fn(u64) -> u64| {
        words().fold(N::from(0), |above, word| above << 64 | N::from(reverse(word))) >> (bits.wrapping_neg() % 64)
    };
    let overflowing = |op| {
        let exact = reading.exact(op, &a, &b);
        if operation.function == Function::Second(which) { count((!reading.fits(&exact)).into()) } else { exact }
    };
    Some(Some(match which {
        Abs if b != zero && a == power(bits - 1) => return Some(None),
        Abs => a.clone().signed(bits).max(-a.signed(bits)),
        SMax | UMax => reading.of(&a).max(reading.of(&b)),
        SMin | UMin => reading.of(&a).min(reading.of(&b)),
        SCmp | UCmp => (reading.of(&a) - reading.of(&b)).clamp(-count(1), count(1)),
        Ctpop => count(words().map(u64::count_ones).sum()),
        Ctlz | Cttz if a == zero => return Some((b == zero).then(|| count(bits))),
        Ctlz => count(bits - a.length()),
        Cttz => count((a.clone() & -a).length() - 1),
        Bswap => reversed(u64::swap_bytes),
        BitReverse => reversed(u64::reverse_bits),
        Fshl | Fshr => {
            let amount = (c % count(bits)).low() as u32;
            let up = if which == Fshl { amount } else { bits - amount };
            a << up | b >> (bits - up)
        }
        SAddSat | UAddSat => reading.clamp(reading.exact(BinaryOp::Add, &a, &b)),
        SSubSat | USubSat => reading.clamp(reading.exact(BinaryOp::Sub, &a, &b)),
        SShlSat | UShlSat if b >= count(bits) => return Some(None),
        SShlSat | UShlSat => reading.clamp(reading.exact(BinaryOp::Shl, &a, &b)),
        SAddOverflow | UAddOverflow => overflowing(BinaryOp::Add),
        SSubOverflow | USubOverflow => overflowing(BinaryOp::Sub),
        SMulOverflow | UMulOverflow => overflowing(BinaryOp::Mul),
        PtrMask => a & b,
        ConvertFromFp16 => N::from(Format::HALF.convert(a.low(), operation.result.float?)),
        _ => return None,
    }))
}
