//! One function through all of its steps. Each step's frame is made when it is first looked at.

use std::cell::RefCell;
use std::rc::Rc;

use wavelens_model::{Config, PassInfo, Stage, UnknownName};
use wavelens_wire::{
    EffectiveTarget, Figures, Level, Outcome, Pipeline, Point, Side, Step, StepRemark, Unit, result_hash,
};

use super::assembly::AssemblyFunction;
use super::overview::effective_target;
use super::{Answer, Document, Logged, MirFunction};
use crate::diff::count_changes;
use crate::frame::{Code, Frame, IrCode, LegalCode, MachineCode, NoCode};
use crate::listing::Listing;
use crate::log::{Log, LogStep, Trail};
use crate::pipeline::{Compilation, History, Job, Quarantined, Record, Snapshot};
use crate::replies;
use crate::report::step_remark;
use crate::starter;

/// The passes that people come to see, the most telling first.
const SIGHTS: &[&str] = &["sink", "combine", "aggressive-instcombine", "structurizecfg"];

/// How many lines of listings a timeline keeps, beyond the two on show.
const KEPT_LINES: usize = 200_000;

/// What was made for the steps that were looked at last.
struct Recent<T> {
    capacity: usize,
    items: RefCell<Vec<(usize, T)>>,
}

impl<T: Clone> Recent<T> {
    fn new(capacity: usize) -> Self {
        Recent { capacity, items: RefCell::default() }
    }

    fn get(&self, step: usize, make: impl FnOnce() -> T) -> T {
        let known = self.items.borrow_mut().extract_if(.., |(known, _)| *known == step).next();
        let item = known.map_or_else(make, |(_, item)| item);
        let mut items = self.items.borrow_mut();
        if items.len() == self.capacity {
            items.remove(0);
        }
        items.push((step, item.clone()));
        item
    }
}

enum Origin {
    Compiled(Box<Compilation>),
    Log(Box<Logged>),
    Mir(Box<MirFunction>),
    Assembly(AssemblyFunction),
}

