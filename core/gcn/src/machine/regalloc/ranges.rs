//! Where each dword is live and which value it holds there, and what the code would like of each register.
//!
//! The `n`th instruction reads at position `2n` and writes at `2n + 1`.

use std::collections::BTreeMap;
use std::ops::Range;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use smallvec::SmallVec;
use wavelens_model::Feature;
use wavelens_target::Subtarget;

use super::Roles;
use super::isolate::with_all_lanes_on;
use crate::abi::Callee;
use crate::isa::{Flags, Format, Op, Slot, Type};
use crate::machine::liveness::{Dwords, live_out};
use crate::machine::registers::{UNITS, Wave, is_allocatable, units};
use crate::mir::{Block, BlockData, Function, Inst, Operand, Physical, Reg, VReg};

/// Segments that hold the same value may overlap in one register.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub start: u32,
    pub end: u32,
    pub value: u32,
}

impl Segment {
    pub fn positions(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Sorted and disjoint.
pub type Segments = SmallVec<[Segment; 2]>;

/// What no register need hold.
const UNDEFINED: u32 = u32::MAX;

/// Two dwords that are better off in one register.
#[derive(Clone, Copy)]
pub struct Affinity {
    pub to: Reg,
    pub from: Reg,
    pub weight: u32,
    /// A copy disappears. Otherwise an encoding gets shorter.
    pub is_copy: bool,
}

pub struct Ranges {
    pub dwords: Dwords,
    pub segments: Vec<Segments>,
    /// For each dword that only ever holds one constant, that constant.
    pub constants: Vec<Option<u64>>,
    pub affinities: Vec<Affinity>,
    /// The numbers of the copies whose source is undefined. They must not run, since their result has no register.
    pub undefined_copies: Vec<usize>,
    /// By virtual register: how often it is read and written, loops counting for more.
    pub weights: Vec<u32>,
    /// The lane masks that a short encoding could name as VCC.
    pub wants_vcc: EntitySet<VReg>,
    pub positions: usize,
    /// Where the code names single registers itself.
    pub fixed: Vec<(Physical, Range<usize>)>,
    /// The physical registers that the code names.
    pub named: Vec<Physical>,
    /// For each kind of callee, the positions at which it overwrites registers.
    pub calls: BTreeMap<Callee, Vec<usize>>,
    /// All those positions in order, each with the weight of its block.
    pub call_weights: Vec<(usize, u32)>,
}

struct Builder<'a> {
    ranges: Ranges,
    roles: &'a Roles,
    subtarget: &'a Subtarget,
    /// The value that each dword was last given, and where.
    values: Vec<(u32, Option<u32>)>,
    next_value: u32,
    /// Where each physical register was last written or read.
    fixed_since: Vec<u32>,
    /// The results of scalar loads that are not yet read.
    in_flight: EntitySet<VReg>,
    block_start: u32,
    weight: u32,
}

impl Ranges {
    pub fn new(function: &Function, roles: &Roles, subtarget: &Subtarget) -> Self {
        let dwords = Dwords::new(function);
        let live_out = live_out_for_allocation(function, &dwords, roles);
        let count = dwords.count();
        let positions = 2 * function.blocks.values().map(|block| block.insts.len()).sum::<usize>();
        let ranges = Ranges {
            dwords,
            segments: std::iter::repeat_with(Segments::new).take(count).collect(),
            constants: vec![None; count],
            affinities: Vec::with_capacity(positions / 4),
            undefined_copies: Vec::new(),
            weights: vec![0; function.vregs.len()],
            wants_vcc: EntitySet::new(),
            positions,
            fixed: Vec::with_capacity(64),
            named: Vec::with_capacity(64),
            calls: BTreeMap::new(),
            call_weights: Vec::new(),
        };
        let values = (0..count as u32).map(|dword| (dword, None)).collect();
        let (next_value, fixed_since) = (count as u32, vec![0; UNITS]);
        let mut builder = Builder {
            ranges,
            roles,
            subtarget,
            values,
            next_value,
            fixed_since,
            in_flight: EntitySet::new(),
            block_start: 0,
            weight: 0,
        };
        let mut position = 0;
        // A run of scalar loads that may be replayed must keep its addresses to its end.
        let may_replay = subtarget.may_replay();
        let is_replayable = |inst: &Inst| may_replay && inst.op.format() == Format::Smem;
        for (block, data) in &function.blocks {
            (builder.block_start, builder.weight) = (position, weight_of(data));
            for clause in data.insts.chunk_by(|a, b| is_replayable(a) && is_replayable(b)) {
                let clause_end = position + 2 * clause.len() as u32;
                for inst in clause {
                    let reads_until = if is_replayable(inst) { clause_end } else { position + 1 };
                    builder.add(function, inst, position, reads_until);
                    position += 2;
                }
            }
            for &dword in &live_out[block] {
                builder.read(dword as usize, position);
            }
        }
        builder.ranges
    }
}

pub fn live_out_for_allocation(function: &Function, dwords: &Dwords, roles: &Roles) -> SecondaryMap<Block, Vec<u32>> {
    // What an else-side reads with all lanes on must keep its value in the lanes of the then-side too.
    let mut read_whole = EntitySet::new();
    read_whole.extend(with_all_lanes_on(function).flat_map(Inst::read_regs).filter_map(Reg::vreg));
    live_out(function, dwords, |vreg| roles.whole_wave.contains(vreg) || read_whole.contains(vreg))
}

/// How often a block is taken to run.
pub fn weight_of(block: &BlockData) -> u32 {
    1 << (3 * block.loop_depth.min(6))
}

impl Builder<'_> {
    fn add(&mut self, function: &Function, inst: &Inst, position: u32, reads_until: u32) {
        let info = inst.op.info();
        let mut value = None;
        inst.read_regs().for_each(|reg| {
            // A factor must not share the registers of the sum, even where it equals the addend.
            let is_factor = info.format == Format::Matrix && !inst.defs.contains(&reg);
            let reads_until = if is_factor { reads_until.max(position + 2) } else { reads_until };
            match reg {
                Reg::Physical(register) => self.fix(register, reads_until, None),
                Reg::Virtual { vreg, .. } => {
                    self.count(vreg);
                    for dword in self.ranges.dwords.of(reg) {
                        value = Some(self.read(dword, reads_until));
                    }
                    self.await_load(function, vreg, position);
                }
            }
        });
        if info.has(Flags::READS_VCC) {
            self.fix(Wave::of(self.subtarget).vcc(), reads_until, None);
        }
        let is_copy = inst.op == Op::p_copy && inst.defs[0].width() == 1;
        let copied = match inst.uses.first() {
            Some(Operand::Undef) if is_copy => Some(UNDEFINED),
            Some(&Operand::Reg(from)) if is_copy && self.can_share(inst.defs[0], from) => {
                self.ranges.affinities.push(Affinity { to: inst.defs[0], from, weight: self.weight, is_copy });
                value
            }
            _ => None,
        };
        if copied == Some(UNDEFINED) {
            self.ranges.undefined_copies.push(position as usize / 2);
        }
        let start = if self.writes_early(function, inst) { position } else { position + 1 };
        for &reg in &inst.defs {
            match reg {
                Reg::Physical(register) => self.fix(register, position + 2, Some(start)),
                Reg::Virtual { vreg, .. } => self.count(vreg),
            }
            for dword in self.ranges.dwords.of(reg) {
                let first_time = self.values[dword].1.is_none();
                self.ranges.constants[dword] = match inst.uses.first() {
                    Some(&Operand::Const(bits)) if is_copy && first_time => Some(bits),
                    _ => None,
                };
                self.next_value += 1;
                self.values[dword] = (copied.unwrap_or(self.next_value), Some(position));
                self.extend(dword, Segment { start, end: position + 2, value: self.values[dword].0 });
            }
        }
        if inst.op == Op::p_call {
            self.ranges.calls.entry(inst.callee()).or_default().push(position as usize + 1);
            self.ranges.call_weights.push((position as usize + 1, self.weight));
        }
        if info.format == Format::Smem {
            self.in_flight.extend(inst.defs.iter().filter_map(|def| def.vreg()));
        } else if info.format.is_vector_alu() {
            self.note_encoding(inst);
        }
    }

