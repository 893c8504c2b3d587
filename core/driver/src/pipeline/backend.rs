//! Hands prepared IR to the back end, and keeps what it shows.

use wavelens_ir::{Function, Module};
use wavelens_passes::CostModel;
use wavelens_protocol::{Options, Stage};
use wavelens_target::Subtarget;

use super::{History, Runner};

/// Answers the passes' questions about selection.
pub(super) struct SelectedLength<'a> {
    pub options: &'a Options,
}

impl CostModel for SelectedLength<'_> {
    fn selected_length(&self, _: &mut Module, _: &Function, _: &Subtarget) -> Option<u32> {
        None
    }
}

impl Runner<'_> {
    pub(super) fn generate(&mut self, _: &Function, history: &mut History) -> Option<()> {
        history.begin("legalize", Stage::Select);
        let obstacle = history.subtarget.code_generation_obstacle();
        history.refuse(obstacle.unwrap_or("there is no instruction selector".to_owned()), None);
        None
    }

    pub(super) fn emit(&mut self, _: Vec<()>, _: &mut [History]) -> String {
        String::new()
    }
}
