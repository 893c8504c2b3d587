//! `amdgpu-waterfall`: the hardware reads a callee's address, its `inreg` arguments and a buffer's descriptor from scalar
//! registers. Where lanes disagree on one, a loop serves the lanes that agree with the first active lane, until none is
//! left. Of a buffer fat pointer only the resource must agree.

use wavelens_analysis::Uniformity;
use wavelens_ir::address_space::BUFFER_FAT_POINTER;
use wavelens_ir::{
    BinaryOp, Builder, Bundle, ConstKind, Function, Inst, InstId, IntPredicate, Intrinsic, Module, Op, Position, Type,
    Value,
};
use wavelens_model::Scope;

use crate::memory_intrinsics::Transfer;
use crate::{PassContext, PassResult, edit};

/// The words of a buffer fat pointer that lie below its resource.
const FAT_OFFSET_WORDS: u64 = 1;

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    let mut calls: Vec<(InstId, Vec<usize>)> = function
        .all_insts()
        .map(|inst| (inst, scalar_operands(context.module, function, &function[inst])))
        .filter(|(_, operands)| !operands.is_empty())
        .collect();
    if calls.is_empty() {
        return Ok(false);
    }
    let uniformity =
        Uniformity::of_lanes(context.module, function, context.subtarget, context.options.uniformity_precision);
    calls.retain_mut(|(call, operands)| {
        let module = &*context.module;
        operands.retain(|&index| {
            let operand = function[*call].operand(index);
            if is_accessed_fat_pointer(module, function, &function[*call], index) {
                return uniformity.uniform_origin(module, function, operand, function.block_of(*call)).is_none();
            }
            let has_bits = module.types.store_size(function.type_of(module, operand)) > 0;
            has_bits && uniformity.use_scope(function, *call, index) == Scope::Divergent
        });
        !operands.is_empty()
    });
    let makes_token = |inst| function[inst].ty == Type::TOKEN;
    let is_controlled = function.all_insts().any(makes_token);
    // From the end, so that splitting a block moves each instruction once.
    for (call, operands) in calls.iter().rev() {
        wrap(context.module, function, *call, operands, is_controlled);
        context.remarks.applied("waterfall", &[*call], || {
            "An operand that must be scalar is divergent, so a loop runs this once for each of its values.".into()
        });
    }
    Ok(!calls.is_empty())
}

/// Whether selection reads some operand from a scalar register, whatever its uniformity.
pub fn reads_scalar_operand(module: &Module, function: &Function, inst: &Inst) -> bool {
    let is_assembly = matches!(inst.callee().and_then(|it| module.as_const(it)), Some(ConstKind::InlineAsm(_)));
    let is_scalar_load = module.intrinsic(inst) == Some(Intrinsic::ScalarBufferLoad);
    is_assembly || is_scalar_load || !scalar_operands(module, function, inst).is_empty()
}

