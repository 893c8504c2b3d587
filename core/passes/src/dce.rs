//! `dce`: deletes instructions on which nothing with an effect depends, also those that only feed each other.

use cranelift_entity::SecondaryMap;
use wavelens_ir::{Function, InstId};

use crate::{PassContext, PassResult, edit};

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    let mut is_live: SecondaryMap<InstId, bool> = SecondaryMap::with_capacity(function.inst_id_limit());
    let mut pending: Vec<InstId> =
        function.all_insts().filter(|&inst| !edit::is_removable(context.module, function, inst)).collect();
    while let Some(inst) = pending.pop() {
        if !std::mem::replace(&mut is_live[inst], true) {
            pending.extend(function[inst].operands().iter().filter_map(|operand| operand.inst()));
        }
    }
    let dead: Vec<InstId> = function.all_insts().filter(|&inst| !is_live[inst]).collect();
    for &inst in dead.iter().rev() {
        function.remove(inst);
    }
    for &inst in &dead {
        context.remarks.applied("unused", &[inst], || "Nothing needs this result.".into());
    }
    Ok(!dead.is_empty())
}
