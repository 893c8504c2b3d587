//! Takes the functions of a module through a plan, each on its own, so that one's failure leaves the others.

mod backend;
mod batches;
mod builtins;
mod costs;
mod history;
mod plan;
mod runner;
mod stopwatch;
mod survey;
#[cfg(test)]
mod tests;
mod trace;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

pub(crate) use builtins::runnable;
pub(crate) use history::{History, Record, Snapshot};
use plan::Plan;
pub(crate) use plan::{check_passes, unknown_pass};
use runner::Runner;
use rustc_hash::{FxHashMap, FxHashSet};
pub use stopwatch::Clock;
use stopwatch::Stopwatch;
pub(crate) use survey::Survey;
use wavelens_gcn::machine::{LACKS_LAUNCH_REGISTERS, lacks_launch_registers};
use wavelens_ir::{Function, GlobalId, InstId, Linkage, Module};
use wavelens_model::{
    Config, Diagnostic, Hint, OptLevel, PipelineOptimise, Span, TargetFlags, UnknownName, split_sign,
};
use wavelens_target::Subtarget;

use crate::isolation::announce;
use crate::references::reachable;

/// Clang puts an OpenCL kernel's body in a function whose name starts so, for other kernels to call.
const OPENCL_KERNEL_BODY: &str = "__clang_ocl_kern_imp_";

/// A step that is known to panic, and is not to be run.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Quarantined {
    pub function: String,
    pub pass: String,
    pub reason: String,
}

/// Announces one step on one function. The error is the panic that it would end in, if it is in quarantine.
fn permit(quarantine: &[Quarantined], function: &str, pass: &str) -> Result<(), String> {
    announce(function, pass);
    let known = quarantine.iter().find(|known| known.function == function && known.pass == pass);
    known.map_or(Ok(()), |known| Err(known.reason.clone()))
}

/// What to compile, and what to keep of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Job<'a> {
    /// This function and what it calls; `None` is the whole module.
    pub function: Option<&'a str>,
    pub snapshots: bool,
    pub remarks: bool,
    /// Verify the code after every step, and check the register allocation.
    pub verify_each: bool,
    /// An IR pass after which nothing more is done.
    pub stop_after: Option<&'a str>,
    pub quarantine: &'a [Quarantined],
    pub clock: Option<Clock>,
}

