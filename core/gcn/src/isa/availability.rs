//! Whether a subtarget may select an instruction, and if not, why.

use wavelens_model::{IselConstantBus, IselPredicates, Options};
use wavelens_target::Subtarget;

use super::{Info, Op, constant_bus};
use crate::mir::Inst;

/// Whether the instruction fails the part of LLVM's predicate that asks for a generation "or later".
fn is_too_old(subtarget: &Subtarget, info: &Info) -> bool {
    subtarget.generation() < info.first
}

impl Op {
    /// [`Op::availability`] without the cost of the reason.
    pub fn is_available(self, subtarget: &Subtarget, options: &Options) -> bool {
        let info = self.info();
        if info.features().next().is_none() {
            return info.exists_on(subtarget.family());
        }
        let feature_suffices = || options.isel_predicates == IselPredicates::Feature && is_too_old(subtarget, info);
        info.features_on(subtarget.family()).all(|feature| subtarget.has(feature))
            && (info.exists_on(subtarget.family()) || feature_suffices())
    }

    /// Evaluates the instruction's predicate under `isel.predicates`. The error is a sentence that explains it.
    pub fn availability(self, subtarget: &Subtarget, options: &Options) -> Result<(), String> {
        if self.is_available(subtarget, options) { Ok(()) } else { Err(self.why_unavailable(subtarget, options)) }
    }

    #[cold]
    fn why_unavailable(self, subtarget: &Subtarget, options: &Options) -> String {
        let (info, generation) = (self.info(), subtarget.generation());
        let (name, cpu, first) = (info.mnemonic(subtarget.family()), subtarget.name(), info.first);
        if !info.exists_on(subtarget.family()) && !is_too_old(subtarget, info) {
            if generation <= info.last {
                return format!("{cpu} has no {name}");
            }
            return format!("{name} was dropped after {}, and {cpu} is {}", info.last, subtarget.family());
        }
        let listed = |only_missing: bool| {
            let features = info.features().filter(|&feature| !only_missing || !subtarget.has(feature));
            features.map(|feature| format!("+{feature}")).collect::<Vec<_>>().join(" and ")
        };
        let (needed, missing) = (listed(false), listed(true));
        if needed.is_empty() {
            return format!("the predicate of {name} needs generation {first} or later, but {cpu} is {generation}");
        }
        if !is_too_old(subtarget, info) || options.isel_predicates == IselPredicates::Feature {
            return format!("the predicate of {name} needs {missing}, which is off for {cpu}");
        }
        let rest = if missing.is_empty() {
            "; the feature alone selects it only with isel.predicates=feature".to_owned()
        } else {
            format!(" and lacks {missing}")
        };
        format!(
            "the predicate of {name} needs generation {first} or later as well as {needed}, but {cpu} is {generation}{rest}"
        )
    }
}

/// Why the processor itself could not run an instruction that features or options have allowed, if it could not.
pub fn hardware_obstacle(inst: &Inst, subtarget: &Subtarget, options: &Options) -> Option<String> {
    let (info, processor, generation) = (inst.op.info(), subtarget.processor(), subtarget.generation());
    let (name, cpu) = (info.mnemonic(subtarget.family()), processor.name);
    if !info.exists_on(subtarget.family()) {
        let first = info.first;
        return Some(format!(
            "{name} is taken from the {first} encoding family: {cpu} is {generation} and cannot run it"
        ));
    }
    // The generic processor stands for whichever has the features that were asked for.
    if let Some(feature) = info
        .features_on(subtarget.family())
        .find(|&feature| !processor.is_generic() && !processor.features.contains(feature))
    {
        return Some(format!("{name} is allowed by +{feature}, but a real {cpu} lacks that and cannot run it"));
    }
    let is_raised =
        subtarget.hardware().encoding.constant_bus == 1 && options.isel_constant_bus != IselConstantBus::Generation;
    (is_raised && constant_bus(inst, subtarget, options).used() > 1)
        .then(|| format!("{name} reads two scalar values, as gfx10 can: {cpu} is {generation} and cannot run it"))
}
