//! Answers the passes' questions about the code that a function would become.

use wavelens_gcn::abi::ModuleFacts;
use wavelens_gcn::isa::Format;
use wavelens_gcn::{Code, Context, machine};
use wavelens_ir::{Function, Module};
use wavelens_model::{Config, OptLevel, ResourceUsage};
use wavelens_passes::{CostModel, PassContext};
use wavelens_target::Subtarget;

use super::plan::{Action, Plan, Planned};
use super::{Quarantined, permit};
use crate::isolation::{announce, isolate, running_pass};

/// The first step after selection is over.
const SCHEDULER: &str = "machine-scheduler";

pub(super) struct BackEnd<'a> {
    pub config: &'a Config,
    pub facts: &'a ModuleFacts,
    pub quarantine: &'a [Quarantined],
}

impl BackEnd<'_> {
    /// Takes a copy of the function through these steps. If one fails there is no answer: the failure is not that of
    /// the pass that asks, and is reported if the real run of that step meets it too.
    fn trial(&self, steps: &[Planned], module: &mut Module, source: &Function, subtarget: &Subtarget) -> Option<Code> {
        let (name, asking_pass) = running_pass();
        let mut function = source.clone();
        let mut code = Code::Prepared;
        let mut steps = steps.iter().filter(|step| step.applies_to(subtarget));
        let succeeded = steps.all(|step| {
            let work = || self.succeeds(step.action, module, &mut function, &mut code, subtarget);
            permit(self.quarantine, &name, &step.pass).is_ok() && isolate(work) == Ok(true)
        });
        announce(&name, &asking_pass);
        succeeded.then_some(code)
    }

    fn succeeds(
        &self,
        action: Action,
        module: &mut Module,
        function: &mut Function,
        code: &mut Code,
        subtarget: &Subtarget,
    ) -> bool {
        let options = &self.config.options;
        match action {
            Action::Transform(pass) => {
                let mut context = PassContext::new(module, subtarget, options);
                context.for_codegen = true;
                pass(function, &mut context).is_ok()
            }
            Action::BackEnd(step) => {
                let mut context = Context::new(module, self.facts, function, subtarget, options);
                step.run(code, &mut context).and_then(|()| step.verify(code, &context)).is_ok()
            }
            Action::PrintUniformity | Action::Verify => true,
        }
    }

    fn enabled(&self, steps: impl IntoIterator<Item = Planned>) -> impl Iterator<Item = Planned> {
        steps.into_iter().filter(|step| self.config.options.is_enabled(&step.pass))
    }
}

impl CostModel for BackEnd<'_> {
    fn selected_length(&self, module: &mut Module, function: &Function, subtarget: &Subtarget) -> Option<u32> {
        let mut steps = Plan::llc(&Config { level: OptLevel::O0, ..Config::default() }, false).private;
        let back_end = Plan::llc(&Config::default(), false).back_end;
        steps.extend(self.enabled(back_end.into_iter().take_while(|step| &*step.pass != SCHEDULER)));
        let code = self.trial(&steps, module, function, subtarget)?;
        let insts = code.machine()?.blocks.values().flat_map(|block| &block.insts);
        Some(insts.filter(|inst| inst.op.format() != Format::Pseudo).count() as u32)
    }

    fn figures_after(
        &self,
        pass: &str,
        module: &mut Module,
        function: &Function,
        subtarget: &Subtarget,
    ) -> Option<ResourceUsage> {
        let plan = Plan::llc(self.config, false);
        let later = plan.private.into_iter().skip_while(|step| &*step.pass != pass).skip(1).chain(plan.back_end);
        let steps: Vec<Planned> = self.enabled(later).collect();
        match self.trial(&steps, module, function, subtarget)? {
            Code::Finished(compiled) => machine::figures(&[&compiled]).pop(),
            _ => None,
        }
    }
}
