//! Spends the poison that the structurizer leaves in phis, where a value in its place saves a register or a copy.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavelens_analysis::{Cycles, DomTree, Uniformity};
use wavelens_ir::{Block, ConstKind, Function, InstId, Module, Type, Value};

use crate::{PassContext, edit};

/// How many phis are tried as stand-ins for one.
const MOST_CANDIDATES: usize = 8;
/// How many of a value's users are looked at, to see whether it outlives a copy.
const MOST_USERS: usize = 32;

/// No value becomes less uniform by this.
pub fn simplify(function: &mut Function, context: &mut PassContext, uniformity: &Uniformity) -> bool {
    let dominators = function.dominators();
    let mut copies = FxHashMap::default();
    let mut changed = false;
    for &block in uniformity.cycles().order() {
        let has_gap = |phi: InstId| {
            function[phi]
                .operands()
                .iter()
                .any(|value| context.module.is_undef_or_poison(*value) || copies.contains_key(value))
        };
        if !function.phis(block).any(has_gap) {
            continue;
        }
        for phi in function.phis(block).collect::<Vec<_>>() {
            changed |= function.has_inst(phi) && fold(function, context, uniformity, &dominators, &mut copies, phi);
        }
        changed |= share(function, context, uniformity, block);
    }
    changed
}

fn is_poison(module: &Module, value: Value) -> bool {
    module.as_const(value) == Some(&ConstKind::Poison)
}

/// Replaces a phi that has one value wherever it is defined, or notes it in `copies`.
///
/// A uniform one must go: the wave runs *both* paths, and the one that carries poison may not overwrite the scalar
/// register. A lane mask is cheaper unmerged. Any other stays if it is a single copy and ends the value's live range.
fn fold(
    function: &mut Function,
    context: &mut PassContext,
    uniformity: &Uniformity,
    dominators: &DomTree,
    copies: &mut FxHashMap<Value, Value>,
    phi: InstId,
) -> bool {
    let (operands, is_uniform) = (function[phi].operands().to_vec(), !uniformity.is_divergent(phi));
    let is_gap =
        |value| if is_uniform { context.module.is_undef_or_poison(value) } else { is_poison(context.module, value) };
    let defined = operands.iter().filter(|&&value| !is_gap(value) && value != phi.into());
    let defined: SmallVec<[Value; 4]> = defined.map(|value| *copies.get(value).unwrap_or(value)).collect();
    let Some(&value) =
        defined.first().filter(|&first| defined[..] != operands[..] && defined.iter().all(|it| it == first))
    else {
        return false;
    };
    let is_above = |inst| {
        function.has_inst(inst) && dominators.strictly_dominates(function.block_of(inst), function.block_of(phi))
    };
    if !value.inst().is_none_or(is_above) {
        return false;
    }
    let is_copy = defined.len() == 1 && !is_uniform && function[phi].ty != Type::I1;
    if is_copy && !is_used_from(function, uniformity.cycles(), value, function.block_of(phi)) {
        copies.insert(phi.into(), value);
        return false;
    }
    context.remarks.applied("undefined-entries", &[phi], || {
        "The phi has one value wherever it is defined, so that value replaces it.".into()
    });
    function.replace(phi, value);
    for operand in operands.into_iter().filter(|operand| copies.contains_key(operand)) {
        edit::remove_if_dead(context.module, function, operand);
    }
    true
}

/// Whether a value is read in `block` or in one that the wave runs after it.
fn is_used_from(function: &Function, cycles: &Cycles, value: Value, block: Block) -> bool {
    let is_later = |other: Block| cycles.position(other) >= cycles.position(block);
    function.users(value).iter().take(MOST_USERS).any(|&user| {
        if function[user].is_phi() {
            function[user].incoming().take(MOST_USERS).any(|(from, incoming)| incoming == value && is_later(from))
        } else {
            is_later(function.block_of(user))
        }
    })
}

/// A divergent phi gives way to another that agrees with it wherever it is not poison. Lanes that go round a loop and
/// lanes that leave it can then keep a variable in one register.
fn share(function: &mut Function, context: &mut PassContext, uniformity: &Uniformity, block: Block) -> bool {
    let phis: Vec<InstId> = function.phis(block).filter(|&phi| uniformity.is_divergent(phi)).collect();
    let mut with_entry: FxHashMap<(Block, Value), SmallVec<[InstId; 2]>> = FxHashMap::default();
    for &phi in &phis {
        function[phi].incoming().for_each(|entry| with_entry.entry(entry).or_default().push(phi));
    }
    let mut changed = false;
    for phi in phis {
        let entries: Vec<_> =
            function[phi].incoming().filter(|&(_, value)| !is_poison(context.module, value)).collect();
        if !(1..function[phi].operands().len().min(MOST_CANDIDATES)).contains(&entries.len()) {
            continue;
        }
        let agrees = |&other: &InstId| {
            other != phi
                && function.has_inst(other)
                && function[other].flags.is_empty()
                && entries.iter().all(|&(from, value)| function[other].incoming_from(from) == Some(value))
        };
        if let Some(other) =
            with_entry.get(&entries[0]).into_iter().flatten().copied().take(MOST_CANDIDATES).find(agrees)
        {
            context.remarks.applied("shared-phi", &[phi, other], || {
                "Another phi has the same value wherever this one is defined, so one register serves both.".into()
            });
            function.replace(phi, other.into());
            changed = true;
        }
    }
    changed
}
