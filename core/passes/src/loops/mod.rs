//! The passes that change the shape of loops.

pub mod hints;
mod recurrence;
pub mod reduce;
pub mod rotate;
mod trips;
pub mod unroll;

use wavelens_analysis::{Cycle, Cycles};

/// Whether a cycle and all those around it have one entry. In the others, a new edge can change which block counts as
/// the header, and so which lanes run together.
fn is_in_reducible_nest(cycles: &Cycles, cycle: Cycle) -> bool {
    cycles.around(cycles.header(cycle)).all(|around| cycles.is_reducible(around))
}
