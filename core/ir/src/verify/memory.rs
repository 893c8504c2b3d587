//! The operands of the operations that address or touch memory.

use super::{Check, Operation, require};
use crate::instruction::{Access, AtomicOp, Op, Ordering};
use crate::types::{Type, TypeKind};

impl Operation<'_> {
    pub(super) fn memory_operands(&self) -> Check {
        use Ordering::*;
        let (types, ty) = (&self.module.types, self.ty);
        match (self.op, self.types) {
            (Op::GetElementPtr { source }, &[base, ref indices @ ..]) => self.element_pointer(*source, base, indices),
            (Op::Alloca { allocated, .. }, count @ ([] | [_])) => {
                self.wants(types.is_sized(*allocated), "needs a type with a size", *allocated)?;
                count.iter().try_for_each(|&count| {
                    self.wants(types.int_bits(count).is_some(), "needs an integer count", count)
                })?;
                self.pointer(ty)
            }
            (Op::Load(access), &[pointer]) => self.access(access, pointer, ty, &[Release, AcqRel]),
            (Op::Store(access), &[value, pointer]) => self.access(access, pointer, value, &[Acquire, AcqRel]),
            (Op::AtomicRmw(op, access), &[pointer, value]) => {
                use AtomicOp::*;
                match op {
                    Xchg => self.wants(self.shape(value).is_none(), "needs a scalar", value)?,
                    FAdd | FSub | FMax | FMin | FMaximum | FMinimum => {
                        self.wants(self.is_float(value), "needs a float", value)?
                    }
                    _ => self.wants(types.int_bits(value).is_some(), "needs an integer", value)?,
                }
                self.access(access, pointer, value, &[Unordered]).and(self.same("a result", value, ty))
            }
            (Op::CmpXchg { access, failure, .. }, &[pointer, expected, replacement]) => {
                let is_word = matches!(types[expected], TypeKind::Int(_) | TypeKind::Pointer(_));
                self.wants(is_word, "needs an integer or a pointer", expected)?;
                self.same("a replacement", expected, replacement)?;
                self.wants(types.fields(ty) == Some((&[expected, Type::I1], false)), "gives its value and an i1", ty)?;
                self.ordering(Some(*failure), &[Unordered, Release, AcqRel])?;
                self.access(access, pointer, expected, &[Unordered])
            }
            (Op::Fence(access), []) => self.ordering(access.ordering, &[Unordered, Monotonic]),
            _ => Err(format!("'{}' cannot have {} operands", self.op.keyword(), self.types.len())),
        }
    }

    pub(super) fn pointer(&self, ty: Type) -> Check {
        self.wants(matches!(self.module.types[ty], TypeKind::Pointer(_)), "needs a pointer", ty)
    }

    fn ordering(&self, ordering: Option<Ordering>, forbidden: &[Ordering]) -> Check {
        match ordering.filter(|ordering| forbidden.contains(ordering)) {
            Some(ordering) => {
                Err(format!("'{}' cannot have the ordering '{}' here", self.op.keyword(), ordering.keyword()))
            }
            None => Ok(()),
        }
    }

    fn access(&self, access: &Access, pointer: Type, value: Type, forbidden: &[Ordering]) -> Check {
        let types = &self.module.types;
        self.pointer(pointer)?;
        self.wants(types.is_sized(value), "needs a type with a size", value)?;
        if access.ordering.is_none() {
            return Ok(());
        }
        let is_whole = !types.is_aggregate(value) && types.bits(value) >= 8 && types.bits(value).is_power_of_two();
        self.wants(is_whole, "is atomic only for numbers and pointers of 1, 2, 4 or more whole bytes", value)?;
        self.ordering(access.ordering, forbidden)
    }

    fn element_pointer(&self, source: Type, base: Type, indices: &[Type]) -> Check {
        let types = &self.module.types;
        self.wants(self.is_pointer(base), "needs a pointer", base)?;
        self.same("a result", types.scalar(base), types.scalar(self.ty))?;
        let mut shapes = self.types.iter().filter_map(|&ty| self.shape(ty));
        require(
            shapes.next() == self.shape(self.ty) && shapes.all(|shape| Some(shape) == self.shape(self.ty)),
            "the vectors of an address must all have the same number of lanes",
        )?;
        let mut inside = source;
        for (position, (&ty, &index)) in indices.iter().zip(&self.values[1..]).enumerate() {
            self.wants(self.is_int(ty), "needs integer indices", ty)?;
            if position == 0 {
                continue;
            }
            let field = self.module.as_uint(index).filter(|_| types.scalar(ty) == Type::I32);
            require(
                field.is_some() || types.fields(inside).is_none(),
                "the index of a struct's field must be an i32 constant",
            )?;
            let field = field.unwrap_or(0) as u64;
            inside = types.member(inside, field).ok_or_else(|| match types[inside] {
                TypeKind::NamedStruct(_) if !types.named.contains_key(&inside) => {
                    format!("the type {} is not defined", self.module.type_text(inside))
                }
                _ => format!("{} has no member {field}", self.module.type_text(inside)),
            })?;
        }
        Ok(())
    }
}
