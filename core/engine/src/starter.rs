//! What the page's first download leaves out.
//!
//! The starter is this crate without its feature `full`. It answers only the queries of the opening view. Where one of
//! those can lead to code that the opening view does not need, that code stands behind [`leaves_this_out`].

use std::cell::Cell;

/// Only a query that runs or checks code reads the assembly file, and the starter answers none of them.
pub(crate) const WRITES_ASSEMBLY: bool = cfg!(feature = "full");

thread_local! {
    static IS_INCOMPLETE: Cell<bool> = const { Cell::new(false) };
}

/// True in the starter, where the code that it guards is therefore not linked. The caller may then return anything:
/// the answer is thrown away with all that the session holds, and the page asks the full build.
#[inline(always)]
pub(crate) fn leaves_this_out() -> bool {
    let is_starter = !cfg!(feature = "full");
    if is_starter {
        IS_INCOMPLETE.set(true);
    }
    is_starter
}

/// Whether something was left out since this was last asked.
pub(crate) fn take_incomplete() -> bool {
    IS_INCOMPLETE.take()
}
