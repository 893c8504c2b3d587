//! The graph, pressure, comparisons, the combiner's trace and the cost table.

use crate::{Outcome, Reference, Registers};

super::plain_data! {
    #[derive(Default)]
    pub struct GraphBlock {
        pub name: String,
        pub first_id: Option<u32>,
        pub instructions: u32,
        pub partial_mask: bool,
        /// Lanes that parted at a divergent branch meet here.
        pub join: bool,
        pub cycle_depth: u32,
        pub cycle_header: bool,
        pub irreducible: bool,
    }

    /// `from` and `to` index the blocks.
    pub struct GraphEdge {
        pub from: u32,
        pub to: u32,
        pub divergent: bool,
        pub back: bool,
    }

    /// The first block is the entry.
    #[derive(Default)]
    pub struct Graph {
        pub blocks: Vec<GraphBlock>,
        pub edges: Vec<GraphEdge>,
    }

    pub struct LiveValue {
        pub value: Reference,
        pub registers: Registers,
    }

    pub struct StepPeak {
        pub step: String,
        pub peak: Registers,
        /// The occupancy that this peak would allow.
        pub occupancy: u32,
    }

    #[derive(Default)]
    pub struct Pressure {
        pub peak: Registers,
        /// The instruction at which vector pressure peaks.
        pub peak_id: Option<u32>,
        pub live_at_peak: Vec<LiveValue>,
        pub occupancy: u32,
        pub max_occupancy: u32,
        pub vgprs_to_next_occupancy: Option<u32>,
        /// After the input and after each step that changed something.
        pub steps: Vec<StepPeak>,
    }

    pub struct Comparison {
        /// The step of each side after which the two first differ; `None` if they never do.
        pub parting: Option<(String, String)>,
        pub left: Outcome,
        pub right: Outcome,
    }

    pub struct MatrixCell {
        pub outcome: Outcome,
        /// The mnemonics in the code that need the feature.
        pub uses: Vec<String>,
    }

    pub struct MatrixRow {
        pub cpu: String,
        pub has_feature: bool,
        pub default: MatrixCell,
        pub on: MatrixCell,
        pub off: MatrixCell,
    }

    pub struct Matrix {
        pub feature: String,
        pub rows: Vec<MatrixRow>,
    }

    pub struct Rewrite {
        pub rule: String,
        /// Clear for a refusal, whose `after` is empty.
        pub applied: bool,
        pub id: Option<u32>,
        pub before: String,
        pub after: String,
        pub message: String,
    }

    #[derive(Default)]
    pub struct CombineTrace {
        pub rewrites: Vec<Rewrite>,
        /// If the rules cycle: the rewrite that would come again after the last.
        pub cycle_start: Option<u32>,
    }

    pub struct CostCell {
        pub clamp: u32,
        pub saturated: u32,
        pub folds: bool,
        /// Both sums, itemised.
        pub detail: String,
    }

    /// One clamped conversion, with a cell for each target.
    pub struct CostRow {
        pub function: String,
        pub cells: Vec<Option<CostCell>>,
    }

    pub struct CostTarget {
        pub label: String,
        pub flags: String,
    }

    #[derive(Default)]
    pub struct CostTable {
        pub targets: Vec<CostTarget>,
        pub rows: Vec<CostRow>,
    }
}
