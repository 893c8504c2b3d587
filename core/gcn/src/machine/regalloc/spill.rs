//! Moves the groups that found no register into AGPRs, or into spill slots.
//!
//! Only `p_spill` and `p_reload` name a slot. An instruction that cannot name a value where it now is works on a
//! short-lived register.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use smallvec::SmallVec;

use super::coalesce::{Group, Groups};
use super::isolate::has_all_lanes_on;
use super::ranges::Ranges;
use super::{Roles, agprs};
use crate::isa::Op;
use crate::machine::registers::is_allocatable;
use crate::machine::rewrite::{Rewriter, rewrite};
use crate::mir::{Function, Inst, Operand, PerClass, Reg, RegClass, SpillSlot};
use crate::{Context, Refusal};

/// What became of a group.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Register,
    Agpr,
    Slot(u16),
    /// It holds only constants, which are made again where they are needed.
    Rematerialised,
}

/// What has lost its register so far.
#[derive(Clone, Copy, Default)]
pub struct Evictions {
    /// The dwords of spill slots that are given out.
    pub slots: PerClass<u16>,
    /// How many groups have gone from VGPRs to AGPRs for lack of room, and how many are rematerialised.
    pub to_agprs: usize,
    pub rematerialised: usize,
    /// How many are saved around calls.
    pub split: usize,
}

/// A slot in memory serves a VGPR and an AGPR alike.
fn slot_class(class: RegClass) -> RegClass {
    if class.is_per_lane() { RegClass::Vector } else { class }
}

/// Whether a group holds only constants.
pub fn is_constant(function: &Function, ranges: &Ranges, roles: &Roles, group: &Group) -> bool {
    group.members.iter().all(|&vreg| {
        let first = ranges.dwords.first(vreg);
        let constants = &ranges.constants[first..first + usize::from(function.vregs[vreg].width)];
        !roles.carriers.contains(vreg) && constants.iter().all(Option::is_some)
    })
}

/// Turns these groups of VGPRs into AGPRs.
pub fn move_to_agprs(
    function: &mut Function,
    (ranges, groups): (&Ranges, &Groups),
    chosen: &[usize],
    roles: &mut Roles,
    context: &Context,
) {
    let mut fates = vec![Fate::Register; groups.groups.len()];
    chosen.iter().for_each(|&group| fates[group] = Fate::Agpr);
    Spiller { ranges, groups, fates: &fates, roles, context, all_lanes_on: false }.run(function);
}

/// If the function `has_agprs`, VGPRs go there. Those that then find no place come back here in the next round.
pub fn spill(
    function: &mut Function,
    (ranges, groups): (&Ranges, &Groups),
    mut unassigned: Vec<usize>,
    roles: &mut Roles,
    evictions: &mut Evictions,
    has_agprs: bool,
    context: &Context,
) -> Result<(), Refusal> {
    let mut fates = vec![Fate::Register; groups.groups.len()];
    let mut in_use: BinaryHeap<Reverse<(u32, _, _)>> = BinaryHeap::new();
    let mut free: BTreeMap<(RegClass, u16), Vec<u16>> = BTreeMap::new();
    wavelens_model::sort_by_key(&mut unassigned, |&group| groups.groups[group].start());
    for &index in &unassigned {
        let group = &groups.groups[index];
        if is_constant(function, ranges, roles, group) {
            fates[index] = Fate::Rematerialised;
            evictions.rematerialised += 1;
            continue;
        }
        if has_agprs && group.class == RegClass::Vector {
            fates[index] = Fate::Agpr;
            evictions.to_agprs += 1;
            continue;
        }
        while let Some(&Reverse((_, shape, slot))) = in_use.peek().filter(|Reverse((end, ..))| *end <= group.start()) {
            free.entry(shape).or_default().push(slot);
            in_use.pop();
        }
        let shape = (slot_class(group.class), group.width());
        let count = &mut evictions.slots[slot_class(group.class)];
        let slot = free.get_mut(&shape).and_then(Vec::pop).unwrap_or(*count);
        if u16::MAX - slot < group.width() {
            return Err(Refusal::new("more values are live at once than a stack frame can hold"));
        }
        *count = (*count).max(slot + group.width());
        in_use.push(Reverse((group.end(), shape, slot)));
        fates[index] = Fate::Slot(slot);
    }
    Spiller { ranges, groups, fates: &fates, roles, context, all_lanes_on: false }.run(function);
    Ok(())
}

struct Spiller<'a, 's> {
    ranges: &'a Ranges,
    groups: &'a Groups,
    fates: &'a [Fate],
    roles: &'a mut Roles,
    context: &'a Context<'s>,
    all_lanes_on: bool,
}

impl Spiller<'_, '_> {
    fn run(mut self, function: &mut Function) {
        rewrite(function, |out, inst| self.rewrite(out, inst));
        let moved = self.groups.groups.iter().zip(self.fates).filter(|(_, fate)| **fate == Fate::Agpr);
        for &member in moved.flat_map(|(group, _)| &group.members) {
            function.vregs[member].class = RegClass::Accumulator;
        }
    }

