//! `loop-reduce`: an address or a product that changes by the same amount in each iteration becomes a phi and an
//! addition.
//!
//! Only divergent values are reduced. There an address saves an extension and a 64-bit shift in every iteration, and a
//! product an instruction that runs at a quarter of the rate. The scalar unit would gain little for its registers.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;
use wavelens_analysis::Uniformity;
use wavelens_ir::address_space::{CONSTANT, GLOBAL};
use wavelens_ir::{BinaryOp, Builder, CastOp, Flags, Function, InstId, Module, Op, Position, Type, Value};

use super::recurrence::{Loop, Recurrence};
use crate::{PassContext, PassResult, edit};

/// Each new phi holds registers through the whole loop. If a loop would need more than these, it gets none.
const MOST_PHIS: usize = 4;

/// An instruction that a phi can replace.
struct Candidate {
    inst: InstId,
    recurrence: Recurrence,
    /// For an address, the index without the constant that is added to it last, and that constant.
    index: Option<(Value, i128)>,
}

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    if function.blocks().all(|block| function.phis(block).next().is_none()) {
        return Ok(false);
    }
    let cycles = function.cycles();
    let module = &*context.module;
    let precision = context.options.uniformity_precision;
    let uniformity = LazyCell::new(|| Uniformity::of_lanes(module, function, context.subtarget, precision));
    let mut plans = Vec::new();
    // An inner loop runs most often, and its registers are held for the shortest time.
    for cycle in cycles.iter().filter(|&cycle| cycles.children(cycle).is_empty()) {
        let Some(own) = Loop::new(function, &cycles, cycle) else { continue };
        let insts = cycles.blocks(cycle).iter().flat_map(|&block| function.insts(block));
        let mut candidates: Vec<Candidate> = insts.filter_map(|inst| candidate(module, function, &own, inst)).collect();
        candidates.retain(|candidate| uniformity.is_divergent(candidate.inst));
        plans.push((own, candidates));
    }
    let mut changed = false;
    for (own, candidates) in plans {
        changed |= reduce(function, context, &own, candidates);
    }
    Ok(changed)
}

fn candidate(module: &Module, function: &Function, own: &Loop, id: InstId) -> Option<Candidate> {
    let inst = &function[id];
    let (value, ty, index) = match (&inst.op, inst.operands()) {
        (Op::GetElementPtr { .. }, &[base, index]) if own.is_invariant(function, base) => {
            let is_wide = matches!(module.types.address_space(inst.ty), Some(GLOBAL | CONSTANT));
            if !is_wide || module.types.vector_len(inst.ty).is_some() || !is_signed_index(module, function, index) {
                return None;
            }
            let (variable, addend) = without_addend(module, function, index);
            (variable, Type::I64, Some((variable, addend)))
        }
        (Op::Binary(BinaryOp::Mul), _) if matches!(inst.ty, Type::I32 | Type::I64) => (id.into(), inst.ty, None),
        _ => return None,
    };
    // A phi that is read after the loop would need a copy in every iteration.
    if !function.users(id).iter().all(|&user| own.holds(function, user)) {
        return None;
    }
    Some(Candidate { inst: id, recurrence: own.recurrence(module, function, value, ty)?, index })
}

/// An unsigned index is often small enough to be the 32-bit offset that a global access adds for free.
fn is_signed_index(module: &Module, function: &Function, index: Value) -> bool {
    let is_unsigned = function.definition(index).is_some_and(|inst| inst.op == Op::Cast(CastOp::ZExt));
    !is_unsigned && matches!(function.type_of(module, index), Type::I32 | Type::I64)
}