    /// The dwords of a scalar load that nothing reads stay taken until another is read: writing to one any sooner
    /// would mean waiting for the load.
    fn await_load(&mut self, function: &Function, vreg: VReg, position: u32) {
        if self.in_flight.contains(vreg) {
            self.in_flight.remove(vreg);
            let first = self.ranges.dwords.first(vreg);
            (first..first + usize::from(function.vregs[vreg].width))
                .for_each(|dword| _ = self.read(dword, position + 1));
        }
    }

    fn count(&mut self, vreg: VReg) {
        let weight = &mut self.ranges.weights[vreg.index()];
        *weight = weight.saturating_add(self.weight);
    }

    /// Keeps a dword live until `end`, and returns its value.
    fn read(&mut self, dword: usize, end: u32) -> u32 {
        let (value, defined_at) = self.values[dword];
        let (start, value) = match defined_at {
            Some(position) if position >= self.block_start => (position + 1, value),
            _ if self.roles.carriers.contains(self.ranges.dwords.owners[dword]) => (self.block_start, dword as u32),
            _ => (self.block_start, value),
        };
        self.extend(dword, Segment { start, end, value });
        value
    }

    fn extend(&mut self, dword: usize, segment: Segment) {
        match self.ranges.segments[dword].last_mut() {
            _ if segment.value == UNDEFINED => {}
            Some(last) if last.value == segment.value && last.end >= segment.start => {
                last.end = last.end.max(segment.end);
            }
            Some(last) => {
                // An early result that is also the tied operand.
                let start = segment.start.max(last.end);
                self.ranges.segments[dword].push(Segment { start, ..segment });
            }
            None => self.ranges.segments[dword].push(segment),
        }
    }

