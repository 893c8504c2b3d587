//! What a step of the back end works with, how it shows its work, and how it fails.

use rustc_hash::FxHashMap;
use wavelens_ir::{self as ir, GlobalId, InstId, Module, RemarkKind};
use wavelens_model::{Feature, IselConstantBus, IselPredicates, Options};
use wavelens_target::Subtarget;

use crate::abi::{Callee, Convention, ModuleFacts};
use crate::machine::AllocationChecker;
use crate::mir::Inst;

/// Why a function cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// Names what is missing.
    pub message: String,
    pub inst: Option<InstId>,
}

impl Refusal {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), inst: None }
    }
}

/// Why a step did not finish.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    Refused(Refusal),
    /// A fault of ours, which the verifier or the allocation checker found.
    Internal(String),
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// The part of the processor that runs an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Scalar,
    Vector,
}

/// One row of a listing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    pub text: String,
    /// The instruction's id, which later steps keep. `None` for a label or a directive.
    pub id: Option<u32>,
    pub origin: Option<InstId>,
    pub unit: Option<Unit>,
    /// In the legal IR: who agrees on it, and the ids of what it reads.
    pub scope: Option<wavelens_model::Scope>,
    pub operands: Vec<u32>,
}

/// What a step did or refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub kind: RemarkKind,
    /// The rule that decided, in kebab case.
    pub rule: &'static str,
    /// The instruction that it is about, then any others that it mentions, by their ids in the step's own listing.
    /// Empty if it is about the function.
    pub ids: Vec<u32>,
    /// The IR instructions that those came from.
    pub origins: Vec<InstId>,
    /// One plain sentence.
    pub message: String,
}

impl Remark {
    pub fn new(kind: RemarkKind, rule: &'static str, about: Option<&Inst>, message: String) -> Self {
        let ids = about.map(|inst| inst.id).into_iter().collect();
        let origins = about.and_then(|inst| inst.origin).into_iter().collect();
        Self { kind, rule, ids, origins, message }
    }
}

/// The remark of an IR pass, whose listing is the IR itself.
impl From<ir::Remark> for Remark {
    fn from(remark: ir::Remark) -> Self {
        let ids = remark.insts.iter().map(|inst| inst.as_u32()).collect();
        Self { kind: remark.kind, rule: remark.rule, ids, origins: remark.insts, message: remark.message }
    }
}

/// What every step of the back end is given, and where it reports.
pub struct Context<'a> {
    pub module: &'a Module,
    pub facts: &'a ModuleFacts,
    /// The functions that are already compiled, if any are known.
    pub callees: Option<&'a FxHashMap<GlobalId, Callee>>,
    /// The prepared IR.
    pub source: &'a ir::Function,
    pub subtarget: &'a Subtarget,
    pub options: &'a Options,
    /// False at `-O0`.
    pub optimise: bool,
    /// If it is given, the verifier follows every step, and this checker follows register allocation.
    pub verify_each: Option<AllocationChecker>,
    /// `None` if nobody reads them.
    pub remarks: Option<Vec<Remark>>,
    pub warnings: Vec<(String, Option<InstId>)>,
}

impl<'a> Context<'a> {
    /// One that optimises, knows no callee, makes no remarks, and verifies only what is always verified.
    pub fn new(
        module: &'a Module,
        facts: &'a ModuleFacts,
        source: &'a ir::Function,
        subtarget: &'a Subtarget,
        options: &'a Options,
    ) -> Self {
        Self {
            module,
            facts,
            callees: None,
            source,
            subtarget,
            options,
            optimise: true,
            verify_each: None,
            remarks: None,
            warnings: Vec::new(),
        }
    }

    /// Whether anybody reads remarks. If not, they are not made.
    pub fn is_listening(&self) -> bool {
        self.remarks.is_some()
    }

    /// Whether all that features and options allow can run on the processor itself.
    pub(crate) fn is_native(&self) -> bool {
        let own = self.subtarget.processor().features.with(&[Feature::WavefrontSize32, Feature::WavefrontSize64]);
        self.options.isel_predicates != IselPredicates::Feature
            && self.options.isel_constant_bus == IselConstantBus::Generation
            && self.subtarget.features().difference(own).is_empty()
    }

    pub(crate) fn convention(&self) -> Convention {
        self.module.header(self.source).convention.into()
    }

    pub(crate) fn remark(
        &mut self,
        kind: RemarkKind,
        rule: &'static str,
        about: Option<&Inst>,
        message: impl FnOnce() -> String,
    ) {
        if let Some(remarks) = &mut self.remarks {
            remarks.push(Remark::new(kind, rule, about, message()));
        }
    }

    pub(crate) fn add_remarks(&mut self, more: impl IntoIterator<Item = Remark>) {
        if let Some(remarks) = &mut self.remarks {
            remarks.extend(more);
        }
    }
}
