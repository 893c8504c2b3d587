//! Takes the functions of a module through a plan, each on its own, so that one's failure leaves the others.

mod backend;
mod costs;
mod history;
mod plan;
mod stopwatch;
mod survey;

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use history::{History, Record, Snapshot};
use plan::{Action, Plan, Planned};
use rustc_hash::{FxHashMap, FxHashSet};
pub use stopwatch::Clock;
use stopwatch::Stopwatch;
pub(crate) use survey::Survey;
use wavelens_analysis::{Effects, convergence_warnings};
use wavelens_gcn::abi::ModuleFacts;
use wavelens_ir::{Function, GlobalId, InstId, Linkage, Module, Op, RemarkKind};
use wavelens_passes::{PassContext, Remarks};
use wavelens_protocol::{Config, Diagnostic, OptLevel, Outcome, PipelineOptimise, Span, UnknownName, split_sign};
use wavelens_target::Subtarget;

use crate::isolation::{announce, isolate};
use crate::references::{mentioned_by, mentioned_in, reachable};

/// A step that is known to panic, and is not to be run.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Quarantined {
    pub function: String,
    pub pass: String,
    pub reason: String,
}

/// What to compile, and what to keep of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Job<'a> {
    /// This function and what it calls; `None` is the whole module.
    pub function: Option<&'a str>,
    pub snapshots: bool,
    pub remarks: bool,
    pub verify_each: bool,
    /// An IR pass after which nothing more is done.
    pub stop_after: Option<&'a str>,
    pub quarantine: &'a [Quarantined],
    pub clock: Option<Clock>,
}

pub(crate) struct Compilation {
    /// Its tables serve every snapshot. Its bodies are the results of `opt`'s passes, or of the Optimise stage.
    pub module: Rc<Module>,
    /// In source order.
    pub functions: Vec<History>,
    /// What was assumed about the module as a whole.
    pub notes: Vec<Diagnostic>,
    /// The job's `stop_after` named an IR pass, and nothing ran after it.
    pub stopped: bool,
    /// The whole file, if code was generated.
    pub assembly: Option<String>,
    pub timings: Vec<(String, Duration)>,
}

/// Finds a function that has a body.
pub(crate) fn find_definition(module: &Module, name: &str) -> Result<GlobalId, UnknownName> {
    module
        .find_global(name)
        .filter(|&id| module.body(id).is_some())
        .ok_or_else(|| UnknownName::new("function", name, module.definitions().map(|body| module.global_name(body.id))))
}

/// Checks the names of the target, which depend on the triple.
pub(crate) fn check_target(module: &Module, config: &Config) -> Result<(), UnknownName> {
    if Subtarget::for_module(module, &config.target).is_amdgcn() { config.check_amdgcn_names() } else { Ok(()) }
}

/// Where an instruction, or the one that it was made from, stands in the input.
pub(crate) fn span_of(function: &Function, inst: Option<InstId>) -> Option<Span> {
    let inst = inst.filter(|inst| (inst.as_u32() as usize) < function.inst_id_limit());
    let mut ancestry = std::iter::successors(inst, |&inst| function[inst].origin.filter(|&origin| origin < inst));
    ancestry.find_map(|inst| Some(function[inst].span).filter(|span| *span != Span::default()))
}

fn source_order(module: &Module, global: GlobalId) -> (u32, GlobalId) {
    (module.globals[global].span.start, global)
}

