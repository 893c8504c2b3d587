//! Analyses of the IR. Each is a side table, computed from a function as it stands and never updated.

mod cycles;
mod post_dominators;

pub use cycles::{Cycle, Cycles};
pub use post_dominators::PostDomTree;
pub use wavelens_ir::{DomTree, Graph, reverse_postorder};
