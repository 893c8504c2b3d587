//! Turns every constraint on registers into copies of single dwords, most of which coalescing then removes.
//!
//! Each phi gets a register of its own, written at the end of each predecessor and read at the top of its block. So
//! no copy depends on another, no edge is split and nothing is ever swapped.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use wavelens_ir::InstId;

use crate::isa::{Class, Flags, Format, Op};
use crate::machine::registers::{Wave, is_allocatable};
use crate::machine::rewrite::{Rewriter, rewrite, rewrite_some};
use crate::mir::{Block, Function, Inst, Kind, Modifiers, Operand, Reg, VReg};
use crate::select::remove_dead_code;

/// Leaves the function in SSA form. Moves of constants become copies, which can be repeated instead of spilled; and
/// a branch's result is computed before it, because nothing can be put after a terminator.
///
/// Returns the registers that are written in lanes that may be off.
pub fn prepare(function: &mut Function, wave: Wave) -> EntitySet<VReg> {
    let mut whole_wave = EntitySet::new();
    let written = with_all_lanes_on(function).flat_map(|inst| &inst.defs);
    whole_wave.extend(written.filter(|def| def.class().is_per_lane()).filter_map(|def| def.vreg()));
    let lanes_may_be_off = lanes_may_be_off(function);
    let insts = function.blocks.values_mut().flat_map(|block| &mut block.insts);
    insts.filter(|inst| moves_constant(inst)).for_each(|inst| inst.op = Op::p_copy);
    let partial_products = products_with_lanes_off(function);
    let picks = |inst: &Inst| {
        matches!(inst.op, Op::p_if | Op::p_if_else | Op::v_writelane_b32) || partial_products.contains(&inst.id)
    };
    rewrite_some(function, picks, |out, mut inst| {
        match inst.op {
            Op::p_if | Op::p_if_else if !inst.defs.is_empty() => {
                let (saved, exec) = (inst.defs.remove(0), wave.exec().into());
                match inst.op {
                    Op::p_if => out.emit(wave.pick(Op::s_mov_b32, Op::s_mov_b64), &[saved], &[exec]),
                    _ => out.emit(wave.pick(Op::s_andn2_b32, Op::s_andn2_b64), &[saved], &[exec, inst.uses[0]]),
                };
            }
            // These ignore exec, and a lane that is off may keep another value in the result's register.
            op if (op == Op::v_writelane_b32 && lanes_may_be_off || op.format() == Format::Matrix)
                && inst.defs[0].vreg().is_some_and(|vreg| !whole_wave.contains(vreg)) =>
            {
                let apart = out.function.new_reg(inst.defs[0].class(), inst.defs[0].width());
                let result = std::mem::replace(&mut inst.defs[0], apart);
                whole_wave.extend(apart.vreg());
                out.keep(inst);
                out.copy(result, apart);
                return;
            }
            _ => {}
        }
        out.keep(inst);
    });
    if !partial_products.is_empty() {
        chain_products(function, &whole_wave);
    }
    whole_wave
}

/// Lets a matrix product add to the whole-wave result of an earlier one in its block, which then need not be copied out.
/// In another block, lanes that have left a loop would no longer find their sums there.
fn chain_products(function: &mut Function, whole_wave: &EntitySet<VReg>) {
    let is_whole_wave = |reg: &Reg| reg.vreg().is_some_and(|vreg| whole_wave.contains(vreg));
    for block in function.blocks.values_mut() {
        let mut sources: FxHashMap<Reg, Reg> = FxHashMap::default();
        for inst in &mut block.insts {
            if inst.op == Op::p_copy
                && let Some(from) = inst.uses[0].reg()
                && let Some(source) = Some(from).filter(is_whole_wave).or(sources.get(&from).copied())
            {
                sources.insert(inst.defs[0], source);
            } else if inst.op.format() == Format::Matrix
                && let Some(Operand::Reg(addend)) = inst.tied
                && let Some(&source) = sources.get(&addend).filter(|source| source.class() == addend.class())
            {
                inst.regs_mut().filter(|reg| **reg == addend).for_each(|reg| *reg = source);
            }
        }
    }
    remove_dead_code(function);
}

/// The ids of the matrix instructions that may run while some lanes wait elsewhere.
pub fn products_with_lanes_off(function: &Function) -> FxHashSet<u32> {
    let products = |block: Block| function.blocks[block].insts.iter().filter(|inst| inst.op.format() == Format::Matrix);
    if function.blocks.keys().flat_map(products).next().is_none() {
        return FxHashSet::default();
    }
    let mut partial = EntitySet::new();
    for (block, data) in &function.blocks {
        let (inside, rejoin) = match (data.insts.last().map(|last| last.op), &data.succs[..]) {
            _ if partial.contains(block) => continue,
            (Some(Op::p_if | Op::p_if_else | Op::p_else), &[body, rejoin]) => (body, rejoin),
            (Some(Op::p_loop), &[exit, header]) => (header, exit),
            _ => continue,
        };
        let mut seen = FxHashSet::from_iter([rejoin]);
        let mut pending = vec![inside];
        while let Some(next) = pending.pop() {
            if seen.insert(next) {
                partial.insert(next);
                pending.extend(function.blocks[next].succs.iter().copied());
            }
        }
    }
    let blocks = function.blocks.keys().filter(|&block| function.kind == Kind::Callable || partial.contains(block));
    blocks.flat_map(products).map(|inst| inst.id).collect()
}

fn moves_constant(inst: &Inst) -> bool {
    matches!(inst.op, Op::s_mov_b32 | Op::s_mov_b64 | Op::v_mov_b32)
        && matches!(inst.uses[0], Operand::Const(_))
        && inst.defs[0].vreg().is_some()
        && inst.tied.is_none()
        && inst.modifiers == Modifiers::default()
}

