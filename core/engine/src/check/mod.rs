//! Runs kernels, and holds each step of the pipeline and the uniformity analysis to account.

mod accesses;
mod buffers;
mod convergence;
mod coverage;
mod doubts;
mod evidence;
mod faults;
pub(crate) mod harness;
mod invent;
mod judge;
mod lanes;
mod log;
mod races;
mod refine;
mod search;
mod shrink;
mod sums;
#[cfg(test)]
mod tests;
mod uniformity;
mod validate;
mod version;

use std::borrow::Cow;

use wavelens_exec::{Budget, Fault, Interpreter, Simulator};
use wavelens_gcn::asm::Source;
use wavelens_ir::{Function, Intrinsic, Linkage, Module};
use wavelens_model::{Buffers, Config, Diagnostic, Hint, Launch, Span, TargetFlags, UnknownName};
use wavelens_wire::{Check, Outcome};

pub use self::evidence::table_text;
use self::invent::Inventor;
pub(crate) use self::invent::first_runnable;
use self::judge::Judge;
pub(crate) use self::lanes::{TracedRun, lines_of_instructions};
pub(crate) use self::log::check_trail;
pub use self::refine::Symptom;
pub use self::validate::Validated;
pub(crate) use self::validate::{paired_sources, partner};
pub(crate) use self::version::Code;
use self::version::Version;
use crate::Input;
use crate::pipeline::{Compilation, History, Job};
use crate::references::reachable;

/// Each run lays out all the module's globals, so many more kernels would take time in the square of their number.
const MOST_KERNELS: usize = 2_000;

/// What to run, and on what.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    /// Without one, inputs are invented.
    pub launch: Option<Launch>,
    /// The kernel, if the launch does not name it.
    pub function: Option<String>,
    /// How many instructions may run, summed over all waves.
    pub max_steps: Option<u64>,
}

/// The result of a kernel that ran to its end.
#[derive(Clone, Debug)]
pub struct Results {
    pub buffers: Buffers,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether one of the diagnostics is of a race between waves.
    pub has_race: bool,
}

/// What [`Input::check`] found of one kernel.
#[derive(Clone, Debug)]
pub struct KernelCheck {
    pub kernel: String,
    pub check: Check,
    /// Where the counterexample's instruction stands in the input, or else the kernel.
    pub span: Span,
    /// What kept the check from being made: a launch that was given and cannot run, or an internal error.
    pub error: Option<Diagnostic>,
    /// The check's warnings, each at its place in the input.
    pub warnings: Vec<Diagnostic>,
    /// The kind of the counterexample.
    pub symptom: Option<Symptom>,
}

impl Trial {
    pub(crate) fn budget(&self) -> Budget {
        /// Invented inputs that need more have most likely made a loop endless.
        const INVENTED_STEPS: u64 = 1_000_000;
        Budget::new(self.max_steps.unwrap_or(if self.launch.is_some() {
            Budget::DEFAULT_STEPS
        } else {
            INVENTED_STEPS
        }))
    }

    /// The kernel that is named, if one is.
    fn kernel(&self) -> Result<Option<&str>, Diagnostic> {
        match (self.launch.as_ref().map(|launch| launch.kernel.as_str()), self.function.as_deref()) {
            (Some(launched), Some(named)) if launched != named => {
                Err(Diagnostic::error(format!("the launch is for @{launched}, but the function asked for is @{named}")))
            }
            (launched, named) => Ok(launched.or(named)),
        }
    }

