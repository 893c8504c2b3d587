//! `fix-irreducible`: gives each cycle a single entry, a guard block that sends each lane on to the old entry that it
//! was bound for.

use wavelens_analysis::{Cycle, Cycles};
use wavelens_ir::{Block, Function};

use super::routing::Router;
use super::{lower_switch, reduce_to_branches};
use crate::{PassContext, PassResult, edit};

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    if outermost_irreducible(&function.cycles()).is_empty() {
        return Ok(false);
    }
    reduce_to_branches(function, context)?;
    // Mending a cycle changes what nests in it, so each round takes only the outermost ones.
    loop {
        let cycles = function.cycles();
        let irreducible = outermost_irreducible(&cycles);
        if irreducible.is_empty() {
            return Ok(true);
        }
        // Later cycles go first, while the edges into them still come from the blocks that `cycles` knows.
        for cycle in irreducible.into_iter().rev() {
            give_one_entry(function, context, &cycles, cycle);
        }
    }
}

fn outermost_irreducible(cycles: &Cycles) -> Vec<Cycle> {
    let (mut found, mut position) = (Vec::new(), 0);
    while let Some(&block) = cycles.order().get(position) {
        let cycle = cycles.headed_by(block).filter(|&cycle| !cycles.is_reducible(cycle));
        position += cycle.map_or(1, |cycle| cycles.blocks(cycle).len());
        found.extend(cycle);
    }
    found
}

fn give_one_entry(function: &mut Function, context: &mut PassContext, cycles: &Cycles, cycle: Cycle) {
    let header = cycles.header(cycle);
    let mut edges: Vec<(Block, usize)> = Vec::new();
    for &entry in cycles.entries(cycle) {
        // An edge within the cycle to another entry may close an inner loop, which is best left as it is.
        for &from in
            function.predecessors(entry).iter().filter(|&&from| entry == header || !cycles.contains(cycle, from))
        {
            edges.push((from, usize::from(function.successors(from)[0] != entry)));
        }
    }
    let branches: Vec<_> = edges.iter().map(|&(from, _)| edit::terminator(function, from)).collect();
    context.remarks.applied("one-entry", &branches, || {
        format!("A cycle with {} entries is now entered only through a guard block.", cycles.entries(cycle).len())
    });
    let mut router = Router::new(context.module, function);
    let streams = edges.into_iter().map(|(from, slot)| router.edge(from, slot, false)).collect();
    let hub = router.hub(streams, "irr.guard", Some(header));
    router.finish();
    lower_switch::lower_if_switch(function, context, hub);
}
