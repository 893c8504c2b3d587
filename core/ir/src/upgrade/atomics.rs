//! The amdgcn intrinsics that became `atomicrmw`.

use crate::address_space::{FLAT, LOCAL, PRIVATE};
use crate::builder::Builder;
use crate::function::{InstId, Value};
use crate::instruction::{Access, AtomicOp, CastOp, Inst, Op, Ordering};
use crate::metadata::{Metadata, MetadataId, MetadataNode};
use crate::module::Module;
use crate::types::{FloatKind, Type, TypeKind};

pub(super) fn operation(name: &str) -> Option<AtomicOp> {
    let name = name.strip_prefix("llvm.amdgcn.")?;
    let float = ["ds.", "global.atomic.", "flat.atomic."].iter().find_map(|prefix| name.strip_prefix(prefix));
    match float.and_then(|rest| rest.split_at_checked(4)) {
        Some(("fadd", _)) => Some(AtomicOp::FAdd),
        Some(("fmin", rest)) if !rest.starts_with(".num") => Some(AtomicOp::FMin),
        Some(("fmax", rest)) if !rest.starts_with(".num") => Some(AtomicOp::FMax),
        _ if name.starts_with("atomic.inc") => Some(AtomicOp::UIncWrap),
        _ if name.starts_with("atomic.dec") => Some(AtomicOp::UDecWrap),
        _ if name.starts_with("atomic.cond.sub") => Some(AtomicOp::USubCond),
        _ if name.starts_with("atomic.csub") => Some(AtomicOp::USubSat),
        _ => None,
    }
}

/// Replaces a call whose arguments are a pointer, a value and perhaps an ordering, a scope and a volatile flag.
pub(super) fn replace_call(mut builder: Builder<'_>, call: InstId, op: AtomicOp) {
    let arguments = builder.function[call].arguments().to_vec();
    let (pointer, mut value, result) = (arguments[0], arguments[1], builder.function[call].ty);
    let constant = |index: usize| arguments.get(index).map(|&argument| builder.module.as_uint(argument));
    let ordering = match constant(2).flatten() {
        Some(2) => Ordering::Monotonic,
        Some(4) => Ordering::Acquire,
        Some(5) => Ordering::Release,
        Some(6) => Ordering::AcqRel,
        _ => Ordering::SeqCst,
    };
    let volatile = constant(4).is_some_and(|flag| flag != Some(0));

    // These intrinsics spelled a pair of bfloats as a pair of i16.
    let mut ty = result;
    if result != Type::I16 && builder.module.types.scalar(result) == Type::I16 {
        let bfloat = builder.module.types.intern(TypeKind::Float(FloatKind::BFloat));
        ty = builder.module.types.with_element(result, bfloat);
        value = builder.cast(CastOp::Bitcast, value, ty);
    }
    let space = builder.module.types.address_space(builder.type_of(pointer));
    let module = &mut *builder.module;
    let (align, scope) = (Some(module.types.store_size(ty).next_power_of_two()), Some(module.name("agent")));
    let mut atomic = Inst::new(
        Op::AtomicRmw(op, Access { align, volatile, ordering: Some(ordering), scope }),
        ty,
        &[pointer, value],
    );
    atomic.metadata =
        builder.function[call].metadata.iter().copied().filter(|(kind, _)| module.text(*kind) == "dbg").collect();
    if space != Some(LOCAL) {
        atomic.metadata.push((module.name("amdgpu.no.fine.grained.memory"), module.empty_metadata()));
        if op == AtomicOp::FAdd && ty == Type::FLOAT {
            atomic.metadata.push((module.name("amdgpu.ignore.denormal.mode"), module.empty_metadata()));
        }
    }
    if space == Some(FLAT) {
        atomic.metadata.push((module.name("noalias.addrspace"), private_range(module)));
    }
    let mut replacement: Value = builder.insert(atomic).into();
    if ty != result {
        replacement = builder.cast(CastOp::Bitcast, replacement, result);
    }
    super::intrinsics::replace_keeping_records(builder.function, call, Some(replacement));
}

fn private_range(module: &mut Module) -> MetadataId {
    let bound = |space: u32| (None, Metadata::Const(module.constant(Type::I32, crate::ConstKind::Int(space.into()))));
    let operands = [PRIVATE, PRIVATE + 1].map(bound).into();
    module.metadata.push(MetadataNode { operands, ..MetadataNode::default() })
}
