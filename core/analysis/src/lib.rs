//! Analyses of the IR. Each is a side table, computed from a function as it stands and never updated.

mod aliasing;
mod cycles;
mod effects;
mod post_dominators;

pub use aliasing::{Address, Aliasing, Index, Location, is_constant_memory, underlying_object};
pub use cycles::{Cycle, Cycles};
pub use effects::Effects;
pub use post_dominators::PostDomTree;
pub use wavelens_ir::{DomTree, Graph, reverse_postorder};
pub use wavelens_target::{MemoryEffects, ModRef};
