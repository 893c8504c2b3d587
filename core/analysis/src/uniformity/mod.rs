//! Over which set of work-items each value is the same, and why.
//!
//! The rules are those of LLVM's "Convergence and Uniformity", applied at each scope: a value is no wider than its
//! source, its operands, the branches whose paths join at it, and the exits of the cycles that its operands leave.

mod explain;
mod joins;
mod listing;
mod masks;
mod propagate;
mod sharp;
mod source_wording;
mod sources;

use std::sync::Arc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use wavelens_ir::{Block, Function, InstId, Module, Value};
use wavelens_model::{Scope, UniformityPrecision};
use wavelens_target::Subtarget;

pub(crate) use self::explain::threads;
pub use self::explain::{Explainer, Reason};
pub use self::listing::uniformity_listing;
pub use self::masks::Masks;
pub use self::sources::Source;
use crate::{Cycle, Cycles};

/// Why a value is no wider than it is. Following causes always ends, at a source or at [`Cause::Nothing`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Nothing narrows it: it is grid-uniform.
    Nothing,
    Source(Source),
    Operand(Value),
    /// It reads a value outside a cycle that threads leave in different iterations.
    Temporal {
        value: Value,
        cycle: Cycle,
    },
    /// It is a phi where paths from this block's branch meet.
    Join(Block),
    /// It lies in an irreducible cycle whose entries threads may reach apart.
    Irreducible(Cycle),
}

#[derive(Clone, Copy, Debug)]
struct Verdict {
    scope: Scope,
    cause: Cause,
}

impl Verdict {
    const GRID: Self = Self { scope: Scope::Grid, cause: Cause::Nothing };
}

/// A branch at which threads part, and the widest scope whose threads stay together there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Split {
    pub branch: Block,
    pub scope: Scope,
}

#[derive(Clone, Copy, Debug, Default)]
struct CycleVerdict {
    exit: Option<Split>,
    entry: Option<Split>,
}

/// An instruction made after the analysis counts as divergent.
#[derive(Clone, Debug)]
pub struct Uniformity {
    insts: Vec<Verdict>,
    params: Vec<Verdict>,
    /// By block, the scope of its terminator.
    branches: Vec<Scope>,
    cycles: Arc<Cycles>,
    cycle_verdicts: Vec<CycleVerdict>,
    /// The instructions that are known to be wider than their operands, and how.
    proofs: FxHashMap<InstId, sources::Proof>,
}

impl Uniformity {
    pub fn new(module: &Module, function: &Function, subtarget: &Subtarget, precision: UniformityPrecision) -> Self {
        propagate::analyse(&sources::Sources::new(module, function, subtarget, precision))
    }

    /// Finds only what is divergent, which is all that code generation asks, and takes less time. Whatever is not, is
    /// called wave-uniform.
    pub fn of_lanes(
        module: &Module,
        function: &Function,
        subtarget: &Subtarget,
        precision: UniformityPrecision,
    ) -> Self {
        let mut sources = sources::Sources::new(module, function, subtarget, precision);
        sources.widest = Scope::Wave;
        propagate::analyse(&sources)
    }

    /// The verdicts that would hold if every caller passed uniform arguments.
    pub(crate) fn trusting_callers(
        module: &Module,
        function: &Function,
        subtarget: &Subtarget,
        precision: UniformityPrecision,
    ) -> Self {
        let mut sources = sources::Sources::new(module, function, subtarget, precision);
        sources.trusts_callers = true;
        propagate::analyse(&sources)
    }

    fn verdict(&self, value: Value) -> Verdict {
        let unknown = Verdict { scope: Scope::Divergent, cause: Cause::Source(Source::NotAnalysed) };
        match value {
            Value::Inst(inst) => self.insts.get(inst.index()).copied().unwrap_or(unknown),
            Value::Param(index) => self.params[index as usize],
            Value::Const(_) => Verdict::GRID,
        }
    }

    /// The scope of a value where it is defined. That of an instruction with no result is that of what it reads.
    pub fn scope(&self, value: impl Into<Value>) -> Scope {
        self.verdict(value.into()).scope
    }

    pub fn cause(&self, value: impl Into<Value>) -> Cause {
        self.verdict(value.into()).cause
    }

    pub fn is_divergent(&self, value: impl Into<Value>) -> bool {
        self.scope(value).is_divergent()
    }

    /// The scope of a value as `block` sees it, which is narrower if threads took it out of a cycle at different times.
    pub fn scope_in(&self, function: &Function, value: Value, block: Block) -> Scope {
        self.temporal_exit(function, value, block).map_or(self.scope(value), |(_, exit)| exit.scope)
    }

    /// The scope of an instruction's operand. A phi reads its operands in its own block.
    pub fn use_scope(&self, function: &Function, inst: InstId, operand: usize) -> Scope {
        self.scope_in(function, function[inst].operand(operand), function.block_of(inst))
    }

    /// The cycle whose exit makes a value narrower in `block` than at its definition, if one does.
    pub fn temporal_exit(&self, function: &Function, value: Value, block: Block) -> Option<(Cycle, Split)> {
        let definition = value.inst().filter(|&inst| !self.cycles.is_empty() && function.has_inst(inst))?;
        let left = self.cycles.left_between(function.block_of(definition), block);
        let exits = left.filter_map(|cycle| Some((cycle, self.cycle_exit(cycle)?)));
        exits.max_by_key(|(_, exit)| exit.scope).filter(|(_, exit)| exit.scope > self.scope(value))
    }

    /// The scope of the choice that a block's terminator makes, or of the value that it returns.
    pub fn branch_scope(&self, block: Block) -> Scope {
        self.branches.get(block.index()).copied().unwrap_or(Scope::Divergent)
    }

    pub fn has_divergent_terminator(&self, block: Block) -> bool {
        self.branch_scope(block).is_divergent()
    }

    /// The cycles that the verdicts speak of.
    pub fn cycles(&self) -> &Cycles {
        &self.cycles
    }

    /// The narrowest branch that lets threads leave a cycle in different iterations; `None` if all leave together.
    pub fn cycle_exit(&self, cycle: Cycle) -> Option<Split> {
        self.cycle_verdicts[cycle.index()].exit
    }

    /// The narrowest branch that lets threads reach the entries of an irreducible cycle apart.
    pub fn cycle_entry(&self, cycle: Cycle) -> Option<Split> {
        self.cycle_verdicts[cycle.index()].entry
    }

    /// Why an instruction may be wider than its operands, if it may.
    pub fn proof(&self, inst: InstId) -> Option<Source> {
        self.proofs.get(&inst).map(|proof| proof.reason)
    }
}