    /// What to run: the function that is named, or all the kernels, or if there are none the plain functions.
    pub(crate) fn kernels<'a>(&self, module: &'a Module, config: &'a Config) -> Result<Vec<&'a Function>, Diagnostic> {
        if let Some(name) = self.kernel()? {
            let named = module.find_global(name).and_then(|id| module.body(id)).map(|body| &**body);
            return Ok(vec![named.map_or_else(|| Interpreter::new(module, &config.target).kernel(name), Ok)?]);
        }
        let is_kernel = |body: &Function| module.header(body).convention.is_kernel();
        // A pass may fit an internal function to its callers.
        let is_visible =
            |body: &Function| !matches!(module.globals[body.id].linkage, Linkage::Internal | Linkage::Private);
        let kinds: [&dyn Fn(&Function) -> bool; 3] = [&is_kernel, &is_visible, &|_| true];
        let of_kind = |is_of_kind: &dyn Fn(&Function) -> bool| -> Vec<&'a Function> {
            module.definitions().map(|body| &**body).filter(|body| is_of_kind(body)).collect()
        };
        kinds.into_iter().map(of_kind).find(|functions| !functions.is_empty()).ok_or_else(no_kernel)
    }

    /// The launch that was given, or else an invented one and a note that says so.
    pub(crate) fn launch_for(
        &self,
        code: &Code,
        kernels: &[&str],
        config: &Config,
    ) -> Result<(Launch, Vec<Diagnostic>), Diagnostic> {
        match (&self.launch, self.function.as_deref(), kernels) {
            (Some(launch), ..) => Ok((completed(code, &config.target, launch)?, Vec::new())),
            (_, Some(kernel), _) | (_, _, &[kernel]) => {
                let note = Diagnostic::note(format!("{}, so the inputs are invented", Hint::NO_LAUNCH));
                Ok((first_runnable(code, &config.target, kernel, self.budget())?, vec![note]))
            }
            (_, _, []) => Err(no_kernel()),
            _ => Err(Diagnostic::error(format!("the input has several kernels: {}", Hint::NAME_KERNEL))),
        }
    }

    fn run(&self, code: &Code, kernels: &[&str], config: &Config) -> Result<Results, Diagnostic> {
        let (launch, mut diagnostics) = self.launch_for(code, kernels, config)?;
        let (outcome, race) = faults::run_watched(code, &config.target, &launch, self.budget(), self.launch.is_some())?;
        diagnostics.extend(outcome.warnings);
        let has_race = race.is_some();
        diagnostics.extend(race.map(|race| race.warning));
        Ok(Results { buffers: outcome.buffers, diagnostics, has_race })
    }
}

/// A launch that a user gave, with the arguments that only the harness of a plain function has.
pub(crate) fn completed(code: &Code, flags: &TargetFlags, launch: &Launch) -> Result<Launch, Fault> {
    Inventor::new(code, flags, &launch.kernel)?.completed(launch)
}

/// What a kernel or its harness calls each argument of a launch.
pub(crate) fn argument_names(code: &Code, flags: &TargetFlags, kernel: &str) -> Result<Vec<String>, Fault> {
    Ok(Inventor::new(code, flags, kernel)?.slots.into_iter().map(|slot| slot.name).collect())
}

/// Offers `fails` ever smaller launches, each made from the last that it accepted, until it gives `None`.
pub(crate) fn shrink_launch(
    code: &Code,
    flags: &TargetFlags,
    launch: &Launch,
    may_shorten: bool,
    fails: &mut dyn FnMut(&Launch) -> Option<bool>,
) {
    if let Ok(inventor) = Inventor::new(code, flags, &launch.kernel) {
        shrink::shrink(&inventor, launch.clone(), may_shorten, fails);
    }
}

/// A kernel and the functions that it may run.
fn involved<'a>(interpreter: &Interpreter<'a>, kernel: &str) -> Vec<&'a Function> {
    let module = interpreter.module;
    reachable(module, module.find_global(kernel)).into_iter().filter_map(|id| interpreter.body(id)).collect()
}

/// Whether any of the functions makes a mask of lanes.
fn has_masks(module: &Module, functions: &[&Function]) -> bool {
    let votes = |function: &&Function| {
        function.all_insts().any(|inst| module.intrinsic(&function[inst]) == Some(Intrinsic::Ballot))
    };
    functions.iter().any(votes)
}

fn no_kernel() -> Diagnostic {
    Diagnostic::error("the input has no kernel to run")
}

