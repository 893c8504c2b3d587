//! The bits of an integer that are the same whenever it is not poison.

use wavelens_ir::low_bits;
use wavelens_ir::{BinaryOp, CastOp, Function, Intrinsic, Module, Op, Value};

const MAX_DEPTH: u32 = 6;
/// A workgroup has at most 1,024 work-items.
const WORKITEM_ID_BITS: u32 = 10;

/// Bits above the width count as zeros. Of a value that is not a scalar integer of up to 64 bits, nothing is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KnownBits {
    pub zeros: u64,
    pub ones: u64,
}

impl KnownBits {
    pub fn of(module: &Module, function: &Function, value: Value) -> Self {
        Self::within(module, function, value, MAX_DEPTH)
    }

    pub fn trailing_zeros(self) -> u32 {
        self.zeros.trailing_ones()
    }

    /// How many bits the value needs, read as unsigned.
    pub fn active_bits(self) -> u32 {
        64 - self.zeros.leading_ones()
    }

    /// A multiple of two to the `trailing` that fits in `active` bits.
    fn between(trailing: u32, active: u32) -> Self {
        Self { zeros: low_bits(trailing) | !low_bits(active), ones: 0 }
    }

    fn within(module: &Module, function: &Function, value: Value, depth: u32) -> Self {
        let Some(width) = module.types.int_bits(function.type_of(module, value)).filter(|&width| width <= 64) else {
            return Self::default();
        };
        let known = match (module.as_uint(value), function.definition(value)) {
            (Some(bits), _) => Self { zeros: !(bits as u64), ones: bits as u64 },
            (_, Some(inst)) if depth > 0 => {
                let operand = |index| Self::within(module, function, inst.operand(index), depth - 1);
                match &inst.op {
                    Op::Binary(op) => Self::binary(*op, operand(0), operand(1)),
                    Op::Cast(CastOp::ZExt | CastOp::Trunc) => operand(0),
                    Op::Cast(CastOp::SExt) => {
                        let from = module.types.bits(function.type_of(module, inst.operand(0))) as u32;
                        let extend = |bits: u64| ((bits << (64 - from)) as i64 >> (64 - from)) as u64;
                        let narrow = operand(0);
                        Self { zeros: extend(narrow.zeros), ones: extend(narrow.ones) }
                    }
                    Op::Select => {
                        let (a, b) = (operand(1), operand(2));
                        Self { zeros: a.zeros & b.zeros, ones: a.ones & b.ones }
                    }
                    _ => match module.intrinsic(inst) {
                        Some(Intrinsic::WorkitemIdX | Intrinsic::WorkitemIdY | Intrinsic::WorkitemIdZ) => {
                            Self::between(0, WORKITEM_ID_BITS)
                        }
                        _ => Self::default(),
                    },
                }
            }
            _ => Self::default(),
        };
        Self { zeros: known.zeros | !low_bits(width), ones: known.ones & low_bits(width) }
    }

    fn binary(op: BinaryOp, a: Self, b: Self) -> Self {
        let shift = (b.zeros == !b.ones && b.ones < 64).then_some(b.ones as u32);
        let common_trailing = a.trailing_zeros().min(b.trailing_zeros());
        match (op, shift) {
            (BinaryOp::And, _) => Self { zeros: a.zeros | b.zeros, ones: a.ones & b.ones },
            (BinaryOp::Or, _) => Self { zeros: a.zeros & b.zeros, ones: a.ones | b.ones },
            (BinaryOp::Xor, _) => {
                Self { zeros: a.zeros & b.zeros | a.ones & b.ones, ones: a.zeros & b.ones | a.ones & b.zeros }
            }
            (BinaryOp::Shl, Some(by)) => Self { zeros: a.zeros << by | low_bits(by), ones: a.ones << by },
            (BinaryOp::Shl, None) => Self::between(a.trailing_zeros(), 64),
            (BinaryOp::LShr, Some(by)) => Self { zeros: !(!a.zeros >> by), ones: a.ones >> by },
            (BinaryOp::LShr | BinaryOp::UDiv, _) => Self::between(0, a.active_bits()),
            (BinaryOp::URem, _) => Self::between(0, a.active_bits().min(b.active_bits())),
            (BinaryOp::Add, _) => Self::between(common_trailing, a.active_bits().max(b.active_bits()) + 1),
            (BinaryOp::Sub, _) => Self::between(common_trailing, 64),
            (BinaryOp::Mul, _) => {
                Self::between(a.trailing_zeros() + b.trailing_zeros(), a.active_bits() + b.active_bits())
            }
            _ => Self::default(),
        }
    }
}
