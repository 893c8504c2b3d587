//! `jump-threading`: lets a predecessor that decides a block's branch go straight to the target.
//!
//! Clang leaves a scope by storing where to go next, and switches on that after the scope's clean-up. Unlike the rule
//! `thread-edge`, this pass also passes a block whose phis are used further on.
//!
//! No convergent operation is copied. One could still change its lanes by falling out of a loop, when the only way
//! from it to the latch turns out to leave. That cannot happen to a block that every iteration runs.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wavelens_analysis::{Cycle, Cycles, DomTree};
use wavelens_ir::{Block, Function, InstId, Module, Op, Value};

use crate::duplicate::{self, Duplicate, Versions};
use crate::{PassContext, PassResult, edit, instcombine, sccp};

/// A round passes one clean-up of each nest of scopes.
const MOST_ROUNDS: usize = 8;

/// The predecessors of a block that are bound for each target.
type Routes = IndexMap<Block, Vec<Block>, FxBuildHasher>;

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    let mut changed = false;
    for _ in 0..MOST_ROUNDS {
        let chosen = choose(function, context);
        if chosen.is_empty() {
            break;
        }
        let mut regions = Vec::new();
        for (block, routes) in chosen {
            context.remarks.applied("thread", &[edit::terminator(function, block)], || {
                "The way into this block decides its branch, so that way now goes straight on.".into()
            });
            let mut copies = vec![Duplicate::default()];
            for (target, sources) in routes {
                let copy = Duplicate::for_predecessors(function, block, &sources);
                edit::keep_only_edge(context.module, function, copy.block(block), target);
                copies.push(copy);
            }
            regions.push(Versions { blocks: vec![block], copies });
        }
        duplicate::repair_uses(context.module, function, &regions);
        sccp::run_quietly(function, context);
        changed = true;
    }
    Ok(changed)
}

/// The blocks to pass in one round. No two are neighbours, so passing one leaves the edges of the others as they are.
fn choose(function: &Function, context: &mut PassContext) -> Vec<(Block, Routes)> {
    let candidates: Vec<(Block, InstId)> =
        function.blocks().filter_map(|block| Some((block, deciding_phi(function, block)?))).collect();
    if candidates.is_empty() {
        return Vec::new();
    }
    let cycles = function.cycles();
    let dominators = function.dominators();
    let is_entry = |block| cycles.around(block).any(|cycle| cycles.entries(cycle).contains(&block));
    let mut at_risk: FxHashMap<Cycle, Option<InstId>> = FxHashMap::default();
    let mut chosen: IndexMap<Block, Routes, FxBuildHasher> = IndexMap::default();
    for (block, phi) in candidates {
        let mut neighbours = function.predecessors(block).iter().chain(function.successors(block));
        if !dominators.is_reachable(block)
            || is_entry(block)
            || cycles.around(block).any(|cycle| !cycles.is_reducible(cycle))
            || neighbours.any(|neighbour| chosen.contains_key(neighbour))
        {
            continue;
        }
        let mut routes = Routes::default();
        for (from, value) in function[phi].incoming().filter(|&(from, _)| duplicate::can_redirect(function, from)) {
            let Some(target) = target_for(context.module, function, block, value) else { continue };
            // A loop is best left with one latch.
            if cycles.headed_by(target).is_some_and(|cycle| cycles.contains(cycle, block)) {
                continue;
            }
            let endangered = cycles.left_between(block, target).find_map(|cycle| {
                *at_risk
                    .entry(cycle)
                    .or_insert_with(|| conditional_convergent(context.module, function, &dominators, &cycles, cycle))
            });
            match endangered {
                Some(inst) => context.remarks.refused("convergent", &[edit::terminator(function, block), inst], || {
                    "With a straight way out of the loop, a convergent operation could fall out of it.".into()
                }),
                None => routes.entry(target).or_default().push(from),
            }
        }
        if !routes.is_empty() {
            chosen.insert(block, routes);
        }
    }
    chosen.into_iter().collect()
}

/// The phi that a block branches on, directly or by comparing it with a constant, if the block does nothing else.
fn deciding_phi(function: &Function, block: Block) -> Option<InstId> {
    let branch = edit::terminator(function, block);
    let (Op::Br | Op::Switch, Some(&Value::Inst(selector))) =
        (&function[branch].op, function[branch].operands().first())
    else {
        return None;
    };
    let phi = match (&function[selector].op, function[selector].operands()) {
        (Op::ICmp(_), &[Value::Inst(phi), Value::Const(_)]) => phi,
        _ => selector,
    };
    let is_bare = function.insts(block).all(|inst| function[inst].is_phi() || inst == selector || inst == branch);
    (is_bare && function[phi].is_phi() && function.block_of(phi) == block).then_some(phi)
}

/// Where a block goes if its deciding phi has this value.
fn target_for(module: &mut Module, function: &Function, block: Block, value: Value) -> Option<Block> {
    let branch = &function[edit::terminator(function, block)];
    let selector = function.definition(branch.operand(0))?;
    module.as_uint(value)?;
    let value = match selector.op {
        Op::Phi => value,
        _ => instcombine::fold_scalar(module, &selector.op, None, selector.ty, &[value, selector.operand(1)])?,
    };
    let number = module.as_uint(value)?;
    if branch.op == Op::Br {
        return Some(branch.blocks()[usize::from(number == 0)]);
    }
    let case = branch.incoming().skip(1).find(|&(_, case)| case == value);
    Some(case.map_or(branch.blocks()[0], |(target, _)| target))
}

/// A convergent operation of a loop that an iteration can get round.
fn conditional_convergent(
    module: &Module,
    function: &Function,
    dominators: &DomTree,
    cycles: &Cycles,
    cycle: Cycle,
) -> Option<InstId> {
    let last_common = cycles.latches(function, cycle).reduce(|a, b| dominators.common_dominator(a, b))?;
    let mut conditional = cycles.blocks(cycle).iter().filter(|&&block| !dominators.dominates(block, last_common));
    conditional.find_map(|&block| duplicate::first_convergent(module, function, block))
}
