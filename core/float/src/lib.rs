//! The binary float formats, with exact rounding and the same NaNs on every host.
//!
//! Narrow formats compute in `f64`, which has more than twice their precision, so that rounding a second time after
//! one addition, multiplication, division or square root is harmless. A double becomes a half or a bfloat here and
//! nowhere else, by LLVM's own `APFloat`.

mod minifloat;

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

pub use self::minifloat::Minifloat;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// Ties go to even.
    Nearest,
    Up,
    Down,
    TowardZero,
}

/// A format, and whether arithmetic in it flushes denormals to zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub bits: u32,
    /// The width of the stored fraction.
    pub fraction: u32,
    /// Whether a denormal result becomes zero.
    pub flush: bool,
    /// Whether a denormal operand is read as zero.
    pub flush_operands: bool,
}

impl Format {
    pub const HALF: Format = Format { bits: 16, fraction: 10, flush: false, flush_operands: false };
    pub const BFLOAT: Format = Format { bits: 16, fraction: 7, flush: false, flush_operands: false };
    pub const SINGLE: Format = Format { bits: 32, fraction: 23, flush: false, flush_operands: false };
    pub const DOUBLE: Format = Format { bits: 64, fraction: 52, flush: false, flush_operands: false };

    #[must_use]
    pub fn flushing(self, flush: bool) -> Self {
        Self { flush, flush_operands: flush, ..self }
    }

    #[inline]
    pub fn sign(self) -> u64 {
        1 << (self.bits - 1)
    }

    #[inline]
    pub fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction)
    }

    #[inline]
    pub fn quiet_bit(self) -> u64 {
        1 << (self.fraction - 1)
    }

    pub fn bias(self) -> i32 {
        (self.infinity() >> (self.fraction + 1)) as i32
    }

    #[inline]
    pub fn magnitude(self, bits: u64) -> u64 {
        bits & (self.sign() - 1)
    }

    #[inline]
    pub fn is_nan(self, bits: u64) -> bool {
        self.magnitude(bits) > self.infinity()
    }

    pub fn is_denormal(self, bits: u64) -> bool {
        (1..1 << self.fraction).contains(&self.magnitude(bits))
    }

    #[inline]
    fn flushed(self, bits: u64) -> u64 {
        if self.flush && bits & self.infinity() == 0 { bits & self.sign() } else { bits }
    }

    #[inline]
    pub fn decode(self, bits: u64) -> f64 {
        let bits = self.flushing(self.flush_operands).flushed(bits);
        match self.fraction {
            23 => f32::from_bits(bits as u32).into(),
            52 => f64::from_bits(bits),
            10 => widen_half(bits),
            _ => f32::from_bits((bits as u32) << 16).into(),
        }
    }

    /// Rounds to the nearest, ties to even. Every NaN becomes the default one.
    #[inline]
    pub fn encode(self, value: f64) -> u64 {
        if value.is_nan() {
            return self.infinity() | self.quiet_bit();
        }
        self.flushed(match self.fraction {
            23 => (value as f32).to_bits().into(),
            52 => value.to_bits(),
            _ => self.narrow(value, Rounding::Nearest),
        })
    }

    /// [`Self::encode`] in any direction.
    #[inline]
    pub fn encode_rounded(self, value: f64, rounding: Rounding) -> u64 {
        if rounding == Rounding::Nearest || value.is_nan() {
            self.encode(value)
        } else {
            self.flushed(self.narrow(value, rounding))
        }
    }

    pub fn encode_toward_zero(self, value: f64) -> u64 {
        self.encode_rounded(value, Rounding::TowardZero)
    }

    fn narrow(self, value: f64, rounding: Rounding) -> u64 {
        fn to<Narrow: Float>(value: f64, round: Round) -> u64
        where
            Double: FloatConvert<Narrow>,
        {
            Double::from_bits(value.to_bits().into()).convert_r(round, &mut false).value.to_bits() as u64
        }
        let round = match rounding {
            Rounding::Nearest => Round::NearestTiesToEven,
            Rounding::Up => Round::TowardPositive,
            Rounding::Down => Round::TowardNegative,
            Rounding::TowardZero => Round::TowardZero,
        };
        match self.fraction {
            23 => to::<Single>(value, round),
            52 => value.to_bits(),
            10 => to::<Half>(value, round),
            _ => to::<BFloat>(value, round),
        }
    }

    /// Encodes the result of an operation. A NaN is the first NaN among the operands, made quiet.
    #[inline]
    pub fn result(self, value: f64, operands: &[u64]) -> u64 {
        if value.is_nan()
            && let Some(nan) = operands.iter().find(|&&bits| self.is_nan(bits))
        {
            return nan | self.quiet_bit();
        }
        self.encode(value)
    }

    /// A value in another format. A NaN keeps its sign and the top of its payload, and is made quiet.
    pub fn convert(self, bits: u64, to: Format) -> u64 {
        if self.is_nan(bits) { self.move_nan(bits, to) | to.quiet_bit() } else { to.encode(self.decode(bits)) }
    }

    /// The same value in another format, if that can hold it. A signalling NaN stays one.
    pub fn convert_exactly(self, bits: u64, to: Format) -> Option<u64> {
        let moved = |from: Format, bits, to: Format| {
            if from.is_nan(bits) { from.move_nan(bits, to) } else { to.encode(from.decode(bits)) }
        };
        let converted = moved(self, bits, to);
        (moved(to, converted, self) == bits).then_some(converted)
    }

    fn move_nan(self, bits: u64, to: Format) -> u64 {
        let sign = if bits & self.sign() == 0 { 0 } else { to.sign() };
        let payload = bits << (64 - self.fraction) >> (64 - to.fraction);
        sign | to.infinity() | payload
    }

    /// `a * b + c`, as a double that encodes to the correctly rounded result.
    pub fn fma(self, a: f64, b: f64, c: f64) -> f64 {
        if self.bits == 64 {
            return libm::fma(a, b, c);
        }
        // The product is exact. An inexact sum is rounded to odd, which keeps it off the ties of the narrow format.
        let product = a * b;
        let sum = product + c;
        let share = sum - product;
        let error = (product - (sum - share)) + (c - share);
        match sum.is_finite() && error != 0.0 && sum.to_bits() & 1 == 0 {
            true if error > 0.0 => sum.next_up(),
            true => sum.next_down(),
            false => sum,
        }
    }

    /// The bit that stands for a value's class in the mask of `llvm.is.fpclass` and `v_cmp_class`.
    pub fn class(self, bits: u64) -> u64 {
        let magnitude = self.magnitude(bits);
        if self.is_nan(bits) {
            return if bits & self.quiet_bit() == 0 { 1 } else { 2 };
        }
        let rank = [1, 1 << self.fraction, self.infinity()].iter().filter(|&&least| magnitude >= least).count();
        if bits & self.sign() == 0 { 1 << (6 + rank) } else { 1 << (5 - rank) }
    }
}

