//! `simplifycfg`: folds constant branches, merges blocks and turns small branches into selects.
//!
//! Which lanes run a convergent operation together depends on the cycles around it. So no rule removes a loop's header
//! or moves such an operation out of its cycle, and none runs one where it did not run before.

mod common;
mod edges;
mod speculate;

use std::sync::Arc;

use wavelens_analysis::{Convergence, Cycles};
use wavelens_ir::{Block, Function};

use crate::{PassContext, PassResult, edit};

/// Each round visits the whole function; what is left after these is not worth another.
const MOST_ROUNDS: usize = 12;

/// Says whether it changed anything at a block.
type Rule = fn(&mut Simplifier, Block) -> bool;

const RULES: &[(&str, Rule)] = crate::registered::simplifycfg!();

struct Simplifier<'a, 'c> {
    function: &'a mut Function,
    context: &'a mut PassContext<'c>,
    /// As the round began.
    cycles: Arc<Cycles>,
    convergence: Convergence,
    /// Whether each block's cycle must stay as it is, for the sake of some convergent operation in a cycle.
    keeps_cycles: bool,
    rule: &'static str,
}

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    Ok(simplify(function, context, RULES))
}

/// Drops the edges that a constant rules out, and says whether there were any.
pub fn fold_constant_branches(function: &mut Function, context: &mut PassContext) -> bool {
    let is_decided = |block| {
        let branch = &function[edit::terminator(function, block)];
        branch.blocks().len() > 1
            && branch.operands().first().is_some_and(|&selector| context.module.as_uint(selector).is_some())
    };
    function.blocks().any(is_decided)
        && simplify(function, context, &[("constant-branch", edges::fold_constant_branch)])
}

fn simplify(function: &mut Function, context: &mut PassContext, rules: &[(&'static str, Rule)]) -> bool {
    let mut changed = false;
    for _ in 0..MOST_ROUNDS {
        let removed = edit::remove_unreachable_blocks(function);
        if removed > 0 {
            context.remarks.applied("unreachable", &[], || {
                format!("Deleted {} that nothing reaches.", edit::count(removed, "block"))
            });
            changed = true;
        }
        if function.next_block(function.entry()).is_none() {
            break;
        }
        let (cycles, mut convergence) = (function.cycles(), Convergence::default());
        let order = cycles.order().to_vec();
        let mut in_cycles =
            order.iter().filter(|&&block| cycles.innermost(block).is_some()).flat_map(|&block| function.insts(block));
        let keeps_cycles =
            in_cycles.any(|inst| convergence.may_move(context.module, function, inst, function.entry()).is_err());
        drop(in_cycles);
        let mut simplifier = Simplifier { function, context, cycles, convergence, keeps_cycles, rule: "" };
        let mut progress = false;
        for &(name, rule) in
            rules.iter().filter(|(name, _)| simplifier.context.options.is_enabled(name)).collect::<Vec<_>>()
        {
            simplifier.rule = name;
            for &block in &order {
                while simplifier.is_live(block) && rule(&mut simplifier, block) {
                    progress = true;
                }
            }
        }
        if !progress {
            return changed;
        }
        changed = true;
    }
    edit::remove_unreachable_blocks(function) > 0 || changed
}

impl Simplifier<'_, '_> {
    fn is_live(&self, block: Block) -> bool {
        self.function.has_block(block)
            && (block == self.function.entry() || !self.function.predecessors(block).is_empty())
    }

    fn is_header(&self, block: Block) -> bool {
        self.cycles.innermost(block).is_some_and(|cycle| self.cycles.entries(cycle).contains(&block))
    }

    /// Whether `block`, if it could only go on to `targets`, would leave a cycle that must stay as it is.
    fn would_leave_cycle(&self, block: Block, targets: &[Block]) -> bool {
        let leaves = |cycle| !targets.iter().any(|&target| self.cycles.contains(cycle, target));
        self.keeps_cycles && self.cycles.innermost(block).is_some_and(leaves)
    }

    fn applied(&mut self, block: Block, message: &str) {
        self.context.remarks.applied(self.rule, &[edit::terminator(self.function, block)], || message.into());
    }
}
