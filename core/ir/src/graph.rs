//! Depth-first orders of a control-flow graph, of the IR or of any other level.

use cranelift_entity::EntityRef;

use crate::function::{Block, Function};

/// A directed graph with an entry. Edge lists may repeat a node.
pub trait Graph {
    type Node: EntityRef;

    fn entry(&self) -> Self::Node;
    /// One more than the highest node index.
    fn node_limit(&self) -> usize;
    fn successors(&self, node: Self::Node) -> &[Self::Node];
    fn predecessors(&self, node: Self::Node) -> &[Self::Node];
}

impl Graph for Function {
    type Node = Block;

    fn entry(&self) -> Block {
        self.entry()
    }

    fn node_limit(&self) -> usize {
        self.block_id_limit()
    }

    fn successors(&self, block: Block) -> &[Block] {
        self.successors(block)
    }

    fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors(block)
    }
}

/// Which of a node's successors a search descends into first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Descend {
    First,
    Last,
}

/// A depth-first search of the nodes that the entry reaches.
#[derive(Clone, Debug)]
pub struct DepthFirst<N> {
    pub preorder: Vec<N>,
    pub postorder: Vec<N>,
    /// By position in the preorder, the position of the node's parent. The entry is its own.
    pub parents: Vec<u32>,
    /// By node, the range of the preorder that its subtree takes; empty if it is not reached.
    subtrees: Vec<(u32, u32)>,
}

impl<N: EntityRef> DepthFirst<N> {
    pub fn new(graph: &impl Graph<Node = N>, descend: Descend) -> Self {
        let (entry, limit) = (graph.entry(), graph.node_limit());
        let (preorder, postorder) = (Vec::with_capacity(limit), Vec::with_capacity(limit));
        let mut search =
            Self { preorder, postorder, parents: Vec::with_capacity(limit), subtrees: vec![(0, 0); limit] };
        search.enter(entry, 0);
        let mut stack = Vec::with_capacity(limit);
        stack.push((entry, graph.successors(entry).iter()));
        while let Some((node, successors)) = stack.last_mut() {
            let node = *node;
            match if descend == Descend::First { successors.next() } else { successors.next_back() } {
                Some(&next) if search.position(next).is_none() => {
                    search.enter(next, search.subtrees[node.index()].0);
                    stack.push((next, graph.successors(next).iter()));
                }
                Some(_) => {}
                None => {
                    search.subtrees[node.index()].1 = search.preorder.len() as u32;
                    search.postorder.push(node);
                    stack.pop();
                }
            }
        }
        search
    }

    fn enter(&mut self, node: N, parent: u32) {
        self.subtrees[node.index()] = (self.preorder.len() as u32, u32::MAX);
        self.preorder.push(node);
        self.parents.push(parent);
    }

    /// A node's place in the preorder, if the search reached it.
    pub fn position(&self, node: N) -> Option<usize> {
        self.subtrees.get(node.index()).filter(|(_, end)| *end != 0).map(|(start, _)| *start as usize)
    }

    /// A node is its own ancestor.
    pub fn is_ancestor(&self, ancestor: N, node: N) -> bool {
        let (start, end) = self.subtrees[ancestor.index()];
        self.position(node).is_some_and(|position| (start..end).contains(&(position as u32)))
    }
}

/// The reachable nodes, each before its successors except along back edges. The order is LLVM's.
pub fn reverse_postorder<G: Graph>(graph: &G) -> Vec<G::Node> {
    let mut order = DepthFirst::new(graph, Descend::First).postorder;
    order.reverse();
    order
}
