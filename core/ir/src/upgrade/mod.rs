//! Brings old intrinsics and constant expressions up to date, as LLVM 22 would, before anything else sees them.
//!
//! The input is not verified yet. What does not have the expected shape is left as it is, for the verifier to report.

mod atomics;
mod expressions;
mod intrinsics;

use crate::function::Function;
use crate::module::Module;

pub(crate) fn upgrade(module: &mut Module, bodies: &mut [Function]) {
    expressions::expand(module, bodies);
    intrinsics::modernise(module, bodies);
}
