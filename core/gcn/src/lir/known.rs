//! Which bits of a value are known.

use wavelens_ir::IntPredicate;

use super::{Graph, IntOp, Node, Opcode, Ty, low_bits, sign_extend};
use crate::isa::Op;

/// For values of up to 64 bits. The bits above the value's type count as zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    pub zeros: u64,
    pub ones: u64,
    /// The value is the sign extension of this many low bits.
    pub signed_bits: u8,
}

impl Known {
    pub fn nothing(ty: Ty) -> Self {
        Self { zeros: !ty.mask(), ones: 0, signed_bits: ty.bits().min(64) as u8 }
    }

    pub fn at_most(ty: Ty, max: u64) -> Self {
        Self::new(ty, !low_bits(64 - max.leading_zeros()), 0)
    }

    pub fn new(ty: Ty, zeros: u64, ones: u64) -> Self {
        let (zeros, ones, bits) = (zeros | !ty.mask(), ones & ty.mask(), ty.bits().clamp(1, 64));
        let copies = (zeros << (64 - bits)).leading_ones().max((ones << (64 - bits)).leading_ones());
        Self { zeros, ones, signed_bits: (bits + 1 - copies.max(1)) as u8 }
    }

    pub fn signed_in(self, bits: u32) -> Self {
        Self { signed_bits: u32::from(self.signed_bits).min(bits.max(1)) as u8, ..self }
    }

    pub fn max(self) -> u64 {
        !self.zeros
    }

    /// The value is the zero extension of this many low bits.
    pub fn unsigned_bits(self) -> u32 {
        64 - self.zeros.leading_ones()
    }

    pub fn fits(self, bits: u32, signed: bool) -> bool {
        bits >= if signed { self.signed_bits.into() } else { self.unsigned_bits() }
    }

    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    pub fn constant(self) -> Option<u64> {
        (self.zeros | self.ones == u64::MAX).then_some(self.ones)
    }

    /// What holds of a value that is one of the two.
    pub fn either(self, other: Self) -> Self {
        let signed_bits = self.signed_bits.max(other.signed_bits);
        Self { zeros: self.zeros & other.zeros, ones: self.ones & other.ones, signed_bits }
    }

    /// What holds of a value of which both hold.
    pub fn and(self, other: Self) -> Self {
        let zeros = self.zeros | other.zeros;
        Self { zeros, ones: (self.ones | other.ones) & !zeros, signed_bits: self.signed_bits.min(other.signed_bits) }
    }

    /// The outcome of a comparison, if the bits settle it.
    pub fn compare(self, predicate: IntPredicate, other: Self, ty: Ty) -> Option<bool> {
        let range = |known: Known| {
            let sign = if predicate.is_signed() { 1 << (ty.bits() - 1) } else { 0 };
            let (zeros, ones) = (known.zeros & !sign | known.ones & sign, known.ones & !sign | known.zeros & sign);
            (ones, !zeros)
        };
        let ((low, high), (other_low, other_high)) = (range(self), range(other));
        match predicate {
            IntPredicate::Eq if self.ones & other.zeros | self.zeros & other.ones != 0 => Some(false),
            IntPredicate::Eq => self.constant().and(other.constant()).map(|_| true),
            IntPredicate::Ult | IntPredicate::Slt if high < other_low => Some(true),
            IntPredicate::Ult | IntPredicate::Slt => (low >= other_high).then_some(false),
            IntPredicate::Ugt | IntPredicate::Sgt => other.compare(predicate.swapped(), self, ty),
            _ => self.compare(predicate.inverse(), other, ty).map(|outcome| !outcome),
        }
    }
}

