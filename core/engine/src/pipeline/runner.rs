//! Runs a step of a plan on a function, and records it in the function's history.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use wavelens_analysis::{Effects, convergence_warnings};
use wavelens_gcn::Code;
use wavelens_gcn::abi::{Callee, ModuleFacts};
use wavelens_ir::{Function, GlobalId, Module, Op, RemarkKind};
use wavelens_model::{Config, OptLevel};
use wavelens_passes::{Pass, PassContext, Remarks};
use wavelens_wire::Outcome;

use super::plan::{Action, Planned};
use super::stopwatch::Stopwatch;
use super::{History, Job, Snapshot, costs, permit, span_of};
use crate::isolation::isolate;

pub(super) struct Runner<'a> {
    pub module: Module,
    pub config: &'a Config,
    pub job: Job<'a>,
    pub facts: &'a ModuleFacts,
    pub callees: FxHashMap<GlobalId, Callee>,
    pub stopwatch: Stopwatch,
}

impl Runner<'_> {
    /// This waits for the Optimise stage: while variables live on the stack, every branch on one looks divergent.
    pub fn warn_about_convergence(&self, history: &mut History) {
        let Some(function) = self.module.body(history.id).filter(|_| history.is_running()) else { return };
        let ops = || function.all_insts().map(|inst| (inst, &function[inst].op));
        let is_convergent =
            |(inst, op): (_, &Op)| matches!(op, Op::Call(_)) && Effects::of(&self.module, function, inst).convergent;
        let is_unoptimised = self.config.level == OptLevel::O0 && ops().any(|(_, op)| matches!(op, Op::Alloca { .. }));
        if is_unoptimised || !ops().any(is_convergent) {
            return;
        }
        let precision = self.config.options.uniformity_precision;
        let warnings = isolate(|| convergence_warnings(&self.module, function, &history.subtarget, precision));
        for warning in warnings.unwrap_or_default() {
            if warning.kind == RemarkKind::Warning {
                history.warn(&warning.message, span_of(function, warning.insts.first().copied()));
            }
            history.steps[0].remarks.push(warning.into());
        }
    }

    /// A copy of the module's body for passes to change, unless the function's pipeline has ended.
    pub fn working_copy(&self, history: &History) -> Option<Function> {
        Some(self.module.body(history.id).filter(|_| history.is_running())?.working_copy())
    }

    pub fn run_step(&mut self, step: &Planned, function: &mut Function, code: &mut Code, history: &mut History) {
        if !self.config.options.is_enabled(&step.pass) {
            // A step that is switched off is always listed, so that it can be switched on again.
            history.begin(step).disabled = true;
            return;
        }
        if !step.applies_to(&history.subtarget) {
            return;
        }
        history.begin(step);
        let outcome = permit(self.job.quarantine, &history.name, &step.pass)
            .and_then(|()| isolate(|| self.step(step.action, function, code, history)));
        if let Err(panic) = outcome {
            history.fail(panic);
        }
        self.stopwatch.lap(&step.pass);
    }

    fn step(&mut self, action: Action, function: &mut Function, code: &mut Code, history: &mut History) {
        match action {
            Action::Transform(pass) => self.transform(pass, function, history),
            Action::BackEnd(step) => self.back_end_step(step, function, code, history),
            Action::Verify => self.verify(function, history),
            Action::PrintUniformity => {
                let precision = self.config.options.uniformity_precision;
                let uniformity =
                    wavelens_analysis::Uniformity::new(&self.module, function, &history.subtarget, precision);
                history.printed += &wavelens_analysis::uniformity_listing(&self.module, function, &uniformity);
            }
        }
    }

    fn transform(&mut self, pass: Pass, function: &mut Function, history: &mut History) {
        let cost_model = costs::BackEnd { config: self.config, facts: self.facts, quarantine: self.job.quarantine };
        let mut context = PassContext::new(&mut self.module, &history.subtarget, &self.config.options);
        context.remarks = Remarks::new(self.job.remarks);
        context.cost_model = Some(&cost_model);
        context.for_codegen = self.config.passes.is_none();
        let result = pass(function, &mut context);
        let remarks = context.remarks.take();

        let warnings = || remarks.iter().filter(|remark| remark.kind == RemarkKind::Warning);
        for warning in warnings() {
            history.warn(&warning.message, span_of(function, warning.insts.first().copied()));
        }
        match result {
            Err(refusal) => history.refuse(refusal.message, refusal.span),
            Ok(_) if self.module.globals[function.id].removed => {
                let reason =
                    warnings().next().map_or("the function was removed", |warning| &warning.message).to_owned();
                history.outcome = Outcome::Removed { step: history.last_step().name.to_string(), reason };
                history.last_step().snapshot = Some(Snapshot::Removed);
            }
            Ok(true) => {
                if self.job.snapshots {
                    history.last_step().snapshot = Some(Snapshot::Ir(Arc::new(function.clone())));
                }
                if self.job.verifies() {
                    self.verify(function, history);
                }
            }
            Ok(false) => {}
        }
        history.last_step().remarks = remarks.into_iter().map(Into::into).collect();
    }

    /// The input was verified when it was read, so whatever is wrong now is the fault of a pass.
    fn verify(&self, function: &Function, history: &mut History) {
        if let Some(fault) = wavelens_ir::verify_function(&self.module, function).first() {
            history.fail(format!("the IR is no longer valid: {}", fault.message));
        }
    }
}
