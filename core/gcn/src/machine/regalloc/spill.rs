//! Moves the groups that found no register into slots, which look like registers past the end of each file.
//!
//! Only copies name a slot. Any other instruction works on a short-lived register that is copied from or to it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use smallvec::SmallVec;

use super::coalesce::Groups;
use super::isolate::has_all_lanes_on;
use super::ranges::Ranges;
use super::{FIRST_SLOT, Roles, is_allocatable, slot_of};
use crate::Refusal;
use crate::isa::Op;
use crate::machine::rewrite::{Rewriter, rewrite};
use crate::mir::{File, Function, Inst, Operand, Physical, Reg};

/// What became of a group.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Register,
    Slot(u16),
    /// It holds only constants, which are made again where they are needed.
    Repeated,
}

/// `slots` counts the dwords given out so far in each file. Returns how many groups are repeated instead.
pub fn spill(
    function: &mut Function,
    (ranges, groups): (&Ranges, &Groups),
    mut homeless: Vec<usize>,
    roles: &mut Roles,
    slots: &mut [u16; 2],
) -> Result<usize, Refusal> {
    let mut fates = vec![Fate::Register; groups.groups.len()];
    let mut in_use: BinaryHeap<Reverse<(u32, _, _)>> = BinaryHeap::new();
    let mut free: BTreeMap<(File, u16), Vec<u16>> = BTreeMap::new();
    homeless.sort_by_cached_key(|&group| groups.groups[group].start());
    for &index in &homeless {
        let group = &groups.groups[index];
        let is_constant = |&vreg| {
            let first = ranges.dwords.first(vreg);
            let constants = &ranges.constants[first..first + usize::from(function.vregs[vreg].width)];
            !roles.carriers.contains(vreg) && constants.iter().all(Option::is_some)
        };
        if group.members.iter().all(is_constant) {
            fates[index] = Fate::Repeated;
            continue;
        }
        while let Some(&Reverse((_, shape, slot))) = in_use.peek().filter(|Reverse((end, ..))| *end <= group.start()) {
            free.entry(shape).or_default().push(slot);
            in_use.pop();
        }
        let shape = (group.file, group.width());
        let count = &mut slots[group.file as usize];
        let slot = free.get_mut(&shape).and_then(Vec::pop).unwrap_or(*count);
        if u16::MAX - FIRST_SLOT - slot < group.width() {
            return Err(Refusal::new("more values are live at once than a stack frame can hold"));
        }
        *count = (*count).max(slot + group.width());
        in_use.push(Reverse((group.end(), shape, slot)));
        fates[index] = Fate::Slot(FIRST_SLOT + slot);
    }
    let mut spiller = Spiller { ranges, groups, fates: &fates, roles, all_lanes_on: false };
    rewrite(function, |out, inst| spiller.rewrite(out, inst));
    Ok(homeless.iter().filter(|&&group| fates[group] == Fate::Repeated).count())
}

struct Spiller<'a> {
    ranges: &'a Ranges,
    groups: &'a Groups,
    fates: &'a [Fate],
    roles: &'a mut Roles,
    all_lanes_on: bool,
}

impl Spiller<'_> {
    /// Where the `index`th dword of a register now is: a slot or a constant. `None` if it keeps its register.
    fn home(&self, reg: Reg, index: u8) -> Option<Operand> {
        let dword = reg.part(index, 1);
        let (group, offset) = self.groups.locate(dword)?;
        match self.fates[group] {
            Fate::Register => None,
            Fate::Slot(slot) => Some(Physical { file: reg.file(), index: slot + offset, width: 1 }.into()),
            Fate::Repeated => self.ranges.constants[self.ranges.dwords.of(dword).start].map(Operand::Const),
        }
    }

    fn temporary(&mut self, out: &mut Rewriter, like: Reg) -> Reg {
        let temporary = out.function.new_reg(like.file(), like.width());
        self.roles.temporaries.extend(temporary.vreg());
        if self.all_lanes_on && like.file() == File::Vector {
            self.roles.whole_wave.extend(temporary.vreg());
        }
        temporary
    }

    fn rewrite(&mut self, out: &mut Rewriter, mut inst: Inst) {
        self.all_lanes_on = has_all_lanes_on(&inst, self.all_lanes_on);
        if inst.op == Op::p_copy && inst.defs[0].width() == 1 {
            return self.rewrite_copy(out, inst);
        }
        let (reads, results) = (inst.read_regs().count(), inst.defs.clone());
        let mut stand_ins: SmallVec<[(Reg, Reg); 4]> = SmallVec::new();
        for (position, reg) in inst.regs_mut().enumerate() {
            if let Some(&(_, temporary)) = stand_ins.iter().find(|(spilled, _)| spilled == reg) {
                *reg = temporary;
            } else if self.home(*reg, 0).is_some() {
                let temporary = self.temporary(out, *reg);
                for index in (0..reg.width()).filter(|_| position < reads) {
                    out.copy(temporary.part(index, 1), self.home(*reg, index).unwrap_or(Operand::Undef));
                }
                stand_ins.push((std::mem::replace(reg, temporary), temporary));
            }
        }
        out.keep(inst);
        for &(spilled, temporary) in stand_ins.iter().filter(|(spilled, _)| results.contains(spilled)) {
            for index in 0..spilled.width() {
                if let Some(Operand::Reg(slot)) = self.home(spilled, index) {
                    out.copy(slot, temporary.part(index, 1));
                }
            }
        }
    }

    /// A slot is copied only from and to a register of its own file.
    fn rewrite_copy(&mut self, out: &mut Rewriter, mut copy: Inst) {
        let from = copy.uses[0].reg().and_then(|reg| self.home(reg, 0)).unwrap_or(copy.uses[0]);
        let Operand::Reg(to) = self.home(copy.defs[0], 0).unwrap_or(copy.defs[0].into()) else { return };
        let is_slot = |reg: Reg| slot_of(reg).is_some();
        if is_slot(to) && (from == to.into() || from == Operand::Undef) {
            return;
        }
        let is_special = !is_slot(to) && to.physical().is_some_and(|to| !is_allocatable(to));
        let mut source = from;
        if let Some(slot) = from.reg().filter(|&from| is_slot(from) && (from.file() != to.file() || is_special)) {
            source = self.through_register(out, slot, source);
        }
        let is_direct = |from: Reg| from.file() == to.file() && from.vreg().is_some();
        if is_slot(to) && !source.reg().is_some_and(is_direct) {
            source = self.through_register(out, to, source);
        }
        (copy.defs[0], copy.uses[0]) = (to, source);
        out.keep(copy);
    }

    fn through_register(&mut self, out: &mut Rewriter, like: Reg, source: Operand) -> Operand {
        let temporary = self.temporary(out, like);
        out.copy(temporary, source);
        temporary.into()
    }
}
