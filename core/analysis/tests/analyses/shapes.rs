//! Dominators, post-dominators and cycles, against plain reachability.

use std::collections::BTreeSet;

use proptest::prelude::*;
use wavelens_analysis::{Cycles, DomTree, PostDomTree};
use wavelens_ir::{Block, Function};

use crate::graphs::{body, config, flows};

/// The blocks on paths from `starts` that stay within those allowed.
fn reach(function: &Function, starts: &[Block], allowed: impl Fn(Block) -> bool) -> BTreeSet<Block> {
    let (mut seen, mut pending) = (BTreeSet::new(), starts.to_vec());
    while let Some(block) = pending.pop() {
        if allowed(block) && seen.insert(block) {
            pending.extend(function.successors(block));
        }
    }
    seen
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_dominator_is_on_every_path(flow in flows()) {
        let module = flow.module();
        let function = body(&module);
        let (dominators, post_dominators) = (DomTree::new(function), PostDomTree::new(function));
        let exit = function.blocks().last().unwrap();
        for (&a, &b) in dominators.preorder().iter().flat_map(|a| dominators.preorder().iter().map(move |b| (a, b))) {
            prop_assert_eq!(dominators.dominates(a, b), !reach(function, &[function.entry()], |it| it != a).contains(&b));
            prop_assert_eq!(post_dominators.post_dominates(a, b), !reach(function, &[b], |it| it != a).contains(&exit));
            let common = dominators.common_dominator(a, b);
            let covers = |block| dominators.dominates(block, a) && dominators.dominates(block, b);
            prop_assert!(covers(common) && !dominators.children(common).any(covers));
        }
    }

    #[test]
    fn a_cycle_is_strongly_connected_once_the_headers_around_it_are_gone(flow in flows()) {
        let module = flow.module();
        let function = body(&module);
        let cycles = Cycles::new(function);
        for cycle in cycles.iter() {
            let allowed = |block| cycles.parent(cycle).is_none_or(|it| cycles.contains(it, block) && cycles.header(it) != block);
            let header = cycles.header(cycle);
            let mut connected = reach(function, &[header], allowed);
            connected.retain(|&block| reach(function, function.successors(block), allowed).contains(&header));
            prop_assert_eq!(connected, cycles.blocks(cycle).iter().copied().collect::<BTreeSet<_>>());
        }
        for &from in cycles.order() {
            for &to in function.successors(from).iter().filter(|&&to| cycles.position(to) <= cycles.position(from)) {
                prop_assert!(cycles.headed_by(to).is_some_and(|cycle| cycles.contains(cycle, from)));
            }
        }
    }
}
