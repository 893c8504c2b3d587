//! Integer division, which neither unit has.

use wavelens_ir::IntPredicate::{Uge, Ult};

use super::integer::Ints;
use super::{Lowered, Lowering, unsupported};
use crate::isa::Op;
use crate::lir::{Float, IntOp, Known, Node, Ty, sign_extend};

/// One step of long division is emitted for each bit.
const MAX_LONG_DIVISION_BITS: u32 = 128;

impl Ints<'_, '_> {
    pub fn divide(self, a: Node, b: Node, signed: bool, remainder: bool) -> Lowered<Node> {
        let l = self.l;
        let (a, b) = (self.clean(a, signed), self.clean(b, signed));
        if self.is_wide() {
            return self.long_division(a, b, signed, remainder);
        }
        let both = |bits, signed| l.known(a).fits(bits, signed) && l.known(b).fits(bits, signed);
        let signed = signed && !both(self.ty().bits() - 1, false);
        // 31 bits, because the least 32-bit number over -1 needs 33.
        let narrows = self.bits > 32 && both(if signed { 31 } else { 32 }, signed);
        let (a, b) = if narrows { (l.low(a), l.low(b)) } else { (a, b) };
        let (quotient, rest) = if signed { l.signed_division(a, b) } else { l.unsigned_division(a, b) };
        let result = if remainder { rest } else { quotient };
        Ok(if narrows { l.widen(result, signed) } else { result })
    }

    fn long_division(self, a: Node, b: Node, signed: bool, remainder: bool) -> Lowered<Node> {
        let l = self.l;
        if self.bits > MAX_LONG_DIVISION_BITS {
            return unsupported(format_args!("division of i{}", self.bits));
        }
        l.note("long-division", "An integer of more than 64 bits is divided one bit at a time.");
        let sign = |value| if signed { self.sign(value) } else { self.constant(0) };
        let (dividend, divisor) = (self.with_sign(a, sign(a)), self.with_sign(b, sign(b)));
        let (mut quotient, mut rest) = (self.constant(0), self.constant(0));
        for position in (0..self.bits).rev() {
            let next = self.apply(IntOp::And, self.shift_by(IntOp::LShr, dividend, position), self.constant(1));
            rest = self.apply(IntOp::Or, self.shift_by(IntOp::Shl, rest, 1), next);
            let too_small = self.compare(Ult, rest, divisor);
            rest = l.select_scalar(too_small, rest, self.apply(IntOp::Sub, rest, divisor));
            quotient =
                self.apply(IntOp::Or, quotient, l.select_scalar(too_small, self.constant(0), self.bit(position)));
        }
        Ok(if remainder {
            self.with_sign(rest, sign(a))
        } else {
            self.with_sign(quotient, self.apply(IntOp::Xor, sign(a), sign(b)))
        })
    }
}

