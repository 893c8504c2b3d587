//! Follows the wave along every path, and puts before each instruction what it needs after the worst of them.

use std::collections::BTreeSet;
use std::fmt;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use wavelens_ir::{InstId, RemarkKind};

use super::registers::NULL;
use super::rewrite::{Rewriter, insert_before};
use crate::asm::InstPrinter;
use crate::isa::{Depctr, Op, Waits};
use crate::mir::Operand::Const;
use crate::mir::{Block, Detail, Function, Inst, Operand, Reg};
use crate::{Context, Remark};

/// An instruction that waits or does nothing.
#[derive(Clone, Copy)]
pub enum Remedy {
    /// `s_waitcnt`.
    Wait(Waits),
    /// `s_waitcnt_vscnt`, until no store is outstanding.
    WaitForStores,
    /// One of gfx12's waits for a counter or two, with its operand.
    SplitWait(Op, u16),
    /// `s_waitcnt_depctr`, for these fields of [`Depctr`].
    WaitForDependences(u64),
    /// `s_nop`, for so many wait states.
    Nop(u8),
    /// `v_nop`.
    VectorNop,
    /// A move into `null`.
    ScalarMove,
    /// A move of this VGPR into itself.
    VectorMove(Reg),
}

impl Remedy {
    pub fn inst(self, function: &mut Function, origin: Option<InstId>) -> Inst {
        let (op, defs, uses): (Op, &[Reg], &[Operand]) = match self {
            Self::Wait(_) => (Op::s_waitcnt, &[], &[]),
            Self::WaitForStores => (Op::s_waitcnt_vscnt, &[], &[NULL.into(), Const(0)]),
            Self::WaitForDependences(fields) => (Op::s_waitcnt_depctr, &[], &[Const(Depctr::only(fields))]),
            Self::Nop(states) => (Op::s_nop, &[], &[Const(u64::from(states) - 1)]),
            Self::SplitWait(op, counts) => (op, &[], &[Const(counts.into())]),
            Self::VectorNop => (Op::v_nop, &[], &[]),
            Self::ScalarMove => (Op::s_mov_b32, &[NULL.into()], &[Const(0)]),
            Self::VectorMove(register) => (Op::v_mov_b32, &[register], &[register.into()]),
        };
        let mut inst = function.inst(op, defs, uses, origin);
        if let Self::Wait(waits) = self {
            inst.modifiers.detail = Detail::Waits(waits);
        }
        inst
    }
}

/// Why an instruction needs a remedy. It is displayed as a clause that follows the instruction's mnemonic.
pub trait Cause: Copy + fmt::Display {
    /// The rule of its remark.
    fn rule(self) -> &'static str;
}

pub type Remedies<Cause> = SmallVec<[(Remedy, Cause); 2]>;

/// The remedies of a block, each with the position of the instruction that needs it.
type Placed<Cause> = Vec<(usize, (Remedy, Cause))>;

/// What the instructions so far leave for later ones to mind.
pub trait PathState: Clone {
    type Cause: Cause;
    /// Moves past an instruction, and past the remedies that must come before it.
    fn step(&mut self, inst: &Inst) -> Remedies<Self::Cause>;
    /// Adds what another path leaves. Returns whether that is more than was known.
    fn merge(&mut self, other: &Self) -> bool;
}

/// Remarks that the instruction last emitted stands before `next`, and why.
fn explain(out: &Rewriter, next: &Inst, rule: &'static str, why: &dyn fmt::Display, context: &mut Context) {
    let Some(inserted) = out.out.last().filter(|_| context.is_listening()) else { return };
    let text = InstPrinter::new(out.function, context.subtarget).inst(inserted);
    let mnemonic = next.op.info().mnemonic(context.subtarget.family());
    let message = format!("{text} comes before {mnemonic}, {why}.");
    let mut remark = Remark::new(RemarkKind::Applied, rule, Some(inserted), message);
    remark.ids.push(next.id);
    context.add_remarks([remark]);
}

pub fn insert_remedies<State: PathState>(function: &mut Function, at_entry: State, context: &mut Context) {
    let entry = Block::from_u32(0);
    let mut states: SecondaryMap<Block, Option<State>> = SecondaryMap::new();
    let mut remedies: SecondaryMap<Block, Placed<State::Cause>> = SecondaryMap::new();
    states.resize(function.blocks.len());
    remedies.resize(function.blocks.len());
    let mut pending = BTreeSet::new();
    pending.insert(entry);
    states[entry] = Some(at_entry);
    // Whole sweeps in layout order: going back at once would take a sweep for each loop of a nest.
    let mut cursor = entry;
    while let Some(&block) = pending.range(cursor..).next().or(pending.first()) {
        pending.remove(&block);
        cursor = block;
        let mut state = states[block].clone().expect("a pending block has been reached");
        remedies[block].clear();
        for (position, inst) in function.blocks[block].insts.iter().enumerate() {
            for &remedy in &state.step(inst) {
                remedies[block].push((position, remedy));
            }
        }
        for &next in &function.blocks[block].succs {
            let has_changed = match &mut states[next] {
                Some(known) => known.merge(&state),
                unknown => unknown.replace(state.clone()).is_none(),
            };
            if has_changed {
                pending.insert(next);
            }
        }
    }
    for (block, remedies) in remedies.iter() {
        insert_before(function, block, remedies.iter().copied(), |out, (remedy, cause), next| {
            let inserted = remedy.inst(out.function, next.origin);
            out.keep(inserted);
            explain(out, next, cause.rule(), &cause, context);
        });
    }
}

/// Merges lists of things with ages, keeping the younger of two that are alike. Returns whether `known` changed.
pub fn merge_youngest<Key: Copy + PartialEq>(known: &mut Vec<(Key, u8)>, other: &[(Key, u8)]) -> bool {
    let mut changed = false;
    for &(key, age) in other {
        match known.iter_mut().find(|(known, _)| *known == key) {
            Some((_, known)) if *known <= age => continue,
            Some((_, known)) => *known = age,
            None => known.push((key, age)),
        }
        changed = true;
    }
    changed
}
