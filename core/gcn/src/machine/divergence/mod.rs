//! Which values of machine code are uniform, and where lanes may be off. It reads nothing but the code, whose registers
//! may be virtual or physical, and whose control flow may be pseudo-instructions or changes of exec.
//!
//! It is a forward dataflow along the paths of the wave. A result is no wider than what its instruction reads. A vector
//! register is uniform only among the lanes that were on when it was written, so `lanes` follows which lanes those are:
//! that one rule gives both the divergence at a join and the temporal divergence after a loop. Whatever is not known is
//! divergent in a vector register, and wave-uniform in a scalar one.

mod lanes;
mod masks;
mod sources;
mod state;

use std::collections::BTreeSet;

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;
use wavelens_model::Scope;
use wavelens_target::Subtarget;

use self::lanes::{Bits, OUTSIDE, RUNNING};
pub(super) use self::lanes::{Groups, Regrouping};
use self::masks::Masks;
pub use self::masks::is_bitwise;
use self::state::{Maker, State};
use super::control_flow::branch_target;
use super::liveness::{Dwords, live_out};
use super::registers::{M0, NULL, SCC, WHOLE_EXEC, Wave};
use crate::abi::{Convention, RETURN_ADDRESS};
use crate::isa::{Flags, Op};
use crate::mir::{Block, BlockData, Detail, Dual, Function, Inst, Physical, Reg, RegClass, Unread, VReg};

/// Why an instruction is no wider than it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Nothing narrows it.
    Nothing,
    Operand(Reg),
    /// It may leave part of this register as it was.
    KeepsPart(Reg),
    /// It reads bits that nothing has written.
    Undefined,
    /// It is a phi, and threads may have come by different paths.
    Paths,
    ScalarResult,
    /// It tests or changes exec.
    Exec,
    /// It is a branch at which each lane goes its own way.
    PartsLanes,
    /// It depends on the lane's number, or on other lanes.
    AcrossLanes,
    Atomic,
    /// It loads memory that other waves may write.
    SharedMemory,
    /// It loads memory that may be the lane's own.
    PrivateMemory,
    /// What it does is not analysed, as for a call.
    Opaque,
}

/// Who agrees on an instruction's result, or else on what it reads. For a compare it is each lane's bit that counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub scope: Scope,
    pub cause: Cause,
}

/// What is known at one instruction.
#[derive(Clone, Copy)]
pub struct Point {
    pub verdict: Verdict,
    /// A lane that entered the function may be off.
    pub is_partial: bool,
    exec: Bits,
    pub(super) regrouping: Option<Regrouping>,
}

impl Point {
    /// Of an instruction that no path reaches.
    const UNKNOWN: Point = Point {
        verdict: Verdict { scope: Scope::Divergent, cause: Cause::Opaque },
        is_partial: true,
        exec: Bits { zeros: !RUNNING, ones: RUNNING },
        regrouping: None,
    };

    /// Whether lanes that were parked come back here.
    pub fn is_join(&self) -> bool {
        self.regrouping.is_some_and(|regrouping| regrouping.resumed & RUNNING != 0 && regrouping.resumed != RUNNING)
    }

    /// The groups of lanes whose vector registers it needs. Whole-wave code has no use for what is in the others.
    pub(super) fn reading(&self) -> Groups {
        if self.exec.ones & OUTSIDE == 0 { self.exec.ones } else { RUNNING }
    }

    /// The groups in all of whose lanes it writes a vector register.
    pub(super) fn writing(&self) -> Groups {
        self.exec.ones & !self.exec.zeros
    }
}

pub struct Divergence {
    points: FxHashMap<u32, Point>,
    exec_at_end: SecondaryMap<Block, Option<Bits>>,
}

impl Divergence {
    /// The ids of the function's instructions must differ.
    pub fn new(function: &Function, subtarget: &Subtarget) -> Divergence {
        let wave = Wave::of(subtarget);
        let found = Divergence { points: FxHashMap::default(), exec_at_end: SecondaryMap::new() };
        let mut walker = Walker { function, wave, masks: Masks::new(wave), found };
        let numbers = Dwords::new(function);
        let live_out = live_out(function, &numbers, |_| true);

        let entry = Block::new(0);
        let mut states: SecondaryMap<Block, Option<State>> = SecondaryMap::new();
        states[entry] = Some(sources::at_entry(function, subtarget));
        let mut pending = BTreeSet::new();
        pending.insert(entry);
        // Whole sweeps in layout order: going back at once would take a sweep for each loop of a nest.
        let mut cursor = entry;
        while let Some(&block) = pending.range(cursor..).next().or(pending.first()) {
            pending.remove(&block);
            cursor = block;
            let mut state = states[block].clone().expect("a pending block has been reached");
            walker.walk(block, &mut state);
            // A function can have any number of virtual registers, but few are live at once.
            state.retain(&|reg| {
                let is_tracked = reg.vreg().is_some_and(|vreg| function.vregs.is_valid(vreg));
                !is_tracked || live_out[block].binary_search(&(numbers.of(reg).start as u32)).is_ok()
            });
            for &next in &function.blocks[block].succs {
                let is_news = match &mut states[next] {
                    Some(known) => known.join(&state, next),
                    unknown => unknown.replace(state.clone()).is_none(),
                };
                if is_news {
                    pending.insert(next);
                }
            }
        }
        walker.found
    }

