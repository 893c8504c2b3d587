//! Which passes run, in which order.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use wavelens_gcn::Step;
use wavelens_model::{
    Config, Diagnostic, FpsatPosition, Need, OptLevel, PASSES, PassInfo, SinkPosition, Stage, UnknownName,
    absent_pass_advice,
};
use wavelens_target::Subtarget;

use crate::starter;

/// Links name a step by its pass and its turn, as in `instcombine#3`, so a new run of a pass goes after its last one.
const OPTIMISE_ORDER: &[&[&str]] = &[
    // The inliner needs constant arguments exposed, and exposes more.
    &["sroa", "instcombine", "simplifycfg", "inline", "sroa", "instcombine", "simplifycfg", "instcombine"],
    &["sroa", "jump-threading", "gvn", "simplifycfg"],
    &["loop-rotate", "instcombine", "simplifycfg", "licm", "loop-unroll"],
    // Unrolling makes indices constant, and puts like instructions side by side.
    &["sroa", "memcpyopt", "instcombine", "gvn", "correlated-propagation", "simplifycfg", "dse", "instcombine"],
];

/// `opt`'s work on unoptimised front-end output. A pass of the stage that has no place in the order runs last.
fn optimise_stage() -> impl Iterator<Item = &'static str> {
    let ordered = || OPTIMISE_ORDER.iter().copied().flatten().copied();
    let all = PASSES.iter().filter(|pass| pass.stage == Stage::Optimise).map(|pass| pass.name);
    ordered().chain(all.filter(move |&name| ordered().all(|placed| placed != name)))
}

const SATURATING_FOLD: &str = "aggressive-instcombine";
const PRINT_UNIFORMITY: &str = "print<uniformity>";
pub(super) const REMOVE_INCOMPATIBLE: &str = "amdgpu-remove-incompatible-functions";

#[derive(Clone, Copy)]
pub(super) enum Action {
    Transform(wavelens_passes::Pass),
    PrintUniformity,
    Verify,
    BackEnd(Step),
}

/// One step of a plan.
#[derive(Clone)]
pub(super) struct Planned {
    pub pass: Rc<str>,
    /// Unique in its plan: a pass's second run is `pass#2`.
    pub name: Rc<str>,
    pub stage: Stage,
    pub action: Action,
}

impl Planned {
    fn new(pass: &str, stage: Stage, action: Action) -> Self {
        let pass = Rc::<str>::from(pass);
        Self { name: pass.clone(), pass, stage, action }
    }

    pub fn applies_to(&self, subtarget: &Subtarget) -> bool {
        match self.action {
            Action::BackEnd(step) => step.applies_to(subtarget),
            Action::Transform(_) | Action::PrintUniformity | Action::Verify => true,
        }
    }
}

/// The steps. The first two phases are each over for every function before the next begins.
#[derive(Default)]
pub(super) struct Plan {
    /// Their results go back into the module, callees first, where the inliner finds them.
    pub shared: Vec<Planned>,
    /// Every caller must know what was removed before it is compiled.
    pub removal: Vec<Planned>,
    /// These work on a copy, so that a function's code does not depend on which others were compiled.
    pub private: Vec<Planned>,
    /// Empty unless code is wanted.
    pub back_end: Vec<Planned>,
}

/// The nearest of our names is no help to somebody who has spelt one of LLVM's rightly.
pub(crate) fn unknown_pass(unknown: UnknownName) -> Diagnostic {
    absent_pass_advice(&unknown.name).map_or_else(|| unknown.into(), Diagnostic::error)
}

fn planned(pass: &str, stage: Stage) -> Result<Planned, Diagnostic> {
    let action = match pass {
        PRINT_UNIFORMITY | "print<divergence>" => Action::PrintUniformity,
        "verify" => Action::Verify,
        _ => Action::Transform(wavelens_passes::find_pass(pass).ok_or_else(|| {
            let known = PASSES.iter().map(|pass| pass.name).filter(|name| wavelens_passes::find_pass(name).is_some());
            unknown_pass(UnknownName::new("IR pass", pass, known.chain([PRINT_UNIFORMITY, "verify", "default<O2>"])))
        })?),
    };
    Ok(Planned::new(pass, stage, action))
}

