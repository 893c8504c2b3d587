//! Dominators, by Lengauer and Tarjan's algorithm.

use std::iter::successors;
use std::ops::{Index, IndexMut};

use cranelift_entity::EntityRef;
use smallvec::SmallVec;

use crate::function::Block;
use crate::graph::{DepthFirst, Descend, Graph};

#[derive(Clone, Copy, Debug, PartialEq)]
struct TreeNode<N> {
    /// The entry is its own.
    parent: N,
    /// An ancestor, spaced so that any climb takes logarithmic time.
    skip: N,
    depth: u32,
    /// The subtree is `preorder[start..start + size]`; the size of an unreachable node's is zero.
    start: u32,
    size: u32,
}

/// The dominator tree of the reachable nodes. A node made after the tree counts as unreachable.
#[derive(Clone, Debug, PartialEq)]
pub struct DomTree<N = Block> {
    nodes: Vec<TreeNode<N>>,
    preorder: Vec<N>,
}

impl<N: EntityRef> DomTree<N> {
    pub fn new(graph: &impl Graph<Node = N>) -> Self {
        Self::of_search(graph, &DepthFirst::new(graph, Descend::First))
    }

    pub fn of_search(graph: &impl Graph<Node = N>, search: &DepthFirst<N>) -> Self {
        let idoms = immediate_dominators(graph, search);
        let mut sizes = vec![1; idoms.len()];
        for position in (1..idoms.len()).rev() {
            sizes[idoms[position] as usize] += sizes[position];
        }

        let entry = graph.entry();
        let mut nodes = vec![TreeNode { parent: entry, skip: entry, depth: 0, start: 0, size: 0 }; graph.node_limit()];
        let mut preorder = vec![entry; idoms.len()];
        nodes[entry.index()].size = sizes[0];
        let mut next_start = vec![1; idoms.len()];
        for &node in search.postorder.iter().rev().skip(1) {
            let position = search.position(node).unwrap_or_default();
            let idom = idoms[position] as usize;
            let (parent, start, size) = (search.preorder[idom], next_start[idom], sizes[position]);
            next_start[idom] += size;
            next_start[position] = start + 1;
            let above = nodes[parent.index()];
            let far = nodes[above.skip.index()];
            let evenly_spaced = above.depth - far.depth == far.depth - nodes[far.skip.index()].depth;
            let skip = if evenly_spaced { far.skip } else { parent };
            nodes[node.index()] = TreeNode { parent, skip, depth: above.depth + 1, start, size };
            preorder[start as usize] = node;
        }
        Self { nodes, preorder }
    }

    fn get(&self, node: N) -> Option<&TreeNode<N>> {
        self.nodes.get(node.index()).filter(|node| node.size != 0)
    }

    pub fn is_reachable(&self, node: N) -> bool {
        self.get(node).is_some()
    }

    /// `None` for the entry and for an unreachable node.
    pub fn idom(&self, node: N) -> Option<N> {
        self.get(node).filter(|node| node.depth != 0).map(|node| node.parent)
    }

    pub fn depth(&self, node: N) -> u32 {
        self.get(node).map_or(0, |node| node.depth)
    }

    /// A node dominates itself and, as in LLVM, everything dominates an unreachable node.
    pub fn dominates(&self, dominator: N, node: N) -> bool {
        let Some(node) = self.get(node) else { return true };
        self.get(dominator).is_some_and(|above| (above.start..above.start + above.size).contains(&node.start))
    }

    pub fn strictly_dominates(&self, dominator: N, node: N) -> bool {
        dominator != node && self.dominates(dominator, node)
    }

    /// The nearest node that dominates both. If one is unreachable, it is the other.
    pub fn common_dominator(&self, a: N, b: N) -> N {
        if self.is_reachable(a) { self.climb(a, |above| self.dominates(above, b)) } else { b }
    }

    /// The nearest dominator of a reachable node that passes a test, or else the entry, in logarithmic time.
    /// Whatever dominates a node that passes must pass too.
    pub fn climb(&self, mut node: N, passes: impl Fn(N) -> bool) -> N {
        while self.depth(node) != 0 && !passes(node) {
            let TreeNode { parent, skip, .. } = self.nodes[node.index()];
            node = if passes(skip) { parent } else { skip };
        }
        node
    }

