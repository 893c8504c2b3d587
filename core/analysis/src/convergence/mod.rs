//! Convergent operations: their scopes, when they may move, and where they are misused.

mod scope;
mod warnings;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use wavelens_ir::{Block, DomTree, Function, InstId, Intrinsic, Module};
use wavelens_model::{Scope, SinkConvergent, UniformityPrecision};
use wavelens_target::Subtarget;

pub use self::scope::OperationScopes;
pub use self::warnings::convergence_warnings;
use crate::effects::Effects;
use crate::uniformity::{Split, Uniformity};

/// Why an operation would not run with the same threads in another block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The policy moves no convergent operation.
    Convergent,
    /// It would cross a branch that may part the threads of its scope.
    Branch { split: Split, operation: Scope },
    /// It would leave or enter a cycle, or lies in an irreducible one.
    Cycle,
    /// It makes a convergence token, or would pass the instruction that makes this one.
    Token(InstId),
    /// It would pass a call from which some threads may not return.
    Exit(InstId),
}

/// What lies between a block and its immediate dominator.
#[derive(Clone, Copy, Default)]
struct Crossing {
    narrowest: Option<Split>,
    /// In a block strictly between the two.
    obstacle: Option<Obstacle>,
}

/// The one place that decides whether an operation may run in another block than its own.
///
/// Every pass that moves, merges, speculates or duplicates an instruction asks it. With the default policy, which is
/// LLVM's, it needs no analysis. With another it stays valid only as long as the control flow does not change.
#[derive(Default)]
pub struct Convergence {
    policy: SinkConvergent,
    analyses: Option<(Arc<DomTree>, Uniformity)>,
    scopes: OperationScopes,
    crossings: FxHashMap<Block, Crossing>,
}

impl Convergence {
    pub fn new(
        module: &Module,
        function: &Function,
        subtarget: &Subtarget,
        policy: SinkConvergent,
        precision: UniformityPrecision,
    ) -> Self {
        let analyses = matches!(policy, SinkConvergent::Uniform | SinkConvergent::WaveUniform)
            .then(|| (function.dominators(), Uniformity::new(module, function, subtarget, precision)));
        Self { policy, analyses, ..Self::default() }
    }

    /// Whether running `inst` at the start of `to` keeps the set of threads that run it together.
    pub fn may_move(&mut self, module: &Module, function: &Function, inst: InstId, to: Block) -> Result<(), Obstacle> {
        let from = function.block_of(inst);
        if from == to || !Effects::of(module, function, inst).convergent {
            return Ok(());
        }
        if makes_token(module, function, inst) {
            return Err(Obstacle::Token(inst));
        }
        if self.policy == SinkConvergent::Always {
            return Ok(());
        }
        let analyses = self.analyses.as_ref().filter(|(tree, _)| tree.is_reachable(to) && tree.dominates(from, to));
        let (dominators, uniformity) = analyses.ok_or(Obstacle::Convergent)?;
        let cycles = uniformity.cycles();
        if cycles.innermost(from) != cycles.innermost(to) || cycles.around(from).any(|it| !cycles.is_reducible(it)) {
            return Err(Obstacle::Cycle);
        }
        let operation = match self.policy {
            SinkConvergent::WaveUniform => Scope::Wave,
            _ => self.scopes.of(module, function, inst).unwrap_or(Scope::Grid),
        };
        let mut block = to;
        while let Some(above) = dominators.idom(block).filter(|_| block != from) {
            let crossing =
                *self.crossings.entry(block).or_insert_with(|| cross(module, function, uniformity, above, block));
            if let Some(split) = crossing.narrowest.filter(|split| split.scope > operation) {
                return Err(Obstacle::Branch { split, operation });
            }
            let mut passed = function.insts_reversed(above).take_while(|&other| other != inst);
            if let Some(obstacle) = crossing.obstacle.or_else(|| passed.find_map(|it| obstacle(module, function, it))) {
                return Err(obstacle);
            }
            block = above;
        }
        Ok(())
    }
}

fn makes_token(module: &Module, function: &Function, inst: InstId) -> bool {
    use Intrinsic::{ConvergenceAnchor, ConvergenceEntry, ConvergenceLoop};
    matches!(module.intrinsic(&function[inst]), Some(ConvergenceEntry | ConvergenceAnchor | ConvergenceLoop))
}

fn obstacle(module: &Module, function: &Function, passed: InstId) -> Option<Obstacle> {
    function[passed].op.call_site()?;
    let effects = Effects::of(module, function, passed);
    if makes_token(module, function, passed) {
        Some(Obstacle::Token(passed))
    } else {
        (effects.may_not_return || effects.may_throw).then_some(Obstacle::Exit(passed))
    }
}

fn cross(module: &Module, function: &Function, uniformity: &Uniformity, above: Block, below: Block) -> Crossing {
    let mut crossing = Crossing::default();
    let mut seen = FxHashSet::default();
    let mut pending = function.predecessors(below).to_vec();
    while let Some(block) = pending.pop() {
        if uniformity.cycles().position(block).is_none() || !seen.insert(block) {
            continue;
        }
        let scope = uniformity.branch_scope(block);
        if crossing.narrowest.is_none_or(|known| known.scope < scope) {
            crossing.narrowest = Some(Split { branch: block, scope });
        }
        if block != above {
            let here = || function.insts(block).find_map(|inst| obstacle(module, function, inst));
            crossing.obstacle = crossing.obstacle.or_else(here);
            pending.extend(function.predecessors(block));
        }
    }
    crossing
}
