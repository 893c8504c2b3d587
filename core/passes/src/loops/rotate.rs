//! `loop-rotate`: turns `while (c) body` into `if (c) do body while (c)`, so that an iteration has one branch.
//!
//! The edges from outside get a copy of the header, which leaves the header itself as the only latch. The lanes that
//! ran an iteration of the body together still do. Those of the header are shared between two places, so a header with
//! a convergent operation is refused.

use wavelens_analysis::{Cycle, Cycles};
use wavelens_ir::{Block, Function};

use super::{hints, is_in_reducible_nest};
use crate::duplicate::{self, Duplicate, Obstacle, Versions};
use crate::{PassContext, PassResult, edit};

/// The most instructions that are copied, as with LLVM's `-rotation-max-header-size`.
const LARGEST_HEADER: usize = 16;

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    let cycles = function.cycles();
    let mut rotated = Vec::new();
    // Outer loops go first: the copy of an inner header may become a latch of theirs, which `cycles` would not know.
    for cycle in cycles.iter().rev() {
        let Some(body) = body_after_test(function, &cycles, cycle) else { continue };
        let header = cycles.header(cycle);
        let test = edit::terminator(function, header);
        if let Some(Obstacle { rule, inst, reason }) = find_obstacle(function, context, header) {
            context.remarks.refused(rule, &[test, inst], || format!("The loop's test stays at its top: {reason}."));
            continue;
        }
        rotated.push(rotate(function, context, &cycles, cycle, body));
        context.remarks.applied("rotate", &[test], || {
            "The loop's test moves to its end, and a copy decides whether it runs at all.".into()
        });
    }
    if !rotated.is_empty() {
        duplicate::repair_uses(context.module, function, &rotated);
    }
    Ok(!rotated.is_empty())
}

/// Where the loop goes on after its header, if it tests there and not at its end.
fn body_after_test(function: &Function, cycles: &Cycles, cycle: Cycle) -> Option<Block> {
    let header = cycles.header(cycle);
    let (_, if_true, if_false) = edit::conditional_branch(function, header)?;
    let body = match (cycles.contains(cycle, if_true), cycles.contains(cycle, if_false)) {
        (true, false) => if_true,
        (false, true) => if_false,
        _ => return None,
    };
    let exits = |latch| function.successors(latch).iter().any(|&to| !cycles.contains(cycle, to));
    let is_plain = function.predecessors(header).iter().all(|&from| duplicate::can_redirect(function, from));
    (is_plain && !cycles.latches(function, cycle).any(exits) && is_in_reducible_nest(cycles, cycle)).then_some(body)
}

fn find_obstacle(function: &Function, context: &PassContext, header: Block) -> Option<Obstacle> {
    if let Some(obstacle) = duplicate::find_obstacle(context.module, function, &[header]) {
        return Some(obstacle);
    }
    if let Some(inst) = duplicate::first_convergent(context.module, function, header) {
        return Some(Obstacle { rule: "convergent", inst, reason: "a convergent operation would have to be copied" });
    }
    let inst = function.insts(header).filter(|&inst| !function[inst].is_phi()).nth(LARGEST_HEADER)?;
    Some(Obstacle { rule: "too-large", inst, reason: "too many instructions would have to be copied" })
}

fn rotate(function: &mut Function, context: &mut PassContext, cycles: &Cycles, cycle: Cycle, body: Block) -> Versions {
    let module = &mut *context.module;
    let header = cycles.header(cycle);
    let (latches, outside): (Vec<Block>, Vec<Block>) =
        edit::distinct(function.predecessors(header)).into_iter().partition(|&from| cycles.contains(cycle, from));
    let mut hint = None;
    for latch in hints::own_latches(function, cycles, cycle) {
        hint = hint.or(hints::node_of(module, function, latch));
        hints::set_node(module, function, latch, None);
    }
    // An inner loop that starts the body must not share its header with this one.
    if function.predecessors(body).len() > 1 {
        edit::split_predecessors(module, function, body, &[header], "preheader");
    }
    let guard = Duplicate::for_predecessors(function, header, &outside);
    hints::set_node(module, function, header, hint);
    let last = latches.into_iter().max_by_key(|&latch| cycles.position(latch)).expect("a loop has a latch");
    if function.next_block(last) != Some(header) {
        function.place_block(header, function.next_block(last));
    }
    Versions { blocks: vec![header], copies: vec![Duplicate::default(), guard] }
}
