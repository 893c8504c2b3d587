//! Follows the address of a stack variable to everything that is done with it.

use wavelens_analysis::Address;
use wavelens_ir::{CastOp, Function, InstId, Intrinsic, Module, Op, Type, TypeKind, Types, Value};

use crate::edit;
use crate::memory_intrinsics::Transfer;

#[derive(Clone, Copy)]
pub enum Kind {
    /// A load or store of this type.
    Typed(Type),
    Transfer(Transfer),
    /// The start or end of the variable's lifetime.
    Lifetime,
}

#[derive(Clone, Copy)]
pub struct Touch {
    pub inst: InstId,
    pub pointer: Value,
    pub kind: Kind,
    /// `None` if it depends on a variable.
    pub offset: Option<u64>,
    pub size: u64,
}

pub struct Uses {
    pub size: u64,
    pub touches: Vec<Touch>,
    /// The casts and address computations on the way, each after its input.
    pub derived: Vec<InstId>,
}

/// Why a variable stays in memory.
pub struct Refusal {
    pub rule: &'static str,
    pub inst: InstId,
    pub message: &'static str,
}

pub fn size_of(module: &Module, function: &Function, alloca: InstId) -> Option<u64> {
    let Op::Alloca { allocated, .. } = function[alloca].op else { return None };
    let count = function[alloca].operands().first().map_or(Some(1), |&count| module.as_uint(count))?;
    let is_scalable = matches!(module.types[allocated], TypeKind::Vector { scalable: true, .. });
    module.types.alloc_size(allocated).checked_mul(count.try_into().ok()?).filter(|_| !is_scalable)
}

pub fn trace(module: &Module, function: &Function, alloca: InstId) -> Result<Uses, Refusal> {
    let refuse = |rule, inst, message| Err(Refusal { rule, inst, message });
    let Some(size) = size_of(module, function, alloca).filter(|_| edit::is_static_alloca(function, alloca)) else {
        return refuse("dynamic", alloca, "The variable is allocated at run time.");
    };
    let mut uses = Uses { size, touches: Vec::new(), derived: Vec::new() };
    let mut pending = vec![(Value::Inst(alloca), Some(0i64))];
    while let Some((pointer, offset)) = pending.pop() {
        for &user in function.users(pointer) {
            let inst = &function[user];
            let typed = |ty| (Kind::Typed(ty), module.types.store_size(ty));
            let (kind, size) = match inst.op {
                Op::Cast(CastOp::AddrSpaceCast | CastOp::Bitcast) | Op::GetElementPtr { .. }
                    if matches!(module.types[inst.ty], TypeKind::Pointer(_)) =>
                {
                    let step = if let Op::Cast(_) = inst.op { Some(0) } else { constant_step(module, function, user) };
                    pending.push((user.into(), offset.zip(step).and_then(|(offset, step)| offset.checked_add(step))));
                    uses.derived.push(user);
                    continue;
                }
                Op::Load(access) | Op::Store(access) if access.volatile => {
                    return refuse("volatile", user, "A volatile access must reach memory.");
                }
                Op::Load(_) => typed(inst.ty),
                Op::Store(_) if inst.operand(0) != pointer => typed(function.type_of(module, inst.operand(0))),
                _ if matches!(module.intrinsic(inst), Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)) => {
                    (Kind::Lifetime, 0)
                }
                _ => match Transfer::of(module, inst).filter(|transfer| !transfer.volatile) {
                    Some(transfer) => match module.as_uint(transfer.length).and_then(|length| length.try_into().ok()) {
                        Some(length) => (Kind::Transfer(transfer), length),
                        None => {
                            return refuse("variable-length", user, "It is copied or filled with a variable length.");
                        }
                    },
                    None => return refuse("escapes", user, "Its address is used for more than loading and storing."),
                },
            };
            let is_inside = |offset: &u64| offset.checked_add(size).is_some_and(|end| end <= uses.size);
            let inside = offset.and_then(|offset| u64::try_from(offset).ok()).filter(is_inside);
            if offset.is_some() && inside.is_none() {
                return refuse("out-of-bounds", user, "An access lies outside the variable.");
            }
            uses.touches.push(Touch { inst: user, pointer, kind, offset: inside, size });
        }
    }
    Ok(uses)
}

/// What a `getelementptr` adds to its base, if that is constant.
fn constant_step(module: &Module, function: &Function, gep: InstId) -> Option<i64> {
    if !function[gep].operands()[1..].iter().all(|index| index.is_const()) {
        return None;
    }
    let [whole, base] = [gep.into(), function[gep].operand(0)].map(|pointer| Address::of(module, function, pointer));
    (whole.base == base.base && whole.terms == base.terms).then(|| whole.offset.wrapping_sub(base.offset))
}

/// A member of an aggregate that is not one itself.
pub struct Leaf {
    pub path: Vec<u32>,
    pub offset: u64,
    pub ty: Type,
}

/// The leaves of a type in order, unless there are more than `most`.
pub fn leaves(types: &Types, ty: Type, most: usize) -> Option<Vec<Leaf>> {
    let (mut found, mut pending) = (Vec::new(), vec![Leaf { path: Vec::new(), offset: 0, ty }]);
    let mut budget = most as u64 * 4;
    while let Some(node) = pending.pop() {
        if !types.is_aggregate(node.ty) {
            found.push(node);
            continue;
        }
        let count = types.member_count(node.ty)?;
        budget = budget.checked_sub(count)?;
        for index in (0..count).rev() {
            let ty = types.member(node.ty, index)?;
            let within = match types[node.ty] {
                TypeKind::Array { .. } => index.checked_mul(types.alloc_size(ty))?,
                _ => types.field_offset(node.ty, index as usize),
            };
            let path = [&node.path[..], &[index as u32]].concat();
            pending.push(Leaf { path, offset: node.offset.checked_add(within)?, ty });
        }
    }
    (found.len() <= most).then_some(found)
}
