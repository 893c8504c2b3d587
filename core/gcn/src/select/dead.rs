//! Removes the instructions whose work a pattern or a folded operand has taken over.

use cranelift_entity::SecondaryMap;

use crate::isa::{Flags, Op};
use crate::mir::{Function, Inst, Reg, VReg};

pub fn read_vregs(inst: &Inst) -> impl Iterator<Item = VReg> {
    inst.read_regs().filter_map(Reg::vreg)
}

pub fn count_uses(function: &Function) -> SecondaryMap<VReg, u32> {
    let mut uses = SecondaryMap::new();
    uses.resize(function.vregs.len());
    for block in function.blocks.values() {
        for inst in &block.insts {
            read_vregs(inst).for_each(|vreg| uses[vreg] += 1);
        }
    }
    uses
}

fn only_computes(inst: &Inst) -> bool {
    let is_ordered = inst.memory.is_some_and(|memory| memory.volatile || memory.ordering.is_some());
    let has_effect =
        [Flags::SIDE_EFFECTS, Flags::STORES, Flags::WRITES_EXEC, Flags::BRANCH].iter().any(|&flag| inst.op.has(flag));
    match inst.op.format().unit() {
        None => matches!(inst.op, Op::p_phi | Op::p_copy | Op::p_tuple | Op::p_address),
        Some(_) => !is_ordered && !has_effect,
    }
}

/// Definitions come before their uses in layout order, but for phis, so one backward walk finds nearly all.
pub fn remove_dead_code(function: &mut Function) {
    let mut uses = count_uses(function);
    let mut verdicts = Vec::new();
    for block in function.blocks.values_mut().rev() {
        let mut scc_is_read = false;
        verdicts.extend(block.insts.iter().rev().map(|inst| {
            let writes_scc = inst.op.has(Flags::WRITES_SCC);
            let unused = inst.defs.iter().all(|def| def.vreg().is_some_and(|vreg| uses[vreg] == 0));
            if unused && only_computes(inst) && !(writes_scc && scc_is_read) {
                read_vregs(inst).for_each(|vreg| uses[vreg] -= 1);
                return false;
            }
            scc_is_read = inst.op.has(Flags::READS_SCC) || inst.op == Op::p_branch || scc_is_read && !writes_scc;
            true
        }));
        block.insts.retain(|_| verdicts.pop() == Some(true));
    }
}