    /// Takes a physical register until `end`: from `written`, or else from where it last was.
    fn fix(&mut self, register: Physical, end: u32, written: Option<u32>) {
        if !is_allocatable(register) {
            return;
        }
        self.ranges.named.push(register);
        for index in register.indices() {
            let dword = Physical { index, width: 1, ..register };
            let since = &mut self.fixed_since[units(dword).start];
            let start = written.unwrap_or((*since).max(self.block_start));
            self.ranges.fixed.push((dword, start as usize..end as usize));
            *since = end;
        }
    }

    fn can_share(&self, to: Reg, from: Reg) -> bool {
        let whole_wave = |reg: Reg| reg.vreg().is_some_and(|vreg| self.roles.whole_wave.contains(vreg));
        let ordinary = |reg: Reg| reg.physical().is_none_or(is_allocatable);
        to.class() == from.class() && whole_wave(to) == whole_wave(from) && ordinary(to) && ordinary(from)
    }

    /// Whether a result is written before all operands are read.
    fn writes_early(&self, function: &Function, inst: &Inst) -> bool {
        match inst.op {
            Op::v_mad_u64_u32 | Op::v_mad_i64_i32 => self.subtarget.has(Feature::MadIntraFwdBug),
            Op::p_inline_asm => function.inline_asm[inst.inline_asm_index()].early_clobber,
            op if crate::machine::hazards::misreads_amount(op, self.subtarget) => true,
            op => op.has(Flags::EARLY_CLOBBER),
        }
    }

    fn note_encoding(&mut self, inst: &Inst) {
        let info = inst.op.info();
        // A mask is the last result or the last operand.
        let is_mask = |slot: Option<&Slot>| slot.is_some_and(|slot| slot.ty == Type::Mask);
        if (is_mask(info.defs().last()) || is_mask(info.uses().last())) && info.has_short(self.subtarget.family()) {
            let (defs, uses) = info.slots(!inst.defs.is_empty());
            let defs = inst.defs.iter().map(|&def| Some(def)).zip(defs);
            let uses = inst.uses.iter().map(|operand| operand.reg()).zip(uses);
            let masks = defs.chain(uses).filter(|(_, slot)| slot.ty == Type::Mask);
            self.ranges.wants_vcc.extend(masks.filter_map(|(reg, _)| reg?.vreg()));
        }
        if let (Op::v_fma_f32 | Op::v_mad_f32, Some(&Operand::Reg(from))) = (inst.op, inst.uses.get(2))
            && self.can_share(inst.defs[0], from)
        {
            self.ranges.affinities.push(Affinity { to: inst.defs[0], from, weight: 0, is_copy: false });
        }
    }
}
