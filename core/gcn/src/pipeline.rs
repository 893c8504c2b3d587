//! The steps of the back end, as the rows of the registry name them. The engine's runner decides which of them run,
//! and times, records and isolates each.

use wavelens_target::Subtarget;

use crate::machine::{self, Compiled};
use crate::mir::Function;
use crate::selection::{self, Legal};
use crate::steps::{Context, Failure};
use crate::verify::{Stage, verify, verify_definitions};

/// A function on its way through the back end.
#[derive(Default)]
pub enum Code {
    /// It is still the IR of [`Context::source`].
    #[default]
    Prepared,
    Legal(Legal),
    Machine(Function),
    Finished(Compiled),
}

impl Code {
    pub fn machine(&self) -> Option<&Function> {
        match self {
            Self::Prepared | Self::Legal(_) => None,
            Self::Machine(function) => Some(function),
            Self::Finished(compiled) => Some(&compiled.function),
        }
    }
}

pub type Rewrite = fn(&mut Function, &mut Context) -> Result<(), Failure>;

#[derive(Clone, Copy)]
enum Work {
    Legalize,
    Select,
    /// With the rules that its result must follow.
    Rewrite(Rewrite, Stage),
    Emit,
}

#[derive(Clone, Copy)]
pub struct Step {
    work: Work,
    applies: fn(&Subtarget) -> bool,
}

const LEGALIZE: Step = Step::new(Work::Legalize);
const SELECT: Step = Step::new(Work::Select);
const FOLD_OPERANDS: Step = Step::rewriting(selection::fold_operands, Stage::Ssa);
const SCHEDULE: Step = Step::rewriting(machine::schedule, Stage::Ssa);
const ALLOCATE_REGISTERS: Step = Step::rewriting(machine::allocate_registers, Stage::Allocated);
const LOWER_CONTROL_FLOW: Step = Step::rewriting(machine::lower_control_flow, Stage::Allocated);
const SHRINK: Step = Step::rewriting(machine::shrink, Stage::Allocated);
const LEGALIZE_MEMORY: Step = Step::rewriting(machine::legalize_memory, Stage::Allocated);
const INSERT_WAITS: Step = Step::rewriting(machine::insert_waits, Stage::Allocated);
const PAIR: Step = Step { applies: machine::can_pair, ..Step::rewriting(machine::pair, Stage::Allocated) };
const SEPARATE_HAZARDS: Step = Step::rewriting(machine::separate_hazards, Stage::Allocated);
const HARD_CLAUSES: Step =
    Step { applies: machine::has_hard_clauses, ..Step::rewriting(machine::insert_hard_clauses, Stage::Allocated) };
const DELAY_ALU: Step =
    Step { applies: machine::has_delay_alu, ..Step::rewriting(machine::insert_delay_alu, Stage::Allocated) };
const EMIT: Step = Step::new(Work::Emit);

macro_rules! list_steps {
    (passes { $(($name:literal, $($fact:tt)*) $(-> $step:path)? $(=> $pass:path)?;)* } $($rules:tt)*) => {
        const STEPS: &[(&str, Step)] = &[$($(($name, $step),)?)*];
    };
}
wavelens_model::registry!(list_steps);

impl Step {
    pub fn named(name: &str) -> Option<Step> {
        STEPS.iter().find(|(known, _)| *known == name).map(|(_, step)| *step)
    }

    const fn new(work: Work) -> Step {
        Step { work, applies: |_| true }
    }

    /// A step that changes machine code in place, and leaves it at `stage`.
    pub const fn rewriting(rewrite: Rewrite, stage: Stage) -> Step {
        Step::new(Work::Rewrite(rewrite, stage))
    }

    /// Whether this processor's pipeline has the step.
    pub fn applies_to(self, subtarget: &Subtarget) -> bool {
        (self.applies)(subtarget)
    }

    pub fn run(self, code: &mut Code, context: &mut Context) -> Result<(), Failure> {
        *code = match (self.work, std::mem::take(code)) {
            (Work::Legalize, Code::Prepared) => Code::Legal(selection::legalize(context)?),
            (Work::Select, Code::Legal(legal)) => Code::Machine(selection::select(legal, context)?),
            (Work::Rewrite(rewrite, _), Code::Machine(mut function)) => {
                rewrite(&mut function, context)?;
                Code::Machine(function)
            }
            (Work::Emit, Code::Machine(function)) => Code::Finished(machine::finish(function, context)?),
            _ => return Err(Failure::Internal("a step that must come before this one has not run".to_owned())),
        };
        Ok(())
    }

    /// Verifies what the step left. Even if nobody asks, finished code is verified, and the definitions of newly selected
    /// code. Its operands are too if it has instructions that were forced on the processor, since they may not fit.
    pub fn verify(self, code: &Code, context: &Context) -> Result<(), Failure> {
        let Some(function) = code.machine() else { return Ok(()) };
        let (subtarget, options, verify_each) = (context.subtarget, context.options, context.verify_each.is_some());
        let violations = match self.work {
            Work::Select if verify_each || selection::has_foreign_instructions(function, context) => {
                verify(function, Stage::Ssa, subtarget, options)
            }
            Work::Select => verify_definitions(function, subtarget, options),
            Work::Rewrite(_, stage) if verify_each => verify(function, stage, subtarget, options),
            Work::Emit => verify(function, Stage::Final, subtarget, options),
            Work::Legalize | Work::Rewrite(..) => return Ok(()),
        };
        violations.into_iter().next().map_or(Ok(()), |violation| Err(violation.into()))
    }
}
