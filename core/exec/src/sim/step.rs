//! An instruction, decoded once for all the waves that run it.

use smallvec::SmallVec;
use wavelens_gcn::asm::physical_name;
use wavelens_gcn::isa::{Flags, Format, Op};
use wavelens_gcn::mir::{File, Inst, Physical};

use super::Stop;
use super::access::Access;
use super::alu::Alu;
use super::hazards::Footprint;
use super::kernel::Kernel;
use super::registers::physical;
use super::waits::RegisterSet;
use crate::fault::FaultKind;

#[derive(Debug)]
pub enum Action {
    Scalar(Alu),
    /// Operations that all read before any writes.
    Vector(SmallVec<[Alu; 1]>),
    CrossLane(Physical),
    Access(Access),
    /// Branches, waits, modes and hints, which go by the instruction itself.
    Control,
}

#[derive(Debug)]
pub struct Step {
    pub inst: Inst,
    pub action: Action,
    pub reads: RegisterSet,
    pub writes: RegisterSet,
    /// Both together.
    pub touches: RegisterSet,
    pub footprint: Footprint,
}

pub fn unsupported(op: Op) -> Stop {
    Stop::new(FaultKind::Unsupported, format!("the simulator does not model {}", op.name()))
}

impl Step {
    /// `twin` is the second half of a dual-issue instruction.
    pub fn new(inst: Inst, twin: Option<&Inst>, kernel: &Kernel) -> Result<Self, Stop> {
        let (mut reads, mut writes) = (RegisterSet::default(), RegisterSet::default());
        for inst in [&inst].into_iter().chain(twin) {
            // A load into half a register needs the other half no sooner than it finishes itself.
            let tied = inst.tied.filter(|_| !inst.op.has(Flags::LOADS) || inst.op.has(Flags::ATOMIC));
            for register in inst.uses.iter().chain(&tied).filter_map(|&operand| physical(operand)) {
                reads.insert(declared(register, kernel)?);
            }
            for register in inst.defs.iter().filter_map(|&reg| physical(reg)) {
                writes.insert(declared(register, kernel)?);
            }
        }
        let mut touches = reads;
        touches.add(&writes);
        let action = action(&inst, twin, kernel).ok_or_else(|| unsupported(inst.op))?;
        Ok(Self { footprint: Footprint::new(&inst, twin), inst, action, reads, writes, touches })
    }
}

/// A wave has only the registers that its kernel's descriptor asks for.
fn declared(register: Physical, kernel: &Kernel) -> Result<Physical, Stop> {
    let (count, kind) = if register.file == File::Vector { (kernel.vgprs, "VGPRs") } else { (kernel.sgprs, "SGPRs") };
    let is_special = register.file == File::Scalar && register.index >= Physical::VCC;
    if is_special || register.index + u16::from(register.width) <= count {
        return Ok(register);
    }
    let message =
        format!("{} is beyond the {count} {kind} that the kernel's descriptor asks for", physical_name(register));
    Err(Stop::new(FaultKind::Undefined, message))
}

fn action(inst: &Inst, twin: Option<&Inst>, kernel: &Kernel) -> Option<Action> {
    let (op, format) = (inst.op, inst.op.format());
    let alus = |inst| Alu::decode(inst, kernel.generation, kernel.signature.wave_size);
    let is_indexed = op.name().contains("_movrel");
    let is_swap = matches!(op, Op::v_swap_b32 | Op::v_swap_b16);
    Some(if op.has(Flags::CROSS_LANE) && !op.has(Flags::ATOMIC) {
        Action::CrossLane(physical(inst.defs[0])?)
    } else if op.has(Flags::BRANCH) || op.has(Flags::SIDE_EFFECTS) && !is_indexed && !is_swap {
        Action::Control
    } else if format.is_scalar_alu() {
        Action::Scalar(alus(inst)?.pop()?)
    } else if format.is_vector_alu() {
        let mut all = alus(inst)?;
        if let Some(twin) = twin {
            all.extend(alus(twin).filter(|more| {
                more.len() + all.len() == 2 && twin.op.format() != Format::Vopc && twin.op.format().is_vector_alu()
            })?);
        }
        Action::Vector(all)
    } else {
        Action::Access(Access::decode(inst)?)
    })
}
