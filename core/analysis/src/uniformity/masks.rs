//! Which blocks only some threads reach.

use cranelift_entity::EntityRef;
use wavelens_ir::{Block, Function};
use wavelens_protocol::Scope;

use super::{Split, Uniformity};
use crate::post_dominators::PostDomTree;

/// For each block, the narrowest branch that it is control dependent on, directly or not.
#[derive(Clone, Debug)]
pub struct Masks {
    splits: Vec<Option<Split>>,
}

impl Masks {
    pub fn new(function: &Function, uniformity: &Uniformity) -> Self {
        let post_dominators = PostDomTree::new(function);
        let mut splits = vec![None; function.block_id_limit()];
        // For a marked block, a post-dominator such that all in between are marked too.
        let mut skips: Vec<Option<Block>> = vec![None; function.block_id_limit()];
        let (mut pending, mut walked) = (Vec::new(), Vec::new());
        for scope in [Scope::Divergent, Scope::Wave, Scope::Workgroup] {
            for &branch in uniformity.cycles().order().iter().filter(|&&block| uniformity.branch_scope(block) == scope)
            {
                pending.push(branch);
                while let Some(block) = pending.pop() {
                    let depth = post_dominators.depth(block);
                    for &successor in function.successors(block) {
                        let mut next = Some(successor);
                        while let Some(at) = next.filter(|&at| post_dominators.depth(at) >= depth) {
                            if splits[at.index()].is_none() {
                                splits[at.index()] = Some(Split { branch, scope });
                                skips[at.index()] = post_dominators.ipdom(at);
                                pending.push(at);
                            }
                            walked.push(at);
                            next = skips[at.index()];
                        }
                        walked.drain(..).for_each(|at| skips[at.index()] = next);
                    }
                }
            }
        }
        Self { splits }
    }

    /// `None` if the threads that entered the function reach the block all together or not at all.
    pub fn split(&self, block: Block) -> Option<Split> {
        *self.splits.get(block.index())?
    }

    /// Whether a wave may run the block with some of the lanes that entered the function switched off.
    pub fn is_partial(&self, block: Block) -> bool {
        self.split(block).is_some_and(|split| split.scope.is_divergent())
    }
}
