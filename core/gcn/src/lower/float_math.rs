//! Chooses how to divide, take roots and approximate, from the accuracy that the IR asks for.

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2};

use wavelens_ir::{ConstKind, Flags, FloatKind, Inst, Intrinsic, Metadata};

use super::expand::{Ints, demote, promote};
use super::{Lowered, Lowering, Parts, unsupported};
use crate::lir::{Builder, Float, FloatOp, Node};

/// An expansion of `dividend / divisor`.
type Division = fn(Float, &mut Builder, Node, Node) -> Node;

/// By how much the exponents of two finite numbers can differ, denormals included.
const HALF_EXPONENT_RANGE: i32 = 40;
const SINGLE_EXPONENT_RANGE: i32 = 277;

impl Lowering<'_> {
    /// The error that `!fpmath` allows, in ulps.
    fn allowed_error(&self, inst: &Inst) -> f32 {
        let node = self.module.attachment(&inst.metadata, "fpmath");
        match node.and_then(|node| self.module.metadata[node].operands.first()) {
            Some(&(_, Metadata::Const(limit))) => match self.module.const_kind(limit) {
                ConstKind::Float(bits) => f32::from_bits(*bits as u32),
                _ => 0.0,
            },
            _ => 0.0,
        }
    }

    pub(super) fn float_divide(&mut self, inst: &Inst) -> Lowered {
        let kind = self.arithmetic_kind(inst.ty)?;
        let own = self.working_format(inst.ty)?;
        let (format, quotient): (_, Division) = if inst.flags.contains(Flags::AFN) && kind != FloatKind::Double {
            self.note("approximate-division", "afn allows a multiplication by the hardware's reciprocal.");
            (own, Float::approximate_quotient)
        } else if kind == FloatKind::Float && self.allowed_error(inst) >= 2.5 {
            self.note("division-to-2.5-ulps", "!fpmath allows 2.5 ulps, which a reciprocal of the mantissa meets.");
            (own, Float::close_quotient)
        } else {
            self.note("exact-division", "The quotient must be correctly rounded, so the reciprocal is refined.");
            match kind {
                FloatKind::Half => (Float::Single, Float::promoted_quotient),
                // The steps of the usual sequence need denormals.
                FloatKind::Float | FloatKind::BFloat if !self.mode.keeps_singles() => {
                    (Float::Double, Float::promoted_quotient)
                }
                FloatKind::Double if !self.mode.keeps_halves_and_doubles() => (own, Float::exact_flushed_quotient),
                _ => (own, Float::exact_quotient),
            }
        };
        self.each_float_in(format, inst.operands(), inst.ty, |b, f, [x, y]| quotient(f, b, x, y))
    }

    pub(super) fn float_remainder(&mut self, inst: &Inst) -> Lowered {
        if inst.flags.contains(Flags::AFN) {
            return self.each_float(inst, |b, f, [x, y]| f.approximate_remainder(b, x, y));
        }
        let range = match self.float_kind(inst.ty) {
            Some(FloatKind::Half) => HALF_EXPONENT_RANGE,
            Some(FloatKind::Float | FloatKind::BFloat) => SINGLE_EXPONENT_RANGE,
            _ => return unsupported("an exact frem of more than 32 bits"),
        };
        self.each_float_in(Float::Double, inst.operands(), inst.ty, |b, f, [x, y]| f.promoted_remainder(b, x, y, range))
    }

    fn square_root(&mut self, inst: &Inst) -> Lowered {
        if inst.flags.contains(Flags::AFN) && self.working_format(inst.ty)? != Float::Double {
            return self.float_lanes::<1>(inst, FloatOp::Sqrt);
        }
        let within_an_ulp = self.allowed_error(inst) >= 1.0;
        self.each_float(inst, |b, f, [value]| f.square_root(b, value, within_an_ulp))
    }

    fn transcendental<const N: usize>(
        &mut self,
        inst: &Inst,
        operation: &dyn Fn(&mut Builder, Float, [Node; N]) -> Node,
    ) -> Lowered {
        if self.working_format(inst.ty)? == Float::Double {
            return unsupported("a transcendental function of doubles, which needs the device library,");
        }
        self.note("hardware-transcendental", "It is built on the hardware's approximation, as in llc.");
        self.each_float_in(Float::Single, inst.operands(), inst.ty, operation)
    }

    pub(super) fn math_intrinsic(&mut self, inst: &Inst, intrinsic: Intrinsic) -> Option<Lowered> {
        use Intrinsic::*;
        Some(match intrinsic {
            Sqrt => self.square_root(inst),
            Exp2 => self.transcendental(inst, &|b, f, [value]| f.exp2(b, value)),
            Log2 => self.transcendental(inst, &|b, f, [value]| f.log2(b, value)),
            Exp => self.transcendental(inst, &|b, f, [value]| f.exponential(b, value, LOG2_E)),
            Exp10 => self.transcendental(inst, &|b, f, [value]| f.exponential(b, value, LOG2_10)),
            Log => self.transcendental(inst, &|b, f, [value]| f.logarithm(b, value, LN_2)),
            Log10 => self.transcendental(inst, &|b, f, [value]| f.logarithm(b, value, LOG10_2)),
            Sin => self.transcendental(inst, &|b, f, [value]| f.trigonometric(b, FloatOp::Sin, value)),
            Cos => self.transcendental(inst, &|b, f, [value]| f.trigonometric(b, FloatOp::Cos, value)),
            Pow => self.transcendental(inst, &|b, f, [base, power]| f.power(b, base, power)),
            Powi => match self.module.as_int(inst.operand(1)) {
                Some(power) => self.each_float(inst, |b, f, [base]| f.integer_power(b, base, power)),
                None => unsupported("a variable power"),
            },
            Ldexp | NativeLdexp => self.load_exponent(inst),
            Frexp => self.split_exponent(inst),
            _ => return None,
        })
    }

    fn load_exponent(&mut self, inst: &Inst) -> Lowered {
        let kind = self.arithmetic_kind(inst.ty)?;
        let format = self.conversion_format(inst.ty)?;
        let bits = self.scalar_bits(self.type_of(inst.operand(1)));
        self.each_lane(inst.operands(), |b, [value, exponent]| {
            let exponent = if bits > 32 { Ints::of(bits).clamp_signed(b, exponent, 32) } else { exponent };
            let exponent = b.resize(exponent, bits, 32, true);
            let value = promote(b, value, kind, format);
            let scaled = format.scale(b, value, exponent);
            Ok(demote(b, scaled, format, kind))
        })
    }

    fn split_exponent(&mut self, inst: &Inst) -> Lowered {
        let ty = self.type_of(inst.operand(0));
        let kind = self.arithmetic_kind(ty)?;
        let format = self.conversion_format(ty)?;
        let bits = self.module.types.member(inst.ty, 1).map_or(32, |exponent| self.scalar_bits(exponent));
        let mut exponents = Parts::new();
        let mut parts = self.each_lane(inst.operands(), |b, [value]| {
            let value = promote(b, value, kind, format);
            let exponent = format.apply(b, FloatOp::Exponent, &[value]);
            exponents.push(b.resize(exponent, 32, bits, true));
            let mantissa = format.apply(b, FloatOp::Mantissa, &[value]);
            Ok(demote(b, mantissa, format, kind))
        })?;
        parts.extend(exponents);
        Ok(parts)
    }
}
