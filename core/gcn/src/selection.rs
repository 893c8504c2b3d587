//! The steps from prepared IR to machine IR in SSA form.

use wavelens_ir::{self as ir, Module};

use crate::abi::ModuleFacts;
use crate::isa::{Op, hardware_obstacle};
use crate::lir::merge_accesses;
use crate::lower::{Legalized, legalize};
use crate::mir::Function;
use crate::select::{fold_operands, select};
use crate::steps::{Refusal, Steps};
use crate::verify::{Stage, verify};

pub fn select_function(
    module: &Module,
    facts: &ModuleFacts,
    function: &ir::Function,
    steps: &mut Steps,
) -> Result<Function, Refusal> {
    if let Some(obstacle) = steps.subtarget.code_generation_obstacle() {
        return Err(Refusal::new(obstacle));
    }
    let listening = steps.observer.is_listening();
    let Legalized { mut graph, function, mut remarks, warnings } = legalize(module, facts, function, steps)?;
    warnings.into_iter().for_each(|(message, inst)| steps.observer.warn(message, inst));
    if steps.wants("merge-accesses") {
        graph.remove_dead();
        merge_accesses(&mut graph, steps.subtarget, listening.then_some(&mut remarks));
    }
    let uses = graph.remove_dead();
    graph.assign_banks(&uses);
    steps.observer.legalized(if listening { graph.listing(module, &function) } else { Vec::new() }, remarks);

    let (mut function, remarks) = select(module, &graph, &uses, function, steps)?;
    check_predicates(&function, steps)?;
    steps.observer.machine_step("amdgpu-isel", &function, remarks);
    if steps.wants("si-fold-operands") {
        let remarks = fold_operands(&mut function, steps);
        steps.observer.machine_step("si-fold-operands", &function, remarks);
    }
    warn_of_foreign_instructions(&function, steps);
    match verify(&function, Stage::Ssa, steps.subtarget, steps.options).into_iter().next() {
        Some(violation) => Err(violation.into()),
        None => Ok(function),
    }
}

/// Refuses an instruction that the subtarget lacks.
fn check_predicates(function: &Function, steps: &Steps) -> Result<(), Refusal> {
    function.blocks.values().flat_map(|block| &block.insts).try_for_each(|inst| {
        inst.op.availability(steps.subtarget, steps.options).map_err(|message| Refusal { message, inst: inst.origin })
    })
}

/// Warns once of each instruction that only features or options allow.
fn warn_of_foreign_instructions(function: &Function, steps: &mut Steps) {
    let mut warned: Vec<Op> = Vec::new();
    for inst in function.blocks.values().flat_map(|block| &block.insts) {
        if !warned.contains(&inst.op)
            && let Some(obstacle) = hardware_obstacle(inst, steps.subtarget, steps.options)
        {
            warned.push(inst.op);
            steps.observer.warn(obstacle, inst.origin);
        }
    }
}
