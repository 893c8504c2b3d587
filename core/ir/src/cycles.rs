//! The nest of cycles, irreducible ones included, as LLVM's "Cycle Terminology" defines it, and that of natural loops.

use std::iter::successors;
use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use smallvec::{SmallVec, smallvec};

use crate::{Block, DepthFirst, Descend, DomTree, Graph};

/// A cycle's number is higher than those of the cycles within it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Cycle(u32);
entity_impl!(Cycle, "cycle");

#[derive(Clone, Debug, PartialEq)]
struct CycleNode<N> {
    /// The header first.
    entries: SmallVec<[N; 1]>,
    parent: Option<Cycle>,
    children: SmallVec<[Cycle; 2]>,
    depth: u32,
    /// Its part of [`Cycles::order`].
    range: Range<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Cycles<N = Block> {
    cycles: PrimaryMap<Cycle, CycleNode<N>>,
    innermost: Vec<PackedOption<Cycle>>,
    order: Vec<N>,
    positions: Vec<u32>,
}

impl<N: EntityRef> Cycles<N> {
    /// Which entry of an irreducible cycle is its header, and so what nests in it, is as in LLVM.
    pub fn new(graph: &impl Graph<Node = N>) -> Self {
        let search = DepthFirst::new(graph, Descend::Last);
        Self::discover(graph, &search, |header, node| search.is_ancestor(header, node))
    }

    /// Only the loops whose header dominates them: LLVM's `LoopInfo`.
    pub fn natural_loops(graph: &impl Graph<Node = N>, dominators: &DomTree<N>) -> Self {
        Self::discover(graph, &DepthFirst::new(graph, Descend::Last), |header, node| dominators.dominates(header, node))
    }

    /// `is_under(header, node)` says whether a reachable node may belong to that header's cycle.
    fn discover(graph: &impl Graph<Node = N>, search: &DepthFirst<N>, is_under: impl Fn(N, N) -> bool) -> Self {
        let mut cycles: PrimaryMap<Cycle, CycleNode<N>> = PrimaryMap::new();
        let mut innermost = vec![PackedOption::<Cycle>::default(); graph.node_limit()];
        // A union-find forest that leads from a cycle to the outermost one found around it so far.
        let mut outermost: PrimaryMap<Cycle, Cycle> = PrimaryMap::new();
        let reachable_into = |node| graph.predecessors(node).iter().filter(|&&from| search.position(from).is_some());
        let mut pending: Vec<N> = Vec::new();
        for &header in search.preorder.iter().rev() {
            pending.extend(reachable_into(header).filter(|&&from| is_under(header, from)));
            if pending.is_empty() {
                continue;
            }
            let cycle = outermost.push(cycles.next_key());
            let mut node =
                CycleNode { entries: smallvec![header], parent: None, children: smallvec![], depth: 1, range: 0..1 };
            innermost[header.index()] = cycle.into();
            while let Some(member) = pending.pop() {
                let (entries, size) = match innermost[member.index()].expand() {
                    None => {
                        innermost[member.index()] = cycle.into();
                        (std::slice::from_ref(&member), 1)
                    }
                    Some(mut child) => {
                        while outermost[child] != child {
                            outermost[child] = outermost[outermost[child]];
                            child = outermost[child];
                        }
                        if child == cycle {
                            continue;
                        }
                        (outermost[child], cycles[child].parent) = (cycle, Some(cycle));
                        node.children.push(child);
                        (cycles[child].entries.as_slice(), cycles[child].range.end)
                    }
                };
                node.range.end += size;
                for &entry in entries {
                    pending.extend(reachable_into(entry).filter(|&&from| is_under(header, from)));
                    if reachable_into(entry).any(|&from| !is_under(header, from)) {
                        node.entries.push(entry);
                    }
                }
            }
            cycles.push(node);
        }
        let positions = vec![u32::MAX; graph.node_limit()];
        let mut nest = Self { cycles, innermost, order: search.preorder.clone(), positions };
        nest.lay_out(search);
        nest
    }

