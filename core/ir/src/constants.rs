//! Interned constants.

use cranelift_entity::entity_impl;

use crate::function::Value;
use crate::instruction::{Flags, Op};
use crate::intern::Name;
use crate::metadata::Metadata;
use crate::module::{GlobalId, Module};
use crate::types::{Type, TypeKind};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Const(u32);
entity_impl!(Const, "const");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstKind {
    /// An integer whose unsigned value fits in 128 bits, with the bits above its width clear.
    Int(u128),
    /// Any other integer, least significant word first.
    WideInt(Box<[u64]>),
    /// The bit pattern in the constant's own format.
    Float(u128),
    /// `null`, `none`, or `zeroinitializer` of a vector or aggregate. Never a scalar number.
    Zero,
    Undef,
    Poison,
    /// The members of a struct, array or vector.
    Aggregate(Box<[Const]>),
    /// An array of `i8`.
    Bytes(Box<[u8]>),
    Global(GlobalId),
    Expr {
        op: Op,
        flags: Flags,
        operands: Box<[Const]>,
    },
    InlineAsm(Box<InlineAsm>),
    BlockAddress {
        function: GlobalId,
        block: Name,
    },
    /// A call's `metadata` operand.
    Metadata(Metadata),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct InlineAsm {
    pub text: String,
    pub constraints: String,
    pub side_effects: bool,
    pub align_stack: bool,
    pub intel_dialect: bool,
    pub unwind: bool,
}

impl Module {
    pub fn constant(&mut self, ty: Type, kind: ConstKind) -> Const {
        self.constants.intern((ty, kind))
    }

    pub fn const_type(&self, constant: Const) -> Type {
        self.constants.get(constant).0
    }

    pub fn const_kind(&self, constant: Const) -> &ConstKind {
        &self.constants.get(constant).1
    }

    /// An integer, or a vector of one repeated; `value` is sign-extended or truncated to the width.
    pub fn int(&mut self, ty: Type, value: i128) -> Value {
        let element = self.types.scalar(ty);
        let bits = self.types.bits(element) as u32;
        let kind = if bits <= 128 || value >= 0 {
            ConstKind::Int(value as u128 & u128::MAX >> 128u32.saturating_sub(bits.max(1)))
        } else {
            let mut words = vec![u64::MAX; bits.div_ceil(64) as usize];
            (words[0], words[1]) = (value as u64, (value >> 64) as u64);
            words[(bits as usize - 1) / 64] >>= bits.wrapping_neg() % 64;
            ConstKind::WideInt(words.into())
        };
        let scalar = self.constant(element, kind);
        self.splat(ty, scalar).into()
    }

    pub fn boolean(&mut self, value: bool) -> Value {
        self.int(Type::I1, value.into())
    }

    /// A float from its bit pattern, or a vector of one repeated.
    pub fn float(&mut self, ty: Type, bits: u128) -> Value {
        let scalar = self.constant(self.types.scalar(ty), ConstKind::Float(bits));
        self.splat(ty, scalar).into()
    }

    /// The all-zero value of any type.
    pub fn zero(&mut self, ty: Type) -> Value {
        let kind = match self.types[ty] {
            TypeKind::Int(_) => ConstKind::Int(0),
            TypeKind::Float(_) => ConstKind::Float(0),
            _ => ConstKind::Zero,
        };
        self.constant(ty, kind).into()
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.constant(ty, ConstKind::Poison).into()
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.constant(ty, ConstKind::Undef).into()
    }

    /// `scalar` in every lane if `ty` is a vector, else `scalar` itself.
    pub fn splat(&mut self, ty: Type, scalar: Const) -> Const {
        match (self.types.vector_len(ty), self.const_kind(scalar)) {
            (None, _) => scalar,
            (_, ConstKind::Int(0) | ConstKind::Float(0) | ConstKind::Zero) => self.constant(ty, ConstKind::Zero),
            (Some(len), _) => self.constant(ty, ConstKind::Aggregate(vec![scalar; len as usize].into())),
        }
    }

    pub fn global_address(&mut self, global: GlobalId) -> Value {
        let ty = self.types.pointer(self.globals[global].address_space);
        self.constant(ty, ConstKind::Global(global)).into()
    }

    /// What kind of constant a value is, if it is one.
    pub fn as_const(&self, value: Value) -> Option<&ConstKind> {
        match value {
            Value::Const(constant) => Some(self.const_kind(constant)),
            _ => None,
        }
    }

    /// The unsigned value of an integer constant, or of a vector that repeats one.
    pub fn as_uint(&self, value: Value) -> Option<u128> {
        let Value::Const(constant) = value else { return None };
        let ty = self.const_type(constant);
        self.types.int_bits(self.types.scalar(ty))?;
        match self.const_kind(constant) {
            ConstKind::Int(bits) => Some(*bits),
            ConstKind::Zero => Some(0),
            ConstKind::Aggregate(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => {
                self.as_uint((*lanes.first()?).into())
            }
            _ => None,
        }
    }

    /// As [`Self::as_uint`], read as signed.
    pub fn as_int(&self, value: Value) -> Option<i128> {
        let Value::Const(constant) = value else { return None };
        let unsigned = self.as_uint(value)?;
        match 128u32.checked_sub(self.types.int_bits(self.types.scalar(self.const_type(constant)))?) {
            Some(spare) => Some((unsigned << spare) as i128 >> spare),
            None => unsigned.try_into().ok(),
        }
    }

    pub fn is_undef_or_poison(&self, value: Value) -> bool {
        matches!(self.as_const(value), Some(ConstKind::Undef | ConstKind::Poison))
    }
}
