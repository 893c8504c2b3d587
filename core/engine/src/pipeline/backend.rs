//! Runs one step of the back end and keeps what it shows, and prints the file when all have run.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use wavelens_gcn::machine::{self, AllocationChecker, Compiled, Printed};
use wavelens_gcn::{Code, Context, Failure, Step};
use wavelens_ir::Function;
use wavelens_model::OptLevel;
use wavelens_target::Subtarget;
use wavelens_wire::Outcome;

use super::{History, Runner, Snapshot, source_order, span_of};
use crate::isolation::isolate;
use crate::starter;

impl Runner<'_> {
    pub(super) fn back_end_step(&self, step: Step, source: &Function, code: &mut Code, history: &mut History) {
        let verify_each = self.job.verifies() || cfg!(debug_assertions);
        let mut context = Context {
            callees: Some(&self.callees),
            optimise: self.config.level != OptLevel::O0,
            verify_each: verify_each.then_some(AllocationChecker::ON),
            remarks: self.job.remarks.then(Vec::new),
            ..Context::new(&self.module, self.facts, source, &history.subtarget, &self.config.options)
        };
        let result = step.run(code, &mut context).and_then(|()| step.verify(code, &context));
        let Context { remarks, warnings, .. } = context;
        for (message, inst) in warnings {
            history.warn(&message, span_of(source, inst));
        }
        // Code that the verifier rejects is kept too, so that the fault can be seen.
        if self.job.snapshots {
            history.last_step().snapshot = self.snapshot_if_changed(code, history);
        }
        history.last_step().remarks = remarks.unwrap_or_default();
        match result {
            Ok(()) => {}
            Err(Failure::Refused(refusal)) => history.refuse(refusal.message, span_of(source, refusal.inst)),
            Err(Failure::Internal(fault)) => history.fail(fault),
        }
    }

    fn snapshot_if_changed(&self, code: &Code, history: &History) -> Option<Snapshot> {
        if let Code::Legal(legal) = code {
            return Some(Snapshot::Legal(legal.listing(&self.module).into()));
        }
        let function = code.machine()?;
        let before = history.snapshot_at(history.steps.len() - 1).1.machine();
        let now = function.blocks.values().map(|block| &block.insts);
        let is_changed = before.is_none_or(|before| !before.blocks.values().map(|block| &block.insts).eq(now));
        is_changed.then(|| Snapshot::Machine(Arc::new(function.clone())))
    }

    /// Gives each compiled function its figures, which depend on its callees', and prints the file.
    pub(super) fn emit(&mut self, mut generated: Vec<Printed>, functions: &mut [History]) -> Result<String, String> {
        wavelens_model::sort_by_key(&mut generated, |each| source_order(&self.module, each.compiled.function.source));
        for (id, reason) in isolate(|| machine::stack_overflows(&compiled(&generated)))? {
            generated.retain(|each| each.compiled.function.source != id);
            if let Some(history) = functions.iter_mut().find(|history| history.id == id) {
                history.refuse(reason, Some(self.module.globals[id].span));
            }
        }
        let subtarget = Subtarget::for_module(&self.module, &self.config.target);
        let compiled = compiled(&generated);
        let write = || machine::emit_module(&self.module, &subtarget, &generated);
        let (figures, text) = isolate(|| (machine::figures(&compiled), starter::WRITES_ASSEMBLY.then(write)))?;
        let figures: FxHashMap<_, _> = compiled.iter().map(|each| each.function.source).zip(figures).collect();
        for history in functions {
            if let Some(&figures) = figures.get(&history.id) {
                history.outcome = Outcome::Compiled(crate::replies::figures(figures));
            }
        }
        self.stopwatch.lap("emit");
        Ok(text.unwrap_or_default())
    }
}

fn compiled(generated: &[Printed]) -> Vec<&Compiled> {
    generated.iter().map(|each| &each.compiled).collect()
}
