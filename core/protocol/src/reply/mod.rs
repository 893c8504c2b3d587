//! The answers to queries: plain data, ready to draw. No number exceeds 32 bits, so all survive JavaScript.

mod listing;
mod pipeline;
mod run;
mod views;

pub use listing::*;
pub use pipeline::*;
pub use run::*;
use serde::{Deserialize, Serialize};
pub use views::*;

/// Declares plain data that crosses between the worker and the page.
macro_rules! plain_data {
    ($($item:item)*) => {
        $(#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)] $item)*
    };
}
use plain_data;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reply {
    Done,
    /// The query cannot be answered, such as for a function or step that does not exist. A sentence for the user.
    Error(String),
    Overview(Overview),
    Pipeline(Pipeline),
    Diff(Diff),
    Remarks(Vec<StepRemark>),
    Inspection(Box<Inspection>),
    Graph(Graph),
    Pressure(Pressure),
    Run(Run),
    /// One entry for each lane; `None` where the lane has not computed the value.
    LaneValues(Vec<Option<String>>),
    Check(Check),
    Comparison(Comparison),
    Matrix(Matrix),
    CombineTrace(CombineTrace),
    CostTable(CostTable),
    InputVerdicts(Vec<LineVerdict>),
    Intrinsics(Vec<String>),
    Export(Export),
}
