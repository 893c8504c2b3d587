//! Runs the steps of a plan on one function after another, and records each in its history.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use wavelens_analysis::{Effects, convergence_warnings};
use wavelens_gcn::Code;
use wavelens_gcn::abi::{Callee, ModuleFacts};
use wavelens_gcn::machine::Printed;
use wavelens_ir::{Function, GlobalId, Module, Op, RemarkKind};
use wavelens_model::{Config, OptLevel};
use wavelens_passes::{Pass, PassContext, Remarks};
use wavelens_wire::Outcome;

use super::plan::{Action, Plan, Planned};
use super::stopwatch::Stopwatch;
use super::{History, Job, Snapshot, attempt, costs, source_order, span_of};
use crate::isolation::isolate;
use crate::references::{mentioned_by, mentioned_in};

pub(super) struct Runner<'a> {
    pub module: Module,
    pub config: &'a Config,
    pub job: Job<'a>,
    pub facts: &'a ModuleFacts,
    pub callees: FxHashMap<GlobalId, Callee>,
    pub stopwatch: Stopwatch,
}

/// A function whose code is generated once that of its callees is.
struct Waiting {
    /// Of its history.
    index: usize,
    prepared: Function,
    callees: Vec<GlobalId>,
}

impl Runner<'_> {
    /// Takes the roots, and whatever they still mention once prepared, to the end. Drops the other histories.
    pub fn prepare_and_generate(
        &mut self,
        plan: &Plan,
        functions: &mut Vec<History>,
        roots: Vec<GlobalId>,
    ) -> Option<String> {
        let places: FxHashMap<_, _> =
            functions.iter().enumerate().map(|(index, history)| (history.id, index)).collect();
        // A function's labels are numbered by its place in the source.
        let mut in_source: Vec<_> = functions.iter().map(|history| source_order(&self.module, history.id)).collect();
        wavelens_model::sort_by_key(&mut in_source, |&order| order);
        let mut seen = FxHashSet::default();
        let mut pending: Vec<GlobalId> = roots.into_iter().rev().collect();
        // Only calls order the functions. So a function gets the same code whichever root leads to it.
        let mut path: Vec<Waiting> = Vec::new();
        let mut generated = Vec::new();
        while !(path.is_empty() && pending.is_empty()) {
            if let Some(Waiting { index, mut prepared, .. }) = path.pop_if(|caller| caller.callees.is_empty()) {
                if let Some(Code::Finished(compiled)) =
                    self.run_on(&mut prepared, &plan.back_end, &mut functions[index])
                {
                    self.callees.insert(prepared.id, compiled.as_callee);
                    let order = source_order(&self.module, prepared.id);
                    let number = in_source.partition_point(|&earlier| earlier < order);
                    match isolate(|| Printed::new(compiled, number)) {
                        Ok(printed) => generated.push(printed),
                        Err(panic) => functions[index].fail(panic),
                    }
                    self.stopwatch.lap("emit");
                }
                continue;
            }
            let next = path.last_mut().map_or(&mut pending, |caller| &mut caller.callees).pop();
            let Some(id) = next.filter(|&id| seen.insert(id)) else { continue };
            let Some(&index) = places.get(&id) else {
                pending.extend(mentioned_by(&self.module, id));
                continue;
            };
            if let Some(prepared) = self.run(&plan.private, &mut functions[index]) {
                pending.extend(mentioned_in(&self.module, &prepared));
                let callees = prepared.all_insts().filter_map(|inst| self.module.callee(&prepared[inst])).collect();
                path.push(Waiting { index, prepared, callees });
            }
        }
        functions.retain(|history| seen.contains(&history.id));
        if !plan.generates_code() {
            return None;
        }
        self.emit(generated, functions)
            .inspect_err(|panic| {
                functions
                    .iter_mut()
                    .filter(|history| history.is_running())
                    .for_each(|history| history.fail(panic.clone()))
            })
            .ok()
            .or(Some(String::new()))
    }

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

    /// Runs steps on a copy of the module's body, and returns the result unless the function's pipeline has ended.
    pub fn run(&mut self, steps: &[Planned], history: &mut History) -> Option<Function> {
        let mut function = self.module.body(history.id).filter(|_| history.is_running())?.working_copy();
        self.run_on(&mut function, steps, history)?;
        Some(function)
    }

    /// Returns what the back end's steps, if there were any, made of the function. `None` if its pipeline has ended.
    pub fn run_on(&mut self, function: &mut Function, steps: &[Planned], history: &mut History) -> Option<Code> {
        let name = history.name.clone();
        let mut code = Code::Prepared;
        for step in steps {
            let disabled = !self.config.options.is_enabled(&step.pass);
            // A step that is switched off is always listed, so that it can be switched on again.
            if !disabled && !step.applies_to(&history.subtarget) {
                continue;
            }
            history.begin(&step.pass, step.stage).disabled = disabled;
            if !disabled {
                let quarantine = self.job.quarantine;
                let work = || self.step(step.action, function, &mut code, history);
                if let Err(panic) = attempt(quarantine, &name, &step.pass, work) {
                    history.fail(panic);
                }
                self.stopwatch.lap(&step.pass);
            }
            if !history.is_running() {
                return None;
            }
        }
        Some(code)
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
                history.outcome = Outcome::Removed { step: history.last_step().name.clone(), reason };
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
