//! `licm`: hoists what is the same in every iteration out of loops.

mod promote;

use cranelift_entity::SecondaryMap;
use wavelens_analysis::{Aliasing, Convergence, Cycle, Cycles, DomTree, Effects, Location, is_constant_memory};
use wavelens_ir::{Block, Function, InstId, Op, Position};

use crate::{PassContext, PassResult, edit};

/// A load stays in a loop with more writes than this.
const MOST_WRITES: usize = 64;

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    let dominators = function.dominators();
    let loops = function.natural_loops();
    if loops.is_empty() {
        return Ok(false);
    }
    // What may write, or may not return, in each loop: one more than the most that is looked at.
    let mut effects: SecondaryMap<Cycle, Vec<InstId>> = SecondaryMap::new();
    for &block in loops.order() {
        for inst in function.insts(block).filter(|&inst| Effects::of(context.module, function, inst).has_side_effects())
        {
            let open: Vec<Cycle> =
                loops.around(block).take_while(|&cycle| effects[cycle].len() <= MOST_WRITES).collect();
            open.into_iter().for_each(|cycle| effects[cycle].push(inst));
        }
    }
    let (aliasing, convergence) = (Aliasing::across_iterations(), Convergence::default());
    let mut hoister = Hoister {
        context,
        loops: &loops,
        dominators: &dominators,
        last_certain: SecondaryMap::new(),
        effects,
        aliasing,
        convergence,
        stands_in: SecondaryMap::new(),
    };
    let mut changed = false;
    for &block in dominators.preorder().iter().filter(|&&block| loops.innermost(block).is_some()) {
        for inst in function.insts(block).collect::<Vec<_>>() {
            changed |= hoister.hoist(function, inst, block);
        }
    }
    Ok(promote::run(function, context) || changed)
}

struct Hoister<'a, 'c> {
    context: &'a mut PassContext<'c>,
    loops: &'a Cycles,
    dominators: &'a DomTree,
    /// For each loop that was asked about, the last block that every iteration runs before it can end.
    last_certain: SecondaryMap<Cycle, Option<Block>>,
    effects: SecondaryMap<Cycle, Vec<InstId>>,
    aliasing: Aliasing,
    convergence: Convergence,
    /// For a new preheader, which `loops` does not know, the loop that it leads into.
    stands_in: SecondaryMap<Block, Option<Cycle>>,
}

impl Hoister<'_, '_> {
    fn contains(&self, cycle: Cycle, block: Block) -> bool {
        match self.stands_in[block] {
            Some(inner) => inner != cycle && self.loops.encloses(cycle, inner),
            None => self.loops.contains(cycle, block),
        }
    }

    /// Whether the first iteration gets to `block`, whatever its branches do.
    fn always_reaches(&mut self, function: &Function, cycle: Cycle, block: Block) -> bool {
        let header = self.loops.header(cycle);
        let last = self.last_certain[cycle].unwrap_or_else(|| {
            let ends_iteration = |&from: &Block| {
                // An inner loop might never end.
                self.loops.innermost(from) != Some(cycle)
                    || function.successors(from).iter().any(|&to| to == header || !self.contains(cycle, to))
            };
            let ends = self.loops.blocks(cycle).iter().copied().filter(ends_iteration);
            ends.reduce(|a, b| self.dominators.common_dominator(a, b)).unwrap_or(header)
        });
        self.last_certain[cycle] = Some(last);
        self.dominators.dominates(block, last)
    }

    fn hoist(&mut self, function: &mut Function, inst: InstId, block: Block) -> bool {
        let mut effects = Effects::of(self.context.module, function, inst);
        effects.speculatable |= edit::is_launch_constant(self.context.module, function, inst);
        let is_load = matches!(function[inst].op, Op::Load(access) if access.is_simple());
        if !(effects.speculatable || is_load || effects.convergent) || effects.has_side_effects() {
            return false;
        }
        let is_invariant = |&cycle: &Cycle| {
            let mut inputs = function[inst].operands().iter().filter_map(|operand| operand.inst());
            inputs.all(|input| !self.contains(cycle, function.block_of(input)))
        };
        // What may fault leaves only the loop whose every iteration starts by running it.
        let levels = if effects.speculatable && (is_load || !effects.reads()) { usize::MAX } else { 1 };
        let Some(cycle) = self.loops.around(block).take(levels).take_while(is_invariant).last() else { return false };
        let header = self.loops.header(cycle);
        let outside: Vec<Block> =
            function.predecessors(header).iter().copied().filter(|&from| !self.contains(cycle, from)).collect();
        if let Some((rule, culprit, message)) = self.obstacle(function, inst, &effects, cycle, outside[0]) {
            self.context.remarks.refused(rule, &[inst, culprit], || message.into());
            return false;
        }
        let preheader = match outside[..] {
            [only] if function.successors(only).len() == 1 => only,
            _ if outside
                .iter()
                .any(|&from| !matches!(function[edit::terminator(function, from)].op, Op::Br | Op::Switch)) =>
            {
                return false;
            }
            _ => {
                let new = edit::split_predecessors(self.context.module, function, header, &outside, "preheader");
                self.stands_in[new] = Some(cycle);
                new
            }
        };
        function.move_to(inst, Position::Before(edit::terminator(function, preheader)));
        if block != header {
            edit::forget_context(self.context.module, function, inst);
        }
        self.context.remarks.applied("invariant", &[inst], || "Every iteration computes the same value.".into());
        true
    }

    fn obstacle(
        &mut self,
        function: &Function,
        inst: InstId,
        effects: &Effects,
        cycle: Cycle,
        to: Block,
    ) -> Option<(&'static str, InstId, &'static str)> {
        let is_reached = !effects.speculatable && self.always_reaches(function, cycle, function.block_of(inst));
        let (module, in_loop) = (&*self.context.module, &self.effects[cycle]);
        if self.convergence.may_move(module, function, inst, to).is_err() {
            return Some(("convergent", inst, "Its operands never change, but the lanes that run it together may."));
        }
        let is_constant =
            Location::of(module, function, inst).is_some_and(|at| is_constant_memory(module, function, at));
        if effects.reads() && !is_constant {
            let clobbers = |&&writer: &&InstId| self.aliasing.may_clobber(module, function, writer, inst);
            if let Some(&writer) = in_loop.get(MOST_WRITES).or_else(|| in_loop.iter().find(clobbers)) {
                return Some(("clobbered", writer, "The address never changes, but the loop may write to it."));
            }
        }
        let may_stop = |&other: &InstId| Effects::of(module, function, other).may_not_return;
        let always_runs = is_reached && in_loop.len() <= MOST_WRITES && !in_loop.iter().any(may_stop);
        (!effects.speculatable && !always_runs).then_some((
            "may-fault",
            inst,
            "It might fault, and the loop may end without running it.",
        ))
    }
}
