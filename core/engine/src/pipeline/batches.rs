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
    /// The functions of the module that it calls, once it is prepared.
    callees: Vec<GlobalId>,
    code: Code,
}

impl Work {
    fn new(index: usize, function: Function) -> Self {
        Self { index, function, callees: Vec::new(), code: Code::Prepared }
    }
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

/// The search for what the roots lead to.
struct Search {
    /// Where each function's history is.
    places: FxHashMap<GlobalId, usize>,
    pending: Vec<GlobalId>,
    reached: FxHashSet<GlobalId>,
}

impl Search {
    fn new(functions: &[History], mut roots: Vec<GlobalId>) -> Self {
        roots.reverse();
        let places = functions.iter().map(|history| history.id).zip(0..).collect();
        Self { places, pending: roots, reached: FxHashSet::default() }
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
        let mut search = Search::new(functions, roots);
        let (mut callers, mut generated) = (Vec::new(), Vec::new());
        // A function's labels are numbered by its place in the source.
        let mut in_source: Vec<_> = functions.iter().map(|history| source_order(&self.module, history.id)).collect();
        wavelens_model::sort_by_key(&mut in_source, |&order| order);
        while !search.pending.is_empty() {
            let batch = self.next_batch(&mut search, functions);
            // What calls no function of the module goes on at once, while it is in the caches.
            let mut leaves = Vec::new();
            for mut work in self.run_batch(&plan.private, batch, functions) {
                let mentioned = mentioned_in(&self.module, &work.function);
                let is_defined = |id: &GlobalId| search.places.contains_key(id);
                if mentioned.iter().any(is_defined) {
                    let insts = work.function.all_insts().map(|inst| &work.function[inst]);
                    work.callees = insts.filter_map(|inst| self.module.callee(inst)).filter(is_defined).collect();
                }
                search.pending.extend(mentioned);
                if work.callees.is_empty() { leaves.push(work) } else { callers.push(work) }
            }
            generated.extend(self.generate(&plan.back_end, leaves, functions, &in_source));
        }
        for batch in callees_first(callers) {
            generated.extend(self.generate(&plan.back_end, batch.members, functions, &in_source));
        }
        functions.retain(|history| search.reached.contains(&history.id));
        plan.generates_code().then(|| {
            self.emit(generated, functions).unwrap_or_else(|panic| {
                let running = functions.iter_mut().filter(|history| history.is_running());
                running.for_each(|history| history.fail(panic.clone()));
                String::new()
            })
        })
    }

    fn next_batch(&self, search: &mut Search, functions: &[History]) -> Vec<Work> {
        let mut batch = Batch::default();
        while !batch.is_full()
            && let Some(id) = search.pending.pop()
        {
            match search.places.get(&id) {
                _ if !search.reached.insert(id) => {}
                None => search.pending.extend(mentioned_by(&self.module, id)),
                Some(&index) => {
                    if let Some(function) = self.working_copy(&functions[index]) {
                        batch.push(Work::new(index, function));
                    }
                }
            }
        }
        batch.members
    }

    fn generate(
        &mut self,
        steps: &[Planned],
        batch: Vec<Work>,
        functions: &mut [History],
        in_source: &[(u32, GlobalId)],
    ) -> Vec<Printed> {
        let mut generated = Vec::new();
        for Work { index, function, code, .. } in self.run_batch(steps, batch, functions) {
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
        generated
    }

    /// Runs IR passes on one function, and returns the result unless its pipeline has ended.
    pub(super) fn run(&mut self, steps: &[Planned], function: Function, history: &mut History) -> Option<Function> {
        let mut left = self.run_batch(steps, vec![Work::new(0, function)], std::slice::from_mut(history));
        Some(left.pop()?.function)
    }

    /// Returns the functions whose pipeline goes on.
    fn run_batch(&mut self, steps: &[Planned], mut batch: Vec<Work>, functions: &mut [History]) -> Vec<Work> {
        for step in steps {
            batch.retain_mut(|Work { index, function, code, .. }| {
                self.run_step(step, function, code, &mut functions[*index]);
                functions[*index].is_running()
            });
        }
        batch
    }
}

/// A caller's code depends on its callees', so they are in an earlier batch, unless they call it in turn. Only calls
/// order the functions, so each gets the same code whichever root leads to it.
fn callees_first(callers: Vec<Work>) -> Vec<Batch> {
    let roots = callers.iter().map(|work| work.function.id).collect();
    let mut waiting: FxHashMap<_, _> = callers.into_iter().map(|work| (work.function.id, work)).collect();
    let order = postorder(roots, &|id| waiting.get(&id).map(|work| work.callees.clone()).unwrap_or_default());
    let mut batches: Vec<Batch> = Vec::new();
    let mut batch_of = FxHashMap::default();
    for (id, work) in order.into_iter().filter_map(|id| waiting.remove_entry(&id)) {
        let calls_into_last = work.callees.iter().any(|callee| batch_of.get(callee) == Some(&batches.len()));
        let batch = match batches.last_mut() {
            Some(last) if !last.is_full() && !calls_into_last => last,
            _ => batches.push_mut(Batch::default()),
        };
        batch.push(work);
        batch_of.insert(id, batches.len());
    }
    batches
}