/// Whether every pass that `config` names is one of ours.
pub(crate) fn check_passes(config: &Config) -> Result<(), Diagnostic> {
    config.passes.as_deref().map_or(Ok(()), |names| Plan::named(names).map(drop))
}

impl Plan {
    /// `optimise` says whether the Optimise stage runs, if the configuration leaves the choice of passes to us.
    pub fn new(config: &Config, optimise: bool) -> Result<Plan, Diagnostic> {
        match &config.passes {
            Some(_) if starter::leaves_this_out() => Ok(Plan::default()),
            Some(names) => Self::named(names).map(Self::with_runs_numbered),
            None => Ok(Self::llc(config, optimise).with_runs_numbered()),
        }
    }

    fn with_runs_numbered(mut self) -> Plan {
        let mut runs = FxHashMap::<Rc<str>, usize>::default();
        for step in [&mut self.shared, &mut self.removal, &mut self.private, &mut self.back_end].into_iter().flatten() {
            let run = runs.entry(step.pass.clone()).and_modify(|run| *run += 1).or_insert(1);
            if *run > 1 {
                step.name = format!("{}#{run}", step.pass).into();
            }
        }
        self
    }

    fn named(names: &[String]) -> Result<Plan, Diagnostic> {
        let mut plan = Plan::default();
        for name in names {
            let expansion = match name.as_str() {
                "default<O0>" => vec![],
                "default<O1>" => optimise_stage().collect(),
                "default<O2>" | "default<O3>" | "default<Os>" | "default<Oz>" => {
                    optimise_stage().chain([SATURATING_FOLD]).collect()
                }
                name => vec![name],
            };
            for pass in expansion {
                plan.shared.push(planned(pass, PassInfo::named(pass).map_or(Stage::Prepare, |info| info.stage))?);
            }
        }
        Ok(plan)
    }

    pub fn llc(config: &Config, optimise: bool) -> Plan {
        let is_wanted = |pass: &&PassInfo| pass.need != Need::Improves || config.level != OptLevel::O0;
        let later = PASSES.iter().filter(|pass| matches!(pass.stage, Stage::Prepare | Stage::Select));
        let transform = |pass: &PassInfo| {
            let action = Action::Transform(wavelens_passes::find_later_pass(pass.name)?);
            Some(Planned::new(pass.name, pass.stage, action))
        };
        let mut private: Vec<_> = later.filter(is_wanted).filter_map(transform).collect();
        let mut take = |name| private.extract_if(.., |step| &*step.pass == name).collect::<Vec<_>>();

        let removal = take(REMOVE_INCOMPATIBLE);
        let mut shared = Vec::new();
        if optimise && !starter::leaves_this_out() {
            shared.extend(optimise_stage().map(|pass| planned(pass, Stage::Optimise).expect("each is an IR pass")));
            if config.options.fpsat_position == FpsatPosition::Early {
                shared.extend(take(SATURATING_FOLD).into_iter().map(|step| Planned { stage: Stage::Optimise, ..step }));
            }
        }
        if config.options.sink_position == SinkPosition::AfterStructurize {
            let sink = take("sink");
            let after = private.iter().position(|step| &*step.pass == "structurizecfg").map_or(0, |index| index + 1);
            private.splice(after..after, sink);
        }
        let back_end = PASSES.iter().filter(is_wanted).filter_map(|pass| {
            let action = Action::BackEnd(Step::named(pass.name)?);
            Some(Planned::new(pass.name, pass.stage, action))
        });
        Plan { shared, removal, private, back_end: back_end.collect() }
    }

    pub fn generates_code(&self) -> bool {
        !self.back_end.is_empty()
    }

    /// Drops everything after the last run of `pass`, and says whether it is an IR step of this plan.
    pub fn stop_after(&mut self, pass: &str) -> bool {
        let phases = [&mut self.shared, &mut self.removal, &mut self.private];
        if !phases.iter().any(|phase| phase.iter().any(|step| &*step.pass == pass)) {
            return false;
        }
        for phase in phases.into_iter().rev() {
            phase.truncate(phase.iter().rposition(|step| &*step.pass == pass).map_or(0, |index| index + 1));
            if !phase.is_empty() {
                break;
            }
        }
        self.back_end.clear();
        true
    }
}
