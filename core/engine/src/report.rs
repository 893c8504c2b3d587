//! Compiles a whole input in one call, as `wavelens opt` and `wavelens llc` do.

use std::fmt::Write;
use std::time::Duration;

use wavelens_gcn::Remark;
use wavelens_ir::RemarkKind;
use wavelens_model::{Config, Diagnostic, OccupancyLimits, Span, UnknownName};
use wavelens_target::Subtarget;
use wavelens_wire::{Decision, Figures, Outcome, StepRemark};

use crate::pipeline::{Clock, Compilation, History, Job, Survey, span_of, unknown_pass};
use crate::{Input, demangle_in};

/// What is wanted of [`Input::compile`], besides the result.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Compile only this function and what it calls.
    pub function: Option<String>,
    /// Fill in [`FunctionReport::remarks`].
    pub remarks: bool,
    /// Fill in [`Report::dumps`].
    pub print_after_all: bool,
    /// Give the IR or machine code as this pass leaves it.
    pub stop_after: Option<String>,
    /// Verify the IR after every pass.
    pub verify_each: bool,
    /// Fill in [`Report::timings`] by this clock.
    pub clock: Option<Clock>,
    /// The version of the code object, for a module whose flags name none.
    pub code_object_version: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Report {
    /// Assembly, or IR if the configuration names passes. It holds every function that was not refused.
    pub output: String,
    /// What passes such as `print<uniformity>` printed.
    pub printed: String,
    /// Each function after every step.
    pub dumps: String,
    /// Notes and warnings. Refusals are in `functions`.
    pub diagnostics: Vec<Diagnostic>,
    pub functions: Vec<FunctionReport>,
    /// The time in each pass, summed over the functions.
    pub timings: Vec<(String, Duration)>,
}

#[derive(Clone, Debug)]
pub struct FunctionReport {
    pub name: String,
    pub outcome: Outcome,
    pub occupancy_limits: OccupancyLimits,
    /// The error to show if it was refused, or if it met an internal error.
    pub error: Option<Diagnostic>,
    /// Each with the place in the input of the instruction that it is about.
    pub remarks: Vec<(StepRemark, Option<Span>)>,
}

pub(crate) fn occupancy_limits(figures: &Figures, subtarget: &Subtarget) -> OccupancyLimits {
    subtarget.occupancy_limits(subtarget.total_vgprs(figures.vgprs, figures.agprs), figures.sgprs, figures.lds_bytes)
}

pub(crate) fn step_remark(step: &str, remark: &Remark) -> StepRemark {
    let decision = match remark.kind {
        RemarkKind::Applied => Decision::Applied,
        RemarkKind::Refused => Decision::Refused,
        RemarkKind::Note => Decision::Note,
        RemarkKind::Warning => Decision::Warning,
    };
    let ids = remark.ids.clone();
    StepRemark {
        step: step.to_owned(),
        decision,
        rule: remark.rule.to_owned(),
        message: demangle_in(&remark.message),
        ids,
    }
}

impl Compilation {
    /// The error that ended a function's pipeline, if one did.
    pub(crate) fn error_of(&self, history: &History) -> Option<Diagnostic> {
        let reason = match &history.outcome {
            Outcome::Refused { reason, .. } => reason.clone(),
            Outcome::InternalError { step, reason } => format!("internal error in {step}, please report it: {reason}"),
            _ => return None,
        };
        let span = history.refused_at.unwrap_or(self.module.globals[history.id].span);
        Some(Diagnostic::error(format!("@{}: {reason}", history.name)).at(span))
    }

    fn function_report(&self, history: &History) -> FunctionReport {
        let remarks = history.steps.iter().enumerate().flat_map(|(index, step)| {
            let place = move |remark: &Remark| span_of(history.ir_at(index), remark.origins.first().copied());
            step.remarks.iter().map(move |remark| (step_remark(&step.name, remark), place(remark)))
        });
        let figures = history.outcome.figures();
        FunctionReport {
            name: history.name.clone(),
            outcome: history.outcome.clone(),
            occupancy_limits: figures.map(|figures| occupancy_limits(figures, &history.subtarget)).unwrap_or_default(),
            error: self.error_of(history),
            remarks: remarks.collect(),
        }
    }

