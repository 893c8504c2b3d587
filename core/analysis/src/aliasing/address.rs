//! A pointer, taken apart into the value that it is based on and an offset.

use smallvec::SmallVec;
use wavelens_ir::{BinaryOp, CastOp, ConstKind, Flags, Function, Intrinsic, Module, Op, Type, Value, address_space};

/// How many steps back from a pointer are looked through; it keeps each query's cost constant.
const MAX_STEPS: usize = 10;

/// An integer that is not a constant, as an offset uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Index {
    pub value: Value,
    /// Zero-extended to the offset's width, not sign-extended.
    pub unsigned: bool,
}

/// `base + offset + the sum of index * stride`, in bytes, modulo two to the `bits`.
#[derive(Clone, Debug)]
pub struct Address {
    pub base: Value,
    pub offset: i64,
    pub terms: SmallVec<[(Index, i64); 2]>,
    /// The narrowest width that any of the arithmetic was done in.
    pub bits: u32,
}

/// An instruction or a constant expression.
fn operation<'a>(module: &'a Module, function: &'a Function, value: Value) -> Option<(&'a Op, SmallVec<[Value; 4]>)> {
    match module.as_const(value) {
        Some(ConstKind::Expr { op, operands, .. }) => Some((op, operands.iter().map(|&each| each.into()).collect())),
        _ => function.definition(value).map(|inst| (&inst.op, SmallVec::from_slice(inst.operands()))),
    }
}

/// Whether an intrinsic returns a pointer into the object of its first argument.
pub(super) fn forwards_pointer(module: &Module, inst: &wavelens_ir::Inst) -> bool {
    use Intrinsic::{LaunderInvariantGroup, MakeBufferResource, PtrMask, StripInvariantGroup};
    matches!(module.intrinsic(inst), Some(PtrMask | LaunderInvariantGroup | StripInvariantGroup | MakeBufferResource))
}

/// The allocation, argument, global or opaque value that a pointer is derived from.
pub fn underlying_object(module: &Module, function: &Function, mut pointer: Value) -> Value {
    for _ in 0..MAX_STEPS {
        let Some((op, operands)) = operation(module, function, pointer) else { break };
        let steps_on = |next| {
            function
                .definition(next)
                .is_some_and(|it| matches!(it.op, Op::GetElementPtr { .. }) && it.operand(0) == pointer)
        };
        pointer = match (op, &operands[..]) {
            (Op::GetElementPtr { .. } | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast), &[base, ..]) => base,
            (Op::Phi, &[only]) => only,
            // A pointer that a loop only steps along stays based on its start.
            (Op::Phi, &[start, next] | &[next, start]) if steps_on(next) => start,
            (Op::Call(_), &[base, ..])
                if function.definition(pointer).is_some_and(|it| forwards_pointer(module, it)) =>
            {
                base
            }
            _ => break,
        };
    }
    pointer
}

impl Address {
    pub fn of(module: &Module, function: &Function, pointer: Value) -> Self {
        let mut address = Self { base: pointer, offset: 0, terms: SmallVec::new(), bits: 64 };
        for _ in 0..MAX_STEPS {
            let Some((op, operands)) = operation(module, function, address.base) else { break };
            let ty = function.type_of(module, address.base);
            match op {
                Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => {}
                Op::GetElementPtr { source } if module.types.vector_len(ty).is_none() => {
                    let space = module.types.address_space(ty).unwrap_or_default();
                    address.bits = address.bits.min(if address_space::pointer_bits(space) == 64 { 64 } else { 32 });
                    address.add_indices(module, function, *source, &operands[1..]);
                }
                _ => break,
            }
            address.base = operands[0];
        }
        address
    }

    fn add_indices(&mut self, module: &Module, function: &Function, mut ty: Type, indices: &[Value]) {
        let types = &module.types;
        for (position, &index) in indices.iter().enumerate() {
            let field = module.as_uint(index).unwrap_or_default();
            let outer = ty;
            if position > 0 {
                ty = types.member(ty, field as u64).unwrap_or(ty);
            }
            if position > 0 && types.fields(outer).is_some() {
                self.offset = self.offset.wrapping_add(types.field_offset(outer, field as usize) as i64);
            } else {
                self.add_scaled(module, function, Index { value: index, unsigned: false }, types.alloc_size(ty) as i64);
            }
        }
    }

    /// Looks through arithmetic with constants, as far as it commutes with the index's extension.
    fn add_scaled(&mut self, module: &Module, function: &Function, mut index: Index, mut stride: i64) {
        let constant = |value, unsigned| {
            if unsigned {
                module.as_uint(value).map(|bits| bits as i64)
            } else {
                module.as_int(value).map(|n| n as i64)
            }
        };
        for _ in 0..MAX_STEPS {
            let Some(inst) = function.definition(index.value) else { break };
            let no_wrap = if index.unsigned { Flags::NUW } else { Flags::NSW };
            let exact = inst.flags.contains(no_wrap) || module.types.bits(inst.ty) >= self.bits.into();
            let right = inst.operands().get(1).and_then(|&right| constant(right, index.unsigned));
            let mut addend = 0;
            match (&inst.op, right) {
                (Op::Cast(CastOp::ZExt), _) => index.unsigned = true,
                (Op::Cast(CastOp::SExt), _) if !index.unsigned => {}
                (Op::Binary(BinaryOp::Or), Some(right)) if inst.flags.contains(Flags::DISJOINT) => addend = right,
                (Op::Binary(BinaryOp::Add), Some(right)) if exact => addend = right,
                (Op::Binary(BinaryOp::Sub), Some(right)) if exact => addend = right.wrapping_neg(),
                (Op::Binary(BinaryOp::Mul), Some(right)) if exact => stride = stride.wrapping_mul(right),
                (Op::Binary(BinaryOp::Shl), Some(right @ 0..63)) if exact => stride <<= right,
                _ => break,
            }
            self.offset = self.offset.wrapping_add(addend.wrapping_mul(stride));
            index.value = inst.operand(0);
        }
        match constant(index.value, index.unsigned) {
            Some(value) => self.offset = self.offset.wrapping_add(value.wrapping_mul(stride)),
            None => self.add_term(index, stride),
        }
    }

    fn add_term(&mut self, index: Index, stride: i64) {
        match self.terms.iter_mut().find(|(known, _)| *known == index) {
            Some((_, sum)) => *sum = sum.wrapping_add(stride),
            None => self.terms.push((index, stride)),
        }
        self.terms.retain(|(_, stride)| *stride != 0);
    }

    /// The difference from an address with the same base.
    pub(super) fn minus(mut self, other: &Self) -> Self {
        self.offset = self.offset.wrapping_sub(other.offset);
        self.bits = self.bits.min(other.bits);
        for &(index, stride) in &other.terms {
            self.add_term(index, stride.wrapping_neg());
        }
        self
    }

    /// For a difference `a - b`: whether `a_size` bytes at `a` and `b_size` bytes at `b` never meet.
    pub(super) fn separates(&self, a_size: u64, b_size: u64) -> bool {
        // Whatever the indices, the difference is fixed modulo the greatest power of two that divides every stride.
        let period = 1u128 << self.terms.iter().map(|(_, stride)| stride.trailing_zeros()).fold(self.bits, u32::min);
        let distance = u128::from(self.offset as u64) % period;
        distance >= b_size.into() && period - distance >= a_size.into()
    }
}
