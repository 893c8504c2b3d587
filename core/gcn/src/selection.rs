//! The steps from prepared IR to machine IR in SSA form.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use wavelens_ir::{self as ir, InstId, Module};

use crate::isa::{Op, hardware_obstacle};
use crate::lir::{Graph, Node, merge_accesses};
use crate::lower::{self, Legalized, Parts};
use crate::mir::Function;
use crate::select::{self, Selected};
use crate::steps::{Context, Failure, Line, Refusal, Remark};

/// Generic operations on legal types, each with its register class.
pub struct Legal {
    pub(crate) graph: Graph,
    pub(crate) uses: SecondaryMap<Node, u32>,
    /// Its blocks are there, but empty.
    pub(crate) function: Function,
    /// The value of each IR instruction.
    pub(crate) parts: PrimaryMap<InstId, Parts>,
}

impl Legal {
    pub fn listing(&self, module: &Module) -> Vec<Line> {
        self.graph.listing(module, &self.function)
    }
}

pub fn legalize(context: &mut Context) -> Result<Legal, Failure> {
    if let Some(obstacle) = context.subtarget.code_generation_obstacle() {
        return Err(Refusal::new(obstacle).into());
    }
    let Legalized { mut graph, function, parts, mut remarks, warnings } =
        lower::legalize(context.module, context.facts, context.source, context)?;
    context.warnings.extend(warnings);
    let mut uses = graph.remove_dead();
    if context.optimise
        && context.options.is_enabled("merge-accesses")
        && merge_accesses(&mut graph, context.subtarget, context.is_listening().then_some(&mut remarks))
    {
        uses = graph.remove_dead();
    }
    graph.assign_banks(&uses, &|op| select::has_scalar_form(op, context.subtarget, context.options));
    let legal = Legal { graph, uses, function, parts };
    if !remarks.is_empty() {
        context.add_remarks(on_lines(remarks, &legal.listing(context.module)));
    }
    Ok(legal)
}

/// Points remarks about IR instructions at the last operation that each became, which gives its result. A remark
/// about instructions of which nothing is left is dropped.
fn on_lines(remarks: Vec<ir::Remark>, lines: &[Line]) -> Vec<Remark> {
    let last_lines: FxHashMap<InstId, u32> = lines.iter().filter_map(|line| line.origin.zip(line.id)).collect();
    let place = |remark: ir::Remark| {
        let ids: Vec<u32> = remark.insts.iter().filter_map(|inst| last_lines.get(inst).copied()).collect();
        let is_left = !ids.is_empty() || remark.insts.is_empty();
        is_left.then(|| Remark { ids, ..remark.into() })
    };
    remarks.into_iter().filter_map(place).collect()
}

pub fn select(legal: Legal, context: &mut Context) -> Result<Function, Failure> {
    let Selected { function, remarks, .. } =
        select::select(context.module, &legal.graph, &legal.uses, legal.function, context)?;
    for inst in function.blocks.values().flat_map(|block| &block.insts) {
        let availability = inst.op.availability(context.subtarget, context.options);
        availability.map_err(|message| Refusal { message, inst: inst.origin })?;
    }
    context.add_remarks(about_what_is_left(remarks, &function));
    Ok(function)
}

pub fn fold_operands(function: &mut Function, context: &mut Context) -> Result<(), Failure> {
    let remarks = select::fold_operands(function, context);
    context.add_remarks(about_what_is_left(remarks, function));
    Ok(())
}

/// Both steps end by removing the instructions whose work another has taken over.
fn about_what_is_left(mut remarks: Vec<Remark>, function: &Function) -> Vec<Remark> {
    if !remarks.is_empty() {
        let mut left: Vec<u32> = function.blocks.values().flat_map(|block| &block.insts).map(|inst| inst.id).collect();
        wavelens_model::sort(&mut left);
        remarks.retain(|remark| remark.ids.first().is_some_and(|id| left.binary_search(id).is_ok()));
    }
    remarks
}

/// Whether it has an instruction that only features or options allow.
pub fn has_foreign_instructions(function: &Function, context: &Context) -> bool {
    let mut insts = function.blocks.values().flat_map(|block| &block.insts);
    !context.is_native() && insts.any(|inst| hardware_obstacle(inst, context.subtarget, context.options).is_some())
}

/// Warns once of each instruction that only features or options allow.
pub fn warn_of_foreign_instructions(function: &Function, context: &mut Context) {
    if context.is_native() {
        return;
    }
    let mut warned: Vec<Op> = Vec::new();
    for inst in function.blocks.values().flat_map(|block| &block.insts) {
        if !warned.contains(&inst.op)
            && let Some(obstacle) = hardware_obstacle(inst, context.subtarget, context.options)
        {
            warned.push(inst.op);
            context.warnings.push((obstacle, inst.origin));
        }
    }
}
