//! Whether a subtarget may select an instruction, and if not, why.

use wavelens_protocol::{IselPredicates, Options};
use wavelens_target::Subtarget;

use super::Op;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Availability {
    Native,
    /// A feature allows it, but the processor's encoding family does not have it: see [`Op::borrowing_warning`].
    Borrowed,
}

impl Op {
    /// [`Op::availability`] without the cost of the reason.
    pub fn is_available(self, subtarget: &Subtarget, options: &Options) -> bool {
        let (info, generation) = (self.info(), subtarget.generation());
        info.features().all(|feature| subtarget.has(feature))
            && generation <= info.last
            && (generation >= info.first || options.isel_predicates == IselPredicates::Feature)
    }

    /// Evaluates the instruction's predicate under `isel.predicates`. The error is a sentence that explains it.
    pub fn availability(self, subtarget: &Subtarget, options: &Options) -> Result<Availability, String> {
        let (info, generation) = (self.info(), subtarget.generation());
        if self.is_available(subtarget, options) {
            return Ok(if generation < info.first { Availability::Borrowed } else { Availability::Native });
        }
        let (name, cpu, first) = (info.mnemonic(generation), subtarget.name(), info.first);
        if generation > info.last {
            return Err(format!("{name} was dropped after {}, and {cpu} is {generation}", info.last));
        }
        let listed = |only_missing: bool| {
            let features = info.features().filter(|&feature| !only_missing || !subtarget.has(feature));
            features.map(|feature| format!("+{feature}")).collect::<Vec<_>>().join(" and ")
        };
        let (needed, missing) = (listed(false), listed(true));
        if generation >= first || options.isel_predicates == IselPredicates::Feature {
            return Err(format!("the predicate of {name} needs {missing}, which is off for {cpu}"));
        }
        let rest = if missing.is_empty() {
            "; the feature alone selects it only with isel.predicates=feature".to_owned()
        } else {
            format!(" and lacks {missing}")
        };
        Err(format!(
            "the predicate of {name} needs generation {first} or later as well as {needed}, but {cpu} is {generation}{rest}"
        ))
    }

    /// What to tell the user of an instruction that is [`Availability::Borrowed`].
    pub fn borrowing_warning(self, subtarget: &Subtarget) -> String {
        let (info, generation, cpu) = (self.info(), subtarget.generation(), subtarget.name());
        let (name, first) = (info.mnemonic(generation), info.first);
        format!("{name} is taken from the {first} encoding family: {cpu} is {generation} and cannot run it")
    }
}
