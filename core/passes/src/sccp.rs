//! `sccp`: propagates constants and drops the branches that they decide, and nothing else.
//!
//! Libraries guard code for one processor with a constant global. That code must be gone before selection sees it, even
//! where the Optimise stage does not run.

use wavelens_ir::Function;

use crate::{PassContext, PassResult, instcombine, simplifycfg};

/// A dropped branch can leave a phi with one constant, which may decide another.
const MOST_ROUNDS: usize = 4;

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    let mut changed = false;
    for _ in 0..MOST_ROUNDS {
        changed |= instcombine::propagate_constants(function, context);
        if !simplifycfg::fold_constant_branches(function, context) {
            break;
        }
        changed = true;
    }
    Ok(changed)
}