    /// Names the new AGPRs wherever the instruction can.
    fn with_agprs(&self, inst: Inst) -> Inst {
        let is_moved = |reg: &Reg| self.groups.locate(*reg).is_some_and(|(group, _)| self.fates[group] == Fate::Agpr);
        let moved: SmallVec<[Reg; 4]> = inst.read_regs().chain(inst.defs.iter().copied()).filter(is_moved).collect();
        moved.into_iter().fold(inst, |inst, reg| agprs::naming_agpr(&inst, reg, self.context).unwrap_or(inst))
    }

    /// Where the `index`th dword of a register now is: an AGPR, a slot or a constant. `None` if it is as named.
    fn home(&self, reg: Reg, index: u8) -> Option<Operand> {
        let dword = reg.part(index, 1);
        let (group, offset) = self.groups.locate(dword)?;
        match self.fates[group] {
            Fate::Register => None,
            Fate::Agpr => (reg.class() == RegClass::Vector).then(|| agprs::as_agpr(dword).into()),
            Fate::Slot(slot) => {
                Some(Operand::Spill(SpillSlot { class: slot_class(reg.class()), index: slot + offset }))
            }
            Fate::Rematerialised => self.ranges.constants[self.ranges.dwords.of(dword).start].map(Operand::Const),
        }
    }

    fn temporary(&mut self, out: &mut Rewriter, class: RegClass, width: u8) -> Reg {
        let temporary = out.function.new_reg(class, width);
        self.roles.temporaries.extend(temporary.vreg());
        if self.all_lanes_on && class.is_per_lane() {
            self.roles.whole_wave.extend(temporary.vreg());
        }
        temporary
    }

    fn rewrite(&mut self, out: &mut Rewriter, inst: Inst) {
        let mut inst = self.with_agprs(inst);
        self.all_lanes_on = has_all_lanes_on(&inst, self.all_lanes_on);
        if inst.op == Op::p_copy && inst.defs[0].width() == 1 {
            return self.rewrite_copy(out, inst);
        }
        let reads = inst.read_regs().count();
        let results = inst.defs.clone();
        let mut stand_ins: SmallVec<[(Reg, Reg); 4]> = SmallVec::new();
        for (position, reg) in inst.regs_mut().enumerate() {
            if let Some(&(_, temporary)) = stand_ins.iter().find(|(spilled, _)| spilled == reg) {
                *reg = temporary;
            } else if self.home(*reg, 0).is_some() {
                let temporary = self.temporary(out, reg.class(), reg.width());
                if position < reads {
                    for index in 0..reg.width() {
                        fill(out, temporary.part(index, 1), self.home(*reg, index).unwrap_or(Operand::Undef));
                    }
                }
                stand_ins.push((std::mem::replace(reg, temporary), temporary));
            }
        }
        out.keep(inst);
        for &(spilled, temporary) in stand_ins.iter().filter(|(spilled, _)| results.contains(spilled)) {
            for index in 0..spilled.width() {
                let dword = temporary.part(index, 1);
                match self.home(spilled, index) {
                    Some(slot @ Operand::Spill(_)) => _ = out.emit(Op::p_spill, &[], &[dword.into(), slot]),
                    Some(Operand::Reg(agpr)) => _ = out.copy(agpr, dword),
                    _ => {}
                }
            }
        }
    }

    /// A slot is moved only from and to an ordinary register of its own class.
    fn rewrite_copy(&mut self, out: &mut Rewriter, mut copy: Inst) {
        let result = copy.defs[0];
        let mut source = copy.uses[0].reg().and_then(|reg| self.home(reg, 0)).unwrap_or(copy.uses[0]);
        let destination = match self.home(result, 0) {
            None => None,
            Some(home) if source == home || source == Operand::Undef => return,
            Some(Operand::Spill(slot)) => Some(slot),
            Some(_) => return,
        };
        let is_special = result.physical().is_some_and(|register| !is_allocatable(register));
        if let Operand::Spill(slot) = source
            && (slot.class != slot_class(result.class()) || is_special)
        {
            source = self.through_register(out, slot.class, source);
        }
        if let Some(slot) = destination {
            if !source.reg().is_some_and(|reg| slot_class(reg.class()) == slot.class && reg.vreg().is_some()) {
                source = self.through_register(out, slot.class, source);
            }
            copy.op = Op::p_spill;
            copy.defs.clear();
            copy.uses.push(Operand::Spill(slot));
        } else {
            copy.op = move_from(source);
        }
        copy.uses[0] = source;
        out.keep(copy);
    }

    fn through_register(&mut self, out: &mut Rewriter, class: RegClass, source: Operand) -> Operand {
        let temporary = self.temporary(out, class, 1);
        fill(out, temporary, source);
        temporary.into()
    }
}

fn move_from(source: Operand) -> Op {
    if matches!(source, Operand::Spill(_)) { Op::p_reload } else { Op::p_copy }
}

fn fill(out: &mut Rewriter, register: Reg, source: Operand) {
    out.emit(move_from(source), &[register], &[source]);
}
