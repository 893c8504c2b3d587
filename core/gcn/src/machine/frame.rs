//! The stack frame: spill code, and what a function does on entry and before it returns.
//!
//! From its base a frame holds what selection asked for, the spill slots, and the registers that are given back.

use wavelens_ir::address_space::PRIVATE;
use wavelens_target::Subtarget;

use super::regalloc::Allocation;
use super::registers::{NULL, RegisterSet, Wave};
use super::reserved::scratch_resource;
use super::rewrite::{Rewriter, rewrite_some};
use super::{Context, startup};
use crate::Refusal;
use crate::abi::{self, FRAME_POINTER, SCRATCH_RESOURCE, STACK_POINTER};
use crate::isa::Op;
use crate::mir::{Block, Function, Inst, Kind, Memory, Operand, PerClass, Physical, Reg, RegClass, SpillSlot};

/// The largest offset that a stack access can carry on every processor.
const LARGEST_OFFSET: u32 = 2047;
const ALIGNMENT: u32 = 16;

/// Where spilled values go, and the registers that are set apart to get them there.
pub struct SpillArea {
    /// How many dwords are spilled. AGPRs share the slots of VGPRs.
    pub slots: PerClass<u16>,
    /// Each lane holds a scalar: first those that are given back to the caller, then the spilled ones.
    lanes: Vec<Physical>,
    saves: u32,
    wave_size: u32,
    /// For the scalars that the lanes cannot hold: a VGPR on their way to memory, and a place for exec meanwhile.
    staging: Option<[Physical; 2]>,
    /// For offsets too large for an instruction. Adding to a scalar would overwrite SCC.
    address: Option<Physical>,
    /// gfx908 moves an AGPR only from and to a VGPR. This one is for the copies and spills that have none.
    agpr_bridge: Option<Physical>,
    pub across_calls: AcrossCalls,
}

/// How the VGPRs whose lanes hold scalars get past a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AcrossCalls {
    CalleeSaved,
    /// For a budget with too few callee-saved VGPRs. Only the active lanes are saved, because a callee preserves the
    /// others in every VGPR (AMDGPUUsage, "Non-Kernel Functions").
    CallerSaved,
}

impl SpillArea {
    /// The allocator then moves each of [`Self::helpers`] to a free register.
    pub fn new(
        function: &Function,
        slots: PerClass<u16>,
        saves: usize,
        across_calls: AcrossCalls,
        uses_agprs: bool,
        subtarget: &Subtarget,
    ) -> Self {
        let (wave_size, saves, vector) = (subtarget.wave_size(), saves as u32, Physical::vector(0, 1));
        let wanted = (saves + u32::from(slots.scalar)).div_ceil(wave_size);
        let granted = wanted.min((subtarget.max_vgprs() / 8).max(saves.div_ceil(wave_size)));
        let staging = (granted < wanted).then(|| [vector, Physical::scalar(0, Wave::of(subtarget).mask_width)]);
        let lanes = vec![vector; granted as usize];
        let agpr_bridge = (uses_agprs && !subtarget.hardware().registers.has_unified_file).then_some(vector);
        let mut area = Self { slots, lanes, saves, wave_size, staging, address: None, agpr_bridge, across_calls };
        let is_far = function.frame.size.saturating_add(area.bytes()) > LARGEST_OFFSET;
        area.address = (is_far && area.uses_memory()).then_some(vector);
        area
    }

    pub fn helpers(&mut self) -> impl Iterator<Item = &mut Physical> {
        self.lanes
            .iter_mut()
            .chain(self.staging.iter_mut().flatten())
            .chain(&mut self.address)
            .chain(&mut self.agpr_bridge)
    }

    pub fn uses_memory(&self) -> bool {
        self.bytes() > 0
    }

    fn lane_count(&self) -> u32 {
        self.lanes.len() as u32 * self.wave_size
    }

    /// The VGPRs that are saved around each call, after the slots.
    fn caller_saved(&self) -> &[Physical] {
        match self.across_calls {
            AcrossCalls::CalleeSaved => &[],
            AcrossCalls::CallerSaved => &self.lanes,
        }
    }

    fn bytes(&self) -> u32 {
        self.slot_bytes() + 4 * self.caller_saved().len() as u32
    }

