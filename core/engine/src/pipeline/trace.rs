//! Asks the back end what it made of one instruction of a compilation that is over.

use wavelens_gcn::{Context, Failure, SelectedAs, mir};
use wavelens_ir::InstId;
use wavelens_model::{Config, OptLevel};

use super::{Compilation, History, Survey};

impl Compilation {
    /// `survey` and `config` are those that it was made with, and `selected` is what selection left in `history`.
    pub fn trace(
        &self,
        survey: &Survey,
        config: &Config,
        history: &History,
        selected: &mir::Function,
        inst: InstId,
    ) -> Result<SelectedAs, String> {
        let facts = &survey.with_builtins(config).facts;
        let source = history.ir_at(history.steps.len() - 1);
        let mut context = Context::new(&self.module, facts, source, &history.subtarget, &config.options);
        context.optimise = config.level != OptLevel::O0;
        wavelens_gcn::trace(&mut context, selected, inst).map_err(|failure| match failure {
            Failure::Refused(refusal) => refusal.message,
            Failure::Internal(fault) => format!("internal error, please report it: {fault}"),
        })
    }
}