/// A half's fields, moved to a double's places, are its value but for the difference in bias.
#[inline]
fn widen_half(bits: u64) -> f64 {
    const REBIAS: f64 = f64::from_bits((1023 + (1023 - 15)) << 52);
    let (half, double) = (Format::HALF, Format::DOUBLE);
    if half.magnitude(bits) >= half.infinity() {
        return f64::from_bits(half.move_nan(bits, double));
    }
    let sign = (bits & half.sign()) << (double.bits - half.bits);
    f64::from_bits(sign | half.magnitude(bits) << (double.fraction - half.fraction)) * REBIAS
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_narrow_value_survives_and_midpoints_go_to_even() {
        for format in [Format::HALF, Format::BFLOAT] {
            for bits in 0..format.infinity() - 1 {
                let (low, high) = (format.decode(bits), format.decode(bits + 1));
                let middle = low.midpoint(high);
                assert_eq!(format.encode(-low), bits | 0x8000);
                assert_eq!(format.encode(middle), bits + (bits & 1));
                assert_eq!(format.encode(middle.next_up()), bits + 1);
                assert_eq!(format.encode_toward_zero(high.next_down()), bits);
            }
        }
        assert_eq!(Format::HALF.encode(65520.0), 0x7c00);
        assert_eq!(Format::HALF.encode_toward_zero(1e9), 0x7bff);
    }

    #[test]
    fn directed_rounding_goes_by_the_sign() {
        let above_one = 1.0f64.next_up();
        let rounded = |value, rounding| Format::SINGLE.encode_rounded(value, rounding);
        assert_eq!([Rounding::Up, Rounding::Down].map(|way| rounded(above_one, way)), [0x3f80_0001, 0x3f80_0000]);
        assert_eq!([Rounding::Up, Rounding::Down].map(|way| rounded(-above_one, way)), [0xbf80_0000, 0xbf80_0001]);
        assert_eq!([Rounding::Up, Rounding::Down].map(|way| rounded(1e300, way)), [0x7f80_0000, 0x7f7f_ffff]);
    }

    #[test]
    fn an_exact_conversion_keeps_a_signalling_nan_and_loses_no_bit() {
        let to_half = |bits| Format::DOUBLE.convert_exactly(bits, Format::HALF);
        assert_eq!(to_half(0xfff4_0000_0000_0000), Some(0xfd00));
        assert_eq!(to_half(f64::INFINITY.to_bits()), Some(0x7c00));
        assert_eq!([0x7ff0_0000_0000_0001, 0.1f64.to_bits(), 65536f64.to_bits()].map(to_half), [None; 3]);
    }

    #[test]
    fn fma_rounds_once() {
        let (a, b, c) = (1.0 + libm::ldexp(1.0, -12), 1.0 + libm::ldexp(1.0, -12), libm::ldexp(1.0, -80));
        assert_eq!(Format::SINGLE.encode(a * b + c), 0x3f80_1000);
        assert_eq!(Format::SINGLE.encode(Format::SINGLE.fma(a, b, c)), 0x3f80_1001);
    }
}
