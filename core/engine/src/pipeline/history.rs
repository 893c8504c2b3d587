//! What became of one function.

use std::rc::Rc;
use std::sync::Arc;

use wavelens_gcn::{Remark, mir};
use wavelens_ir::{Function, GlobalId, Module, Printer};
use wavelens_model::{Diagnostic, Span, Stage};
use wavelens_target::Subtarget;
use wavelens_wire::{Level, Outcome};

use super::plan::Planned;

/// The name of the step that stands for the function as it was read.
const INPUT_STEP: &str = "input";
/// About as many as `llc`'s pipeline has.
const USUAL_STEPS: usize = 40;

/// A function as one step left it. It is printed only when somebody looks.
#[derive(Clone)]
pub(crate) enum Snapshot {
    Ir(Arc<Function>),
    /// Generic operations on legal types, which the back end shows only as lines.
    Legal(Arc<[wavelens_gcn::Line]>),
    Machine(Arc<mir::Function>),
    Removed,
}

impl Snapshot {
    pub fn level(&self) -> Level {
        match self {
            Self::Ir(_) | Self::Removed => Level::Ir,
            Self::Legal(_) | Self::Machine(_) => Level::Machine,
        }
    }

    /// As LLVM's tools would print it.
    pub fn text(&self, module: &Module, subtarget: &Subtarget) -> String {
        match self {
            Self::Ir(function) => Printer::llvm(module, function).to_string(),
            _ => self
                .machine_lines(subtarget)
                .iter()
                .flat_map(|line| [if line.id.is_some() { "  " } else { "" }, line.text.trim_start(), "\n"])
                .collect(),
        }
    }

    /// Empty for IR.
    pub fn machine_lines(&self, subtarget: &Subtarget) -> Vec<wavelens_gcn::Line> {
        match self {
            Self::Legal(lines) => lines.to_vec(),
            Self::Machine(code) => wavelens_gcn::machine::listing(code, subtarget),
            _ => Vec::new(),
        }
    }

    pub fn ir(&self) -> Option<&Arc<Function>> {
        match self {
            Self::Ir(function) => Some(function),
            _ => None,
        }
    }

    pub fn machine(&self) -> Option<&mir::Function> {
        match self {
            Self::Machine(function) => Some(function),
            _ => None,
        }
    }
}

pub(crate) struct Record {
    /// Unique in its history.
    pub name: Rc<str>,
    pub pass: Rc<str>,
    pub stage: Stage,
    pub disabled: bool,
    /// `None` if the step changed nothing, or snapshots are not kept.
    pub snapshot: Option<Snapshot>,
    pub remarks: Vec<Remark>,
}

impl Record {
    fn new(name: Rc<str>, pass: Rc<str>, stage: Stage) -> Self {
        Self { name, pass, stage, disabled: false, snapshot: None, remarks: Vec::new() }
    }
}

pub(crate) struct History {
    pub id: GlobalId,
    pub name: String,
    pub subtarget: Subtarget,
    /// The first is the input, and always has a snapshot.
    pub steps: Vec<Record>,
    /// `Finished` for as long as nothing has ended it.
    pub outcome: Outcome,
    /// Where the instruction stands that had it refused.
    pub refused_at: Option<Span>,
    pub warnings: Vec<Diagnostic>,
    /// What `print<uniformity>` printed.
    pub printed: String,
}

impl History {
    pub(super) fn new(name: &str, body: Arc<Function>, subtarget: Subtarget) -> History {
        let mut history = History {
            id: body.id,
            name: name.to_owned(),
            subtarget,
            steps: Vec::with_capacity(USUAL_STEPS),
            outcome: Outcome::Finished,
            refused_at: None,
            warnings: Vec::new(),
            printed: String::new(),
        };
        let input = Record::new(INPUT_STEP.into(), INPUT_STEP.into(), Stage::Input);
        history.steps.push(Record { snapshot: Some(Snapshot::Ir(body)), ..input });
        history
    }

    pub(super) fn begin(&mut self, step: &Planned) -> &mut Record {
        self.steps.push_mut(Record::new(step.name.clone(), step.pass.clone(), step.stage))
    }

    pub(super) fn last_step(&mut self) -> &mut Record {
        self.steps.last_mut().expect("the input is always a step")
    }

    pub(super) fn is_running(&self) -> bool {
        self.outcome == Outcome::Finished
    }

    pub(super) fn refuse(&mut self, reason: String, at: Option<Span>) {
        self.outcome = Outcome::Refused { step: self.last_step().name.to_string(), reason };
        self.refused_at = at;
    }

    pub(super) fn fail(&mut self, reason: String) {
        self.outcome = Outcome::InternalError { step: self.last_step().name.to_string(), reason };
    }

    pub(super) fn warn(&mut self, message: &str, at: Option<Span>) {
        self.warnings.push(Diagnostic::warning(format!("@{}: {message}", self.name)).at(at));
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.steps.iter().position(|step| &*step.name == name)
    }

    /// The latest step, up to and including `index`, that has a snapshot, and that snapshot.
    pub fn snapshot_at(&self, index: usize) -> (usize, &Snapshot) {
        let found = (0..=index).rev().find_map(|index| Some((index, self.steps[index].snapshot.as_ref()?)));
        found.expect("the input has a snapshot")
    }

    /// The latest IR, up to and including step `index`.
    pub fn ir_at(&self, index: usize) -> &Arc<Function> {
        let found = self.steps[..=index].iter().rev().find_map(|step| step.snapshot.as_ref()?.ir());
        found.expect("the input is IR")
    }
}
