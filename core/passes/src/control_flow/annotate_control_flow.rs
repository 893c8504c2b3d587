//! `si-annotate-control-flow`: marks where the exec mask changes, in structured control flow.
//!
//! `llvm.amdgcn.if` switches off the lanes that skip an arm, `.else` swaps them with those that took it, `.if.break`
//! collects the lanes that have left a loop, `.loop` switches those off, and `.end.cf` switches a mask's lanes on again.

use cranelift_entity::SecondaryMap;
use wavelens_analysis::{Cycle, Cycles, DomTree};
use wavelens_ir::{Block, Builder, Function, InstId, Intrinsic, Module, Op, Position, Type, Value};
use wavelens_model::Diagnostic;

use super::{LEFT_UNIFORM, UNIFORM, has_choice, uniformity};
use crate::{PassContext, PassResult, edit};

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    let divergent = divergent_branches(function, context);
    if divergent.is_empty() {
        return Ok(false);
    }
    let cycles = function.cycles();
    let mut ifs = Vec::new();
    for block in divergent.into_iter().filter(|&block| cycles.position(block).is_some()) {
        let Some((_, if_true, if_false)) = edit::conditional_branch(function, block) else {
            return Err(unstructured(function, block));
        };
        match cycles.headed_by(if_false).filter(|&cycle| cycles.contains(cycle, block)) {
            Some(cycle) if is_only_way_round_and_out(function, &cycles, cycle, if_true) => {
                annotate_loop(function, context, block);
            }
            Some(_) => return Err(unstructured(function, block)),
            None => ifs.push(block),
        }
    }

    let dominators = function.dominators();
    wavelens_model::sort_by_key(&mut ifs, |&block| dominators.position(block));
    let mut arms = Arms::find(function, &dominators, &ifs)?;
    // Inner arms go first, so that each has a join of its own before the arm around it looks for one.
    for &block in ifs.iter().rev() {
        let (join, sources) = (function.successors(block)[1], &arms.ways_to_join[block]);
        if function.predecessors(join).len() > sources.len() {
            let own_join = edit::split_predecessors(context.module, function, join, sources, "join");
            if let Some(outer) = arms.around[block] {
                let way = arms.ways_to_join[outer].iter_mut().find(|way| **way == block);
                way.into_iter().for_each(|way| *way = own_join);
            }
        }
    }
    let mut open_mask: SecondaryMap<Block, Option<(Block, Value)>> =
        SecondaryMap::with_capacity(function.block_id_limit());
    for &block in &ifs {
        let otherwise = open_mask[block].take_if(|(above, _)| is_else(context.module, function, block, *above));
        let mask = annotate_if(function, context, block, otherwise.map(|(_, mask)| mask));
        open_mask[function.successors(block)[1]] = Some((block, mask));
    }
    for (join, (block, mask)) in open_mask.iter().filter_map(|(join, open)| Some((join, (*open)?))) {
        end_control_flow(context.module, function, join, mask, edit::terminator(function, block));
    }
    Ok(true)
}

fn divergent_branches(function: &Function, context: &PassContext) -> Vec<Block> {
    let mut branches: Vec<Block> = function.blocks().filter(|&block| has_choice(function, block)).collect();
    branches.retain(|&block| {
        let branch = &function[edit::terminator(function, block)];
        ![UNIFORM, LEFT_UNIFORM].iter().any(|kind| edit::is_marked(context.module, branch, kind))
            && !is_annotated(context.module, function, block)
    });
    // In the pipeline, every uniform branch has been marked.
    if !context.for_codegen && !branches.is_empty() {
        let uniformity = uniformity(function, context);
        branches.retain(|&block| uniformity.has_divergent_terminator(block));
    }
    branches
}

/// Whether a block's branch is already on the result of one of the intrinsics.
pub fn is_annotated(module: &Module, function: &Function, block: Block) -> bool {
    let condition =
        edit::conditional_branch(function, block).and_then(|(condition, ..)| function.definition(condition));
    let call = condition.and_then(|inst| match inst.op {
        Op::ExtractValue(_) => function.definition(inst.operand(0)),
        _ => Some(inst),
    });
    matches!(call.and_then(|call| module.intrinsic(call)), Some(Intrinsic::If | Intrinsic::Else | Intrinsic::Loop))
}

fn unstructured(function: &Function, block: Block) -> Diagnostic {
    let message =
        "this divergent branch is not structured: run `amdgpu-unify-divergent-exit-nodes` and `structurizecfg` first";
    Diagnostic::error(message).at(function[edit::terminator(function, block)].span)
}

fn is_only_way_round_and_out(function: &Function, cycles: &Cycles, cycle: Cycle, exit: Block) -> bool {
    cycles.is_reducible(cycle) && !cycles.contains(cycle, exit) && cycles.latches(function, cycle).count() == 1
}

/// The arms of the divergent ifs, each known by the block that branches into it.
struct Arms {
    /// The innermost arm that holds each block.
    around: SecondaryMap<Block, Option<Block>>,
    /// The branch's own block, then the source of each edge from its arm to its join.
    ways_to_join: SecondaryMap<Block, Vec<Block>>,
}

