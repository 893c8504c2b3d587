//! The combiner's trace, and the saturating fold's costs across targets.

use wavelens_ir::{Function, Module};
use wavelens_model::{Config, Options};
use wavelens_passes::{Findings, PassContext, Remarks, find_pass};
use wavelens_target::Subtarget;
use wavelens_wire::{CombineTrace, CostRow, CostTable, CostTarget, Unit};

use super::{Answer, Session};
use crate::replies;

/// Flags that choose each cost table.
const COST_TARGETS: &[&str] = &[
    "-mtriple=thumbv6m-none-eabi",
    "-mtriple=thumbv8.1m.main-none-eabi",
    "-mtriple=thumbv8.1m.main-none-eabi -mattr=+mve.fp",
    "-mtriple=thumbv8.1m.main-none-eabi -mattr=+mve.fp,+fp64",
    "-mtriple=aarch64-none-eabi",
    "-mtriple=aarch64-none-eabi -mattr=+fullfp16",
    "-mtriple=x86_64-unknown-linux-gnu",
    "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900",
];

/// Runs a pass on a copy, for what it finds. A pass that ends in an error has still found something: a cycle.
fn findings(
    pass: &str,
    module: &mut Module,
    function: &Function,
    subtarget: &Subtarget,
    options: &Options,
) -> Findings {
    let mut context = PassContext::new(module, subtarget, options);
    context.remarks = Remarks::new(true);
    let _ = find_pass(pass).expect("the pass is in the table")(&mut function.clone(), &mut context);
    context.findings
}

impl Session {
    pub(super) fn combine_trace(&mut self, unit: &Unit) -> Answer<CombineTrace> {
        let timeline = self.timeline(unit)?;
        let (compilation, history) = timeline.compiled()?;
        let index = history.steps.iter().position(|step| &*step.name == "combine" && !step.disabled);
        let before = history.ir_at(index.ok_or("the combiner does not run in this pipeline")? - 1);
        let mut module = Module::clone(&compilation.module);
        let found = findings("combine", &mut module, before, &history.subtarget, &unit.config.options);
        Ok(replies::combine_trace(found))
    }

    /// It shows what the tables say, whatever `fpsat.fold` is set to.
    pub(super) fn cost_table(&self, slot: u8) -> Answer<CostTable> {
        let input = self.document(slot)?.module()?;
        let mut module = input.clone();
        let mut table = CostTable::default();
        let mut subtargets = Vec::new();
        for &flags in COST_TARGETS {
            let subtarget = Subtarget::from_flags(&Config::from_flags(flags)?.target);
            let label = wavelens_target::CostTable::of(&subtarget).map_or(flags, |costs| costs.name());
            table.targets.push(CostTarget { label: label.to_owned(), flags: flags.to_owned() });
            subtargets.push(subtarget);
        }
        for body in input.definitions() {
            let weigh = |subtarget| {
                findings("aggressive-instcombine", &mut module, body, subtarget, &Options::default()).clamps
            };
            let columns: Vec<_> = subtargets.iter().map(weigh).collect();
            table.rows.extend((0..columns[0].len()).map(|row| CostRow {
                function: input.global_name(body.id).to_owned(),
                cells:
                    columns.iter().map(|column| column.get(row).cloned().flatten().map(replies::cost_cell)).collect(),
            }));
        }
        Ok(table)
    }
}