impl Job<'_> {
    fn verifies(&self) -> bool {
        self.verify_each && !crate::starter::leaves_this_out()
    }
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
        check_target(&survey.module, config)?;
        let plan = Plan::new(config, survey.optimises(config))?;
        let linked = survey.with_builtins(config);
        let mut compilation = Self::following(plan, linked, config, job)?;
        if !std::ptr::eq(linked, survey) && !crate::starter::leaves_this_out() && config.passes.is_none() {
            compilation.notes.extend(builtins::notes(&linked.module, &compilation.functions));
        }
        Ok(compilation)
    }

    fn following(mut plan: Plan, survey: &Survey, config: &Config, job: Job) -> Result<Compilation, Diagnostic> {
        let mut stopwatch = Stopwatch::new(job.clock);
        let mut module = survey.module.clone();
        module.triple = config.target.triple.clone().or(module.triple);
        let stopped = job.stop_after.is_some_and(|pass| plan.stop_after(pass));
        let selected = job.function.map(|name| find_definition(&module, name)).transpose()?;

        let history = |&id| {
            let body = module.body(id)?;
            Some(History::new(module.global_name(id), body.clone(), Subtarget::new(&module, body, &config.target)))
        };
        let mut functions: Vec<History> = survey.order(selected).iter().filter_map(history).collect();
        let roots =
            selected.map_or_else(|| roots(&module, config, survey.optimises(config)), |selected| vec![selected]);

        stopwatch.lap("plan");
        let mut runner = Runner { module, config, job, facts: &survey.facts, callees: FxHashMap::default(), stopwatch };
        for history in functions.iter_mut().filter(|_| !plan.shared.is_empty()) {
            if let Some(function) =
                runner.working_copy(history).and_then(|copy| runner.run(&plan.shared, copy, history))
            {
                runner.module.set_body(function);
            }
        }
        for history in functions.iter_mut().filter(|history| history.is_running()) {
            // Removal reads attributes alone, so the body is not copied for it.
            runner.run(&plan.removal, Function::new(history.id, Vec::new()), history);
        }
        let mut assembly = None;
        if config.passes.is_none() {
            functions.iter_mut().for_each(|history| runner.warn_about_convergence(history));
            runner.stopwatch.lap("convergence-warnings");
            assembly = runner.prepare_and_generate(&plan, &mut functions, roots);
        }
        wavelens_model::sort_by_key(&mut functions, |history| source_order(&runner.module, history.id));

        let mut notes = notes(&runner.module, config, &plan, &functions, survey.optimises(config));
        notes.extend(changed_wave_size(&runner.module, config, &functions));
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
/// After the Optimise stage, the same goes for C++'s inline functions and templates, as it does after `opt`.
fn roots(module: &Module, config: &Config, optimised: bool) -> Vec<GlobalId> {
    let is_local = |id: GlobalId| match module.globals[id].linkage {
        Linkage::Internal | Linkage::Private => true,
        Linkage::LinkOnceOdr => optimised,
        _ => optimised && module.global_name(id).starts_with(OPENCL_KERNEL_BODY),
    };
    let is_helper = |id| is_local(id) && module.globals[id].as_function().is_some_and(|f| !f.convention.is_kernel());
    if config.level == OptLevel::O0 || !module.globals.keys().any(is_helper) {
        return module.globals.keys().filter(|&id| wavelens_builtins::Topic::of(module, id).is_none()).collect();
    }
    let used: FxHashSet<_> =
        reachable(module, module.globals.keys().filter(|&id| !is_helper(id))).into_iter().collect();
    module.globals.keys().filter(|&id| !is_helper(id) || !used.contains(&id)).collect()
}

/// Code that was written for 64 lanes, with its masks and shuffles, rarely means the same for 32.
fn changed_wave_size(module: &Module, config: &Config, functions: &[History]) -> Option<Diagnostic> {
    let as_written = TargetFlags { triple: config.target.triple.clone(), ..TargetFlags::default() };
    functions.iter().filter(|history| config.target.retarget && history.subtarget.is_amdgcn()).find_map(|history| {
        let own = Subtarget::new(module, history.ir_at(0), &as_written);
        let was = own.wave_size();
        let is = history.subtarget.wave_size();
        let message = format!(
            "retargeting changes the wave size: @{} was written for {} with {was} lanes, and now has {is}; ballots, \
             lane numbers and shuffles that assume {was} will be wrong",
            history.name,
            own.name()
        );
        (was != is && !own.processor().is_generic()).then(|| Diagnostic::warning(message))
    })
}

fn notes(module: &Module, config: &Config, plan: &Plan, functions: &[History], optimised: bool) -> Vec<Diagnostic> {
    let is_generic = |history: &History| history.subtarget.is_amdgcn() && history.subtarget.written_cpu() == "generic";
    let overrides =
        |history: &History| config.target.cpu.as_ref().is_some_and(|cpu| cpu != history.subtarget.written_cpu());
    let contradicts = |history: &History| {
        let mut changes = config.target.features.iter().map(|change| split_sign(change));
        changes.any(|(name, on)| history.subtarget.requested(name) == Some(!on))
    };
    let is_not_launchable = |history: &History| {
        let header = module.globals[history.id].as_function();
        history.outcome.figures().is_some()
            && header.is_some_and(|header| lacks_launch_registers(header.convention, history.subtarget.os()))
    };
    let notes = [
        (
            functions.iter().any(contradicts),
            &*format!("a function's own \"target-features\" win {}", Hint::OVER_FEATURES),
        ),
        (
            module.triple.is_none() && (plan.generates_code() || !plan.shared.is_empty()),
            "the input names no triple, so it is taken as amdgcn-amd-amdhsa",
        ),
        (
            plan.generates_code() && functions.iter().any(is_generic),
            &*format!(
                "no processor is named, so this is for 'generic': gfx900 with every optional feature off ({})",
                Hint::NAME_PROCESSOR
            ),
        ),
        (
            plan.generates_code() && module.verbatim.iter().any(|line| line.starts_with("module asm")),
            "`module asm` is left out of the assembly",
        ),
        (
            plan.generates_code()
                && ["llvm.global_ctors", "llvm.global_dtors"].iter().any(|it| module.find_global(it).is_some()),
            "no kernel is made to run the global constructors and destructors",
        ),
        (plan.generates_code() && functions.iter().any(is_not_launchable), LACKS_LAUNCH_REGISTERS),
        (functions.iter().any(overrides), &*format!("a function's own \"target-cpu\" wins {}", Hint::OVER_PROCESSOR)),
        (
            optimised && config.options.pipeline_optimise == PipelineOptimise::Auto,
            &*format!("the input is unoptimised, so the Optimise stage runs first ({})", Hint::SKIP_OPTIMISE),
        ),
    ];
    let notes = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| Diagnostic::note(note));
    notes.chain(ignored_features(config, functions)).collect()
}

fn ignored_features(config: &Config, functions: &[History]) -> Option<Diagnostic> {
    let compiled = functions.iter().filter(|history| history.outcome.figures().is_some());
    let switches: BTreeSet<String> = wavelens_model::insert_all(
        compiled.flat_map(|history| history.subtarget.ignored_switches(&config.target.features)),
    );
    let list = Vec::from_iter(switches).join(", ");
    (!list.is_empty()).then(|| Diagnostic::note(format!("the back end ignores {list} on this processor")))
}
