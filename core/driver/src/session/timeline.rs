//! One function through all of its steps. Each step's frame is made when it is first looked at.

use std::cell::OnceCell;
use std::rc::Rc;

use wavelens_protocol::{
    Config, Outcome, PassInfo, Pipeline, Point, Side, Step, StepRemark, Unit, UnknownName, result_hash,
};

use super::overview::effective_target;
use super::{Answer, Document};
use crate::diff::count_changes;
use crate::frame::Frame;
use crate::pipeline::{Compilation, History, Job, Quarantined};
use crate::report::step_remark;

/// The passes that people come to see, the most telling first.
const SIGHTS: &[&str] = &["sink", "combine", "aggressive-instcombine", "structurizecfg"];

pub(crate) struct Timeline {
    /// The input that it was made from.
    pub document: Rc<Document>,
    pub pipeline: Pipeline,
    pub compilation: Compilation,
    unit: Unit,
    frames: Vec<OnceCell<Rc<Frame>>>,
}

/// The pass whose behaviour an option changes.
fn pass_of_option(key: &str) -> Option<&'static str> {
    match key.split_once('.')?.0 {
        "sink" => Some("sink"),
        "combine" => Some("combine"),
        "fpsat" => Some("aggressive-instcombine"),
        "isel" => Some("amdgpu-isel"),
        _ => None,
    }
}

fn suggested_step<'a>(steps: &'a [Step], outcome: &'a Outcome, config: &Config) -> &'a str {
    let by_pass = |pass: &str| steps.iter().find(|step| step.pass == pass);
    let asked_about = config.options.changed().find_map(|(option, _)| by_pass(pass_of_option(option.key)?));
    let sight = || SIGHTS.iter().find_map(|pass| by_pass(pass).filter(|step| step.changed));
    let last = &steps[steps.len() - 1];
    match outcome {
        Outcome::Removed { step, .. } | Outcome::Refused { step, .. } | Outcome::InternalError { step, .. } => step,
        _ => &asked_about.or_else(sight).unwrap_or(last).name,
    }
}

fn steps(history: &History) -> Vec<Step> {
    let step = |(index, record): (usize, &crate::pipeline::Record)| {
        let before = history.snapshot_at(index.saturating_sub(1)).1;
        Step {
            name: record.name.clone(),
            pass: record.pass.clone(),
            stage: record.stage,
            level: history.snapshot_at(index).1.level(),
            changed: index > 0 && record.snapshot.is_some(),
            changes: record.snapshot.as_ref().filter(|_| index > 0).map_or(0, |after| count_changes(before, after)),
            remarks: record.remarks.len() as u32,
            switchable: PassInfo::named(&record.pass).is_some_and(PassInfo::is_switchable),
            disabled: record.disabled,
        }
    };
    history.steps.iter().enumerate().map(step).collect()
}

impl Timeline {
    pub fn new(document: Rc<Document>, unit: &Unit, quarantine: &[Quarantined]) -> Answer<Timeline> {
        let job = Job { function: Some(&unit.function), snapshots: true, remarks: true, quarantine, ..Job::default() };
        let compilation =
            Compilation::new(document.module()?.clone(), &unit.config, job).map_err(|error| error.message)?;
        let history = compilation.function(&unit.function).expect("the selected function is compiled");

        let steps = steps(history);
        let diagnostics =
            compilation.notes.iter().chain(&history.warnings).cloned().chain(compilation.error_of(history));
        let pipeline = Pipeline {
            suggested_step: suggested_step(&steps, &history.outcome, &unit.config).to_owned(),
            outcome: history.outcome.clone(),
            target: effective_target(&compilation.module, history.ir_at(0), &history.subtarget, &unit.config),
            messages: diagnostics.map(|diagnostic| document.message(&diagnostic)).collect(),
            result_hash: result_hash(
                &history.snapshot_at(steps.len() - 1).1.text(&compilation.module, &history.subtarget),
            ),
            steps,
        };
        let frames = vec![OnceCell::new(); pipeline.steps.len()];
        Ok(Timeline { document, pipeline, compilation, unit: unit.clone(), frames })
    }

    pub fn history(&self) -> &History {
        self.compilation.function(&self.unit.function).expect("the selected function is compiled")
    }

    /// Whether an instruction has the same id in every frame.
    pub fn keeps_ids(&self) -> bool {
        true
    }

    pub fn find(&self, step: &str) -> Answer<usize> {
        let names = || self.pipeline.steps.iter().map(|step| step.name.as_str());
        names().position(|name| name == step).ok_or_else(|| UnknownName::new("step", step, names()).to_string())
    }

    /// The step after which a point lies.
    pub fn index_of(&self, point: &Point) -> Answer<usize> {
        Ok(self.find(&point.step)?.saturating_sub(usize::from(point.side == Side::Before)))
    }

    /// The input, and the steps that changed something.
    pub fn changing_steps(&self) -> impl Iterator<Item = (usize, &Step)> {
        self.pipeline.steps.iter().enumerate().filter(|(index, step)| *index == 0 || step.changed)
    }

    pub fn remarks(&self, index: usize) -> impl Iterator<Item = StepRemark> {
        let record = &self.history().steps[index];
        record.remarks.iter().map(|remark| step_remark(&record.name, remark))
    }

    /// The function after step `index`.
    pub fn frame(&self, index: usize) -> Answer<Rc<Frame>> {
        let history = self.history();
        let (index, snapshot) = history.snapshot_at(index);
        let make = || {
            let (module, ir) = (self.compilation.module.clone(), history.ir_at(index).clone());
            let (subtarget, options) = (history.subtarget.clone(), self.unit.config.options.clone());
            Rc::new(Frame::new(module, subtarget, options, snapshot.clone(), ir, Some(self.document.clone())))
        };
        Ok(self.frames[index].get_or_init(make).clone())
    }
}