impl Arms {
    /// Fails unless every arm has one way in, and leads only to its join.
    fn find(function: &Function, dominators: &DomTree, ifs: &[Block]) -> Result<Self, Diagnostic> {
        let mut arms = Self { around: SecondaryMap::new(), ways_to_join: SecondaryMap::new() };
        for &block in ifs {
            let first = function.successors(block)[0];
            let mut ways_in = function.predecessors(first).iter().filter(|&&from| !dominators.dominates(first, from));
            if (ways_in.next(), ways_in.next()) != (Some(&block), None) {
                return Err(unstructured(function, block));
            }
            arms.around[first] = Some(block);
            arms.ways_to_join[block].push(block);
        }
        for &block in dominators.preorder() {
            arms.around[block] = arms.around[block].or_else(|| arms.around[dominators.idom(block)?]);
        }
        for &block in dominators.preorder() {
            let Some(branch) = arms.around[block] else { continue };
            let &[first, join] = function.successors(branch) else { continue };
            let leaving = function.successors(block).iter().filter(|&&to| !dominators.dominates(first, to));
            if function[edit::terminator(function, block)].op == Op::Ret || leaving.clone().any(|&to| to != join) {
                return Err(unstructured(function, branch));
            }
            arms.ways_to_join[branch].extend(leaving.map(|_| block));
        }
        Ok(arms)
    }
}

/// Whether a join does nothing but send into its own arm exactly the lanes that skipped the arm of `above`.
fn is_else(module: &Module, function: &Function, block: Block, above: Block) -> bool {
    let branch = edit::terminator(function, block);
    let Value::Inst(phi) = function[branch].operand(0) else { return false };
    function.after_phis(block) == Position::Before(branch)
        && function.block_of(phi) == block
        && function[phi].incoming().all(|(from, value)| module.as_uint(value) == Some((from == above).into()))
}

fn mask_type(context: &PassContext) -> Type {
    if context.subtarget.wave_size() == 32 { Type::I32 } else { Type::I64 }
}

/// Returns the mask of the lanes that wait at the join. With the mask of an earlier `if`, it makes that one's `else`.
fn annotate_if(function: &mut Function, context: &mut PassContext, block: Block, otherwise: Option<Value>) -> Value {
    let (branch, mask) = (edit::terminator(function, block), mask_type(context));
    let condition = function[branch].operand(0);
    let pair = context.module.types.structure(&[Type::I1, mask]);
    let mut builder = Builder::before(context.module, function, branch);
    let call = match otherwise {
        Some(waiting) => builder.intrinsic(Intrinsic::Else, &[mask, mask], pair, &[waiting]),
        None => builder.intrinsic(Intrinsic::If, &[mask], pair, &[condition]),
    };
    let taken = builder.value(Op::ExtractValue([0][..].into()), Type::I1, &[call]);
    let waiting = builder.value(Op::ExtractValue([1][..].into()), mask, &[call]);
    function.set_operand(branch, 0, taken);
    if otherwise.is_some() {
        edit::remove_if_dead(context.module, function, condition);
        context.remarks.applied("else", &[branch], || {
            "The lanes that skipped the last arm take this one, so the mask is simply flipped.".into()
        });
    } else {
        context.remarks.applied("if", &[branch], || {
            "Lanes in which the condition is false are switched off until the false target.".into()
        });
    }
    waiting
}

fn annotate_loop(function: &mut Function, context: &mut PassContext, latch: Block) {
    let (branch, mask) = (edit::terminator(function, latch), mask_type(context));
    let (condition, mut exit, header) =
        (function[branch].operand(0), function[branch].blocks()[0], function[branch].blocks()[1]);
    let position = function.after_phis(header);
    let mut builder = Builder::at(context.module, function, position, Some(branch));
    let phi = builder.phi(mask);
    let earlier = builder.named(phi.into(), "phi.broken");
    builder.position = Position::Before(branch);
    let left = builder.intrinsic(Intrinsic::IfBreak, &[mask], mask, &[condition, earlier]);
    let done = builder.intrinsic(Intrinsic::Loop, &[mask], Type::I1, &[left]);
    function.set_operand(branch, 0, done);
    let none = context.module.zero(mask);
    for from in function.predecessors(header).to_vec() {
        function.add_incoming(phi, from, if from == latch { left } else { none });
    }
    if function.predecessors(exit).len() > 1 {
        exit = edit::split_predecessors(context.module, function, exit, &[latch], "loopexit");
        function
            .place_block(exit, function.next_block(latch).filter(|&next| next != exit).or(function.next_block(exit)));
    }
    end_control_flow(context.module, function, exit, left, branch);
    context.remarks.applied("loop", &[branch], || {
        "Lanes that leave are switched off, and the wave goes round until none is left.".into()
    });
}

fn end_control_flow(module: &mut Module, function: &mut Function, join: Block, mask: Value, branch: InstId) {
    let position = function.after_phis(join);
    let mut builder = Builder::at(module, function, position, Some(branch));
    let ty = builder.type_of(mask);
    builder.intrinsic(Intrinsic::EndCf, &[ty], Type::VOID, &[mask]);
}