    fn slot_bytes(&self) -> u32 {
        let PerClass { scalar, vector, .. } = self.slots;
        4 * (u32::from(vector) + (self.saves + u32::from(scalar)).saturating_sub(self.lane_count()))
    }

    fn lane(&self, number: u32) -> Option<(Physical, u32)> {
        Some((*self.lanes.get((number / self.wave_size) as usize)?, number % self.wave_size))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Save,
    Restore,
}

struct Layout<'a> {
    allocation: &'a Allocation,
    wave: Wave,
    /// `None` if the stack is reached with `scratch_` instructions.
    resource: Option<Physical>,
    /// `None` if the frame starts at 0.
    base: Option<Physical>,
    /// The scalar offset of a buffer access that adds nothing.
    no_offset: Operand,
    /// What the stack pointer counts for each byte of a lane.
    scale: u32,
    spills_at: u32,
    saves_at: u32,
    /// The vector registers that are given back: in all lanes, and in the active ones.
    saved: [Vec<Physical>; 2],
    size: u32,
    calls: bool,
}

/// Leaves the whole frame's size in `function.frame`.
pub fn lay_out(function: &mut Function, allocation: &Allocation, context: &Context) -> Result<(), Refusal> {
    let subtarget = context.subtarget;
    let (callable, calls) = (function.kind == Kind::Callable, !function.frame.calls.is_empty());
    let limit = subtarget.max_scratch_bytes();
    let spills_at = function.frame.size.min(limit + 1).next_multiple_of(4);
    let saves_at = spills_at + allocation.spills.bytes();
    let saved = if callable { saved_vectors(function, allocation, context) } else { Default::default() };
    let end = saves_at + 4 * saved.iter().map(Vec::len).sum::<usize>() as u32;
    if end > limit {
        return Err(Refusal::new(format!("the stack frame is larger than the {limit} bytes that a lane may have")));
    }
    let resource = (!abi::uses_flat_scratch(subtarget)).then(|| scratch_resource(function, subtarget));
    let layout = Layout {
        allocation,
        wave: Wave::of(subtarget),
        resource,
        base: callable.then_some(if calls { FRAME_POINTER } else { STACK_POINTER }),
        no_offset: if subtarget.hardware().encoding.buffer_offset_takes_constant {
            Operand::Const(0)
        } else {
            NULL.into()
        },
        scale: if resource.is_some() { subtarget.wave_size() } else { 1 },
        spills_at,
        saves_at,
        saved,
        size: if calls { end.next_multiple_of(ALIGNMENT) } else { end },
        calls,
    };
    function.frame.size = layout.size;
    function.frame.spills = allocation.spills.slots;
    rewrite_some(function, |inst| layout.concerns(inst), |out, inst| layout.lower(out, inst));

    let entry = Block::from_u32(0);
    let mut out = Rewriter::new(function, entry);
    if callable {
        layout.prologue(&mut out);
    } else {
        startup::set_up_scratch(&mut out, resource, context);
        if calls {
            out.copy(STACK_POINTER, Operand::Const((layout.size * layout.scale).into()));
        }
    }
    let prologue = out.out;
    function.blocks[entry].insts.splice(0..0, prologue);
    Ok(())
}

fn saved_vectors(function: &Function, allocation: &Allocation, context: &Context) -> [Vec<Physical>; 2] {
    let (mut written, mut returned) = (RegisterSet::default(), RegisterSet::default());
    for inst in function.blocks.values().flat_map(|block| &block.insts) {
        written.extend(inst.defs.iter().filter_map(|def| def.physical()));
        if inst.op == Op::p_return {
            returned.extend(inst.read_regs().filter_map(|result| result.physical()));
        }
    }
    let of_class = |class: RegClass| {
        (0..class.limits(context.subtarget).addressable).map(move |index| Physical { class, index, width: 1 })
    };
    let all = || RegClass::PER_LANE.into_iter().flat_map(of_class);
    let is_whole = |&register: &Physical| allocation.whole_wave.overlaps(register);
    let is_owed = |&register: &Physical| {
        written.overlaps(register)
            && !returned.overlaps(register)
            && (register.class == RegClass::Vector || context.subtarget.hardware().registers.has_unified_file)
            && context.convention().preserves(register.class, register.index)
    };
    [all().filter(is_whole).collect(), all().filter(is_owed).filter(|register| !is_whole(register)).collect()]
}

