//! Register pressure of code in physical registers, for display.
//!
//! A vector register is live while any lane may still read what it holds. A write replaces it only in the lanes that
//! are on, so liveness is kept for each group of lanes that [`Divergence`] tells apart.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use wavelens_model::RegisterCounts;
use wavelens_target::Subtarget;

use super::divergence::{Divergence, Groups, in_sequence};
use super::registers::Wave;
use crate::abi::RETURN_ADDRESS;
use crate::isa::{Flags, Op};
use crate::mir::{Block, Function, Inst, Kind, Physical, Reg, RegClass};

#[derive(Clone, Copy, Debug)]
pub struct LiveRegister {
    pub dword: Reg,
    /// The lanes that may still read it.
    pub(super) groups: Groups,
}

impl LiveRegister {
    pub fn count(&self) -> RegisterCounts {
        match self.dword.class() {
            RegClass::Scalar => RegisterCounts::sgprs(1),
            RegClass::Vector => RegisterCounts::vgprs(1),
            RegClass::Accumulator => RegisterCounts { accumulator: 1, ..RegisterCounts::default() },
        }
    }
}

#[derive(Default)]
pub struct LiveRegisters {
    /// What is live just after each instruction, by its id.
    pub after: FxHashMap<u32, RegisterCounts>,
    /// The most of each class that is live anywhere.
    pub peak: RegisterCounts,
    /// The first instruction after which the most VGPRs and AGPRs are live, and all that is live there, in order.
    pub peak_id: Option<u32>,
    pub live_at_peak: Vec<LiveRegister>,
}

/// By dword, the groups of lanes that may still read it. A scalar register is live for all or for none.
#[derive(Clone, Default)]
struct Live {
    scalar: FxHashMap<Reg, Groups>,
    vector: FxHashMap<Reg, Groups>,
    accumulator: FxHashMap<Reg, Groups>,
}

impl Live {
    fn counts(&self) -> RegisterCounts {
        let [scalar, vector, accumulator] = [&self.scalar, &self.vector, &self.accumulator].map(|all| all.len() as u32);
        RegisterCounts { scalar, vector, accumulator }
    }

    fn of_class(&mut self, class: RegClass) -> &mut FxHashMap<Reg, Groups> {
        match class {
            RegClass::Scalar => &mut self.scalar,
            RegClass::Vector => &mut self.vector,
            RegClass::Accumulator => &mut self.accumulator,
        }
    }

    fn per_lane(&self) -> impl Iterator<Item = (&Reg, &Groups)> {
        self.vector.iter().chain(&self.accumulator)
    }

    /// Returns whether more is live than before.
    fn add(&mut self, dword: Reg, groups: Groups) -> bool {
        if groups == 0 {
            return false;
        }
        let known = self.of_class(dword.class()).entry(dword).or_default();
        let before = *known;
        *known |= groups;
        *known != before
    }

    fn remove(&mut self, dword: Reg, groups: Groups) {
        let class = self.of_class(dword.class());
        let Some(known) = class.get_mut(&dword) else { return };
        *known &= !groups;
        if *known == 0 || !dword.class().is_per_lane() {
            class.remove(&dword);
        }
    }
}

/// Whether a register comes out of the wave's share of a register file, as `vcc` does and exec does not.
fn is_counted(register: &Physical) -> bool {
    register.class.is_per_lane() || register.index <= Physical::VCC + 1
}

struct Walker<'a> {
    function: &'a Function,
    divergence: &'a Divergence,
    wave: Wave,
}

impl Walker<'_> {
    /// Walks a block backwards from what is live at its end. `visit` sees what is live after each instruction.
    fn walk(&self, block: Block, mut live: Live, visit: &mut dyn FnMut(&Inst, &Live)) -> Live {
        for inst in in_sequence(&self.function.blocks[block]).into_iter().rev() {
            visit(inst, &live);
            let point = self.divergence.at(inst.id);
            if let Some(regrouping) = point.regrouping {
                for class in [&mut live.vector, &mut live.accumulator] {
                    class.retain(|_, groups| {
                        *groups = regrouping.backward(*groups);
                        *groups != 0
                    });
                }
            }
            let written = if inst.op.has(Flags::IGNORES_EXEC) { Groups::MAX } else { point.writing() };
            for dword in self.wave.writes(inst).into_iter().flat_map(|register| Reg::from(register).dwords()) {
                live.remove(dword, written);
            }
            if inst.op == Op::p_call {
                Reg::from(RETURN_ADDRESS).dwords().for_each(|dword| live.remove(dword, written));
            }
            let mut reads = self.wave.reads(inst);
            if inst.op == Op::p_return && self.function.kind == Kind::Callable {
                reads.push(RETURN_ADDRESS);
            }
            for dword in reads.into_iter().filter(is_counted).flat_map(|register| Reg::from(register).dwords()) {
                live.add(dword, if dword.class().is_per_lane() { point.reading() } else { Groups::MAX });
            }
        }
        live
    }

    fn live_out(&self) -> SecondaryMap<Block, Live> {
        let mut live_out: SecondaryMap<Block, Live> = SecondaryMap::new();
        let mut pending: BTreeSet<Block> = self.function.blocks.keys().collect();
        let mut cursor = pending.last().copied();
        // Whole sweeps against the layout order: going back at once would take a sweep for each loop of a nest.
        while let Some(&block) = cursor.and_then(|cursor| pending.range(..=cursor).next_back()).or(pending.last()) {
            pending.remove(&block);
            cursor = Some(block);
            let live_in = self.walk(block, live_out[block].clone(), &mut |_, _| {});
            for &pred in &self.function.blocks[block].preds {
                let on_edge = self.divergence.groups_on_edge(self.function, pred, block);
                let mut grew = false;
                for (&dword, &groups) in &live_in.scalar {
                    grew |= live_out[pred].add(dword, groups);
                }
                for (&dword, &groups) in live_in.per_lane() {
                    grew |= live_out[pred].add(dword, groups & on_edge);
                }
                if grew {
                    pending.insert(pred);
                }
            }
        }
        live_out
    }
}

impl LiveRegisters {
    /// Calls and returns count as reading only the registers that they name, so they should still be pseudo-instructions.
    pub fn new(function: &Function, subtarget: &Subtarget, divergence: &Divergence) -> LiveRegisters {
        let walker = Walker { function, divergence, wave: Wave::of(subtarget) };
        let live_out = walker.live_out();
        let mut found = LiveRegisters::default();
        let mut highest = None;
        for block in function.blocks.keys().rev() {
            walker.walk(block, live_out[block].clone(), &mut |inst, live| {
                let counts = live.counts();
                found.after.insert(inst.id, counts);
                found.peak = found.peak.most(counts);
                if highest.is_none_or(|(_, _, most)| counts.per_lane() >= most) {
                    highest = Some((block, inst.id, counts.per_lane()));
                }
            });
        }
        if let Some((block, id, _)) = highest {
            found.peak_id = Some(id);
            walker.walk(block, live_out[block].clone(), &mut |inst, live| {
                if inst.id == id {
                    let all = live.scalar.iter().chain(live.per_lane());
                    found.live_at_peak.extend(all.map(|(&dword, &groups)| LiveRegister { dword, groups }));
                }
            });
        }
        found.live_at_peak.sort_unstable_by_key(|live| live.dword);
        found
    }
}