    pub fn at(&self, id: u32) -> &Point {
        self.points.get(&id).unwrap_or(&Point::UNKNOWN)
    }

    /// Whether a block's own work may run with lanes off, once those that rejoin at its top are back.
    pub fn is_partial(&self, function: &Function, block: Block) -> bool {
        let is_at_top = |inst: &&Inst| inst.op == Op::p_phi || self.at(inst.id).is_join();
        match function.blocks[block].insts.iter().find(|inst| !is_at_top(inst)) {
            Some(first) => self.at(first.id).is_partial,
            None => self.exec_at_end[block].is_none_or(|exec| exec.zeros & !OUTSIDE != 0),
        }
    }

    /// The groups that may have lanes when the wave takes an edge.
    pub(super) fn groups_on_edge(&self, function: &Function, from: Block, to: Block) -> Groups {
        match self.exec_at_end[from] {
            Some(exec) if successor_without_lanes(&function.blocks[from]) == Some(to) => exec.zeros,
            Some(exec) => exec.groups(),
            None => Groups::MAX,
        }
    }
}

/// Whether it is a branch that the wave takes, or not, by whether any lane is on.
pub fn branches_on_exec(inst: &Inst) -> bool {
    inst.op.has(Flags::BRANCH | Flags::READS_EXEC)
}

/// Where the wave goes from a block only if no lane is on.
fn successor_without_lanes(data: &BlockData) -> Option<Block> {
    let branch = data.insts.iter().rfind(|inst| inst.op != Op::s_branch)?;
    let &[first, second] = &data.succs[..] else { return None };
    match branch.op {
        _ if first == second => None,
        Op::p_if | Op::p_if_else | Op::p_else => Some(second),
        Op::p_loop => Some(first),
        Op::s_cbranch_execz => branch_target(branch),
        Op::s_cbranch_execnz => Some(if branch_target(branch)? == first { second } else { first }),
        _ => None,
    }
}

/// A block's instructions in an order in which they could run one by one. Both halves of a dual-issue pair read before
/// either writes.
pub(super) fn in_sequence(data: &BlockData) -> Vec<&Inst> {
    let mut insts: Vec<&Inst> = data.insts.iter().collect();
    for index in 1..insts.len() {
        let (first, second) = (insts[index - 1], insts[index]);
        let is_pair = first.modifiers.dual == Some(Dual::First) && second.modifiers.dual == Some(Dual::Second);
        if is_pair && second.read_regs().any(|read| first.defs.contains(&read)) {
            insts.swap(index - 1, index);
        }
    }
    insts
}

struct Walker<'a> {
    function: &'a Function,
    wave: Wave,
    masks: Masks,
    found: Divergence,
}

