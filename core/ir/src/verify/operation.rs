//! The types and flags that each operation takes, in an instruction or a constant expression alike.

use rustc_hash::FxHashSet;

use super::{Check, require};
use crate::constants::ConstKind;
use crate::function::Value;
use crate::instruction::{BinaryOp, CastOp, Flags, Op};
use crate::module::Module;
use crate::types::{Type, TypeKind};

pub(crate) struct Operation<'a> {
    pub module: &'a Module,
    pub op: &'a Op,
    pub flags: Flags,
    /// The type of the result.
    pub ty: Type,
    pub values: &'a [Value],
    /// The type of each value.
    pub types: &'a [Type],
}

impl Operation<'_> {
    pub fn check(&self) -> Check {
        self.operands()?;
        let misplaced = self.flags - self.allowed_flags();
        if misplaced.is_empty() {
            return Ok(());
        }
        match Flags::KEYWORDS.iter().find(|(_, flag)| misplaced.contains(*flag)) {
            Some((word, _)) => Err(format!("this '{}' cannot have the flag '{word}'", self.op.keyword())),
            None => Ok(()),
        }
    }

    /// `fault` follows the opcode, and the type that was found follows it.
    pub(super) fn wants(&self, condition: bool, fault: &str, found: Type) -> Check {
        if condition {
            return Ok(());
        }
        Err(format!("'{}' {fault}, not {}", self.op.keyword(), self.module.type_text(found)))
    }

    pub(super) fn same(&self, what: &str, wanted: Type, found: Type) -> Check {
        if wanted == found {
            return Ok(());
        }
        self.wants(false, &format!("needs {what} of type {}", self.module.type_text(wanted)), found)
    }

    pub(super) fn is_int(&self, ty: Type) -> bool {
        self.module.types.int_bits(self.module.types.scalar(ty)).is_some()
    }

    pub(super) fn is_float(&self, ty: Type) -> bool {
        self.module.types.float_kind(self.module.types.scalar(ty)).is_some()
    }

    pub(super) fn is_pointer(&self, ty: Type) -> bool {
        self.module.types.address_space(ty).is_some()
    }

    /// `None` for a scalar.
    pub(super) fn shape(&self, ty: Type) -> Option<(u32, bool)> {
        if let TypeKind::Vector { len, scalable, .. } = self.module.types[ty] { Some((len, scalable)) } else { None }
    }

    fn is_mask_for(&self, mask: Type, ty: Type) -> bool {
        self.module.types.scalar(mask) == Type::I1 && self.shape(mask) == self.shape(ty)
    }

    fn operands(&self) -> Check {
        let (types, ty) = (&self.module.types, self.ty);
        match (self.op, self.types) {
            (Op::Binary(op), &[left, right]) => {
                self.wants(op.is_float() || self.is_int(left), "needs integers", left)?;
                self.wants(!op.is_float() || self.is_float(left), "needs floats", left)?;
                self.same("a second operand", left, right).and(self.same("a result", left, ty))
            }
            (Op::FNeg, &[value]) => {
                self.wants(self.is_float(value), "needs a float", value).and(self.same("a result", value, ty))
            }
            (Op::Freeze, &[value]) => {
                self.wants(types.is_sized(value), "needs data", value).and(self.same("a result", value, ty))
            }
            (Op::Cast(op), &[from]) => self.cast(*op, from),
            (Op::ICmp(_), &[left, right]) => {
                self.wants(self.is_int(left) || self.is_pointer(left), "needs integers or pointers", left)?;
                self.comparison(left, right)
            }
            (Op::FCmp(_), &[left, right]) => {
                self.wants(self.is_float(left), "needs floats", left).and(self.comparison(left, right))
            }
            (Op::Select, &[condition, if_true, if_false]) => {
                self.wants(
                    condition == Type::I1 || self.is_mask_for(condition, if_true),
                    "needs an i1 condition",
                    condition,
                )?;
                self.wants(!matches!(ty, Type::TOKEN | Type::METADATA), "needs data", ty)?;
                self.same("a third operand", if_true, if_false).and(self.same("a result", if_true, ty))
            }
            (Op::Phi, incoming) => {
                self.wants(!matches!(ty, Type::TOKEN | Type::METADATA | Type::VOID), "needs data", ty)?;
                incoming.iter().try_for_each(|&value| self.same("values", ty, value))
            }
            (Op::ExtractElement, &[vector, index]) => self.element(vector, ty, index),
            (Op::InsertElement, &[vector, element, index]) => {
                self.element(vector, element, index).and(self.same("a result", vector, ty))
            }
            (Op::ShuffleVector(mask), &[first, second]) => self.shuffle(mask, first, second),
            (Op::ExtractValue(indices), &[aggregate]) => self.same("a result", self.member(aggregate, indices)?, ty),
            (Op::InsertValue(indices), &[aggregate, member]) => self
                .same("a member", self.member(aggregate, indices)?, member)
                .and(self.same("a result", aggregate, ty)),
            (Op::Br, &[condition]) => self.same("a condition", Type::I1, condition),
            (Op::Switch, &[value, ref cases @ ..]) => self.switch(value, cases),
            (Op::IndirectBr | Op::VaArg, &[pointer]) => self.pointer(pointer),
            (Op::Br | Op::Unreachable, []) | (Op::Ret, [] | [_]) | (Op::Resume, [_]) | (Op::LandingPad { .. }, _) => {
                Ok(())
            }
            (Op::Call(_) | Op::Invoke(_) | Op::CallBr(_), [.., callee]) => self.pointer(*callee),
            (Op::Funclet(_), [_, ..]) => Ok(()),
            _ => self.memory_operands(),
        }
    }

    fn comparison(&self, left: Type, right: Type) -> Check {
        self.same("a second operand", left, right)?;
        self.wants(self.is_mask_for(self.ty, left), "gives i1 for each lane", self.ty)
    }

    fn cast(&self, op: CastOp, from: Type) -> Check {
        let (types, to) = (&self.module.types, self.ty);
        let (ints, floats) = (self.is_int(from) && self.is_int(to), self.is_float(from) && self.is_float(to));
        let spaces = (types.address_space(from), types.address_space(to));
        let narrows = |wide, narrow| types.bits(wide) > types.bits(narrow);
        let is_valid = match op {
            CastOp::Trunc => ints && narrows(from, to),
            CastOp::ZExt | CastOp::SExt => ints && narrows(to, from),
            CastOp::FpTrunc => floats && narrows(from, to),
            CastOp::FpExt => floats && narrows(to, from),
            CastOp::FpToUi | CastOp::FpToSi => self.is_float(from) && self.is_int(to),
            CastOp::UiToFp | CastOp::SiToFp => self.is_int(from) && self.is_float(to),
            CastOp::PtrToInt | CastOp::PtrToAddr => self.is_pointer(from) && self.is_int(to),
            CastOp::IntToPtr => self.is_int(from) && self.is_pointer(to),
            CastOp::AddrSpaceCast => matches!(spaces, (Some(from), Some(to)) if from != to),
            CastOp::Bitcast => {
                let is_plain = |ty| self.is_int(ty) || self.is_float(ty) || self.is_pointer(ty);
                is_plain(from) && is_plain(to) && spaces.0 == spaces.1 && types.bits(from) == types.bits(to)
            }
        };
        if is_valid && (op == CastOp::Bitcast || self.shape(from) == self.shape(to)) {
            return Ok(());
        }
        Err(format!(
            "'{}' cannot turn {} into {}",
            op.keyword(),
            self.module.type_text(from),
            self.module.type_text(to)
        ))
    }

    fn element(&self, vector: Type, element: Type, index: Type) -> Check {
        self.wants(self.shape(vector).is_some(), "needs a vector", vector)?;
        self.wants(self.module.types.int_bits(index).is_some(), "needs an integer index", index)?;
        self.same("an element", self.module.types.scalar(vector), element)
    }

    fn shuffle(&self, mask: &[Option<u32>], first: Type, second: Type) -> Check {
        let types = &self.module.types;
        let Some(lanes) = types.vector_len(first) else { return self.wants(false, "needs vectors", first) };
        self.same("a second operand", first, second)?;
        require(mask.iter().flatten().all(|&lane| lane < 2 * lanes), "the mask names a lane that neither vector has")?;
        let fits = types.scalar(self.ty) == types.scalar(first) && types.vector_len(self.ty) == Some(mask.len() as u32);
        self.wants(fits, "gives one lane for each in its mask", self.ty)
    }

    fn member(&self, aggregate: Type, indices: &[u32]) -> Result<Type, String> {
        let types = &self.module.types;
        require(!indices.is_empty(), "a member needs an index")?;
        indices.iter().try_fold(aggregate, |ty, &index| {
            self.wants(types.is_aggregate(ty), "needs a struct or an array", ty)?;
            let member = types.member(ty, index.into()).filter(|_| types.member_count(ty) > Some(index.into()));
            member.ok_or_else(|| format!("{} has no member {index}", self.module.type_text(ty)))
        })
    }

    fn switch(&self, value: Type, cases: &[Type]) -> Check {
        self.wants(self.module.types.int_bits(value).is_some(), "needs an integer", value)?;
        let mut seen = FxHashSet::default();
        cases.iter().zip(&self.values[1..]).try_for_each(|(&ty, &case)| {
            self.same("cases", value, ty)?;
            match (case, self.module.as_const(case)) {
                (Value::Const(constant), Some(ConstKind::Int(_) | ConstKind::WideInt(_))) => {
                    match seen.insert(constant) {
                        true => Ok(()),
                        false => Err(format!("the case {} appears twice", self.module.const_text(constant))),
                    }
                }
                _ => Err("a case must be a number".to_owned()),
            }
        })
    }

    fn allowed_flags(&self) -> Flags {
        use BinaryOp::*;
        match self.op {
            Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => Flags::NUW | Flags::NSW,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Op::Binary(Or) => Flags::DISJOINT,
            Op::Cast(CastOp::ZExt) => Flags::NNEG,
            Op::Cast(CastOp::UiToFp) => Flags::NNEG | Flags::FAST,
            Op::ICmp(_) => Flags::SAMESIGN,
            Op::GetElementPtr { .. } => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            Op::Binary(FAdd | FSub | FMul | FDiv | FRem) | Op::FNeg | Op::FCmp(_) => Flags::FAST,
            Op::Cast(CastOp::FpTrunc | CastOp::FpExt | CastOp::SiToFp) => Flags::FAST,
            Op::Phi | Op::Select | Op::Call(_) if self.is_float(self.ty) || self.module.types.is_aggregate(self.ty) => {
                Flags::FAST
            }
            _ => Flags::empty(),
        }
    }
}
