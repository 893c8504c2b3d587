//! `lcssa`: a value that leaves a loop does so through a phi in the exit block. Where lanes leave in different
//! iterations, that phi is each lane's own copy of the value.

use cranelift_entity::SecondaryMap;
use wavelens_analysis::{Cycle, Cycles};
use wavelens_ir::{Block, Function, Intrinsic, Type};

use super::{UNIFORM, has_choice};
use crate::ssa::{self, Assignments, PhiBudget, SsaUpdater, Use};
use crate::{PassContext, PassResult, edit};

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    if !function.blocks().any(|block| has_choice(function, block)) {
        return Ok(false);
    }
    let dominators = function.dominators();
    let loops = function.natural_loops();
    if loops.is_empty() {
        return Ok(false);
    }
    let exits = exits_that_need_phis(function, context, &loops);
    let escaping = ssa::distant_uses(function, |home, block| {
        dominators.is_reachable(block) && loops.left_between(home, block).any(|cycle| !exits[cycle].is_empty())
    });
    let updater = SsaUpdater::new(function, &dominators);
    let mut changed = false;
    let budget = PhiBudget::new(function);
    for (definition, uses) in escaping {
        budget.check(function)?;
        let (ty, home) = (function[definition].ty, function.block_of(definition));
        // The mask of the lanes that have left belongs to the wave: no lane has a copy of its own.
        if ty == Type::TOKEN || context.module.intrinsic(&function[definition]) == Some(Intrinsic::IfBreak) {
            continue;
        }
        let left =
            loops.around(home).take_while(|&cycle| uses.iter().any(|operand| !loops.contains(cycle, operand.block)));
        let forced_phis: Vec<Block> = left.flat_map(|cycle| &exits[cycle]).copied().collect();
        let values = [(home, definition.into())];
        let assignments =
            Assignments { ty, name: None, origin: definition, values: &values, scope: home, forced_phis: &forced_phis };
        let mut variable = updater.variable(&assignments);
        for Use { user, index, block } in uses {
            let value = variable.at_end(context.module, function, block);
            function.set_operand(user, index, value);
        }
        for &phi in &variable.phis {
            edit::name_like(context.module, function, phi, definition.into(), ".lcssa");
            context.remarks.applied("exit-phi", &[phi, definition], || {
                "The value is used after its loop, so a phi carries it out.".into()
            });
            changed = true;
        }
    }
    Ok(changed)
}

/// The exit blocks of each loop. For code generation, a loop that all lanes leave together needs no phis.
fn exits_that_need_phis(function: &Function, context: &PassContext, loops: &Cycles) -> SecondaryMap<Cycle, Vec<Block>> {
    let mut exits: SecondaryMap<Cycle, Vec<Block>> = SecondaryMap::new();
    for from in function.blocks().filter(|&block| has_choice(function, block)) {
        if !(context.for_codegen
            && edit::is_marked(context.module, &function[edit::terminator(function, from)], UNIFORM))
        {
            for &to in function.successors(from) {
                loops.left_between(from, to).for_each(|cycle| exits[cycle].push(to));
            }
        }
    }
    exits
}
