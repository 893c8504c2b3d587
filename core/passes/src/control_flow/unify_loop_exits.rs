//! `unify-loop-exits`: gives each loop a single exit block, a guard that sends each lane on to the old exit that it was
//! bound for.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use wavelens_analysis::{Cycle, Cycles};
use wavelens_ir::{Block, Builder, Function, InstId, Module, Position, Type};

use super::routing::{MOST_TARGETS_WITH_OWN_PHIS, Router};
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
    let mut loops = function.natural_loops();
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
        loops = function.natural_loops();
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

    let mut shared_exits = Vec::new();
    for (cycle, edges) in exits.iter().filter(|(_, edges)| edges.iter().any(|exit| exit.is_divergent)) {
        let targets = edit::distinct(&edges.iter().map(|exit| exit.to).collect::<Vec<_>>());
        if targets.len() > MOST_TARGETS_WITH_OWN_PHIS && !holds_token[cycle] {
            shared_exits.extend(targets.into_iter().map(|target| (target, cycle)));
        }
    }
    if !shared_exits.is_empty() {
        pass_values_through_phis(context.module, function, &loops, &shared_exits);
    }

    // Inner loops go first, and hand the edges that leave the next loop too on to it.
    let mut rerouted = false;
    for cycle in loops.iter() {
        let mut edges = std::mem::take(&mut exits[cycle]);
        let outer = loops.parent(cycle);
        let leaves_outer = |to| outer.is_some_and(|outer| !loops.contains(outer, to));
        if has_several_targets(&edges) && should_unify(function, context, &edges, holds_token[cycle]) {
            // A guard belongs to the outer loop as long as it can still reach a target in it.
            wavelens_model::sort_by_key(&mut edges, |exit| !leaves_outer(exit.to));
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

/// Where the code behind one of these exit blocks uses a value of its loop, the block gets a phi for it. The guard can
/// then carry the values of different exits in one phi.
fn pass_values_through_phis(module: &mut Module, function: &mut Function, loops: &Cycles, exits: &[(Block, Cycle)]) {
    let dominators = function.dominators();
    let mut nearest_exit: SecondaryMap<Block, Option<(Block, Cycle)>> = SecondaryMap::new();
    for &(exit, cycle) in exits {
        nearest_exit[exit] = Some((exit, cycle));
    }
    for &block in dominators.preorder() {
        nearest_exit[block] = nearest_exit[block].or_else(|| nearest_exit[dominators.idom(block)?]);
    }
    let uses = ssa::distant_uses(function, |home, block| {
        nearest_exit[block].is_some_and(|(exit, cycle)| {
            // What every iteration computes before it can leave is still there at the guard.
            loops.contains(cycle, home) && home != loops.header(cycle) && dominators.strictly_dominates(home, exit)
        })
    });
    for (definition, uses) in uses {
        let ty = function[definition].ty;
        let mut phis: FxHashMap<Block, InstId> = FxHashMap::default();
        for ssa::Use { user, index, block } in uses {
            let Some((exit, _)) = nearest_exit[block].filter(|_| ty != Type::TOKEN) else { continue };
            let phi = *phis.entry(exit).or_insert_with(|| {
                let position = function.first_inst(exit).map_or(Position::End(exit), Position::Before);
                let phi = Builder::at(module, function, position, Some(definition)).phi(ty);
                for from in function.predecessors(exit).to_vec() {
                    function.add_incoming(phi, from, definition.into());
                }
                edit::name_like(module, function, phi, definition.into(), ".exit");
                phi
            });
            function.set_operand(user, index, phi.into());
        }
    }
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
