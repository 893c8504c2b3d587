//! Splits live ranges at calls. A value that has a register everywhere but across calls is saved before each, and
//! reloaded only when it is next read, at the end of the block, or before exec changes.
//!
//! Only the lanes that are on are saved, because a callee preserves the others in every VGPR.

use cranelift_entity::EntitySet;

use super::Roles;
use super::ranges::live_out_for_allocation;
use crate::isa::{Flags, Op};
use crate::machine::liveness::Dwords;
use crate::machine::rewrite::{Rewriter, rewrite_block};
use crate::mir::{Function, Inst, Operand, PerClass, Reg, SpillSlot, VReg};

/// A dword that is in a slot.
struct Saved {
    dword: Reg,
    slot: SpillSlot,
    /// A call has come since it was last in its register.
    needs_reload: bool,
}

/// No slot is in use from one block to the next, so all blocks share those above `slots`.
pub fn around_calls(function: &mut Function, chosen: &EntitySet<VReg>, roles: &Roles, slots: &mut PerClass<u16>) {
    let dwords = Dwords::new(function);
    let live_out = live_out_for_allocation(function, &dwords, roles);
    let first_slots = *slots;
    for block in function.blocks.keys() {
        let live = live_out[block].iter().map(|&dword| dwords.register(function, dword as usize));
        let live = live.filter(|&dword| is_chosen(chosen, dword)).collect();
        let mut crossing = live_across_calls(&function.blocks[block].insts, chosen, live);
        if crossing.iter().all(Vec::is_empty) {
            continue;
        }
        let mut saved: Vec<Saved> = Vec::new();
        rewrite_block(function, block, 2 * crossing[0].len(), |out, inst| {
            let flags = inst.op.info().flags;
            let may_change_lanes = flags.intersects(Flags::BRANCH | Flags::WRITES_EXEC) || inst.op == Op::p_inline_asm;
            let is_read = |dword: Reg| inst.read_regs().any(|reg| reg.dwords().any(|part| part == dword));
            for each in saved.iter_mut().filter(|each| each.needs_reload && (may_change_lanes || is_read(each.dword))) {
                out.emit(Op::p_reload, &[each.dword], &[Operand::Spill(each.slot)]);
                each.needs_reload = false;
            }
            saved.retain(|each| {
                !may_change_lanes && !inst.defs.iter().flat_map(|def| def.dwords()).any(|it| it == each.dword)
            });
            if inst.op == Op::p_call {
                save(out, &crossing.pop().unwrap_or_default(), &mut saved, first_slots);
                saved.iter().for_each(|each| slots[each.slot.class] = slots[each.slot.class].max(each.slot.index + 1));
            }
            out.keep(inst);
        });
    }
}

fn is_chosen(chosen: &EntitySet<VReg>, reg: Reg) -> bool {
    reg.vreg().is_some_and(|vreg| chosen.contains(vreg))
}

/// The chosen dwords that are live across each call, the last call first. `live` are those at the end.
fn live_across_calls(insts: &[Inst], chosen: &EntitySet<VReg>, mut live: Vec<Reg>) -> Vec<Vec<Reg>> {
    let mut crossing = Vec::new();
    for inst in insts.iter().rev() {
        for dword in inst.defs.iter().copied().filter(|&def| is_chosen(chosen, def)).flat_map(Reg::dwords) {
            live.retain(|&other| other != dword);
        }
        if inst.op == Op::p_call {
            crossing.push(live.clone());
        }
        for dword in inst.read_regs().filter(|&reg| is_chosen(chosen, reg)).flat_map(Reg::dwords) {
            if !live.contains(&dword) {
                live.push(dword);
            }
        }
    }
    crossing
}

/// Sees that each of `live` is in a slot, and frees the slots of the rest.
fn save(out: &mut Rewriter, live: &[Reg], saved: &mut Vec<Saved>, first_slots: PerClass<u16>) {
    saved.retain(|each| live.contains(&each.dword));
    let mut next = first_slots;
    for &dword in live {
        if let Some(known) = saved.iter_mut().find(|each| each.dword == dword) {
            known.needs_reload = true;
            continue;
        }
        let class = dword.class();
        while saved.iter().any(|each| each.slot == SpillSlot { class, index: next[class] }) {
            next[class] += 1;
        }
        let slot = SpillSlot { class, index: next[class] };
        out.emit(Op::p_spill, &[], &[dword.into(), Operand::Spill(slot)]);
        saved.push(Saved { dword, slot, needs_reload: true });
    }
}