impl Walker<'_> {
    fn walk(&mut self, block: Block, state: &mut State) {
        let function = self.function;
        let insts = in_sequence(&function.blocks[block]);
        let (phis, rest) = insts.split_at(insts.iter().take_while(|inst| inst.op == Op::p_phi).count());
        let rejoining = rest.iter().rposition(|inst| matches!(inst.op, Op::p_end_cf | Op::p_begin_else));
        let (top, body) = rest.split_at(rejoining.map_or(0, |last| last + 1));

        for phi in phis {
            self.receive(phi.defs[0], state);
        }
        state.retain(&|reg| reg.vreg().is_none_or(|vreg| function.vregs.is_valid(vreg)));
        for inst in top {
            self.step(inst, state);
        }
        // A phi is a value of all the lanes that rejoin below it.
        for phi in phis {
            let scope = state.scope_of(phi.defs[0]);
            let cause = if scope == Scope::Grid { Cause::Nothing } else { Cause::Paths };
            self.record(phi, Verdict { scope, cause }, state);
        }
        if let Some((last, others)) = body.split_last() {
            for inst in others {
                self.step(inst, state);
            }
            // A vector phi gets its value before the terminator switches any lane off. A scalar one follows the wave.
            self.send(block, last, state, &RegClass::is_per_lane);
            self.step(last, state);
            self.send(block, last, state, &|class| !class.is_per_lane());
        }
        self.found.exec_at_end[block] = Some(state.exec);
    }

    /// The register in which a phi's value crosses an edge. It lies beyond the function's own.
    fn carrier(&self, phi: Reg) -> Reg {
        let Reg::Virtual { vreg, class, offset, width } = phi else { return phi };
        Reg::Virtual { vreg: VReg::new(self.function.vregs.len() + vreg.index()), class, offset, width }
    }

    /// Copies what the successors' phis of some classes get from a block.
    fn send(&self, block: Block, terminator: &Inst, state: &mut State, is_sent: &dyn Fn(RegClass) -> bool) {
        let maker = Maker::Inst(terminator.id);
        for &next in &self.function.blocks[block].succs {
            let data = &self.function.blocks[next];
            let mut phis = data.insts.iter().take_while(|inst| inst.op == Op::p_phi).peekable();
            let Some(edge) = phis.peek().and_then(|_| data.preds.iter().position(|&pred| pred == block)) else {
                continue;
            };
            for phi in phis.filter(|phi| is_sent(phi.defs[0].class())) {
                let (carrier, operand) = (self.carrier(phi.defs[0]), phi.uses[edge]);
                let scope = sources::scope_of_operand(operand, state);
                let mut mask = self.masks.read(operand, state);
                mask.agreement.maker = maker;
                state.write(carrier, scope, maker);
                if self.masks.can_hold_mask(carrier) {
                    state.masks.insert(carrier, mask);
                }
            }
        }
    }

    fn receive(&self, phi: Reg, state: &mut State) {
        let carrier = self.carrier(phi);
        state.write(phi, Scope::Divergent, Maker::Entry);
        for (from, to) in carrier.dwords().zip(phi.dwords()) {
            if let Some(value) = state.values.remove(&from) {
                state.values.insert(to, value);
            }
        }
        if let Some(mask) = state.masks.remove(&carrier) {
            state.masks.insert(phi, mask);
        }
    }

    fn record(&mut self, inst: &Inst, verdict: Verdict, state: &State) {
        let point = Point { verdict, is_partial: state.is_partial(), exec: state.exec, regrouping: None };
        self.found.points.insert(inst.id, point);
    }

    fn step(&mut self, inst: &Inst, state: &mut State) {
        let verdict = sources::verdict(inst, state, &self.masks, self.wave);
        let effect = self.masks.effect(inst, verdict.scope, state);
        self.record(inst, verdict, state);

        forget_unnamed(inst, state);
        let maker = Maker::Inst(inst.id);
        // The bits of a mask depend on exec, and so does it as a number.
        let scalar_scope = if inst.op.has(Flags::READS_EXEC) { Scope::Wave } else { verdict.scope };
        for &def in inst.defs.iter().filter(|&&def| !self.is_special(def)) {
            state.write(def, if def.class().is_per_lane() { verdict.scope } else { scalar_scope }, maker);
        }
        for (flag, register) in [(Flags::WRITES_SCC, SCC), (Flags::WRITES_M0, M0)] {
            if inst.op.has(flag) {
                state.write(register.into(), scalar_scope, maker);
            }
        }
        if inst.op.has(Flags::BRANCH) {
            state.control = state.control.max(verdict.scope.min(Scope::Wave));
        }
        let regrouping = self.masks.apply(inst, effect, state);
        if let Some(point) = self.found.points.get_mut(&inst.id) {
            point.regrouping = regrouping;
        }
    }

    /// Exec is followed apart from other registers, and `null` keeps nothing.
    fn is_special(&self, reg: Reg) -> bool {
        reg.physical().is_some_and(|reg| reg.overlaps(self.wave.exec()) || reg.overlaps(NULL))
    }
}

/// Whether an instruction is a call that may overwrite a dword. Assembly names no convention, and is taken to use C's.
pub(super) fn call_clobbers(inst: &Inst, dword: Reg) -> bool {
    let callee = match inst.modifiers.detail {
        Detail::Call(callee) => callee,
        _ if inst.op == Op::s_swappc_b64 => Convention::C.into(),
        _ => return false,
    };
    let is_return_address = |dword: Physical| dword.overlaps(RETURN_ADDRESS);
    dword.physical().is_some_and(|dword| {
        is_return_address(dword) || !callee.preserves(dword.class, dword.index) && !dword.overlaps(WHOLE_EXEC)
    })
}

/// Forgets the registers that an instruction may write without naming them.
fn forget_unnamed(inst: &Inst, state: &mut State) {
    match inst.op {
        Op::p_call | Op::s_swappc_b64 => state.retain(&|reg| !reg.dwords().any(|dword| call_clobbers(inst, dword))),
        _ if inst.modifiers.detail == Detail::Unread(Unread::Anything) => state.retain(&|_| false),
        Op::s_movreld_b32 | Op::s_movreld_b64 => state.retain(&|reg| reg.class().is_per_lane()),
        Op::v_movreld_b32 => state.retain(&|reg| !reg.class().is_per_lane()),
        Op::s_set_gpr_idx_on | Op::s_set_gpr_idx_off => {
            state.is_indexed = inst.op == Op::s_set_gpr_idx_on;
            state.retain(&|reg| !reg.class().is_per_lane());
        }
        _ => {}
    }
}