/// The accesses of an unrolled loop differ by such constants, and share one phi.
fn without_addend(module: &Module, function: &Function, mut index: Value) -> (Value, i128) {
    let mut addend = 0;
    while let Some(inst) = function.definition(index) {
        match inst.op {
            Op::Cast(CastOp::SExt) => {}
            Op::Binary(BinaryOp::Add) if inst.ty == Type::I64 || inst.flags.contains(Flags::NSW) => {
                let Some(constant) = module.as_int(inst.operand(1)) else { break };
                addend += constant;
            }
            _ => break,
        }
        index = inst.operand(0);
    }
    (index, addend)
}

fn reduce(function: &mut Function, context: &mut PassContext, own: &Loop, mut candidates: Vec<Candidate>) -> bool {
    let key = |function: &Function, candidate: &Candidate| match (&function[candidate.inst].op, candidate.index) {
        (&Op::GetElementPtr { source }, Some((index, _))) => {
            (index, Some((function[candidate.inst].operand(0), source)))
        }
        _ => (candidate.inst.into(), None),
    };
    let mut phis: FxHashMap<_, Option<Value>> = candidates.iter().map(|each| (key(function, each), None)).collect();
    if phis.len() > MOST_PHIS {
        context.remarks.refused("too-many-phis", &[candidates[0].inst], || {
            format!("The loop would need more than {MOST_PHIS} new phis, which would hold too many registers.")
        });
        return false;
    }
    // Addresses go first, since they may leave their products unused.
    wavelens_model::sort_by_key(&mut candidates, |candidate| candidate.index.is_none());
    let keys: Vec<_> = candidates.iter().map(|candidate| key(function, candidate)).collect();
    let mut replaced = Vec::new();
    for (candidate, key) in candidates.iter().zip(keys) {
        if candidate.index.is_none() {
            replaced.drain(..).for_each(|value| edit::remove_if_dead(context.module, function, value));
        }
        if !function.has_inst(candidate.inst) {
            continue;
        }
        let phi =
            *phis.entry(key).or_default().get_or_insert_with(|| add_phi(function, context.module, own, candidate));
        let mut builder = Builder::before(context.module, function, candidate.inst);
        let value = match (&builder.function[candidate.inst].op, candidate.index) {
            (op, Some((_, addend))) if addend != 0 => {
                let op = op.clone();
                let addend = builder.module.int(Type::I64, addend);
                builder.value(op, builder.type_of(phi), &[phi, addend])
            }
            _ => phi,
        };
        context.remarks.applied("recurrence", &Vec::from_iter(phi.inst().into_iter().chain([candidate.inst])), || {
            "The value changes by the same amount in each iteration, so a phi and an addition give it.".into()
        });
        function.replace_all_uses(candidate.inst, value);
        replaced.push(candidate.inst.into());
    }
    replaced.into_iter().for_each(|value| edit::remove_if_dead(context.module, function, value));
    !candidates.is_empty()
}

/// None of the new instructions has a flag: they also compute values for which the old ones never ran.
fn add_phi(function: &mut Function, module: &mut Module, own: &Loop, candidate: &Candidate) -> Value {
    let old = &function[candidate.inst];
    let (ty, base) = (old.ty, old.operand(0));
    let op = if candidate.index.is_some() { old.op.clone() } else { Op::Binary(BinaryOp::Add) };
    let before_loop = Position::Before(edit::terminator(function, own.entering));
    let mut builder = Builder::at(module, function, before_loop, Some(candidate.inst));
    let [mut start, step] =
        candidate.recurrence.expand(&mut builder, if candidate.index.is_some() { Type::I64 } else { ty });
    if candidate.index.is_some() {
        start = builder.value(op.clone(), ty, &[base, start]);
    }
    builder.position = builder.function.after_phis(own.header);
    let phi = builder.phi(ty);
    builder.named(phi.into(), "lsr.iv");
    builder.position = Position::Before(edit::terminator(builder.function, own.latch));
    let next = builder.value(op, ty, &[phi.into(), step]);
    builder.named(next, "lsr.iv.next");
    function.add_incoming(phi, own.entering, start);
    function.add_incoming(phi, own.latch, next);
    phi.into()
}