impl Layout<'_> {
    fn concerns(&self, inst: &Inst) -> bool {
        matches!(inst.op, Op::p_spill | Op::p_reload | Op::p_return | Op::p_call)
            || inst.op.format().is_buffer()
            || self.bridge_for_copy(inst).is_some()
    }

    fn bridge_to(&self, register: Reg) -> Option<Physical> {
        self.allocation.spills.agpr_bridge.filter(|_| register.class() == RegClass::Accumulator)
    }

    fn bridge_for_copy(&self, inst: &Inst) -> Option<Physical> {
        let needs_one =
            inst.op == Op::p_copy && inst.uses[0].reg().is_some_and(|from| from.class() != RegClass::Vector);
        if needs_one { self.bridge_to(inst.defs[0]) } else { None }
    }

    fn lower(&self, out: &mut Rewriter, mut inst: Inst) {
        let elsewhere = self.resource.filter(|&resource| resource != SCRATCH_RESOURCE);
        match inst.op {
            Op::p_spill if let [Operand::Reg(Reg::Physical(register)), Operand::Spill(slot)] = inst.uses[..] => {
                return self.spill(out, Direction::Save, register, slot);
            }
            Op::p_reload if let (Reg::Physical(register), Operand::Spill(slot)) = (inst.defs[0], inst.uses[0]) => {
                return self.spill(out, Direction::Restore, register, slot);
            }
            Op::p_copy if let Some(bridge) = self.bridge_for_copy(&inst) => {
                out.copy(bridge, inst.uses[0]);
                inst.uses[0] = bridge.into();
            }
            Op::p_return if self.base.is_some() => self.epilogue(out),
            Op::p_call => {
                self.move_caller_saved(out, Direction::Save);
                if let Some(resource) = elsewhere {
                    out.copy(SCRATCH_RESOURCE, resource);
                }
                out.keep(inst);
                return self.move_caller_saved(out, Direction::Restore);
            }
            _ if let Some(resource) = elsewhere
                && inst.op.format().is_buffer()
                && inst.memory.is_some_and(|memory| memory.address_space == PRIVATE) =>
            {
                inst.regs_mut().filter(|reg| **reg == SCRATCH_RESOURCE.into()).for_each(|reg| *reg = resource.into());
            }
            _ => {}
        }
        out.keep(inst);
    }

    fn move_caller_saved(&self, out: &mut Rewriter, direction: Direction) {
        let area = &self.allocation.spills;
        let offsets = (self.spills_at + area.slot_bytes()..).step_by(4);
        for (&register, offset) in area.caller_saved().iter().zip(offsets) {
            self.access(out, direction, register, self.base, offset);
        }
    }

    fn spill(&self, out: &mut Rewriter, direction: Direction, register: Physical, slot: SpillSlot) {
        let index = u32::from(slot.index);
        match slot.class {
            RegClass::Scalar => self.spill_scalar(out, direction, register, index),
            RegClass::Vector | RegClass::Accumulator => {
                self.access(out, direction, register, self.base, self.spills_at + 4 * index);
            }
        }
    }

    fn spill_scalar(&self, out: &mut Rewriter, direction: Direction, register: Physical, slot: u32) {
        let area = &self.allocation.spills;
        if let Some(lane) = area.lane(area.saves + slot) {
            return move_lane(out, direction, register, lane);
        }
        let [staging, saved_exec] = area.staging.expect("what the lanes cannot hold is staged");
        let dword = u32::from(area.slots.vector) + area.saves + slot - area.lane_count();
        if direction == Direction::Save {
            move_lane(out, direction, register, (staging, 0));
        }
        out.copy(saved_exec, self.wave.exec());
        out.copy(self.wave.exec(), Operand::Const(1));
        self.access(out, direction, staging, self.base, self.spills_at + 4 * dword);
        out.copy(self.wave.exec(), saved_exec);
        if direction == Direction::Restore {
            move_lane(out, direction, register, (staging, 0));
        }
    }

    fn access(&self, out: &mut Rewriter, direction: Direction, register: Physical, base: Option<Physical>, at: u32) {
        let Some(bridge) = self.bridge_to(register.into()) else {
            return self.access_directly(out, direction, register, base, at);
        };
        if direction == Direction::Save {
            out.copy(bridge, register);
        }
        self.access_directly(out, direction, bridge, base, at);
        if direction == Direction::Restore {
            out.copy(register, bridge);
        }
    }

    fn access_directly(
        &self,
        out: &mut Rewriter,
        direction: Direction,
        register: Physical,
        base: Option<Physical>,
        at: u32,
    ) {
        let address = self.allocation.spills.address.filter(|_| at > LARGEST_OFFSET);
        if let Some(address) = address {
            out.copy(address, Operand::Const(at.into()));
        }
        let vector_address = address.map_or(Operand::Off, Operand::from);
        let (load, store, place) = match self.resource {
            Some(resource) => {
                let place = vec![vector_address, resource.into(), base.map_or(self.no_offset, Operand::from)];
                (Op::buffer_load_dword, Op::buffer_store_dword, place)
            }
            None => {
                let place = vec![vector_address, base.map_or(Operand::Off, Operand::from)];
                (Op::scratch_load_dword, Op::scratch_store_dword, place)
            }
        };
        let inst = match direction {
            Direction::Restore => out.emit(load, &[register.into()], &place),
            Direction::Save => {
                let inst = out.emit(store, &[], &place);
                inst.uses.insert(usize::from(self.resource.is_none()), register.into());
                inst
            }
        };
        inst.modifiers.offset = if address.is_some() { 0 } else { at as i32 };
        inst.modifiers.offen = address.is_some() && self.resource.is_some();
        inst.memory = Some(Memory { address_space: PRIVATE, ..Memory::default() });
    }

    fn prologue(&self, out: &mut Rewriter) {
        self.move_vectors(out, Direction::Save);
        self.move_scalars(out, Direction::Save);
        if self.calls {
            out.copy(FRAME_POINTER, STACK_POINTER);
            self.move_stack_pointer(out, Op::s_add_i32, self.size);
        }
    }

    fn epilogue(&self, out: &mut Rewriter) {
        if self.calls {
            out.copy(STACK_POINTER, FRAME_POINTER);
        }
        self.move_scalars(out, Direction::Restore);
        self.move_vectors(out, Direction::Restore);
    }

    fn move_stack_pointer(&self, out: &mut Rewriter, op: Op, bytes: u32) {
        if bytes > 0 {
            out.emit(op, &[STACK_POINTER.into()], &[STACK_POINTER.into(), Operand::Const((bytes * self.scale).into())]);
        }
    }

    fn move_scalars(&self, out: &mut Rewriter, direction: Direction) {
        for (number, &register) in (0..).zip(&self.allocation.preserved) {
            move_lane(out, direction, register, self.allocation.spills.lane(number).expect("saves come first"));
        }
    }

    /// The stack pointer is at the frame's base, and VCC is free, both on entry and on return.
    fn move_vectors(&self, out: &mut Rewriter, direction: Direction) {
        let [whole, active] = &self.saved;
        let is_far = self.size > LARGEST_OFFSET && whole.len() + active.len() > 0;
        let shift = if is_far { self.saves_at } else { 0 };
        let mut offsets = (self.saves_at - shift..).step_by(4);
        let mut transfer = |out: &mut Rewriter, registers: &[Physical]| {
            let mut places: Vec<_> = registers.iter().zip(offsets.by_ref()).collect();
            // AGPRs are saved last and restored first, while their bridge is free.
            if direction == Direction::Restore {
                places.rotate_left(registers.partition_point(|register| register.class == RegClass::Vector));
            }
            for (&register, offset) in places {
                self.access(out, direction, register, Some(STACK_POINTER), offset);
            }
        };
        self.move_stack_pointer(out, Op::s_add_i32, shift);
        transfer(out, active);
        if !whole.is_empty() {
            out.emit(Op::p_enter_wwm, &[self.wave.vcc().into()], &[]);
            transfer(out, whole);
            out.emit(Op::p_leave_wwm, &[], &[self.wave.vcc().into()]);
        }
        self.move_stack_pointer(out, Op::s_sub_i32, shift);
    }
}

fn move_lane(out: &mut Rewriter, direction: Direction, scalar: Physical, (vector, lane): (Physical, u32)) {
    let lane = Operand::Const(lane.into());
    match direction {
        Direction::Save => {
            out.emit(Op::v_writelane_b32, &[vector.into()], &[scalar.into(), lane]).tied = Some(vector.into())
        }
        Direction::Restore => _ = out.emit(Op::v_readlane_b32, &[scalar.into()], &[vector.into(), lane]),
    }
}
