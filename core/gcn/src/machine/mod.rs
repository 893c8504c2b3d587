//! Everything after selection: from machine IR in SSA form to the text of an assembly file.

mod callees;
mod control_flow;
mod dataflow;
mod def_use;
mod delay_alu;
mod divergence;
mod dual_issue;
mod emit;
mod expand;
mod frame;
mod hard_clauses;
mod hazards;
mod indexing;
mod inline_asm;
mod listing;
mod live_registers;
mod liveness;
mod long_branches;
mod memory_model;
mod paths;
mod pressure;
mod program;
mod redundant_copies;
mod regalloc;
mod registers;
mod reserved;
mod resources;
mod rewrite;
mod schedule;
mod shrink;
mod startup;
mod trap;
mod waits;

use wavelens_ir::RemarkKind;
use wavelens_model::Feature;
use wavelens_target::Subtarget;

pub use self::def_use::DefUse;
pub use self::divergence::{Cause, Divergence, Verdict, branches_on_exec, is_bitwise};
pub use self::emit::{LACKS_LAUNCH_REGISTERS, Printed, emit_module, lacks_launch_registers};
pub use self::listing::listing;
pub use self::live_registers::LiveRegisters;
pub use self::paths::{Worklist, flow_forward};
pub use self::pressure::Pressure;
pub use self::program::{Program, Routine, Written};
pub use self::regalloc::AllocationChecker;
use self::registers::Wave;
pub use self::resources::{Usage, figures, stack_overflows};
use crate::abi::{Callee, CodeObjectVersion};
use crate::isa::Op;
use crate::mir::Function;
use crate::selection::warn_of_foreign_instructions;
use crate::{Context, Failure, Line, Refusal};

/// A function that is ready to be printed.
#[derive(Clone, Debug)]
pub struct Compiled {
    pub function: Function,
    pub subtarget: Subtarget,
    pub as_callee: Callee,
    usage: Usage,
    version: CodeObjectVersion,
}

impl Compiled {
    pub fn lines(&self) -> Vec<Line> {
        listing(&self.function, &self.subtarget)
    }
}

pub(crate) fn schedule(function: &mut Function, context: &mut Context) -> Result<(), Failure> {
    schedule::schedule(function, context);
    Ok(())
}

pub(crate) fn allocate_registers(function: &mut Function, context: &mut Context) -> Result<(), Failure> {
    // Operands are settled by now, and later steps rename instructions.
    warn_of_foreign_instructions(function, context);
    control_flow::mark_full_restores(function);
    callees::narrow_calls(function, context);
    let allocation = regalloc::allocate(function, context)?;
    frame::lay_out(function, &allocation, context)?;
    if context.optimise {
        let count = redundant_copies::delete(function, Wave::of(context.subtarget));
        if count > 0 {
            context.remark(RemarkKind::Applied, "redundant-copy", None, || {
                format!("Copies into a register that already holds the value: {count} deleted.")
            });
        }
    }
    hazards::move_shift_amounts(function, context);
    expand::copies(function, context);
    Ok(())
}

pub(crate) fn lower_control_flow(function: &mut Function, context: &mut Context) -> Result<(), Failure> {
    control_flow::lower(function, context);
    indexing::expand(function, context);
    trap::simulate(function, context);
    Ok(())
}

pub(crate) fn shrink(function: &mut Function, context: &mut Context) -> Result<(), Failure> {
    let count = shrink::shrink(function, context.subtarget, context.options);
    context.remark(RemarkKind::Note, "short-encoding", None, || format!("Instructions made shorter: {count}."));
    Ok(())
}

pub(crate) fn legalize_memory(function: &mut Function, context: &mut Context) -> Result<(), Failure> {
    memory_model::legalise(function, context);
    Ok(())
}

pub(crate) fn insert_waits(function: &mut Function, context: &mut Context) -> Result<(), Failure> {
    waits::insert(function, context);
    Ok(())
}

pub(crate) fn can_pair(subtarget: &Subtarget) -> bool {
    subtarget.hardware().encoding.dual_issue && subtarget.has(Feature::Vopd) && subtarget.wave_size() == 32
}

pub(crate) fn pair(function: &mut Function, context: &mut Context) -> Result<(), Failure> {
    let count = dual_issue::pair(function, Wave::of(context.subtarget));
    context.remark(RemarkKind::Note, "dual-issue", None, || format!("Pairs that issue as one: {count}."));
    Ok(())
}

pub(crate) fn separate_hazards(function: &mut Function, context: &mut Context) -> Result<(), Failure> {
    expand::addresses(function, context.subtarget.family());
    hazards::separate(function, context);
    expand::settle_addresses(function);
    dual_issue::part_separated(function);
    Ok(())
}

pub(crate) fn has_hard_clauses(subtarget: &Subtarget) -> bool {
    hard_clauses::longest(subtarget).is_some()
}

pub(crate) fn insert_hard_clauses(function: &mut Function, context: &mut Context) -> Result<(), Failure> {
    hard_clauses::insert(function, context);
    Ok(())
}

pub(crate) fn has_delay_alu(subtarget: &Subtarget) -> bool {
    Op::s_delay_alu.info().exists_on(subtarget.family())
}

pub(crate) fn insert_delay_alu(function: &mut Function, context: &mut Context) -> Result<(), Failure> {
    delay_alu::insert(function, context);
    Ok(())
}

pub(crate) fn finish(mut function: Function, context: &mut Context) -> Result<Compiled, Failure> {
    let subtarget = context.subtarget;
    let version = CodeObjectVersion::of(context.module, subtarget).map_err(Refusal::new)?;
    let mut usage = Usage::of_registers(&function, function.frame.spills, subtarget);
    let as_callee = callees::summarise(&function, context.convention());
    expand::last_pseudos(&mut function);
    long_branches::relax(&mut function, subtarget)?;
    usage.count_instructions(&function, context);
    Ok(Compiled { function, subtarget: subtarget.clone(), as_callee, usage, version })
}
