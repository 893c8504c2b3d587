//! A branch reaches 128 KiB each way. One that must go further hops there through islands of plain branches, which
//! needs no register and leaves SCC alone.

use std::collections::BTreeMap;

use cranelift_entity::{EntityRef, PrimaryMap};
use wavelens_target::{Family, Subtarget};

use super::control_flow::{branch_target, link};
use super::hazards;
use crate::Refusal;
use crate::isa::{Format, Op};
use crate::mir::{Block, BlockData, Dual, Function, Inst, Operand};

const REACH: usize = 128 << 10;
/// An island follows each stretch of this many bytes.
const STRETCH: usize = 32 << 10;
/// The most bytes that must stay together, which a full clause takes.
const LONGEST_UNCUT: usize = 576;
/// A hop crosses at most two islands and a stretch, or two stretches and an island.
const MOST_HOPS: usize = (REACH - STRETCH) / 2 / 4 - 64;

/// An upper bound.
fn bytes(function: &Function, inst: &Inst, family: Family) -> usize {
    match inst.op.format() {
        _ if inst.op == Op::p_inline_asm => 20 * function.inline_asm[inst.inline_asm_index()].text.lines().count(),
        // The assembler may pad a branch on gfx10.1.
        format if format.is_scalar_alu() => 8,
        Format::Vop3 | Format::Vop3p | Format::Vop1 | Format::Vop2 | Format::Vopc => 12,
        Format::Matrix => 16,
        format if format.is_vector_memory() && family == Family::Gfx12 => 12,
        _ => 8,
    }
}

pub fn relax(function: &mut Function, subtarget: &Subtarget) -> Result<(), Refusal> {
    let insts = || function.blocks.values().flat_map(|block| &block.insts);
    if insts().map(|inst| bytes(function, inst, subtarget.family())).sum::<usize>() < REACH
        || insts().all(|inst| branch_target(inst).is_none())
    {
        return Ok(());
    }
    let (mut stretches, homes) = cut(function, subtarget.family());
    // By island, the blocks that it leads towards.
    let mut islands: Vec<BTreeMap<Block, usize>> = vec![BTreeMap::new(); stretches.len()];
    let is_near = |from: usize, target: Block| from.abs_diff(homes[target.index()].0) < 2;
    for (from, stretch) in stretches.iter().enumerate() {
        let targets = stretch.iter().flat_map(|block| &block.insts).filter_map(branch_target);
        for target in targets.filter(|&target| !is_near(from, target)) {
            let to = homes[target.index()].0;
            islands[from.min(to)..from.max(to)].iter_mut().for_each(|island| _ = island.insert(target, 0));
        }
    }
    let (mut starts, mut next) = (Vec::new(), 0);
    for (stretch, island) in stretches.iter().zip(&mut islands) {
        if island.len() > MOST_HOPS {
            return Err(Refusal::new("too many far branches cross one point of the function"));
        }
        starts.push(next);
        next += stretch.len() + usize::from(!island.is_empty());
        island.values_mut().zip(next..).for_each(|(hop, index)| *hop = index);
        next += island.len();
    }
    // Where a branch goes next, from a stretch or from the island that it has just crossed into that stretch.
    let towards = |from: usize, target: Block, directly: bool| {
        let (to, position) = homes[target.index()];
        let index = if directly { starts[to] + position } else { islands[from - usize::from(to < from)][&target] };
        Operand::Label(Block::new(index))
    };
    function.blocks = PrimaryMap::new();
    for (index, (stretch, island)) in stretches.iter_mut().zip(&islands).enumerate() {
        for mut block in stretch.drain(..) {
            for inst in &mut block.insts {
                if let Some(target) = branch_target(inst) {
                    inst.uses[0] = towards(index, target, is_near(index, target));
                }
            }
            function.blocks.push(block);
        }
        let over = (!island.is_empty()).then(|| Operand::Label(Block::new(starts[index + 1])));
        let hops = island.keys().map(|&target| {
            let to = homes[target.index()].0;
            let entered = index + usize::from(to > index);
            towards(entered, target, entered == to)
        });
        for label in over.into_iter().chain(hops) {
            let mut insts = Vec::new();
            // The branch over the island is the first on a path that had none.
            if Some(label) == over
                && let Some(remedy) = hazards::before_late_branch(subtarget)
            {
                insts.push(remedy.inst(function, None));
            }
            insts.push(function.inst(Op::s_branch, &[], &[label], None));
            function.blocks.push(BlockData { insts, ..BlockData::default() });
        }
    }
    link(function);
    Ok(())
}

/// The blocks in stretches, split where one ends; and for each old block its stretch and its position there.
fn cut(function: &mut Function, family: Family) -> (Vec<Vec<BlockData>>, Vec<(usize, usize)>) {
    let (mut done, mut stretch, mut homes) = (Vec::new(), Vec::new(), Vec::new());
    let mut size = 0;
    let mut left_in_clause = 0u64;
    for (_, mut block) in std::mem::take(&mut function.blocks) {
        homes.push((done.len(), stretch.len()));
        for inst in std::mem::take(&mut block.insts) {
            // These are all that can come between the read of the PC and the additions of an address.
            let is_inside_address = inst.op == Op::s_waitcnt_depctr
                || inst.op == Op::s_sext_i32_i16 && family == Family::Gfx12
                || inst.uses.iter().any(|operand| matches!(operand, Operand::Symbol { .. }));
            let can_cut = !is_inside_address && left_in_clause == 0 && inst.modifiers.dual != Some(Dual::Second);
            left_in_clause = match (inst.op, inst.uses.first()) {
                (Op::s_clause, Some(&Operand::Const(more))) => more + 1,
                _ => left_in_clause.saturating_sub(1),
            };
            if size >= STRETCH - LONGEST_UNCUT && can_cut {
                let rest = BlockData { loop_depth: block.loop_depth, ..BlockData::default() };
                stretch.push(std::mem::replace(&mut block, rest));
                done.push(std::mem::take(&mut stretch));
                size = 0;
            }
            size += bytes(function, &inst, family);
            block.insts.push(inst);
        }
        stretch.push(block);
    }
    done.push(stretch);
    (done, homes)
}