impl Compilation {
    pub fn new(survey: &Survey, config: &Config, job: Job) -> Result<Compilation, Diagnostic> {
        let mut stopwatch = Stopwatch::new(job.clock);
        let mut module = survey.module.clone();
        check_target(&module, config)?;
        module.triple = config.target.triple.clone().or(module.triple);
        let optimise = survey.optimises(config);
        let mut plan = Plan::new(config, optimise)?;
        let stopped = job.stop_after.is_some_and(|pass| plan.stop_after(pass));
        let selected = job.function.map(|name| find_definition(&module, name)).transpose()?;

        let history = |&id| {
            let body = module.body(id)?;
            Some(History::new(module.global_name(id), body.clone(), Subtarget::new(&module, body, &config.target)))
        };
        let mut functions: Vec<History> = survey.order(selected).iter().filter_map(history).collect();
        let roots = selected.map_or_else(|| roots(&module, config), |selected| vec![selected]);

        stopwatch.lap("plan");
        let mut runner = Runner { module, config, job, facts: &survey.facts, stopwatch };
        for history in functions.iter_mut().filter(|_| !plan.shared.is_empty()) {
            if let Some(function) = runner.run(&plan.shared, history) {
                runner.module.set_body(function);
            }
        }
        for history in functions.iter_mut().filter(|history| history.is_running()) {
            // Removal reads attributes alone, so the body is not copied for it.
            runner.run_on(Function::new(history.id, Vec::new()), &plan.removal, history);
        }
        let mut assembly = None;
        if config.passes.is_none() {
            functions.iter_mut().for_each(|history| runner.warn_about_convergence(history));
            runner.stopwatch.lap("convergence-warnings");
            assembly = runner.prepare_and_generate(&plan, &mut functions, roots);
        }
        functions.sort_by_key(|history| source_order(&runner.module, history.id));

        let notes = notes(&runner.module, config, &plan, &functions, optimise);
        Ok(Compilation {
            module: Rc::new(runner.module),
            functions,
            notes,
            stopped,
            assembly,
            timings: runner.stopwatch.totals,
        })
    }

    pub fn function(&self, name: &str) -> Option<&History> {
        self.functions.iter().find(|history| history.name == name)
    }

    /// The module with every function as it stood after the IR step of this name, or as it ended if it never got there.
    pub fn module_after(&self, step: &str) -> Module {
        let mut module = Module::clone(&self.module);
        for history in &self.functions {
            let index = history.find(step).unwrap_or(history.steps.len() - 1);
            module.globals[history.id].removed = matches!(history.snapshot_at(index).1, Snapshot::Removed);
            module.set_body(Function::clone(history.ir_at(index)));
        }
        module
    }
}

/// What is compiled whether or not anything refers to it. A local function that the input uses is compiled only if a
/// use of it is still there after the passes, so a helper behind a constant guard can vanish, as it does in llc.
fn roots(module: &Module, config: &Config) -> Vec<GlobalId> {
    let is_local = |id: GlobalId| matches!(module.globals[id].linkage, Linkage::Internal | Linkage::Private);
    let is_helper = |id| is_local(id) && module.globals[id].as_function().is_some_and(|f| !f.convention.is_kernel());
    if config.level == OptLevel::O0 || !module.globals.keys().any(is_helper) {
        return module.globals.keys().collect();
    }
    let used: FxHashSet<_> =
        reachable(module, module.globals.keys().filter(|&id| !is_helper(id))).into_iter().collect();
    module.globals.keys().filter(|&id| !is_helper(id) || !used.contains(&id)).collect()
}

fn notes(module: &Module, config: &Config, plan: &Plan, functions: &[History], optimised: bool) -> Vec<Diagnostic> {
    let is_generic = |history: &History| history.subtarget.is_amdgcn() && history.subtarget.written_cpu() == "generic";
    let overrides =
        |history: &History| config.target.cpu.as_ref().is_some_and(|cpu| cpu != history.subtarget.written_cpu());
    let contradicts = |history: &History| {
        let mut changes = config.target.features.iter().map(|change| split_sign(change));
        changes.any(|(name, on)| history.subtarget.requested(name) == Some(!on))
    };
    let notes = [
        (
            functions.iter().any(contradicts),
            "a function's own \"target-features\" win over -mattr, unless you add --retarget",
        ),
        (
            module.triple.is_none() && (plan.generates_code || !plan.shared.is_empty()),
            "the input names no triple, so it is taken as amdgcn-amd-amdhsa",
        ),
        (
            plan.generates_code && functions.iter().any(is_generic),
            "no processor is named, so this is for 'generic': gfx9 with every optional feature off (-mcpu= names one)",
        ),
        (
            plan.generates_code && module.verbatim.iter().any(|line| line.starts_with("module asm")),
            "`module asm` is left out of the assembly",
        ),
        (
            plan.generates_code
                && ["llvm.global_ctors", "llvm.global_dtors"].iter().any(|it| module.find_global(it).is_some()),
            "no kernel is made to run the global constructors and destructors",
        ),
        (functions.iter().any(overrides), "a function's own \"target-cpu\" wins over -mcpu, unless you add --retarget"),
        (
            optimised && config.options.pipeline_optimise == PipelineOptimise::Auto,
            "the input is unoptimised, so the Optimise stage runs first (--set pipeline.optimise=off leaves it out)",
        ),
    ];
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| Diagnostic::note(note)).collect()
}

