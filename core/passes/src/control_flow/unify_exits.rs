//! `amdgpu-unify-divergent-exit-nodes`: a wave cannot return for some of its lanes, so every way out of the function
//! that follows a divergent branch leads to one block. A loop without an exit counts as a way out.

use cranelift_entity::SecondaryMap;
use wavelens_analysis::Cycles;
use wavelens_ir::{Block, Builder, Function, Inst, InstId, Intrinsic, Op, Position, TailCall, Type, Value};
use wavelens_model::Diagnostic;

use super::{has_choice, uniformity};
use crate::{PassContext, PassResult, edit};

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    if !function.blocks().any(|block| has_choice(function, block)) {
        return Ok(false);
    }
    let cycles = function.cycles();
    let is_exit = |&block: &Block| matches!(function[edit::terminator(function, block)].op, Op::Ret | Op::Unreachable);
    let mut exits: Vec<Block> = cycles.order().iter().copied().filter(is_exit).collect();
    let mut endless: Vec<Block> = cycles
        .iter()
        .filter(|&cycle| cycles.parent(cycle).is_none() && cycles.exit_edges(function, cycle).next().is_none())
        .map(|cycle| cycles.header(cycle))
        .collect();
    if exits.len() + endless.len() < 2 {
        return Ok(false);
    }
    let follows_divergence = blocks_after_divergence(function, context);
    for &block in exits.iter().filter(|&&block| !follows_divergence[block]) {
        context.remarks.refused("uniform-exit", &[edit::terminator(function, block)], || {
            "No divergent branch leads here, so the whole wave leaves at once.".into()
        });
    }
    exits.retain(|&block| follows_divergence[block]);
    endless.retain(|&block| follows_divergence[block]);
    if exits.len() + endless.len() < 2 {
        return Ok(false);
    }

    let exits: Vec<InstId> = exits.into_iter().map(|block| edit::terminator(function, block)).collect();
    let returns = !endless.is_empty() || exits.iter().any(|&exit| function[exit].op == Op::Ret);
    let name = context.module.name(if returns { "UnifiedReturnBlock" } else { "UnifiedUnreachableBlock" });
    let unified = function.add_block(Some(name), None);
    let signature = context.module.header(function).ty;
    let result_type = context.module.types.signature(signature).map_or(Type::VOID, |(result, _)| result);
    let origin = exits.first().copied().or_else(|| function.terminator(endless[0]));
    let mut results: Vec<(Block, Option<Value>)> = Vec::new();
    for exit in exits {
        results.push((function.block_of(exit), function[exit].operands().first().copied()));
        lead_to(function, context, exit, unified, returns)?;
    }
    for header in endless {
        results.push((add_idle_exit(function, context, &cycles, header, unified), None));
    }

    let mut builder = Builder::at(context.module, function, Position::End(unified), origin);
    let mut operands = Vec::new();
    if returns && result_type != Type::VOID {
        let (phi, poison) = (builder.phi(result_type), builder.module.poison(result_type));
        operands.push(builder.named(phi.into(), "UnifiedRetVal"));
        edit::set_incoming(builder.function, phi, results.iter().map(|&(from, value)| (from, value.unwrap_or(poison))));
    }
    builder.insert(Inst::new(if returns { Op::Ret } else { Op::Unreachable }, Type::VOID, &operands));
    Ok(true)
}

fn blocks_after_divergence(function: &Function, context: &PassContext) -> SecondaryMap<Block, bool> {
    let uniformity = uniformity(function, context);
    let mut pending: Vec<Block> =
        function.blocks().filter(|&block| uniformity.has_divergent_terminator(block)).collect();
    let mut reached = SecondaryMap::new();
    while let Some(block) = pending.pop() {
        pending.extend(function.successors(block).iter().filter(|&&next| !std::mem::replace(&mut reached[next], true)));
    }
    reached
}

fn lead_to(
    function: &mut Function,
    context: &mut PassContext,
    exit: InstId,
    unified: Block,
    returns: bool,
) -> Result<(), Diagnostic> {
    let call = function.previous_inst(exit).map(|call| &function[call]);
    if let Some(call) =
        call.filter(|call| call.op.call_site().is_some_and(|site| site.tail == Some(TailCall::MustTail)))
    {
        return Err(Diagnostic::error("a `musttail` call cannot follow a divergent branch").at(call.span));
    }
    if returns && function[exit].op == Op::Unreachable {
        Builder::before(context.module, function, exit).intrinsic(
            Intrinsic::DivergentUnreachable,
            &[],
            Type::VOID,
            &[],
        );
    }
    edit::rewrite_branch(context.module, function, exit, &[], &[unified]);
    context.remarks.applied("one-exit", &[exit], || {
        "Only some lanes may get here, so they wait for the others at a common exit.".into()
    });
    Ok(())
}

/// Gives a cycle an exit that is never taken, and returns the block that it leaves from.
fn add_idle_exit(
    function: &mut Function,
    context: &mut PassContext,
    cycles: &Cycles,
    header: Block,
    to: Block,
) -> Block {
    let cycle = cycles.headed_by(header).expect("a header has a cycle");
    let latches: Vec<Block> = cycles.latches(function, cycle).collect();
    let latch = match latches[..] {
        [latch] if !has_choice(function, latch) => latch,
        _ => {
            let latch = edit::split_predecessors(context.module, function, header, &latches, "again");
            function.place_block(latch, Some(to));
            latch
        }
    };
    let (branch, always) = (edit::terminator(function, latch), context.module.boolean(true));
    edit::rewrite_branch(context.module, function, branch, &[always], &[header, to]);
    context.remarks.applied("endless-loop", &[branch], || {
        "This loop never ends. An exit that is never taken gives the other lanes a place to rejoin it.".into()
    });
    latch
}