/// Whether lanes that will run again may be off somewhere in the function.
pub fn lanes_may_be_off(function: &Function) -> bool {
    let mut terminators = function.blocks.values().filter_map(|block| block.insts.last());
    function.kind == Kind::Callable || terminators.any(|last| last.op.has(Flags::WRITES_EXEC))
}

/// Whether all lanes are on at an instruction, given whether they were at the one before.
pub fn has_all_lanes_on(inst: &Inst, before: bool) -> bool {
    inst.op == Op::p_enter_wwm || before && inst.op != Op::p_leave_wwm
}

/// The instructions that run in whole-wave mode.
pub fn with_all_lanes_on(function: &Function) -> impl Iterator<Item = &Inst> {
    let mut inside = false;
    function.blocks.values().flat_map(|block| &block.insts).filter(move |inst| {
        inside = has_all_lanes_on(inst, inside);
        inside
    })
}

/// One operand of a phi.
#[derive(Clone, Copy)]
struct Incoming {
    result: Reg,
    carrier: Reg,
    value: Operand,
    origin: Option<InstId>,
}

/// Returns the registers that carry phis across edges.
pub fn isolate(function: &mut Function) -> EntitySet<VReg> {
    let mut carriers = EntitySet::new();
    let mut outgoing: SecondaryMap<Block, Vec<Incoming>> = SecondaryMap::with_capacity(function.blocks.len());
    for block in function.blocks.keys() {
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        let phis = insts.iter().take_while(|inst| inst.op == Op::p_phi).count();
        for phi in &mut insts[..phis] {
            let (result, origin) = (phi.defs[0], phi.origin);
            let carrier = function.new_reg(result.class(), result.width());
            carriers.extend(carrier.vreg());
            for (&value, &pred) in phi.uses.iter().zip(&function.blocks[block].preds) {
                outgoing[pred].push(Incoming { result, carrier, value, origin });
            }
            (phi.op, phi.uses) = (Op::p_copy, [carrier.into()][..].into());
        }
        // Vector copies wait until the lanes have rejoined.
        if let Some(last) = insts.iter().rposition(|inst| matches!(inst.op, Op::p_end_cf | Op::p_begin_else)) {
            wavelens_model::sort_by_key(&mut insts[..phis], |copy| copy.defs[0].class().is_per_lane());
            let scalar = insts[..phis].partition_point(|copy| !copy.defs[0].class().is_per_lane());
            insts[scalar..=last].rotate_left(phis - scalar);
        }
        function.blocks[block].insts = insts;
    }
    rewrite(function, |out, mut inst| match inst.op {
        Op::p_copy if is_plain_copy(&inst) => copy_dwords(out, inst.defs[0], inst.uses[0], Some(inst.id)),
        Op::p_tuple => {
            let mut next = 0;
            for &piece in &inst.uses {
                let width = piece.reg().map_or(1, Reg::width);
                copy_dwords(out, inst.defs[0].part(next, width), piece, (next == 0).then_some(inst.id));
                next += width;
            }
        }
        _ => {
            if inst.op.has(Flags::BRANCH) {
                for incoming in readers_first(&outgoing[out.block]) {
                    out.origin = incoming.origin;
                    copy_dwords(out, incoming.carrier, incoming.value, None);
                }
            }
            if let (Some(tied), Some(&result)) = (inst.tied, inst.defs.first()) {
                copy_dwords(out, result, tied, None);
                inst.tied = Some(result.into());
                // A matrix instruction also names the registers that it accumulates in.
                if let Some(addend) = inst.op.info().uses().iter().position(|slot| slot.class == Class::Accumulator) {
                    inst.uses[addend] = result.into();
                }
            }
            out.keep(inst);
        }
    });
    carriers
}

/// Copies to and from special registers stay whole.
fn is_plain_copy(copy: &Inst) -> bool {
    copy.read_regs().chain([copy.defs[0]]).filter_map(Reg::physical).all(is_allocatable)
}

fn copy_dwords(out: &mut Rewriter, to: Reg, from: Operand, mut id: Option<u32>) {
    for index in 0..to.width() {
        let copy = out.copy(to.part(index, 1), from.dword(index));
        copy.id = id.take().unwrap_or(copy.id);
    }
}

/// Orders the copies of an edge so that a phi's old value is read before its next one is written, and the two can
/// share a register.
fn readers_first(copies: &[Incoming]) -> Vec<Incoming> {
    if copies.len() < 2 {
        return copies.to_vec();
    }
    let by_result: FxHashMap<_, _> = copies.iter().enumerate().map(|(at, copy)| (copy.result.vreg(), at)).collect();
    let source = |at: usize| by_result.get(&copies[at].value.reg()?.vreg()).copied().filter(|&source| source != at);
    let mut readers = vec![0; copies.len()];
    (0..copies.len()).filter_map(source).for_each(|source| readers[source] += 1);
    // Registers before constants, so that they die before more are taken.
    let mut starts: Vec<usize> = (0..copies.len()).collect();
    wavelens_model::sort_by_key(&mut starts, |&at| copies[at].value.reg().is_none());
    let mut done = vec![false; copies.len()];
    let mut order = Vec::with_capacity(copies.len());
    for breaks_cycles in [false, true] {
        for &start in &starts {
            let mut next = Some(start).filter(|&start| breaks_cycles || readers[start] == 0);
            while let Some(at) = next.filter(|&at| !done[at]) {
                done[at] = true;
                order.push(copies[at]);
                next = source(at).filter(|&source| {
                    readers[source] -= 1;
                    readers[source] == 0
                });
            }
        }
    }
    order
}
