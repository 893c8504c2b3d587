//! Runs kernels, and holds each step of the pipeline and the uniformity analysis to account.

mod accesses;
mod buffers;
mod convergence;
mod invent;
mod judge;
mod lanes;
#[cfg(test)]
mod tests;
mod uniformity;
mod version;

use wavelens_exec::{Budget, Interpreter};
use wavelens_ir::{Function, Module};
use wavelens_protocol::{Buffers, Check, Config, Diagnostic, Launch, Outcome, Span};

pub(crate) use self::judge::Judge;
pub(crate) use self::lanes::TracedRun;
pub(crate) use self::version::{Code, Version};
use crate::Input;
use crate::pipeline::{Compilation, History, Job, find_definition};
use crate::references::reachable;

/// What to run, and on what.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct Results {
    pub buffers: Buffers,
    pub diagnostics: Vec<Diagnostic>,
}

/// What [`Input::check`] found of one kernel.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelCheck {
    pub kernel: String,
    pub check: Check,
    /// Where the counterexample's instruction stands in the input, or else the kernel.
    pub span: Span,
    /// What kept the check from being made: a launch that was given and cannot run, or an internal error.
    pub error: Option<Diagnostic>,
}

impl Trial {
    fn budget(&self) -> Budget {
        /// Invented inputs that need more have most likely made a loop endless.
        const INVENTED_STEPS: u64 = 1_000_000;
        Budget::new(self.max_steps.unwrap_or(if self.launch.is_some() {
            Budget::DEFAULT_STEPS
        } else {
            INVENTED_STEPS
        }))
    }

    /// The kernels to run: the one that is named, or all.
    fn kernels<'a>(&self, module: &'a Module, config: &'a Config) -> Result<Vec<&'a Function>, Diagnostic> {
        let launched = self.launch.as_ref().map(|launch| launch.kernel.as_str());
        match (launched, self.function.as_deref()) {
            (Some(launched), Some(named)) if launched != named => {
                Err(Diagnostic::error(format!("the launch is for @{launched}, but the function asked for is @{named}")))
            }
            (Some(name), _) | (_, Some(name)) => {
                if launched.is_none() {
                    find_definition(module, name)?;
                }
                Ok(vec![Interpreter::new(module, &config.target).kernel(name)?])
            }
            (None, None) => {
                let kernels = module.definitions().filter(|body| module.header(body).convention.is_kernel());
                let kernels: Vec<&Function> = kernels.map(|body| &**body).collect();
                if kernels.is_empty() { Err(Diagnostic::error("the input has no kernel to run")) } else { Ok(kernels) }
            }
        }
    }

    /// Whether a text is GCN assembly and not IR.
    pub fn is_assembly(text: &str) -> bool {
        let starts = |line: &str| {
            [".amdgcn_target", ".amdhsa_kernel", ".text", "s_endpgm"].iter().any(|start| line.starts_with(start))
        };
        let lines = || text.lines().map(str::trim_start);
        lines().any(starts) && !lines().any(|line| line.starts_with("define "))
    }

    /// Runs a kernel of an assembly file on the simulator.
    pub fn simulate(&self, assembly: &str, config: &Config) -> Result<Results, Diagnostic> {
        let launch =
            self.launch.as_ref().ok_or(Diagnostic::error("inputs cannot be invented for assembly: give --launch"))?;
        let outcome = Code::Assembly(assembly).run(&config.target, launch, self.budget(), None)?;
        Ok(Results { buffers: outcome.buffers, diagnostics: outcome.warnings })
    }
}