impl Graph {
    pub(super) fn derive_known(&self, op: Opcode, ty: Ty, args: &[Node]) -> Known {
        let arg = |index: usize| self[args[index]].known;
        match op {
            _ if ty.bits() > 64 => Known::nothing(ty),
            Opcode::Const(bits) => Known::new(ty, !bits, bits),
            Opcode::Select => arg(1).either(arg(2)),
            Opcode::Phi => args.iter().map(|&arg| self[arg].known).reduce(Known::either).unwrap_or(Known::nothing(ty)),
            Opcode::FirstLane => arg(0),
            Opcode::Concat => {
                let pair =
                    Known::new(ty, arg(0).zeros & Ty::B32.mask() | arg(1).zeros << 32, arg(0).ones | arg(1).ones << 32);
                let extends = self.with_constant(args[1], IntOp::AShr) == Some((args[0], 31));
                pair.signed_in(if extends { arg(0).signed_bits.into() } else { 32 + u32::from(arg(1).signed_bits) })
            }
            Opcode::Extract(index) if self[args[0]].ty == Ty::B64 => {
                let shift = 32 * u32::from(index);
                let half = Known::new(ty, arg(0).zeros >> shift, arg(0).ones >> shift);
                half.signed_in(u32::from(arg(0).signed_bits).saturating_sub(shift))
            }
            Opcode::Int(op) => int_known(op, ty, arg(0), arg(args.len() - 1)),
            Opcode::Valu(Op::v_mbcnt_lo_u32_b32 | Op::v_mbcnt_hi_u32_b32) => Known::at_most(ty, arg(1).max() + 32),
            _ => Known::nothing(ty),
        }
    }
}

fn int_known(op: IntOp, ty: Ty, a: Known, b: Known) -> Known {
    let bits = ty.bits();
    let widest = u32::from(a.signed_bits.max(b.signed_bits));
    let bounded = |max: Option<u64>, trailing: u32| {
        Known::new(ty, Known::at_most(ty, max.unwrap_or(u64::MAX)).zeros | low_bits(trailing), 0)
    };
    let amount = b.constant().map(|amount| amount as u32 % bits);
    match (op, amount) {
        (IntOp::And, _) => Known::new(ty, a.zeros | b.zeros, a.ones & b.ones).signed_in(widest),
        (IntOp::Or, _) => Known::new(ty, a.zeros & b.zeros, a.ones | b.ones).signed_in(widest),
        (IntOp::Xor, _) => {
            Known::new(ty, a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros).signed_in(widest)
        }
        (IntOp::Add, _) => {
            bounded(a.max().checked_add(b.max()), a.trailing_zeros().min(b.trailing_zeros())).signed_in(widest + 1)
        }
        (IntOp::Sub, _) => bounded(None, a.trailing_zeros().min(b.trailing_zeros())).signed_in(widest + 1),
        (IntOp::Mul, _) => bounded(a.max().checked_mul(b.max()), a.trailing_zeros() + b.trailing_zeros())
            .signed_in(u32::from(a.signed_bits + b.signed_bits)),
        (IntOp::MulWideUnsigned, _) => bounded(Some(a.max() * b.max()), a.trailing_zeros() + b.trailing_zeros()),
        (IntOp::MulWideSigned, _) => Known::nothing(ty).signed_in(u32::from(a.signed_bits + b.signed_bits)),
        (IntOp::MulHighUnsigned, _) => Known::at_most(ty, (a.max() * b.max()) >> 32),
        (IntOp::Shl, Some(amount)) => {
            Known::new(ty, !(a.max() << amount), a.ones << amount).signed_in(u32::from(a.signed_bits) + amount)
        }
        (IntOp::Shl, None) => bounded(None, a.trailing_zeros()),
        (IntOp::LShr, Some(amount)) => Known::new(ty, !(a.max() >> amount), a.ones >> amount),
        (IntOp::LShr, None) => Known::at_most(ty, a.max()),
        (IntOp::AShr, Some(amount)) => {
            let shift = |known| (sign_extend(known, bits) >> amount) as u64;
            Known::new(ty, shift(a.zeros), shift(a.ones)).signed_in(u32::from(a.signed_bits).saturating_sub(amount))
        }
        (IntOp::AShr, None) => Known::nothing(ty).signed_in(a.signed_bits.into()),
        (IntOp::UMin, _) => Known::at_most(ty, a.max().min(b.max())),
        (IntOp::SMax, _) if b.fits(bits - 1, false) => a.either(b).and(Known::at_most(ty, low_bits(bits - 1))),
        (IntOp::UMax | IntOp::SMin | IntOp::SMax, _) => a.either(b),
        (IntOp::Popcount, _) => Known::at_most(ty, 32),
        (IntOp::SignExtend(from), _) => {
            let extend = |known| sign_extend(known, from.into()) as u64;
            Known::new(ty, extend(a.zeros), extend(a.ones)).signed_in(from.into())
        }
        (IntOp::Pack, _) => Known::new(ty, a.zeros & 0xffff | b.zeros << 16, a.ones & 0xffff | b.ones << 16),
        _ => Known::nothing(ty),
    }
}
