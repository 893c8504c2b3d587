//! `gvn`: [`early-cse`](crate::early_cse) that also remembers memory across joins and loops.
//!
//! At a join, memory is as the immediate dominator left it, changed by every write on the way from there.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use wavelens_analysis::Effects;
use wavelens_ir::{Block, Function, InstId};

use crate::early_cse::{self, MOST_WRITES_CROSSED};
use crate::{PassContext, PassResult};

/// With more blocks than this between a join and its dominator, nothing is known of memory there.
const MOST_BLOCKS: usize = 64;

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    let dominators = function.dominators();
    let mut writes: SecondaryMap<Block, Vec<InstId>> = SecondaryMap::new();
    for inst in function.all_insts().filter(|&inst| Effects::of(context.module, function, inst).writes()) {
        writes[function.block_of(inst)].push(inst);
    }
    let writes_before = |function: &Function, join: Block| {
        let top = dominators.idom(join)?;
        let mut seen = FxHashSet::from_iter([top]);
        let mut pending = function.predecessors(join).to_vec();
        let mut found = Vec::new();
        while let Some(block) = pending.pop() {
            if dominators.is_reachable(block) && seen.insert(block) {
                if seen.len() > MOST_BLOCKS || found.len() + writes[block].len() > MOST_WRITES_CROSSED {
                    return None;
                }
                found.extend_from_slice(&writes[block]);
                pending.extend(function.predecessors(block));
            }
        }
        Some(found)
    };
    Ok(early_cse::reuse_values(function, context, &dominators, &writes_before))
}
