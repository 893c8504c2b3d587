//! Follows the wave along every path, and puts before each instruction what it needs after the worst of them.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::registers::NULL;
use super::rewrite::rewrite_block;
use crate::isa::Op;
use crate::mir::Operand::Const;
use crate::mir::{Block, Function, Inst};

/// An instruction that waits or does nothing, and its immediate operand.
pub type Remedy = (Op, u64);
pub type Remedies = SmallVec<[Remedy; 2]>;

/// What the instructions so far leave for later ones to mind.
pub trait Aftermath: Clone {
    /// Moves past an instruction, and past the remedies that must come before it.
    fn step(&mut self, inst: &Inst) -> Remedies;
    /// Adds what another path leaves. Returns whether that is more than was known.
    fn merge(&mut self, other: &Self) -> bool;
}

pub fn insert_remedies<State: Aftermath>(function: &mut Function, at_entry: State) {
    let entry = Block::from_u32(0);
    let mut states: SecondaryMap<Block, Option<State>> = SecondaryMap::new();
    let mut remedies: SecondaryMap<Block, Vec<(usize, Remedy)>> = SecondaryMap::new();
    let mut pending = BTreeSet::from([entry]);
    states[entry] = Some(at_entry);
    // Whole sweeps in layout order: going back at once would take a sweep for each loop of a nest.
    let mut cursor = entry;
    while let Some(&block) = pending.range(cursor..).next().or(pending.first()) {
        pending.remove(&block);
        cursor = block;
        let mut state = states[block].clone().expect("a pending block has been reached");
        remedies[block].clear();
        for (position, inst) in function.blocks[block].insts.iter().enumerate() {
            remedies[block].extend(state.step(inst).into_iter().map(|remedy| (position, remedy)));
        }
        for &next in &function.blocks[block].succs {
            let is_news = match &mut states[next] {
                Some(known) => known.merge(&state),
                unknown => unknown.replace(state.clone()).is_none(),
            };
            pending.extend(is_news.then_some(next));
        }
    }
    for (block, remedies) in remedies.iter().filter(|(_, remedies)| !remedies.is_empty()) {
        let (count, mut remedies, mut position) = (remedies.len(), remedies.iter().peekable(), 0);
        // A return or a call may yet become two instructions.
        rewrite_block(function, block, count + 2, |out, inst| {
            while let Some(&(_, (op, bits))) = remedies.next_if(|(before, _)| *before == position) {
                match op {
                    Op::s_waitcnt_vscnt => out.emit(op, &[], &[NULL.into(), Const(bits)]),
                    Op::s_mov_b32 => out.emit(op, &[NULL.into()], &[Const(bits)]),
                    Op::v_mov_b32 => out.emit(op, &inst.read_regs().take(1).collect::<Vec<_>>(), &inst.uses[..1]),
                    _ => out.emit(op, &[], &[Const(bits)]),
                };
            }
            out.keep(inst);
            position += 1;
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