    /// Gives each cycle, whose range so far holds only its size, the place of its header in the reverse postorder.
    fn lay_out(&mut self, search: &DepthFirst<N>) {
        let mut next_outside = 0;
        let mut next_inside = vec![0; self.cycles.len()];
        for &node in search.postorder.iter().rev() {
            let headed = self.headed_by(node);
            let around = headed.map_or(self.innermost(node), |cycle| self.parent(cycle));
            let size = headed.map_or(1, |cycle| self.cycles[cycle].range.end);
            let next = around.map_or(&mut next_outside, |cycle| &mut next_inside[cycle.index()]);
            let start = std::mem::replace(next, *next + size);
            (self.order[start as usize], self.positions[node.index()]) = (node, start);
            if let Some(cycle) = headed {
                next_inside[cycle.index()] = start + 1;
                self.cycles[cycle].range = start..start + size;
                self.cycles[cycle].depth = around.map_or(1, |parent| self.depth(parent) + 1);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.cycles.is_empty()
    }

    /// Every cycle, inner ones before those around them.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Cycle> + ExactSizeIterator + use<N> {
        self.cycles.keys()
    }

    /// The reachable nodes in an order that keeps each cycle together, header first, and in which every edge goes
    /// forwards unless it goes to the header of a cycle around its source. Only [`Self::new`] promises the latter.
    pub fn order(&self) -> &[N] {
        &self.order
    }

    /// A reachable node's place in [`Self::order`].
    pub fn position(&self, node: N) -> Option<usize> {
        self.positions.get(node.index()).filter(|&&position| position != u32::MAX).map(|&position| position as usize)
    }

    pub fn innermost(&self, node: N) -> Option<Cycle> {
        self.innermost.get(node.index())?.expand()
    }

    /// The cycles that hold a node, from the innermost out.
    pub fn around(&self, node: N) -> impl Iterator<Item = Cycle> + '_ {
        successors(self.innermost(node), |&cycle| self.parent(cycle))
    }

    /// The cycles that hold `from` and not `to`, from the innermost out.
    pub fn left_between(&self, from: N, to: N) -> impl Iterator<Item = Cycle> + '_ {
        self.around(from).take_while(move |&cycle| !self.contains(cycle, to))
    }

    pub fn headed_by(&self, node: N) -> Option<Cycle> {
        self.innermost(node).filter(|&cycle| self.header(cycle) == node)
    }

    pub fn parent(&self, cycle: Cycle) -> Option<Cycle> {
        self.cycles[cycle].parent
    }

    pub fn children(&self, cycle: Cycle) -> &[Cycle] {
        &self.cycles[cycle].children
    }

    /// One for an outermost cycle.
    pub fn depth(&self, cycle: Cycle) -> u32 {
        self.cycles[cycle].depth
    }

    pub fn header(&self, cycle: Cycle) -> N {
        self.cycles[cycle].entries[0]
    }

    /// The nodes with an edge from outside, the header first.
    pub fn entries(&self, cycle: Cycle) -> &[N] {
        &self.cycles[cycle].entries
    }

    pub fn is_reducible(&self, cycle: Cycle) -> bool {
        self.entries(cycle).len() == 1
    }

    /// All of a cycle's nodes, those of inner cycles too, as they stand in [`Self::order`].
    pub fn blocks(&self, cycle: Cycle) -> &[N] {
        let Range { start, end } = self.cycles[cycle].range;
        &self.order[start as usize..end as usize]
    }

    pub fn contains(&self, cycle: Cycle, node: N) -> bool {
        self.positions.get(node.index()).is_some_and(|position| self.cycles[cycle].range.contains(position))
    }

    /// A cycle encloses itself.
    pub fn encloses(&self, outer: Cycle, inner: Cycle) -> bool {
        self.contains(outer, self.header(inner))
    }

    /// The edges that leave a cycle, as source and target. An edge that the graph repeats is repeated.
    pub fn exit_edges<'a>(
        &'a self,
        graph: &'a impl Graph<Node = N>,
        cycle: Cycle,
    ) -> impl Iterator<Item = (N, N)> + 'a {
        let edges =
            self.blocks(cycle).iter().flat_map(|&from| graph.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(move |&(_, to)| !self.contains(cycle, to))
    }

    /// The source of each edge from within a cycle to its header.
    pub fn latches<'a>(&'a self, graph: &'a impl Graph<Node = N>, cycle: Cycle) -> impl Iterator<Item = N> + 'a {
        graph.predecessors(self.header(cycle)).iter().copied().filter(move |&from| self.contains(cycle, from))
    }

    /// The one node outside a reducible cycle that leads into it, if it leads nowhere else.
    pub fn preheader(&self, graph: &impl Graph<Node = N>, cycle: Cycle) -> Option<N> {
        let mut outside = graph.predecessors(self.header(cycle)).iter().filter(|&&from| !self.contains(cycle, from));
        let first = *outside.next()?;
        (self.is_reducible(cycle) && outside.next().is_none() && graph.successors(first).len() == 1).then_some(first)
    }
}
