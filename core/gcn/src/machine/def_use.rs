//! Which instructions give an instruction its operands, and which read its results.
//!
//! A write of a vector register replaces it only in the lanes that are on, so a search follows the groups of lanes for
//! which the value still matters, and ends where none is left.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use wavelens_target::Subtarget;

use super::divergence::{Divergence, Groups, call_clobbers, in_sequence};
use super::live_registers::LiveRegister;
use super::registers::Wave;
use crate::isa::Flags;
use crate::mir::{Block, Function, Inst, Reg};

pub struct DefUse<'a> {
    function: &'a Function,
    divergence: &'a Divergence,
    wave: Wave,
    blocks: SecondaryMap<Block, Vec<&'a Inst>>,
}

/// A gap between two instructions of a block: the one before the `index`th.
#[derive(Clone, Copy)]
struct Gap {
    block: Block,
    index: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    ToDefinitions,
    ToUsers,
}

type Dwords = SmallVec<[Reg; 8]>;

impl<'a> DefUse<'a> {
    pub fn new(function: &'a Function, subtarget: &Subtarget, divergence: &'a Divergence) -> Self {
        let mut blocks = SecondaryMap::new();
        for (block, data) in &function.blocks {
            blocks[block] = in_sequence(data);
        }
        DefUse { function, divergence, wave: Wave::of(subtarget), blocks }
    }

    /// The ids of the instructions whose results an instruction may read. Exec counts only where it is an operand.
    pub fn definitions(&self, id: u32) -> Vec<u32> {
        let Some((gap, inst)) = self.find(id) else { return Vec::new() };
        let groups = self.divergence.at(id).reading();
        self.reads(inst)
            .into_iter()
            .flat_map(|dword| self.search(gap, dword, groups, Direction::ToDefinitions))
            .collect()
    }

    /// The ids of the instructions that may read an instruction's results.
    pub fn users(&self, id: u32) -> Vec<u32> {
        let Some((gap, inst)) = self.find(id) else { return Vec::new() };
        let after = Gap { index: gap.index + 1, ..gap };
        let groups = self.divergence.at(id).reading();
        self.writes(inst).into_iter().flat_map(|dword| self.search(after, dword, groups, Direction::ToUsers)).collect()
    }

    /// For each register that is live after an instruction, the nearest instruction that may have written it.
    pub fn writers(&self, id: u32, live: &[LiveRegister]) -> Vec<Option<u32>> {
        let Some((gap, _)) = self.find(id) else { return Vec::new() };
        let after = Gap { index: gap.index + 1, ..gap };
        let writers = |live: &LiveRegister| self.search(after, live.dword, live.groups, Direction::ToDefinitions);
        live.iter().map(|live| writers(live).first().copied()).collect()
    }

    fn find(&self, id: u32) -> Option<(Gap, &'a Inst)> {
        self.blocks.iter().find_map(|(block, insts)| {
            let index = insts.iter().position(|inst| inst.id == id)?;
            Some((Gap { block, index }, insts[index]))
        })
    }

    fn reads(&self, inst: &Inst) -> Dwords {
        let exec = self.wave.exec();
        let tests_exec = inst.op.has(Flags::BRANCH);
        let implied = self.wave.reads(inst).into_iter().filter(|&register| register != exec || tests_exec);
        inst.read_regs().chain(implied.map(Reg::from)).flat_map(Reg::dwords).collect()
    }

    fn writes(&self, inst: &Inst) -> Dwords {
        let named = inst.defs.iter().copied().filter(|def| def.vreg().is_some());
        named.chain(self.wave.writes(inst).into_iter().map(Reg::from)).flat_map(Reg::dwords).collect()
    }

    fn search(&self, from: Gap, dword: Reg, groups: Groups, direction: Direction) -> Vec<u32> {
        let is_hit = |inst: &Inst| match direction {
            Direction::ToDefinitions => self.writes(inst).contains(&dword),
            Direction::ToUsers => self.reads(inst).contains(&dword),
        };
        // A virtual register has one definition, which all its readers see.
        if dword.vreg().is_some() {
            return self.blocks.values().flatten().filter(|inst| is_hit(inst)).map(|inst| inst.id).collect();
        }
        let mut hits = Vec::new();
        let mut seen: SecondaryMap<Block, Groups> = SecondaryMap::new();
        let mut pending = vec![(from, groups)];
        while let Some((Gap { block, index }, mut groups)) = pending.pop() {
            let (behind, ahead) = self.blocks[block].split_at(index);
            let path: &mut dyn Iterator<Item = &&Inst> = match direction {
                Direction::ToDefinitions => &mut behind.iter().rev(),
                Direction::ToUsers => &mut ahead.iter(),
            };
            while groups != 0
                && let Some(inst) = path.next()
            {
                let (touches, left) = self.pass(inst, dword, groups, direction);
                if touches && is_hit(inst) {
                    hits.push(inst.id);
                }
                groups = left;
            }
            let data = &self.function.blocks[block];
            for &next in if direction == Direction::ToUsers { &data.succs } else { &data.preds } {
                let (edge, index) = match direction {
                    Direction::ToDefinitions => ((next, block), self.blocks[next].len()),
                    Direction::ToUsers => ((block, next), 0),
                };
                let mut fresh = groups & !seen[next];
                if dword.class().is_per_lane() {
                    fresh &= self.divergence.groups_on_edge(self.function, edge.0, edge.1);
                }
                if fresh != 0 {
                    seen[next] |= fresh;
                    pending.push((Gap { block: next, index }, fresh));
                }
            }
        }
        hits
    }

    /// Whether an instruction runs in any of these groups, and for which of them the search goes on beyond it.
    fn pass(&self, inst: &Inst, dword: Reg, mut groups: Groups, direction: Direction) -> (bool, Groups) {
        let is_written = call_clobbers(inst, dword) || self.writes(inst).contains(&dword);
        if !dword.class().is_per_lane() {
            return (true, if is_written { 0 } else { groups });
        }
        let point = self.divergence.at(inst.id);
        if let Some(regrouping) = point.regrouping.filter(|_| direction == Direction::ToDefinitions) {
            groups = regrouping.backward(groups);
        }
        let touches = groups & (point.reading() | point.writing()) != 0 || inst.op.has(Flags::IGNORES_EXEC);
        if is_written && inst.op.has(Flags::IGNORES_EXEC) {
            groups = 0;
        } else if is_written {
            groups &= !point.writing();
        }
        if let Some(regrouping) = point.regrouping.filter(|_| direction == Direction::ToUsers) {
            groups = regrouping.forward(groups);
        }
        (touches, groups)
    }
}