/// Each of these gives the quotient and the remainder, of 32 or 64 bits. What goes unused is dropped later.
impl Lowering<'_> {
    fn signed_division(&self, a: Node, b: Node) -> (Node, Node) {
        let ints = self.ints(self.ty(a).bits());
        if let Some(divisor) = self.as_constant(b).filter(|&divisor| divisor != 0) {
            let quotient = self.signed_by_constant(a, sign_extend(divisor, ints.bits));
            return (quotient, self.sub(a, self.mul(quotient, b)));
        }
        let (quotient, rest) = self.unsigned_division(ints.abs(a), ints.abs(b));
        (ints.with_sign(quotient, ints.sign(self.xor(a, b))), ints.with_sign(rest, ints.sign(a)))
    }

    fn unsigned_division(&self, a: Node, b: Node) -> (Node, Node) {
        if let Some(divisor) = self.as_constant(b).filter(|&divisor| divisor != 0) {
            if divisor.is_power_of_two() {
                return (self.lshr(a, divisor.ilog2()), self.and(a, divisor - 1));
            }
            let quotient = self.unsigned_by_constant(a, divisor);
            return (quotient, self.sub(a, self.mul(quotient, b)));
        }
        self.note(
            "divide-by-reciprocal",
            "A float reciprocal, refined by Newton's method, gives the quotient to within two.",
        );
        let mut quotient = self.multiply_high(a, self.reciprocal(b), false);
        let mut rest = self.sub(a, self.mul(quotient, b));
        for _ in 0..2 {
            let short = self.compare(Uge, rest, b);
            (quotient, rest) =
                (self.select(short, self.add(quotient, 1), quotient), self.select(short, self.sub(rest, b), rest));
        }
        // Neither exceeds the dividend, unless the divisor is zero and anything goes.
        let bound = Known::at_most(self.ty(a), self.known(a).max());
        let bounded = |result| if self.as_constant(result).is_some() { result } else { self.assume(result, bound) };
        (bounded(quotient), bounded(rest))
    }

    /// Just under 2^width / `divisor`.
    fn reciprocal(&self, divisor: Node) -> Node {
        let single = |op, args: &[Node]| self.valu(op, Ty::B32, args);
        let number = |value| self.float_constant(Float::Single, value);
        // The scalar unit can take over from here.
        let to_integer = |value| {
            let integer = single(Op::v_cvt_u32_f32, &[value]);
            if self.divergent.get() { integer } else { self.first_lane(integer) }
        };
        let low = single(Op::v_cvt_f32_u32, &[self.low(divisor)]);
        let two_32 = 4294967296.0;
        // Each scale is a few ulps under the power of two, so that the estimate is never too high.
        let (mut estimate, steps) = if self.ty(divisor) == Ty::B32 {
            (to_integer(single(Op::v_mul_f32, &[single(Op::v_rcp_iflag_f32, &[low]), number(two_32 - 512.0)])), 1)
        } else {
            let whole = single(Op::v_fma_f32, &[single(Op::v_cvt_f32_u32, &[self.high(divisor)]), number(two_32), low]);
            let scaled = single(Op::v_mul_f32, &[single(Op::v_rcp_f32, &[whole]), number((two_32 - 1024.0) * two_32)]);
            let high = single(Op::v_trunc_f32, &[single(Op::v_mul_f32, &[scaled, number(1.0 / two_32)])]);
            (self.pair(to_integer(single(Op::v_fma_f32, &[high, number(-two_32), scaled])), to_integer(high)), 2)
        };
        for _ in 0..steps {
            estimate =
                self.add(estimate, self.multiply_high(estimate, self.mul(self.negate(divisor), estimate), false));
        }
        estimate
    }

    /// The upper half of the double-width product.
    pub(super) fn multiply_high(&self, a: Node, b: Node, signed: bool) -> Node {
        if self.ty(a) == Ty::B32 {
            return self.binary(if signed { IntOp::MulHighSigned } else { IntOp::MulHighUnsigned }, a, b);
        }
        let wide = |a, b| self.binary(IntOp::MulWideUnsigned, a, b);
        let (a_low, a_high, b_low, b_high) = (self.low(a), self.high(a), self.low(b), self.high(b));
        let first = self.add(wide(a_high, b_low), self.pair(self.multiply_high(a_low, b_low, false), 0));
        let second = self.add(wide(a_low, b_high), self.pair(self.low(first), 0));
        let unsigned =
            self.add(self.add(wide(a_high, b_high), self.pair(self.high(first), 0)), self.pair(self.high(second), 0));
        let excess = |negative, other| self.and(self.ashr(negative, 63), other);
        if signed { self.sub(self.sub(unsigned, excess(a, b)), excess(b, a)) } else { unsigned }
    }

    /// Granlund and Montgomery's method: multiply by a rounded-up reciprocal and shift.
    fn unsigned_by_constant(&self, value: Node, divisor: u64) -> Node {
        self.note(
            "divide-by-constant",
            "The divisor is a constant, so a multiplication by its reciprocal does the work.",
        );
        let (ty, significant) = (self.ty(value), self.known(value).unsigned_bits());
        let (bits, log) = (ty.bits(), divisor.ilog2());
        if let Some((multiplier, shift)) = magic(divisor, bits, significant) {
            return self.lshr(self.multiply_high(value, self.constant(ty, multiplier), false), shift);
        }
        if divisor.is_multiple_of(2) {
            let twos = divisor.trailing_zeros();
            return self.unsigned_by_constant(self.lshr(value, twos), divisor >> twos);
        }
        // The multiplier has one bit too many, which comes in as an addition of the value itself.
        let multiplier = (((2 << log) - u128::from(divisor)) << bits) / u128::from(divisor) + 1;
        let high = self.multiply_high(value, self.constant(ty, multiplier as u64), false);
        self.lshr(self.add(self.lshr(self.sub(value, high), 1), high), log)
    }

    fn signed_by_constant(&self, value: Node, divisor: i64) -> Node {
        let (ty, magnitude) = (self.ty(value), divisor.unsigned_abs());
        let (bits, log) = (ty.bits(), magnitude.ilog2());
        let quotient = match magic(magnitude, bits, bits - 1) {
            _ if magnitude == 1 => value,
            Some((multiplier, shift)) if !magnitude.is_power_of_two() => {
                self.note(
                    "divide-by-constant",
                    "The divisor is a constant, so a multiplication by its reciprocal does the work.",
                );
                let high = self.multiply_high(value, self.constant(ty, multiplier), true);
                // A multiplier with its top bit set counted as negative.
                let high = if multiplier >> (bits - 1) == 1 { self.add(high, value) } else { high };
                self.add(self.ashr(high, shift), self.lshr(value, bits - 1))
            }
            _ => self.ashr(self.add(value, self.lshr(self.ashr(value, bits - 1), bits - log)), log),
        };
        if divisor < 0 { self.negate(quotient) } else { quotient }
    }
}

/// A multiplier of `bits` bits and a further shift that divide every number of up to `significant` bits exactly.
/// There always is one if that is fewer than `bits`.
fn magic(divisor: u64, bits: u32, significant: u32) -> Option<(u64, u32)> {
    (0..=divisor.ilog2()).find_map(|shift| {
        let power = 1u128 << (bits + shift);
        let multiplier = power / u128::from(divisor) + 1;
        let error = multiplier * u128::from(divisor) - power;
        (error <= power >> significant && multiplier >> bits == 0).then_some((multiplier as u64, shift))
    })
}