struct Runner<'a> {
    module: Module,
    config: &'a Config,
    job: Job<'a>,
    facts: &'a ModuleFacts,
    stopwatch: Stopwatch,
}

impl Runner<'_> {
    /// Takes the roots, and whatever they still mention once prepared, to the end. Drops the other histories.
    fn prepare_and_generate(
        &mut self,
        plan: &Plan,
        functions: &mut Vec<History>,
        roots: Vec<GlobalId>,
    ) -> Option<String> {
        let places: FxHashMap<_, _> =
            functions.iter().enumerate().map(|(index, history)| (history.id, index)).collect();
        let mut seen: FxHashSet<GlobalId> = roots.iter().copied().collect();
        let mut pending: Vec<GlobalId> = roots.into_iter().rev().collect();
        let mut generated = Vec::new();
        while let Some(id) = pending.pop() {
            let mut mentioned = Vec::new();
            if let Some(history) = places.get(&id).map(|&index| &mut functions[index]) {
                if let Some(function) = self.run(&plan.private, history) {
                    mentioned = mentioned_in(&self.module, &function);
                    if plan.generates_code {
                        generated.extend(self.generate(&function, history));
                    }
                }
            } else {
                mentioned = mentioned_by(&self.module, id);
            }
            pending.extend(mentioned.into_iter().filter(|&id| seen.insert(id)));
        }
        functions.retain(|history| seen.contains(&history.id));
        if !plan.generates_code {
            return None;
        }
        self.emit(&generated, functions)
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
    fn warn_about_convergence(&self, history: &mut History) {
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
            history.steps[0].remarks.push(warning);
        }
    }

    /// Begins a step. If it is in quarantine, the error is the panic that it would end in.
    fn enter(&self, pass: &str, history: &History) -> Result<(), String> {
        announce(&history.name, pass);
        let known = self.job.quarantine.iter().find(|known| known.function == history.name && known.pass == pass);
        known.map_or(Ok(()), |known| Err(known.reason.clone()))
    }

    /// Runs steps on a copy of the module's body, and returns the result unless the function's pipeline has ended.
    fn run(&mut self, steps: &[Planned], history: &mut History) -> Option<Function> {
        let function = self.module.body(history.id).filter(|_| history.is_running())?.working_copy();
        self.run_on(function, steps, history)
    }

    fn run_on(&mut self, mut function: Function, steps: &[Planned], history: &mut History) -> Option<Function> {
        for step in steps {
            let disabled = !self.config.options.is_enabled(&step.pass);
            history.begin(&step.pass, step.stage).disabled = disabled;
            if !disabled {
                self.enter(&step.pass, history)
                    .and_then(|()| isolate(|| self.step(step, &mut function, history)))
                    .unwrap_or_else(|panic| history.fail(panic));
                self.stopwatch.lap(&step.pass);
            }
            if !history.is_running() {
                return None;
            }
        }
        Some(function)
    }

    fn step(&mut self, step: &Planned, function: &mut Function, history: &mut History) {
        let pass = match step.action {
            Action::Transform(pass) => pass,
            Action::Verify => return self.verify(function, history),
            Action::PrintUniformity => {
                let precision = self.config.options.uniformity_precision;
                let uniformity =
                    wavelens_analysis::Uniformity::new(&self.module, function, &history.subtarget, precision);
                history.printed += &wavelens_analysis::uniformity_listing(&self.module, function, &uniformity);
                return;
            }
        };
        let cost_model = costs::BackEnd { config: self.config, facts: self.facts };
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
                if self.job.verify_each {
                    self.verify(function, history);
                }
            }
            Ok(false) => {}
        }
        history.last_step().remarks = remarks;
    }

    /// The input was verified when it was read, so whatever is wrong now is the fault of a pass.
    fn verify(&self, function: &Function, history: &mut History) {
        if let Some(fault) = wavelens_ir::verify_function(&self.module, function).first() {
            history.fail(format!("the IR is no longer valid: {}", fault.message));
        }
    }
}
