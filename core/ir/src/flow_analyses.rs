//! The analyses of a function's control flow. Most passes leave that alone, so each is kept until an edge changes.

use std::sync::{Arc, OnceLock};

use crate::{Cycles, DomTree, Function};

#[derive(Clone, Debug, Default)]
pub(crate) struct FlowAnalyses {
    dominators: OnceLock<Arc<DomTree>>,
    cycles: OnceLock<Arc<Cycles>>,
    natural_loops: OnceLock<Arc<Cycles>>,
}

impl FlowAnalyses {
    pub(crate) fn forget(&mut self) {
        self.dominators.take();
        self.cycles.take();
        self.natural_loops.take();
    }
}

fn kept<T: PartialEq>(place: &OnceLock<Arc<T>>, compute: impl Fn() -> T) -> Arc<T> {
    debug_assert!(place.get().is_none_or(|kept| **kept == compute()), "control flow changed unnoticed");
    place.get_or_init(|| Arc::new(compute())).clone()
}

/// Each result describes the function as it is now, and does not follow later changes.
impl Function {
    pub fn dominators(&self) -> Arc<DomTree> {
        kept(&self.flow_analyses.dominators, || DomTree::new(self))
    }

    /// See [`Cycles::new`].
    pub fn cycles(&self) -> Arc<Cycles> {
        kept(&self.flow_analyses.cycles, || Cycles::new(self))
    }

    /// See [`Cycles::natural_loops`].
    pub fn natural_loops(&self) -> Arc<Cycles> {
        kept(&self.flow_analyses.natural_loops, || Cycles::natural_loops(self, &self.dominators()))
    }
}
