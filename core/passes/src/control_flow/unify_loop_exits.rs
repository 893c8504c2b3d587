//! `unify-loop-exits`: gives each loop a single exit block, a guard that sends each lane on to the old exit that it was
//! bound for.

use cranelift_entity::SecondaryMap;
use wavelens_analysis::{Cycle, Cycles, DomTree};
use wavelens_ir::{Block, Function};

use super::routing::Router;
use super::{has_choice, lower_switch, reduce_to_branches, tokens, uniformity};
use crate::{PassContext, PassResult, edit, ssa};

/// How many branches a remark points at.
const MOST_MENTIONED: usize = 16;

/// An edge that leaves a loop.
#[derive(Clone, Copy)]
struct Exit {
    from: Block,
    slot: usize,
    to: Block,
    is_divergent: bool,
}

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    if !function.blocks().any(|block| has_choice(function, block)) {
        return Ok(false);
    }
    let mut loops = Cycles::natural_loops(function, &DomTree::new(function));
    let mut exits = exits_of_innermost(function, &loops);
    let leaves_two = |cycle, exit: &Exit| loops.parent(cycle).is_some_and(|outer| !loops.contains(outer, exit.to));
    if !exits
        .iter()
        .any(|(cycle, edges)| has_several_targets(edges) || edges.iter().any(|exit| leaves_two(cycle, exit)))
    {
        return Ok(false);
    }
    let changed = reduce_to_branches(function, context)?;
    if changed {
        loops = Cycles::natural_loops(function, &DomTree::new(function));
        exits = exits_of_innermost(function, &loops);
    }
    if context.for_codegen {
        let uniformity = uniformity(function, context);
        exits
            .values_mut()
            .flatten()
            .for_each(|exit| exit.is_divergent = uniformity.has_divergent_terminator(exit.from));
    }
    let mut holds_token: SecondaryMap<Cycle, bool> = SecondaryMap::new();
    for (block, cycle) in tokens::extended_loops(function, &loops) {
        loops.left_between(loops.header(cycle), block).for_each(|left| holds_token[left] = true);
    }

    // Inner loops go first, and hand the edges that leave the next loop too on to it.
    let mut rerouted = false;
    for cycle in loops.iter() {
        let mut edges = std::mem::take(&mut exits[cycle]);
        let outer = loops.parent(cycle);
        let leaves_outer = |to| outer.is_some_and(|outer| !loops.contains(outer, to));
        if has_several_targets(&edges) && should_unify(function, context, &edges, holds_token[cycle]) {
            // A guard belongs to the outer loop as long as it can still reach a target in it.
            edges.sort_by_key(|exit| !leaves_outer(exit.to));
            edges = unify(function, context, &edges);
            rerouted = true;
        }
        if let Some(outer) = outer {
            exits[outer].extend(edges.into_iter().filter(|exit| leaves_outer(exit.to)));
        }
    }
    if rerouted {
        ssa::repair_dominance(context.module, function)?;
    }
    Ok(changed || rerouted)
}

/// For each loop, the edges that leave it from blocks that are in no inner loop.
fn exits_of_innermost(function: &Function, loops: &Cycles) -> SecondaryMap<Cycle, Vec<Exit>> {
    let mut exits: SecondaryMap<Cycle, Vec<Exit>> = SecondaryMap::new();
    for from in function.blocks() {
        let Some(cycle) = loops.innermost(from) else { continue };
        exits[cycle].extend(edges_from(function, from).filter(|exit| !loops.contains(cycle, exit.to)));
    }
    exits
}

fn edges_from(function: &Function, from: Block) -> impl Iterator<Item = Exit> {
    function.successors(from).iter().enumerate().map(move |(slot, &to)| Exit { from, slot, to, is_divergent: true })
}

fn has_several_targets(edges: &[Exit]) -> bool {
    edges.iter().any(|exit| exit.to != edges[0].to)
}

fn should_unify(function: &Function, context: &mut PassContext, edges: &[Exit], holds_token: bool) -> bool {
    let listed = edges.iter().filter(|_| context.remarks.is_listening()).take(MOST_MENTIONED);
    let branches: Vec<_> = listed.map(|exit| edit::terminator(function, exit.from)).collect();
    if !edges.iter().any(|exit| exit.is_divergent) {
        context.remarks.refused("uniform-exits", &branches, || {
            "Every branch out of this loop is uniform, so each can go straight to its target.".into()
        });
        return false;
    }
    if holds_token {
        context.remarks.refused("token", &branches, || {
            "A convergence token of this loop is used after it, and cannot pass through a guard block.".into()
        });
        return false;
    }
    context.remarks.applied("one-exit", &branches, || "These ways out of a loop now share a guard block.".into());
    true
}

/// Returns the edges from the guard blocks to the old exits.
fn unify(function: &mut Function, context: &mut PassContext, edges: &[Exit]) -> Vec<Exit> {
    let known = function.block_id_limit() as u32;
    let mut router = Router::new(context.module, function);
    let streams = edges.iter().map(|exit| router.edge(exit.from, exit.slot, false)).collect();
    let hub = router.hub(streams, "loop.exit.guard", Some(edges[0].to));
    router.finish();
    lower_switch::lower_if_switch(function, context, hub);
    let guards = (known..function.block_id_limit() as u32).map(Block::from_u32);
    guards.flat_map(|guard| edges_from(function, guard)).filter(|exit| exit.to.as_u32() < known).collect()
}
