//! What a function takes of the machine, alone and with all that it calls.

use rustc_hash::FxHashMap;
use wavelens_ir::GlobalId;
use wavelens_model::{Feature, ResourceUsage};
use wavelens_target::Subtarget;

use super::Compiled;
use crate::Context;
use crate::abi::Inputs;
use crate::isa::{Flags, hardware_obstacle};
use crate::mir::{Dual, Function, Kind, PerClass, Physical, RegClass};

/// For recursion and unknown callees, where the runtime cannot be told that the stack grows. It is LLVM's guess.
const ASSUMED_STACK_BYTES: u32 = 16 << 10;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub vgprs: u32,
    pub agprs: u32,
    /// Without the special ones.
    pub numbered_sgprs: u32,
    pub vcc: bool,
    pub flat_scratch: bool,
    pub scratch_bytes: u32,
    /// The stack may grow past `scratch_bytes`.
    pub dynamic_stack: bool,
    /// The dwords spilled, by file.
    pub spills: PerClass<u16>,
    pub instructions: u32,
    pub foreign_instructions: u32,
}

impl Usage {
    pub fn of_registers(function: &Function, spills: PerClass<u16>, subtarget: &Subtarget) -> Self {
        let inputs = function.inputs;
        let flat_scratch = inputs.contains(Inputs::FLAT_SCRATCH_INIT) && function.kind == Kind::Kernel;
        let mut usage = Self { spills, flat_scratch, scratch_bytes: function.frame.size, ..Self::default() };
        for inst in function.blocks.values().flat_map(|block| &block.insts) {
            inst.named_registers().for_each(|register| usage.include(register));
            usage.vcc |= inst.op.has(Flags::READS_VCC);
        }
        if !function.frame.calls.is_empty() || function.kind == Kind::Callable {
            usage.include(crate::abi::RETURN_ADDRESS);
        }
        if function.kind == Kind::Kernel {
            for input in inputs.iter().filter(|input| input.bits() <= Inputs::SCRATCH_WAVE_OFFSET.bits()) {
                usage.include(function.kernel_input(input, subtarget));
            }
            usage.numbered_sgprs = usage.numbered_sgprs.max(function.user_sgprs(subtarget).into());
            let ids = if subtarget.has(Feature::PackedTid) { 0 } else { last_workitem_id(inputs) };
            usage.vgprs = usage.vgprs.max(ids + 1);
        }
        usage
    }

    fn include(&mut self, register: Physical) {
        let end = u32::from(register.indices().end);
        match register.class {
            RegClass::Vector => self.vgprs = self.vgprs.max(end),
            RegClass::Accumulator => self.agprs = self.agprs.max(end),
            RegClass::Scalar if register.index < Physical::VCC => self.numbered_sgprs = self.numbered_sgprs.max(end),
            RegClass::Scalar => self.vcc |= register.index < Physical::VCC + 2,
        }
    }

    pub fn count_instructions(&mut self, function: &Function, context: &Context) {
        let is_native = context.is_native();
        for inst in function.blocks.values().flat_map(|block| &block.insts) {
            self.instructions += u32::from(inst.modifiers.dual != Some(Dual::Second));
            self.foreign_instructions +=
                u32::from(!is_native && hardware_obstacle(inst, context.subtarget, context.options).is_some());
        }
    }

    /// With the AGPRs.
    pub fn total_vgprs(&self, subtarget: &Subtarget) -> u32 {
        subtarget.total_vgprs(self.vgprs, self.agprs)
    }

    /// With `vcc`, `xnack_mask` and `flat_scratch`, which gfx9 keeps above the numbered ones in that order.
    pub fn total_sgprs(&self, subtarget: &Subtarget) -> u32 {
        let in_sgprs = subtarget.hardware().registers.specials_take_sgprs;
        let is_architected = subtarget.processor().features.contains(Feature::ArchitectedFlatScratch);
        let special = if in_sgprs && (self.flat_scratch || is_architected) {
            6
        } else if in_sgprs && subtarget.may_replay() {
            4
        } else {
            2 * u32::from(self.vcc)
        };
        self.numbered_sgprs + special
    }

    fn share_registers(&mut self, callee: &Self) {
        self.vgprs = self.vgprs.max(callee.vgprs);
        self.agprs = self.agprs.max(callee.agprs);
        self.numbered_sgprs = self.numbered_sgprs.max(callee.numbered_sgprs);
        self.vcc |= callee.vcc;
    }
}