/// Whether this operand is a buffer fat pointer that the instruction reaches memory through.
fn is_accessed_fat_pointer(module: &Module, function: &Function, inst: &Inst, index: usize) -> bool {
    let is_accessed = match inst.op {
        Op::Load(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => index == 0,
        Op::Store(_) => index == 1,
        Op::Call(_) => {
            matches!(module.intrinsic(inst), Some(Intrinsic::LoadToLds | Intrinsic::LoadToLdsAsync))
                || Transfer::of(module, inst).is_some()
        }
        _ => false,
    };
    is_accessed && module.types.address_space(function.type_of(module, inst.operand(index))) == Some(BUFFER_FAT_POINTER)
}

/// The operands of a call or an access that must be the same in all its lanes.
fn scalar_operands(module: &Module, function: &Function, inst: &Inst) -> Vec<usize> {
    use Intrinsic::*;
    let is_call = matches!(inst.op, Op::Call(_));
    if !is_call && inst.pointer().is_none() {
        return Vec::new();
    }
    let may_be_accessed = 0..inst.operands().len().min(2);
    let fat: Vec<usize> =
        may_be_accessed.filter(|&index| is_accessed_fat_pointer(module, function, inst, index)).collect();
    if !fat.is_empty() || !is_call {
        return fat;
    }
    match module.intrinsic(inst) {
        Some(Buffer(buffer)) => return vec![buffer.operands().resource, buffer.operands().scalar_offset],
        Some(
            RawToLds | RawToLdsAsync | RawPtrToLds | RawPtrToLdsAsync | StructToLds | StructToLdsAsync | StructPtrToLds
            | StructPtrToLdsAsync,
        ) => return vec![0, inst.arguments().len() - 3],
        _ => {}
    }
    let callee = inst.callee().and_then(|callee| module.as_const(callee));
    if module.intrinsic(inst).is_some() || matches!(callee, Some(ConstKind::InlineAsm(_))) {
        return Vec::new();
    }
    let inreg = (0..inst.arguments().len()).filter(|&index| module.passes_inreg(inst, index));
    inreg.chain(callee.is_none().then(|| inst.operands().len() - 1)).collect()
}

/// `is_controlled` says that the function has convergence tokens, so that every convergent call needs one.
fn wrap(module: &mut Module, function: &mut Function, call: InstId, operands: &[usize], is_controlled: bool) {
    let (before, ty) = (function.block_of(call), function[call].ty);
    let done = edit::split_before_call(module, function, call, "waterfall.end");
    let [header, body, latch] = ["waterfall", "waterfall.body", "waterfall.next"]
        .map(|name| function.add_block(Some(module.name(name)), Some(done)));
    let mut builder = Builder::at(module, function, Position::End(before), Some(call));
    builder.jump(header);
    builder.position = Position::End(header);
    let anchor = is_controlled.then(|| builder.intrinsic(Intrinsic::ConvergenceAnchor, &[], Type::TOKEN, &[]));
    let mut agreements = Vec::new();
    for &index in operands {
        let operand = builder.function[call].operand(index);
        let first = if is_accessed_fat_pointer(builder.module, builder.function, &builder.function[call], index) {
            let frozen = builder.value(Op::Freeze, builder.type_of(operand), &[operand]);
            first_words(&mut builder, frozen, FAT_OFFSET_WORDS, &mut agreements)
        } else {
            first_lane(&mut builder, operand, &mut agreements)
        };
        builder.function.set_operand(call, index, first);
    }
    if let Some(anchor) = anchor {
        let is_read =
            |&inst: &InstId| builder.module.intrinsic(&builder.function[inst]) == Some(Intrinsic::ReadFirstLane);
        for read in builder.function.insts(header).filter(is_read).collect::<Vec<_>>() {
            add_token(&mut builder, read, anchor);
        }
        let is_token = |&operand: &Value| builder.type_of(operand) == Type::TOKEN;
        if let Some(index) = builder.function[call].operands().iter().position(is_token) {
            builder.function.set_operand(call, index, anchor);
        }
    }
    let agrees = agreements[1..].iter().fold(agreements[0], |all, &word| builder.binary(BinaryOp::And, all, word));
    builder.branch(agrees, body, latch);
    builder.function.move_to(call, Position::End(body));
    if let Op::Call(site) = &mut builder.function[call].op {
        site.tail = None;
    }
    builder.position = Position::End(body);
    builder.jump(latch);
    builder.position = Position::End(latch);
    if !builder.function.users(call).is_empty() {
        let (phi, poison) = (builder.phi(ty), builder.module.poison(ty));
        builder.function.replace_all_uses(call, phi.into());
        edit::set_incoming(builder.function, phi, [(header, poison), (body, call.into())]);
    }
    builder.branch(agrees, done, header);
}

fn add_token(builder: &mut Builder, call: InstId, token: Value) {
    let mut operands = builder.function[call].operands().to_vec();
    operands.insert(operands.len() - 1, token);
    builder.function.set_operands(call, &operands);
    if let Op::Call(site) = &mut builder.function[call].op {
        site.bundles.push(Bundle { tag: builder.module.name("convergencectrl"), len: 1 });
    }
}

/// The first active lane's value. Adds, for each word of it, whether this lane has the same.
fn first_lane(builder: &mut Builder, value: Value, agreements: &mut Vec<Value>) -> Value {
    let ty = builder.type_of(value);
    if builder.module.types.is_aggregate(ty) {
        let mut first = builder.module.poison(ty);
        for index in 0..builder.module.types.member_count(ty).unwrap_or(0) {
            let Some(member_type) = builder.module.types.member(ty, index) else { break };
            let member = builder.value(Op::ExtractValue([index as u32].into_iter().collect()), member_type, &[value]);
            let member = first_lane(builder, member, agreements);
            first = builder.value(Op::InsertValue([index as u32].into_iter().collect()), ty, &[first, member]);
        }
        return first;
    }
    // Poison would equal nothing, and the loop would never end.
    let frozen = builder.value(Op::Freeze, ty, &[value]);
    let bits = builder.module.types.bits(ty) as u32;
    if bits.is_multiple_of(32) {
        return first_words(builder, frozen, 0, agreements);
    }
    let [exact, padded] = [bits, bits.next_multiple_of(32)].map(|bits| builder.module.types.int(bits));
    let number = edit::reinterpret(builder, frozen, exact);
    let number = edit::resize(builder, number, padded);
    let first = first_words(builder, number, 0, agreements);
    let first = edit::resize(builder, first, exact);
    edit::reinterpret(builder, first, ty)
}

/// The same for a frozen number, pointer or vector of whole words. Each lane keeps the lowest `own` of them.
fn first_words(builder: &mut Builder, value: Value, own: u64, agreements: &mut Vec<Value>) -> Value {
    let ty = builder.type_of(value);
    let count = builder.module.types.bits(ty) / 32;
    let words_type = builder.module.types.vector(Type::I32, count as u32);
    let words = edit::reinterpret(builder, value, words_type);
    let mut first = if own == 0 { builder.module.poison(words_type) } else { words };
    for lane in own..count {
        let word = edit::extract_lane(builder, words, lane);
        let shared = builder.intrinsic(Intrinsic::ReadFirstLane, &[Type::I32], Type::I32, &[word]);
        agreements.push(builder.icmp(IntPredicate::Eq, word, shared));
        first = edit::insert_lane(builder, first, shared, lane);
    }
    edit::reinterpret(builder, first, ty)
}