    fn dump(&self, history: &History, dumps: &mut String) {
        let mut text = String::new();
        for (index, step) in history.steps.iter().enumerate().filter(|(_, step)| !step.disabled) {
            if let Some(snapshot) = &step.snapshot {
                text = snapshot.text(&self.module, &history.subtarget);
            }
            if index > 0 {
                let _ = writeln!(dumps, "; *** IR Dump After {} on {} ***\n{text}", step.pass, history.name);
            }
        }
    }

    fn output_after(&self, pass: &str) -> Result<String, UnknownName> {
        if self.stopped {
            let steps = self
                .functions
                .iter()
                .filter(|history| history.outcome.reason().is_none())
                .flat_map(|history| history.steps.last());
            let last = steps.map(|step| &*step.name).next().unwrap_or(pass);
            return Ok(self.module_after(last).to_string());
        }
        let listing = |history: &History| {
            let index = history.steps.iter().rposition(|step| &*step.pass == pass)?;
            Some(history.snapshot_at(index).1.text(&self.module, &history.subtarget))
        };
        let listings: Vec<String> = self.functions.iter().filter_map(listing).collect();
        if listings.is_empty() && self.functions.iter().any(|history| history.outcome.reason().is_none()) {
            let ran = self.functions.iter().flat_map(|history| &history.steps[1..]).map(|step| &*step.pass);
            return Err(UnknownName::new("step of this pipeline", pass, ran));
        }
        Ok(listings.join("\n"))
    }
}

/// The module with the flag that names this version. `None` if it has such a flag, which wins, as it does in llc.
fn with_code_object_version(survey: &Survey, version: u32, notes: &mut Vec<Diagnostic>) -> Option<Survey> {
    const FLAG: &str = "amdhsa_code_object_version";
    let wanted = version.saturating_mul(100);
    if let Some(own) = survey.module.module_flag(FLAG) {
        if own != u128::from(wanted) {
            notes.push(Diagnostic::note(format!("the module's flag {FLAG} wins over --amdhsa-code-object-version")));
        }
        return None;
    }
    let mut module = survey.module.clone();
    module.add_module_flag(FLAG, wanted);
    Some(Survey::new(module))
}

impl Input {
    /// Runs the passes that `config` names, or else `llc`'s pipeline.
    ///
    /// A function that cannot be compiled is refused alone, in the report. An error here means that nothing could be
    /// done: the input is not valid IR, or the configuration names something unknown.
    pub fn compile(&self, config: &Config, request: &Request) -> Result<Report, Diagnostic> {
        let function = self.resolve_optional(request.function.as_deref())?;
        let job = Job {
            function: function.as_deref(),
            snapshots: request.print_after_all || request.remarks || request.stop_after.is_some(),
            remarks: request.remarks,
            verify_each: request.verify_each,
            stop_after: request.stop_after.as_deref(),
            quarantine: &[],
            clock: request.clock,
        };
        let mut diagnostics = Vec::new();
        let mut survey = self.survey()?;
        let versioned;
        if let Some(version) = request.code_object_version.filter(|_| config.passes.is_none()) {
            versioned = with_code_object_version(survey, version, &mut diagnostics);
            survey = versioned.as_ref().unwrap_or(survey);
        }
        let mut compilation = Compilation::new(survey, config, job)?;
        let output = match (job.stop_after, compilation.assembly.take()) {
            (Some(pass), _) => compilation.output_after(pass).map_err(unknown_pass)?,
            (None, Some(assembly)) => assembly,
            (None, None) => compilation.module.to_string(),
        };
        diagnostics.append(&mut compilation.notes);
        let mut report = Report {
            output,
            printed: String::new(),
            dumps: String::new(),
            diagnostics,
            functions: vec![],
            timings: std::mem::take(&mut compilation.timings),
        };
        for history in &compilation.functions {
            let mut function = compilation.function_report(history);
            if job.function.is_none_or(|name| name == history.name) {
                report.printed += &history.printed;
                if request.print_after_all {
                    compilation.dump(history, &mut report.dumps);
                }
            } else {
                function.remarks.clear();
            }
            report.diagnostics.extend_from_slice(&history.warnings);
            report.functions.push(function);
        }
        Ok(report)
    }
}