/// 0, 1 or 2: hardware sets up the work-item ids of all dimensions up to this one.
pub fn last_workitem_id(inputs: Inputs) -> u32 {
    if inputs.contains(Inputs::WORKITEM_ID_Z) { 2 } else { inputs.contains(Inputs::WORKITEM_ID_Y).into() }
}

/// Each function's usage with that of its callees. A callee that is unknown, or part of a cycle, may be any callable
/// function of the module, and makes the stack dynamic.
pub fn with_callees(functions: &[&Compiled]) -> Vec<Usage> {
    let index: FxHashMap<_, _> = functions.iter().enumerate().map(|(at, each)| (each.function.source, at)).collect();
    let callees = |at: usize| functions[at].function.frame.calls.iter().map(|callee| index.get(&(*callee)?).copied());
    let mut anyone = Usage { vcc: true, dynamic_stack: true, ..Usage::default() };
    functions
        .iter()
        .filter(|each| each.function.kind == Kind::Callable)
        .for_each(|each| anyone.share_registers(&each.usage));

    let mut totals: Vec<Option<Usage>> = vec![None; functions.len()];
    let mut entered = vec![false; functions.len()];
    let mut stack: Vec<(usize, bool)> = (0..functions.len()).map(|at| (at, false)).collect();
    while let Some((at, callees_done)) = stack.pop() {
        if callees_done {
            let (mut total, mut deepest) = (functions[at].usage, 0);
            for callee in callees(at).map(|callee| callee.and_then(|callee| totals[callee]).unwrap_or(anyone)) {
                total.share_registers(&callee);
                total.dynamic_stack |= callee.dynamic_stack;
                deepest = callee.scratch_bytes.max(deepest);
            }
            totals[at] = Some(Usage { scratch_bytes: total.scratch_bytes.saturating_add(deepest), ..total });
        } else if !std::mem::replace(&mut entered[at], true) {
            stack.push((at, true));
            stack.extend(callees(at).flatten().map(|callee| (callee, false)));
        }
    }
    let with_assumed_stack = |(compiled, mut total): (&&Compiled, Usage)| {
        let can_grow = compiled.version.has_dynamic_stack(compiled.subtarget.os());
        if total.dynamic_stack && !can_grow && compiled.function.kind != Kind::Callable {
            total.scratch_bytes = total.scratch_bytes.saturating_add(ASSUMED_STACK_BYTES);
        }
        total
    };
    functions.iter().zip(totals.into_iter().flatten()).map(with_assumed_stack).collect()
}

/// The functions whose stack, with those of their callees, is larger than a lane may have, each with the reason.
pub fn stack_overflows(functions: &[&Compiled]) -> Vec<(GlobalId, String)> {
    let overflow = |(compiled, usage): (&&Compiled, Usage)| {
        let (bytes, limit) = (usage.scratch_bytes, compiled.subtarget.max_scratch_bytes());
        (bytes > limit).then(|| {
            let reason = format!("the stack, with that of its callees, is {bytes} bytes, and a lane may have {limit}");
            (compiled.function.source, reason)
        })
    };
    functions.iter().zip(with_callees(functions)).filter_map(overflow).collect()
}

/// The figures of each function, in the same order, with what it calls counted in.
pub fn figures(functions: &[&Compiled]) -> Vec<ResourceUsage> {
    functions.iter().zip(with_callees(functions)).map(|(compiled, usage)| figures_of(compiled, &usage)).collect()
}

pub fn figures_of(compiled: &Compiled, usage: &Usage) -> ResourceUsage {
    let subtarget = &compiled.subtarget;
    let (vgprs, sgprs, lds_bytes) =
        (usage.total_vgprs(subtarget), usage.total_sgprs(subtarget), compiled.function.lds_size);
    ResourceUsage {
        vgprs: usage.vgprs,
        agprs: usage.agprs,
        sgprs,
        scratch_bytes: usage.scratch_bytes,
        lds_bytes,
        occupancy: subtarget.occupancy(vgprs, sgprs, lds_bytes),
        max_occupancy: subtarget.max_waves(),
        vgprs_to_next_occupancy: subtarget.vgprs_to_next_occupancy(vgprs, sgprs, lds_bytes),
        instructions: usage.instructions,
        foreign_instructions: usage.foreign_instructions,
    }
}