pub(crate) struct Timeline {
    /// The input that it was made from.
    pub document: Rc<Document>,
    pub pipeline: Pipeline,
    origin: Origin,
    unit: Unit,
    /// About how many instructions the function has.
    pub size: usize,
    frames: Recent<Answer<Rc<Frame>>>,
    texts: Recent<Rc<Listing>>,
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
    let step = |(index, record): (usize, &Record)| {
        let before = history.snapshot_at(index.saturating_sub(1)).1;
        Step {
            name: record.name.to_string(),
            pass: record.pass.to_string(),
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

fn compiled(document: &Document, unit: &Unit, quarantine: &[Quarantined]) -> Answer<(Pipeline, Origin)> {
    let job = Job { function: Some(&unit.function), snapshots: true, remarks: true, quarantine, ..Job::default() };
    let compilation = Compilation::new(document.survey()?, &unit.config, job).map_err(|error| error.message)?;
    let history = compilation.function(&unit.function).expect("the selected function is compiled");

    let steps = steps(history);
    let diagnostics = compilation.notes.iter().chain(&history.warnings).cloned().chain(compilation.error_of(history));
    let last = history.snapshot_at(steps.len() - 1).1;
    let pipeline = Pipeline {
        suggested_step: suggested_step(&steps, &history.outcome, &unit.config).to_owned(),
        outcome: history.outcome.clone(),
        target: effective_target(&compilation.module, history.ir_at(0), &history.subtarget, &unit.config),
        messages: diagnostics.map(|diagnostic| document.message(&diagnostic)).collect(),
        result_hash: result_hash(&last.text(&compilation.module, &history.subtarget)),
        steps,
    };
    Ok((pipeline, Origin::Compiled(Box::new(compilation))))
}

/// A step of somebody else's compiler.
fn foreign_step(name: &str, pass: &str, stage: Stage, level: Level, changed: bool) -> Step {
    let (name, pass) = (name.to_owned(), pass.to_owned());
    Step { name, pass, stage, level, changed, changes: 0, remarks: 0, switchable: false, disabled: false }
}

fn foreign_pipeline(steps: Vec<Step>, target: EffectiveTarget, last_text: &str, config: &Config) -> Pipeline {
    let suggested_step = suggested_step(&steps, &Outcome::Finished, config).to_owned();
    Pipeline {
        steps,
        outcome: Outcome::Finished,
        target,
        messages: vec![],
        suggested_step,
        result_hash: result_hash(last_text),
    }
}

fn logged(document: &Document, log: &Log, unit: &Unit) -> Answer<(Pipeline, Origin)> {
    let logged = Logged::new(log, &unit.function, &unit.config).map_err(|unknown| unknown.to_string())?;
    let trail = &logged.trail;
    let step = |(index, step): (usize, &LogStep)| {
        let stage = if index == 0 {
            Stage::Input
        } else if step.is_machine {
            Stage::Machine
        } else {
            Stage::Prepare
        };
        foreign_step(&step.name, &step.pass, stage, logged.level(index), step.changed)
    };
    let steps = trail.steps.iter().enumerate().map(step).collect();
    let last = trail.text(trail.steps.len() - 1);
    let mut pipeline = foreign_pipeline(steps, logged.surroundings.target.clone(), &last, &unit.config);
    pipeline.messages = logged.caveats().iter().map(|caveat| document.message(caveat)).collect();
    Ok((pipeline, Origin::Log(Box::new(logged))))
}

fn of_mir(document: &Document, unit: &Unit) -> Answer<(Pipeline, Origin)> {
    let file = document.input.mir().ok_or("the input is not machine IR")?;
    let function = file.find(&unit.function).map_err(|unknown| unknown.to_string())?;
    let opened = file.open(function, &unit.config, document.input.settings());
    let steps = vec![foreign_step("input", "input", Stage::Input, Level::Machine, false)];
    let mut pipeline = foreign_pipeline(steps, opened.surroundings.target.clone(), &opened.text(), &unit.config);
    pipeline.messages = opened.notes.iter().map(|note| document.message(note)).collect();
    Ok((pipeline, Origin::Mir(Box::new(opened))))
}

fn of_assembly(document: &Document, text: &str, unit: &Unit) -> Answer<(Pipeline, Origin)> {
    let function = document.assembly_function(&unit.function, &unit.config).map_err(|error| error.message)?;
    let step = Step {
        remarks: function.remark_count(),
        ..foreign_step("input", "input", Stage::Input, Level::Machine, false)
    };
    let mut pipeline = foreign_pipeline(vec![step], function.target(), text, &unit.config);
    pipeline.outcome = Outcome::Compiled(replies::figures(function.routine.usage));
    Ok((pipeline, Origin::Assembly(function)))
}

impl Timeline {
    pub fn new(document: Rc<Document>, unit: &Unit, quarantine: &[Quarantined]) -> Answer<Timeline> {
        let (pipeline, origin) = match (document.input.log(), document.input.assembly()) {
            (None, None) if document.input.mir().is_none() => compiled(&document, unit, quarantine)?,
            _ if starter::leaves_this_out() => return Err(String::new()),
            (Some(log), _) => logged(&document, log, unit)?,
            (_, Some(text)) => of_assembly(&document, text, unit)?,
            (None, None) => of_mir(&document, unit)?,
        };
        let size = match &origin {
            Origin::Compiled(all) => all.functions.iter().map(|history| history.ir_at(0).inst_id_limit()).sum(),
            _ if starter::leaves_this_out() => 0,
            Origin::Log(logged) => logged.trail.text(0).lines().count(),
            Origin::Mir(opened) => opened.function.insts.len(),
            Origin::Assembly(function) => function.routine.usage.instructions as usize,
        };
        let capacity = (KEPT_LINES / size.max(1)).max(2);
        let (frames, texts) = (Recent::new(capacity), Recent::new(capacity));
        Ok(Timeline { document, pipeline, origin, unit: unit.clone(), size, frames, texts })
    }

    /// Our own compilation, in which an instruction has the same id in every frame.
    pub fn compiled(&self) -> Answer<(&Compilation, &History)> {
        match &self.origin {
            Origin::Compiled(all) => {
                Ok((all, all.function(&self.unit.function).expect("the selected function is compiled")))
            }
            _ => Err("that needs IR as the input, and not a log or machine code".to_owned()),
        }
    }

    pub fn logged(&self) -> Option<&Logged> {
        if let Origin::Log(logged) = &self.origin { Some(logged) } else { None }
    }

    pub fn trail(&self) -> Option<&Trail> {
        self.logged().map(|logged| &logged.trail)
    }

    /// Those of the finished code. Of LLVM's machine IR, only the registers, LDS and occupancy are known.
    pub fn figures(&self) -> Option<Figures> {
        match &self.origin {
            Origin::Log(logged) => Some(replies::figures(logged.surroundings.usage(logged.allocated()?))),
            Origin::Mir(opened) => {
                let registers = opened.surroundings.allocated(&opened.function)?;
                Some(replies::figures(opened.surroundings.usage(registers)))
            }
            _ => self.pipeline.outcome.figures().copied(),
        }
    }

    pub fn lds_bytes(&self) -> u32 {
        match &self.origin {
            Origin::Log(logged) => logged.surroundings.lds_bytes,
            Origin::Mir(opened) => opened.surroundings.lds_bytes,
            _ => self.figures().map_or(0, |figures| figures.lds_bytes),
        }
    }

    /// The step that made the function what it is after step `index`.
    pub fn last_change(&self, index: usize) -> usize {
        self.pipeline.steps[..=index].iter().rposition(|step| step.changed).unwrap_or(0)
    }

    pub fn assembly(&self) -> Option<&AssemblyFunction> {
        match &self.origin {
            Origin::Assembly(function) if !starter::leaves_this_out() => Some(function),
            _ => None,
        }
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
        let records = self.compiled().into_iter().map(move |(_, history)| &history.steps[index]);
        let own = records.flat_map(|record| record.remarks.iter().map(|remark| step_remark(&record.name, remark)));
        own.chain(self.assembly().map_or(Vec::new(), |function| function.remarks(&self.pipeline.steps[index].name)))
    }

    /// The function after step `index`, if that is more to us than text.
    pub fn frame(&self, index: usize) -> Answer<Rc<Frame>> {
        if let Ok((compilation, history)) = self.compiled() {
            let index = history.snapshot_at(index).0;
            let make = || Frame::new(self.own_code(compilation, history, index), history.subtarget.clone());
            return self.frames.get(index, || Ok(Rc::new(make())));
        }
        if starter::leaves_this_out() {
            return Err(String::new());
        }
        match &self.origin {
            Origin::Log(logged) => {
                // Steps that show the same machine code share a frame. IR may still gain attributes and declarations.
                let is_machine = |index| logged.level(index) == Level::Machine;
                let index = Some(self.last_change(index)).filter(|&change| is_machine(change)).unwrap_or(index);
                self.frames.get(index, || logged.frame(index).map(Rc::new))
            }
            Origin::Mir(opened) => {
                self.frames.get(0, || Ok(Rc::new(opened.surroundings.frame(opened.function.clone(), true))))
            }
            Origin::Assembly(function) => self.frames.get(0, || Ok(Rc::new(function.frame(&self.unit.config)))),
            Origin::Compiled(_) => unreachable!("our own steps are dealt with above"),
        }
    }

    /// The snapshot that step `index` of our own compilation took.
    fn own_code(&self, compilation: &Compilation, history: &History, index: usize) -> Box<dyn Code> {
        let options = &self.unit.config.options;
        let document = self.document.clone();
        let ir = IrCode::new(
            compilation.module.clone(),
            history.ir_at(index).clone(),
            history.subtarget.clone(),
            options.uniformity_precision,
            Some(Box::new(move |offset| document.lines.line(offset))),
        );
        let machine_code = |function, ir, unexpanded| {
            MachineCode::new(function, history.subtarget.clone(), options.clone(), ir, unexpanded)
        };
        let machine_after = |record: &Record| match &record.snapshot {
            Some(Snapshot::Machine(function)) => Some(function.clone()),
            _ => None,
        };
        match history.snapshot_at(index).1 {
            Snapshot::Ir(_) => Box::new(ir),
            Snapshot::Legal(lines) => {
                let selected = history.steps[index..].iter().find_map(machine_after);
                let selected = selected.map(|function| machine_code(function, None, None));
                Box::new(LegalCode { lines: lines.clone(), ir, selected })
            }
            Snapshot::Machine(function) => {
                let is_finished = index + 1 == history.steps.len() && history.outcome.figures().is_some();
                let unexpanded = history.steps[..index].iter().rev().find_map(machine_after).filter(|_| is_finished);
                Box::new(machine_code(function.clone(), Some(ir), unexpanded))
            }
            Snapshot::Removed => Box::new(NoCode),
        }
    }

    /// The function after step `index`, as LLVM's tools print it.
    pub fn text(&self, index: usize) -> String {
        match &self.origin {
            Origin::Compiled(_) => {
                let (compilation, history) = self.compiled().expect("it is our own compilation");
                history.snapshot_at(index).1.text(&compilation.module, &history.subtarget)
            }
            _ if starter::leaves_this_out() => String::new(),
            Origin::Log(logged) => logged.trail.text(index),
            Origin::Mir(opened) => opened.text(),
            Origin::Assembly(function) => function.text(),
        }
    }

    pub fn text_listing(&self, index: usize) -> Rc<Listing> {
        self.texts.get(index, || Rc::new(Listing::of_text(&self.text(index))))
    }
}