impl Input {
    /// Interprets a kernel: as it was read, or after the passes that `config` names.
    pub fn run(&self, config: &Config, trial: &Trial) -> Result<Results, Diagnostic> {
        let input = self.module()?;
        let [kernel] = trial.kernels(input, config)?[..] else {
            return Err(Diagnostic::error("the input has several kernels: name one with --launch or --function"));
        };
        let config = Config { passes: Some(config.passes.clone().unwrap_or_default()), ..config.clone() };
        let job = Job { function: Some(input.global_name(kernel.id)), ..Job::default() };
        let compilation = Compilation::new(input.clone(), &config, job)?;
        if let Some(error) = compilation.functions.iter().find_map(|history| compilation.error_of(history)) {
            return Err(error);
        }
        let code = Code::Ir { module: &compilation.module, bodies: Vec::new() };
        let mut diagnostics = Vec::new();
        let launch = match &trial.launch {
            Some(launch) => launch,
            None => {
                diagnostics.push(Diagnostic::note("no --launch is given, so the inputs are invented"));
                &invent::first_runnable(&code, &compilation.module, kernel, &config.target, trial.budget())
            }
        };
        let outcome = code.run(&config.target, launch, trial.budget(), None)?;
        diagnostics.extend(outcome.warnings);
        Ok(Results { buffers: outcome.buffers, diagnostics })
    }

    /// Runs each kernel before and after every pass that `config` names, or else every step of `llc` and its assembly.
    pub fn check(&self, config: &Config, trial: &Trial) -> Result<Vec<KernelCheck>, Diagnostic> {
        let input = self.module()?;
        let kernels = trial.kernels(input, config)?;
        let only = (kernels.len() == 1).then(|| input.global_name(kernels[0].id));
        let job = Job { function: only, snapshots: true, verify_each: true, ..Job::default() };
        let compilation = Compilation::new(input.clone(), config, job)?;
        Ok(kernels.into_iter().map(|kernel| check(input, &compilation, config, kernel, trial)).collect())
    }
}

/// Checks one kernel of `input`, from a compilation of it that kept snapshots.
pub(crate) fn check(
    input: &Module,
    compilation: &Compilation,
    config: &Config,
    kernel: &Function,
    trial: &Trial,
) -> KernelCheck {
    // Callees come first, so that a fault in one is found before the inliner copies it.
    let involved = reachable(input, [kernel.id]);
    let histories: Vec<&History> =
        involved.iter().filter_map(|&id| compilation.functions.iter().find(|history| history.id == id)).collect();
    let mut bodies: Vec<&Function> = involved.iter().filter_map(|&id| input.body(id).map(|body| &**body)).collect();
    let code = |bodies: &Vec<_>| Code::Ir { module: &compilation.module, bodies: bodies.clone() };
    let mut versions = vec![Version { step: histories[0].steps[0].name.clone(), callee: None, code: code(&bodies) }];
    let (mut skipped, mut error) = (Vec::new(), None);
    for history in &histories {
        let broken = matches!(history.outcome, Outcome::InternalError { .. });
        let sound = &history.steps[1..(history.steps.len() - usize::from(broken)).max(1)];
        for (step, function) in sound.iter().filter_map(|step| Some((step, &**step.snapshot.as_ref()?.ir()?))) {
            bodies.iter_mut().filter(|body| body.id == function.id).for_each(|body| *body = function);
            let callee = (history.id != kernel.id).then(|| history.name.clone());
            versions.push(Version { step: step.name.clone(), callee, code: code(&bodies) });
        }
        match &history.outcome {
            Outcome::InternalError { .. } => error = compilation.error_of(history),
            Outcome::Refused { step, reason } | Outcome::Removed { step, reason } => {
                skipped.push(format!("@{} went no further than {step}: {reason}", history.name));
            }
            _ => {}
        }
    }
    if let Some(assembly) = compilation.assembly.as_deref().filter(|_| skipped.is_empty() && error.is_none()) {
        let last = histories.last().and_then(|history| history.steps.last());
        let step = last.map_or_else(String::new, |step| step.name.clone());
        versions.push(Version { step, callee: None, code: Code::Assembly(assembly) });
    }
    let judge = Judge { versions: &versions, config, trial, shared_ids: true };
    let mut report = judge.check(input, kernel);
    report.check.skipped.extend(skipped);
    KernelCheck { error: error.or(report.error), ..report }
}