    /// The nodes that one immediately dominates, in reverse postorder.
    pub fn children(&self, node: N) -> impl Iterator<Item = N> + '_ {
        let rest = successors(self.subtree(node).get(1..), |rest| rest.get(self.subtree(*rest.first()?).len()..));
        rest.filter_map(|rest| rest.first().copied())
    }

    /// A node and all that it dominates, in preorder.
    pub fn subtree(&self, node: N) -> &[N] {
        self.get(node).map_or(&[], |node| &self.preorder[node.start as usize..][..node.size as usize])
    }

    /// The reachable nodes, each after its dominators.
    pub fn preorder(&self) -> &[N] {
        &self.preorder
    }

    /// A reachable node's place in [`Self::preorder`].
    pub fn position(&self, node: N) -> Option<usize> {
        self.get(node).map(|node| node.start as usize)
    }
}

const NONE: u32 = u32::MAX;

/// All numbers are positions in the search's preorder.
fn immediate_dominators<G: Graph>(graph: &G, search: &DepthFirst<G::Node>) -> Vec<u32> {
    let count = search.preorder.len();
    let alone = |node| Vertex { semi: node, best: node, ancestor: NONE, first_waiting: NONE, next_waiting: NONE };
    let mut forest = Forest { vertices: (0..count as u32).map(alone).collect(), path: SmallVec::new() };
    let mut idoms = vec![0; count];
    for node in (1..count as u32).rev() {
        for from in graph.predecessors(search.preorder[node as usize]).iter().filter_map(|&from| search.position(from))
        {
            let best = forest.least_on_path(from as u32);
            forest[node].semi = forest[node].semi.min(forest[best].semi);
        }
        let (semi, parent) = (forest[node].semi, search.parents[node as usize]);
        forest[node].next_waiting = std::mem::replace(&mut forest[semi].first_waiting, node);
        forest[node].ancestor = parent;
        let mut waiting = std::mem::replace(&mut forest[parent].first_waiting, NONE);
        while waiting != NONE {
            let best = forest.least_on_path(waiting);
            idoms[waiting as usize] = if forest[best].semi < forest[waiting].semi { best } else { parent };
            waiting = forest[waiting].next_waiting;
        }
    }
    for (node, vertex) in forest.vertices.iter().enumerate().skip(1) {
        if idoms[node] != vertex.semi {
            idoms[node] = idoms[idoms[node] as usize];
        }
    }
    idoms
}

#[derive(Clone, Copy)]
struct Vertex {
    semi: u32,
    best: u32,
    ancestor: u32,
    /// The nodes that wait on a semidominator are a linked list.
    first_waiting: u32,
    next_waiting: u32,
}

struct Forest {
    vertices: Vec<Vertex>,
    path: SmallVec<[u32; 16]>,
}

impl Index<u32> for Forest {
    type Output = Vertex;

    fn index(&self, node: u32) -> &Vertex {
        &self.vertices[node as usize]
    }
}

impl IndexMut<u32> for Forest {
    fn index_mut(&mut self, node: u32) -> &mut Vertex {
        &mut self.vertices[node as usize]
    }
}

impl Forest {
    /// The node with the least semidominator on the way to the root, which is left out. Compresses the path.
    #[inline]
    fn least_on_path(&mut self, node: u32) -> u32 {
        if self.has_grandparent(node) {
            self.compress(node);
        }
        self[node].best
    }

    fn has_grandparent(&self, node: u32) -> bool {
        self[node].ancestor != NONE && self[self[node].ancestor].ancestor != NONE
    }

    fn compress(&mut self, node: u32) {
        let mut at = node;
        while self.has_grandparent(at) {
            self.path.push(at);
            at = self[at].ancestor;
        }
        while let Some(below) = self.path.pop() {
            let above = self[self[below].ancestor];
            if self[above.best].semi < self[self[below].best].semi {
                self[below].best = above.best;
            }
            self[below].ancestor = above.ancestor;
        }
    }
}
