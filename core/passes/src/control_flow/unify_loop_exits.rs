//! `unify-loop-exits`: gives each loop a single exit block, a guard that sends each lane on to the old exit that it was
//! bound for.

use cranelift_entity::SecondaryMap;
use wavelens_analysis::{Cycle, Cycles, DomTree};
use wavelens_ir::{Block, Function};

use super::routing::Router;
use super::{has_choice, reduce_to_branches, tokens, uniformity};
use crate::{PassContext, PassResult, edit, ssa};

/// For each loop, the edges that leave it, as a block and the index of a successor.
type Exits = SecondaryMap<Cycle, Vec<(Block, usize)>>;

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    if !function.blocks().any(|block| has_choice(function, block)) {
        return Ok(false);
    }
    let (mut loops, mut exits) = find_exits(function);
    if !loops.iter().any(|cycle| has_several_targets(function, &exits[cycle])) {
        return Ok(false);
    }
    let mut changed = reduce_to_branches(function, context)?;
    if changed {
        (loops, exits) = find_exits(function);
    }
    let uniformity = context.for_codegen.then(|| uniformity(function, context));
    let mut is_divergent: SecondaryMap<Cycle, bool> = SecondaryMap::new();
    for block in function.blocks().filter(|&block| has_choice(function, block)) {
        if uniformity.as_ref().is_none_or(|uniformity| uniformity.has_divergent_terminator(block)) {
            for cycle in function.successors(block).iter().flat_map(|&to| loops.left_between(block, to)) {
                is_divergent[cycle] = true;
            }
        }
    }
    let mut holds_token: SecondaryMap<Cycle, bool> = SecondaryMap::new();
    for (block, cycle) in tokens::extended_loops(function, &loops) {
        loops.left_between(loops.header(cycle), block).for_each(|left| holds_token[left] = true);
    }

    // Outer loops go first: an inner loop's guard then lies within them, and leaves their one exit as it is.
    let mut rerouted = false;
    for cycle in loops.iter().rev() {
        let edges = &exits[cycle];
        if !has_several_targets(function, edges) {
            continue;
        }
        let branches: Vec<_> = edges.iter().map(|&(from, _)| edit::terminator(function, from)).collect();
        if !is_divergent[cycle] {
            context.remarks.refused("uniform-exits", &branches, || {
                "Every branch out of this loop is uniform, so each can go straight to its target.".into()
            });
        } else if holds_token[cycle] {
            context.remarks.refused("token", &branches, || {
                "A convergence token of this loop is used after it, and cannot pass through a guard block.".into()
            });
        } else {
            context
                .remarks
                .applied("one-exit", &branches, || "These ways out of a loop now share a guard block.".into());
            let before = function.successors(edges[0].0)[edges[0].1];
            let mut router = Router::new(context.module, function);
            let streams = edges.iter().map(|&(from, slot)| router.edge(from, slot, false)).collect();
            router.hub(streams, "loop.exit.guard", Some(before));
            router.finish();
            rerouted = true;
        }
    }
    if rerouted {
        ssa::repair_dominance(context.module, function)?;
        changed = true;
    }
    Ok(changed)
}

fn find_exits(function: &Function) -> (Cycles, Exits) {
    let loops = Cycles::natural_loops(function, &DomTree::new(function));
    let mut exits = Exits::new();
    for from in function.blocks() {
        for (slot, &to) in function.successors(from).iter().enumerate() {
            loops.left_between(from, to).for_each(|cycle| exits[cycle].push((from, slot)));
        }
    }
    (loops, exits)
}

fn has_several_targets(function: &Function, edges: &[(Block, usize)]) -> bool {
    let target = |&(from, slot): &(Block, usize)| function.successors(from)[slot];
    edges.iter().any(|edge| target(edge) != target(&edges[0]))
}
