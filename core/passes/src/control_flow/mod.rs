//! The passes that turn any control flow into the nested form that a wave can run under an exec mask.

pub mod annotate_control_flow;
pub mod annotate_uniform;
pub mod fix_irreducible;
mod flow_phis;
pub mod lcssa;
pub mod lower_switch;
mod routing;
pub mod structurize;
mod tokens;
pub mod unify_exits;
pub mod unify_loop_exits;

use wavelens_analysis::Uniformity;
use wavelens_ir::{Block, Function, Op};
use wavelens_model::Diagnostic;

use crate::{PassContext, PassResult, edit};

/// On a branch, the promise to the back end that all active lanes go the same way.
const UNIFORM: &str = "amdgpu.uniform";

/// On a branch that the structurizer left alone. Its condition may since have come through a `Flow` block's phi, which
/// hides from the analysis that it is still the same in every lane that reaches the branch.
const LEFT_UNIFORM: &str = "structurizecfg.uniform";

fn uniformity(function: &Function, context: &PassContext) -> Uniformity {
    Uniformity::of_lanes(context.module, function, context.subtarget, context.options.uniformity_precision)
}

fn has_choice(function: &Function, block: Block) -> bool {
    function.successors(block).len() > 1
}

/// Leaves only reachable blocks, which jump, branch to two different blocks, or leave the function.
fn reduce_to_branches(function: &mut Function, context: &mut PassContext) -> PassResult {
    let mut changed = lower_switch::run(function, context)?;
    for block in function.blocks().collect::<Vec<_>>() {
        let terminator = &function[edit::terminator(function, block)];
        let name = match terminator.op {
            Op::IndirectBr => "indirectbr",
            Op::Invoke(_) => "invoke",
            Op::CallBr(_) => "callbr",
            _ => {
                if let &[target, other] = terminator.blocks()
                    && target == other
                {
                    edit::keep_only_edge(context.module, function, block, target);
                    changed = true;
                }
                continue;
            }
        };
        return Err(Diagnostic::error(format!("control flow with `{name}` cannot be structured")).at(terminator.span));
    }
    Ok(changed)
}
