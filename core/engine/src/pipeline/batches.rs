//! Decides which functions get code, and takes them through the steps in batches.
//!
//! The whole pipeline is far more code than a processor's caches and branch predictors hold. So each step runs on all
//! the functions of a batch before the next step begins.

use rustc_hash::{FxHashMap, FxHashSet};
use wavelens_gcn::Code;
use wavelens_gcn::machine::Printed;
use wavelens_ir::{Function, GlobalId};

use super::plan::{Plan, Planned};
use super::{History, Runner, source_order};
use crate::isolation::isolate;
use crate::references::{mentioned_by, mentioned_in, postorder};

/// In a larger batch, the functions themselves no longer stay in the caches.
const BATCH_INSTRUCTIONS: usize = 2000;

/// A function between two steps.
struct Work {
    /// Of its history.
    index: usize,
    function: Function,
    code: Code,
}

#[derive(Default)]
struct Batch {
    members: Vec<Work>,
    instructions: usize,
}

impl Batch {
    fn push(&mut self, work: Work) {
        self.instructions += work.function.inst_id_limit();
        self.members.push(work);
    }

    fn is_full(&self) -> bool {
        self.instructions >= BATCH_INSTRUCTIONS
    }
}

impl Runner<'_> {
    /// Takes the roots, and whatever they still mention once prepared, to the end. Drops the other histories.
    pub(super) fn prepare_and_generate(
        &mut self,
        plan: &Plan,
        functions: &mut Vec<History>,
        roots: Vec<GlobalId>,
    ) -> Option<String> {
        let mut reached = FxHashSet::default();
        let prepared = self.prepare(&plan.private, functions, roots, &mut reached);
        let generated = self.generate(&plan.back_end, functions, prepared);
        functions.retain(|history| reached.contains(&history.id));
        plan.generates_code().then(|| {
            self.emit(generated, functions).unwrap_or_else(|panic| {
                let running = functions.iter_mut().filter(|history| history.is_running());
                running.for_each(|history| history.fail(panic.clone()));
                String::new()
            })
        })
    }

    /// Returns the functions whose pipeline goes on.
    fn prepare(
        &mut self,
        steps: &[Planned],
        functions: &mut [History],
        roots: Vec<GlobalId>,
        reached: &mut FxHashSet<GlobalId>,
    ) -> Vec<Work> {
        let places: FxHashMap<_, _> = functions.iter().map(|history| history.id).zip(0..).collect();
        let mut pending: Vec<GlobalId> = roots.into_iter().rev().collect();
        let mut prepared = Vec::new();
        while !pending.is_empty() {
            let mut batch = Batch::default();
            while !batch.is_full()
                && let Some(id) = pending.pop()
            {
                match places.get(&id) {
                    _ if !reached.insert(id) => {}
                    None => pending.extend(mentioned_by(&self.module, id)),
                    Some(&index) => {
                        if let Some(function) = self.working_copy(&functions[index]) {
                            batch.push(Work { index, function, code: Code::Prepared });
                        }
                    }
                }
            }
            for work in self.run_batch(steps, batch, functions) {
                pending.extend(mentioned_in(&self.module, &work.function));
                prepared.push(work);
            }
        }
        prepared
    }

    /// A caller's code depends on its callees', so they are in an earlier batch, unless they call it in turn.
    fn generate(&mut self, steps: &[Planned], functions: &mut [History], prepared: Vec<Work>) -> Vec<Printed> {
        // A function's labels are numbered by its place in the source.
        let mut in_source: Vec<_> = functions.iter().map(|history| source_order(&self.module, history.id)).collect();
        wavelens_model::sort_by_key(&mut in_source, |&order| order);
        let mut generated = Vec::new();
        for batch in self.callees_first(prepared) {
            for Work { index, function, code } in self.run_batch(steps, batch, functions) {
                let Code::Finished(compiled) = code else { continue };
                self.callees.insert(function.id, compiled.as_callee);
                let order = source_order(&self.module, function.id);
                let number = in_source.partition_point(|&earlier| earlier < order);
                match isolate(|| Printed::new(compiled, number)) {
                    Ok(printed) => generated.push(printed),
                    Err(panic) => functions[index].fail(panic),
                }
                self.stopwatch.lap("emit");
            }
        }
        generated
    }

    /// Only calls order the functions. So a function gets the same code whichever root leads to it.
    fn callees_first(&self, prepared: Vec<Work>) -> Vec<Batch> {
        let callees_of = |function: &Function| -> Vec<GlobalId> {
            function.all_insts().filter_map(|inst| self.module.callee(&function[inst])).collect()
        };
        let callees: FxHashMap<_, _> =
            prepared.iter().map(|work| (work.function.id, callees_of(&work.function))).collect();
        let roots = prepared.iter().map(|work| work.function.id).collect();
        let order = postorder(roots, &|id| callees.get(&id).cloned().unwrap_or_default());
        let mut waiting: FxHashMap<_, _> = prepared.into_iter().map(|work| (work.function.id, work)).collect();
        let mut batches: Vec<Batch> = Vec::new();
        let mut batch_of = FxHashMap::default();
        for (id, work) in order.into_iter().filter_map(|id| waiting.remove_entry(&id)) {
            let calls_into_last = callees[&id].iter().any(|callee| batch_of.get(callee) == Some(&batches.len()));
            let batch = match batches.last_mut() {
                Some(last) if !last.is_full() && !calls_into_last => last,
                _ => batches.push_mut(Batch::default()),
            };
            batch.push(work);
            batch_of.insert(id, batches.len());
        }
        batches
    }

    /// Returns the functions whose pipeline goes on.
    fn run_batch(&mut self, steps: &[Planned], batch: Batch, functions: &mut [History]) -> Vec<Work> {
        let mut members = batch.members;
        for step in steps {
            members.retain_mut(|Work { index, function, code }| {
                self.run_step(step, function, code, &mut functions[*index]);
                functions[*index].is_running()
            });
        }
        members
    }
}