impl Input {
    /// The input as assembly, and the names of its kernels.
    pub(crate) fn runnable_assembly(&self, config: &Config, trial: &Trial) -> Result<(&Source, Vec<&str>), Diagnostic> {
        let source = self.source()?;
        source.parse().map_err(|error| self.placed(error))?;
        let kernels: Vec<&str> = Simulator::of_source(source, &config.target)?.kernels().collect();
        if trial.kernel()?.is_none() && kernels.is_empty() {
            let message = "the input has no kernel to run: one needs .amdhsa_kernel and .amdgpu_metadata";
            return Err(Diagnostic::error(message));
        }
        Ok((source, kernels))
    }

    /// Runs a kernel of assembly, or one of IR as it was read or after the passes that `config` names.
    pub fn run(&self, config: &Config, trial: &Trial) -> Result<Results, Diagnostic> {
        let trial = &trial.resolved(self)?;
        if self.assembly().is_some() {
            let (source, kernels) = self.runnable_assembly(config, trial)?;
            return trial.run(&Code::Given(source), &kernels, config).map_err(|error| self.placed(error));
        }
        let input = self.module()?;
        let kernels: Vec<&str> =
            trial.kernels(input, config)?.iter().map(|kernel| input.global_name(kernel.id)).collect();
        // A fault in a header's function has a line of the user's only once that function is inlined.
        let unasked = Vec::from_iter(self.source_map().map(|_| "always-inline".to_owned()));
        let asked = config.passes.clone().filter(|passes| !passes.is_empty());
        let config = Config { passes: Some(asked.unwrap_or(unasked)), ..config.clone() };
        let compilation =
            Compilation::new(self.survey()?, &config, Job { function: Some(kernels[0]), ..Job::default() })?;
        match compilation.functions.iter().find_map(|history| compilation.error_of(history)) {
            Some(error) => Err(error),
            None => {
                let module = harness::launchable(&compilation.module, kernels[0]).map_err(Diagnostic::error)?;
                trial.run(&Code::Ir { module: &module, bodies: Vec::new() }, &kernels, &config)
            }
        }
    }

    /// Runs each kernel before and after every pass that `config` names, or else every step of `llc` and its assembly.
    /// For a log of LLVM's, the steps are those of the log.
    pub fn check(&self, config: &Config, trial: &Trial) -> Result<Vec<KernelCheck>, Diagnostic> {
        let trial = &trial.resolved(self)?;
        if let Some(log) = self.log() {
            let has_kernels = log.functions().iter().any(|function| function.is_kernel);
            let kernels = log
                .functions()
                .iter()
                .filter(|function| function.is_kernel == has_kernels)
                .map(|kernel| kernel.name.as_str());
            let names: Vec<&str> = trial.kernel()?.map_or_else(|| kernels.clone().collect(), |name| vec![name]);
            let check = |&name| {
                check_trail(
                    &log.trail(name).ok_or_else(|| UnknownName::new("kernel", name, kernels.clone()))?,
                    config,
                    trial,
                )
            };
            return if names.is_empty() { Err(no_kernel()) } else { names.iter().map(check).collect() };
        }
        let input = self.module()?;
        let kernels = trial.kernels(input, config)?;
        if kernels.len() > MOST_KERNELS {
            let count = kernels.len();
            let message = format!(
                "the input has {count} kernels, past the limit of {MOST_KERNELS} for one check: {}",
                Hint::NAME_FUNCTION
            );
            return Err(Diagnostic::error(message));
        }
        // Each kernel is compiled alone, or each of its runs would read the assembly of all the others.
        let check_alone = |kernel: &Function| {
            let function = Some(input.global_name(kernel.id));
            let job = Job { function, snapshots: true, verify_each: true, ..Job::default() };
            let mut checked = check(input, &Compilation::new(self.survey()?, config, job)?, config, kernel, trial);
            // The input is checked as it stands, but a fault in a header's function is placed as `run` places it.
            if let Some((error, map)) = checked.error.as_mut().zip(self.source_map())
                && trial.launch.is_some()
                && error.span.is_some_and(|span| map.place(span).is_none())
                && let Err(fault) = self.run(&Config { passes: None, ..config.clone() }, trial)
            {
                error.span = fault.span.or(error.span);
            }
            Ok(checked)
        };
        kernels.into_iter().map(check_alone).collect()
    }
}

