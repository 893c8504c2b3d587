//! Checks an allocation against the SSA code, sharing only facts about control flow with the allocator.
//!
//! It runs backward, and keeps for each register and slot the value that later code *needs* there, and in which lanes.
//! A use adds a need, a copy moves it to its source, a definition must meet it, and an edge turns a phi into its
//! operand. Two different needs in one place, a need that a call overwrites, or one that reaches the entry unmet, are
//! faults.
//!
//! What only the lanes of an else-side need skips the then-side, which writes other lanes. What is read with all lanes
//! on does not.

mod meaning;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use cranelift_entity::{EntityRef, SecondaryMap};

use self::meaning::{Meaning, Value};
use super::isolate::{has_all_lanes_on, lanes_may_be_off};
use crate::isa::Op;
use crate::machine::liveness::else_head;
use crate::machine::registers::{RegisterSet, is_allocatable};
use crate::mir::{Block, Function, Inst, Operand, Physical, Reg, SpillSlot};

/// Where one dword can be kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Register(Physical),
    Slot(SpillSlot),
}

impl Place {
    /// `None` for a constant or a special register.
    fn of(dword: Operand) -> Option<Place> {
        match dword {
            Operand::Reg(Reg::Physical(register)) if is_allocatable(register) => Some(Self::Register(register)),
            Operand::Spill(slot) => Some(Self::Slot(slot)),
            _ => None,
        }
    }

    fn is_per_lane(self) -> bool {
        match self {
            Self::Register(register) => register.class.is_per_lane(),
            Self::Slot(slot) => slot.class.is_per_lane(),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Register(register) => write!(f, "{}{}", register.class.prefix(), register.index),
            Self::Slot(slot) => slot.fmt(f),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Later code needs two different values in one place.
    Shared(Place, Value, Value),
    Overwritten {
        place: Place,
        needed: Value,
        written: Value,
    },
    LostInCall(Place),
    NeverWritten(Place, Value),
    /// Lanes that are off may keep an ordinary value in a register that is also written with all lanes on.
    MixedWithWholeWave(Place),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Shared(place, first, second) => write!(f, "{place} must hold both {first} and {second}"),
            Self::Overwritten { place, needed, written } => write!(f, "{place} gets {written} and not {needed}"),
            Self::LostInCall(place) => write!(f, "a call overwrites {place}"),
            Self::NeverWritten(place, needed) => write!(f, "nothing puts {needed} in {place}"),
            Self::MixedWithWholeWave(place) => write!(f, "{place} holds a whole-wave value and an ordinary one"),
        }
    }
}

/// Each includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Lanes {
    /// Those of the else-side that follows this block.
    ElseSide,
    Active,
    WholeWave,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Need {
    value: Value,
    lanes: Lanes,
}

type Needs = BTreeMap<Place, Need>;

/// Each dword that an instruction writes, in order.
fn written(inst: &Inst) -> impl Iterator<Item = Operand> {
    let slot = (inst.op == Op::p_spill).then(|| inst.uses[1]);
    inst.defs.iter().copied().flat_map(Reg::dwords).map(Operand::Reg).chain(slot)
}

/// `before` is the code in SSA form, and `after` the same code on physical registers and slots, with all its copies.
pub fn check(before: &Function, after: &Function, reserved: &RegisterSet) -> Result<(), (Fault, Block)> {
    check_whole_wave(after)?;
    let checker = Checker { meaning: Meaning::new(before), reserved };
    let mut at_end: SecondaryMap<Block, Needs> = SecondaryMap::new();
    let mut pending: BTreeSet<Block> = wavelens_model::insert_all(after.blocks.keys());
    while let Some(block) = pending.pop_last() {
        let mut needs = at_end[block].clone();
        checker.walk_back(&mut needs, &after.blocks[block].insts).map_err(|fault| (fault, block))?;
        let is_incoming =
            |place, value| matches!(value, Value::Outside(register) if place == Place::Register(register));
        if block.index() == 0
            && let Some((&place, need)) = needs.iter().find(|(place, need)| !is_incoming(**place, need.value))
        {
            return Err((Fault::NeverWritten(place, need.value), block));
        }
        let head = else_head(after, block);
        for (edge, &pred) in after.blocks[block].preds.iter().enumerate() {
            let is_else_side = else_head(after, pred).is_some() && after.blocks[pred].succs[0] == block;
            for (&place, need) in &needs {
                let lanes = match need.lanes {
                    Lanes::ElseSide if head != Some(pred) => continue,
                    Lanes::WholeWave => Lanes::WholeWave,
                    _ if is_else_side && place.is_per_lane() => Lanes::ElseSide,
                    _ => Lanes::Active,
                };
                let value = checker.meaning.across(need.value, block, edge);
                if demand(&mut at_end[pred], place, Need { value, lanes }).map_err(|fault| (fault, pred))? {
                    pending.insert(pred);
                }
            }
        }
    }
    Ok(())
}

/// Returns whether more is needed than before.
fn demand(needs: &mut Needs, place: Place, need: Need) -> Result<bool, Fault> {
    if need.value == Value::Undefined {
        return Ok(false);
    }
    match needs.get(&place) {
        Some(known) if known.value != need.value => Err(Fault::Shared(place, known.value, need.value)),
        Some(known) if known.lanes >= need.lanes => Ok(false),
        _ => {
            needs.insert(place, need);
            Ok(true)
        }
    }
}

