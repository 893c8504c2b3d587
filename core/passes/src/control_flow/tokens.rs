//! A convergence token that is used after the loop that made it keeps the lanes of different iterations apart up to
//! that use, so the blocks on the way there count as part of the loop.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use wavelens_analysis::{Cycle, Cycles};
use wavelens_ir::{Block, Function, Type};

/// Each block that a token draws into a loop, with that loop.
pub fn extended_loops(function: &Function, cycles: &Cycles) -> IndexMap<Block, Cycle, FxBuildHasher> {
    let mut homes: IndexMap<Block, Cycle, FxBuildHasher> = IndexMap::default();
    for token in function.all_insts().filter(|&inst| function[inst].ty == Type::TOKEN) {
        let Some(cycle) = cycles.innermost(function.block_of(token)) else { continue };
        let mut pending: Vec<Block> = function.users(token).iter().map(|&user| function.block_of(user)).collect();
        let mut seen = FxHashSet::default();
        while let Some(block) = pending.pop() {
            if cycles.contains(cycle, block) || cycles.position(block).is_none() || !seen.insert(block) {
                continue;
            }
            pending.extend(function.predecessors(block));
            // A loop on the way is drawn in whole, by its header.
            let whole = cycles.left_between(block, cycles.header(cycle)).last();
            let home = homes.entry(whole.map_or(block, |other| cycles.header(other))).or_insert(cycle);
            if cycles.encloses(*home, cycle) {
                *home = cycle;
            }
        }
    }
    homes
}