impl KernelCheck {
    fn of_nothing(kernel: &str, skipped: Vec<String>, span: Span) -> Self {
        let check = Check { summary: "nothing was checked".to_owned(), skipped, ..Check::default() };
        Self { kernel: kernel.to_owned(), check, span, error: None, warnings: Vec::new(), symptom: None }
    }
}

/// Checks one kernel or plain function of `input`, from a compilation of it that kept snapshots.
pub(crate) fn check(
    input: &Module,
    compilation: &Compilation,
    config: &Config,
    kernel: &Function,
    trial: &Trial,
) -> KernelCheck {
    let name = input.global_name(kernel.id);
    let mut module = crate::pipeline::runnable(&compilation.module);
    let is_plain = !input.header(kernel).convention.is_kernel();
    if is_plain && let Err(reason) = harness::add(module.to_mut(), kernel) {
        return KernelCheck::of_nothing(name, vec![reason], input.globals[kernel.id].span);
    }
    // Callees come first, so that a fault in one is found before the inliner copies it.
    let involved = reachable(input, [kernel.id]);
    let histories: Vec<&History> =
        involved.iter().filter_map(|&id| compilation.functions.iter().find(|history| history.id == id)).collect();
    let mut bodies: Vec<&Function> = involved.iter().filter_map(|&id| input.body(id).map(|body| &**body)).collect();
    let code = |bodies: &Vec<_>| Code::Ir { module: &module, bodies: bodies.clone() };
    let mut versions = vec![Version {
        step: histories[0].steps[0].name.to_string(),
        title: "the input".to_owned(),
        code: code(&bodies),
    }];
    let (mut skipped, mut error) = (Vec::new(), None);
    for history in &histories {
        let broken = matches!(history.outcome, Outcome::InternalError { .. });
        let sound = &history.steps[1..(history.steps.len() - usize::from(broken)).max(1)];
        for (step, function) in sound.iter().filter_map(|step| Some((step, &**step.snapshot.as_ref()?.ir()?))) {
            bodies.iter_mut().filter(|body| body.id == function.id).for_each(|body| *body = function);
            let title = if history.id == kernel.id {
                step.name.to_string()
            } else {
                format!("{} (on @{})", step.name, history.name)
            };
            versions.push(Version { step: step.name.to_string(), title, code: code(&bodies) });
        }
        match &history.outcome {
            Outcome::InternalError { .. } => error = compilation.error_of(history),
            Outcome::Refused { step, reason } | Outcome::Removed { step, reason } => {
                skipped.push(format!("@{} went no further than {step}: {reason}", history.name));
            }
            _ => {}
        }
    }
    let assembly = compilation.assembly.as_deref().filter(|_| skipped.is_empty() && error.is_none());
    let callable = |assembly| {
        if is_plain {
            harness::link(input, kernel, assembly, &config.target).map(Cow::Owned)
        } else {
            Ok(Cow::Borrowed(assembly))
        }
    };
    let assembly = assembly.map(callable).transpose().unwrap_or_else(|reason| {
        skipped.push(reason);
        None
    });
    if let Some(assembly) = &assembly {
        let last = histories.last().and_then(|history| history.steps.last());
        let step = last.map_or_else(String::new, |step| step.name.to_string());
        versions.push(Version { step, title: "code generation".to_owned(), code: Code::Assembly(assembly) });
    }
    let judge = Judge { versions: &versions, config, trial, shared_ids: true };
    let mut report = judge.check(input, kernel);
    report.check.skipped.extend(skipped);
    if let Some(pair) = validate::pair_of(input, name).filter(|_| report.check.counterexample.is_none()) {
        let advice = format!("{pair} were not compared with each other, which `wavelens validate` does");
        report.check.summary = format!("{advice}; on its own, {}", report.check.summary);
        report.check.skipped.push(format!("whether {pair} do the same"));
    }
    KernelCheck { error: error.or(report.error), ..report }
}