struct Checker<'a> {
    meaning: Meaning,
    reserved: &'a RegisterSet,
}

impl Checker<'_> {
    /// Turns the needs after a block's instructions into those before them.
    fn walk_back(&self, needs: &mut Needs, insts: &[Inst]) -> Result<(), Fault> {
        let mut lanes = Lanes::Active;
        for inst in insts.iter().rev() {
            match self.meaning.reads.get(&inst.id) {
                Some(reads) => self.pass_operation(needs, inst, reads, lanes)?,
                None => self.pass_copy(needs, inst, lanes)?,
            }
            match inst.op {
                Op::p_leave_wwm => lanes = Lanes::WholeWave,
                Op::p_enter_wwm => lanes = Lanes::Active,
                _ => {}
            }
        }
        Ok(())
    }

    /// A copy, a spill or a reload. It reads its source only in the lanes that are on.
    fn pass_copy(&self, needs: &mut Needs, copy: &Inst, lanes_on: Lanes) -> Result<(), Fault> {
        if copy.uses[0] == Operand::Undef {
            return Ok(());
        }
        for (index, destination) in (0..).zip(written(copy)) {
            let Some((place, need)) = Place::of(destination).and_then(|place| needs.remove_entry(&place)) else {
                continue;
            };
            let source = copy.uses[0].dword(index);
            if let Some(source) = Place::of(source) {
                demand(needs, source, Need { lanes: need.lanes.min(lanes_on), ..need })?;
            } else if self.meaning.value(source) != need.value {
                return Err(Fault::Overwritten { place, needed: need.value, written: self.meaning.value(source) });
            }
        }
        Ok(())
    }

    fn pass_operation(&self, needs: &mut Needs, inst: &Inst, reads: &[Value], lanes: Lanes) -> Result<(), Fault> {
        for (index, destination) in (0..).zip(written(inst)) {
            let written = Value::Result(inst.id, index);
            if let Some((place, need)) = Place::of(destination).and_then(|place| needs.remove_entry(&place))
                && need.value != written
                && !self.is_reserved(place)
            {
                return Err(Fault::Overwritten { place, needed: need.value, written });
            }
        }
        let is_lost = |place: Place| match place {
            Place::Register(register) => !inst.callee().preserves(register.class, register.index),
            Place::Slot(_) => false,
        };
        if inst.op == Op::p_call
            && let Some(&place) = needs.keys().find(|&&place| is_lost(place) && !self.is_reserved(place))
        {
            return Err(Fault::LostInCall(place));
        }
        for (dword, &value) in inst.read_regs().flat_map(Reg::dwords).zip(reads) {
            if let Some(place) = Place::of(dword.into()) {
                demand(needs, place, Need { value, lanes })?;
            }
        }
        Ok(())
    }

    fn is_reserved(&self, place: Place) -> bool {
        matches!(place, Place::Register(register) if self.reserved.overlaps(register))
    }
}

/// A register that is ever written in lanes that are off must hold nothing else.
fn check_whole_wave(after: &Function) -> Result<(), (Fault, Block)> {
    let lanes_may_be_off = lanes_may_be_off(after);
    let mut is_whole_wave: BTreeMap<Place, bool> = BTreeMap::new();
    let products = super::isolate::products_with_lanes_off(after);
    let insts = after.blocks.values().flat_map(|block| &block.insts);
    let accumulators: Vec<Place> =
        insts.filter(|inst| products.contains(&inst.id)).flat_map(written).filter_map(Place::of).collect();
    let mut all_lanes_on = false;
    for (block, data) in &after.blocks {
        for (position, inst) in data.insts.iter().enumerate() {
            all_lanes_on = has_all_lanes_on(inst, all_lanes_on);
            if inst.uses.first() == Some(&Operand::Undef) {
                continue;
            }
            let is_whole = all_lanes_on || lanes_may_be_off && writes_lane(&data.insts[position..]);
            for place in written(inst).filter_map(Place::of).filter(|place| place.is_per_lane()) {
                // A matrix instruction's addend is first copied to where it accumulates.
                let accumulates = products.contains(&inst.id)
                    || matches!(inst.op, Op::p_copy | Op::p_reload) && accumulators.contains(&place);
                let is_whole = is_whole || accumulates;
                if is_whole_wave.insert(place, is_whole) == Some(!is_whole) {
                    return Err((Fault::MixedWithWholeWave(place), block));
                }
            }
        }
    }
    Ok(())
}

/// Whether the first of these instructions is a `v_writelane_b32`, or the copy of its tied operand. Reloads of the two
/// other operands may stand between them.
fn writes_lane(insts: &[Inst]) -> bool {
    let first = &insts[0];
    let reloads_another = |next: &&Inst| matches!(next.op, Op::p_copy | Op::p_reload) && next.defs != first.defs;
    let next = insts[1..].iter().take(3).find(|next| !reloads_another(next));
    std::iter::once(first).chain(next).any(|inst| inst.op == Op::v_writelane_b32 && inst.defs == first.defs)
}
