//! Where threads that part at a branch can meet again.
//!
//! The search runs on an acyclic copy of the control-flow graph. The back edges of a cycle end at one extra node, which
//! leads to all of the cycle's exits: a thread that goes round again may later take any of them. The edges from a cycle
//! to one block outside pass through another extra node, so two paths that meet there left in different iterations.
//! Every edge into an irreducible cycle goes to its header, so two paths that enter it meet.
//!
//! Each branch of a cycle would have all its exits searched again, which is quadratic. So the exits of a cycle that has
//! very many lie behind one more node, and paths that meet there are taken to leave by any of them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use wavelens_ir::{Block, DepthFirst, Descend, DomTree, Function, Graph};

use crate::{Cycle, Cycles};

/// A cycle with more exit blocks than this has them behind one node.
const MOST_SEPARATE_EXITS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node(u32);
entity_impl!(Node, "node");

/// A place where two paths that share no earlier node meet.
#[derive(Clone, Copy, Debug)]
pub enum Meeting {
    At(Block),
    /// On the way out of `cycle` to `target`, which `several` blocks of the cycle may lead to.
    Leaving {
        cycle: Cycle,
        target: Block,
        several: bool,
    },
    /// At the node before all the exits of a cycle that has very many. [`Joins::of_all_exits`] says what follows.
    BeforeExits(Node),
}

pub type Meetings = SmallVec<[Meeting; 4]>;

#[derive(Clone)]
struct NodeData {
    meeting: Meeting,
    successors: SmallVec<[Node; 2]>,
    predecessors: SmallVec<[Node; 2]>,
    frontier: SmallVec<[Node; 2]>,
    position: u32,
    /// During a search: the path by which the node was reached.
    path: Option<Path>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Path {
    /// It starts with the branch's edge to this block.
    Edge(Block),
    /// It starts where two others met.
    From(Node),
}

/// The first nodes are the function's blocks; then comes each cycle's node for its back edges.
pub struct Joins {
    nodes: PrimaryMap<Node, NodeData>,
    entry: Node,
    block_limit: usize,
    /// During a search: the nodes that have been reached and not yet left, by position.
    pending: BinaryHeap<Reverse<(u32, Node)>>,
}

impl Graph for Joins {
    type Node = Node;

    fn entry(&self) -> Node {
        self.entry
    }

    fn node_limit(&self) -> usize {
        self.nodes.len()
    }

    fn successors(&self, node: Node) -> &[Node] {
        &self.nodes[node].successors
    }

    fn predecessors(&self, node: Node) -> &[Node] {
        &self.nodes[node].predecessors
    }
}

fn node_of(block: Block) -> Node {
    Node::new(block.index())
}

impl Joins {
    pub fn new(function: &Function, cycles: &Cycles) -> Self {
        let block_limit = function.block_id_limit();
        let mut joins = Self {
            nodes: PrimaryMap::with_capacity(block_limit + 3 * cycles.iter().len()),
            entry: node_of(function.entry()),
            block_limit,
            pending: BinaryHeap::new(),
        };
        for block in (0..block_limit).map(Block::new).chain(cycles.iter().map(|cycle| cycles.header(cycle))) {
            joins.add_node(Meeting::At(block));
        }
        let mut exits: FxHashMap<(Cycle, Block), (Node, Block)> = FxHashMap::default();
        let before_exits = joins.add_nodes_before_exits(function, cycles);
        for &from in cycles.order() {
            for &to in function.successors(from) {
                let mut next = match cycles.headed_by(to) {
                    Some(cycle) if cycles.contains(cycle, from) => joins.round(cycle),
                    _ => node_of(cycles.left_between(to, from).last().map_or(to, |entered| cycles.header(entered))),
                };
                if let Some(cycle) = cycles.left_between(from, to).last() {
                    let (exit, first_source) = *exits.entry((cycle, to)).or_insert_with(|| {
                        let exit = joins.add_node(Meeting::Leaving { cycle, target: to, several: false });
                        joins.add_edge(exit, next);
                        if let Some(before) = before_exits[cycle] {
                            joins.add_edge(before, exit);
                        }
                        (exit, from)
                    });
                    if first_source != from {
                        joins.nodes[exit].meeting = Meeting::Leaving { cycle, target: to, several: true };
                    }
                    next = before_exits[cycle].unwrap_or(exit);
                    for left in cycles.left_between(from, to) {
                        joins.add_edge(joins.round(left), next);
                    }
                }
                joins.add_edge(node_of(from), next);
            }
        }
        joins.find_frontiers();
        joins
    }

    fn add_nodes_before_exits(&mut self, function: &Function, cycles: &Cycles) -> SecondaryMap<Cycle, Option<Node>> {
        let mut nodes = SecondaryMap::new();
        if cycles.is_empty() || cycles.order().len() <= MOST_SEPARATE_EXITS {
            return nodes;
        }
        let mut exits: SecondaryMap<Cycle, FxHashSet<Block>> = SecondaryMap::new();
        for &from in cycles.order() {
            for &to in function.successors(from) {
                if let Some(cycle) = cycles.left_between(from, to).last() {
                    exits[cycle].insert(to);
                }
            }
        }
        for (cycle, _) in exits.iter().filter(|(_, targets)| targets.len() > MOST_SEPARATE_EXITS) {
            nodes[cycle] = Some(self.add_node(Meeting::BeforeExits(self.nodes.next_key())));
        }
        nodes
    }

    fn round(&self, cycle: Cycle) -> Node {
        Node::new(self.block_limit + cycle.index())
    }

    fn add_node(&mut self, meeting: Meeting) -> Node {
        let none = SmallVec::new;
        self.nodes.push(NodeData {
            meeting,
            successors: none(),
            predecessors: none(),
            frontier: none(),
            position: 0,
            path: None,
        })
    }

    fn add_edge(&mut self, from: Node, to: Node) {
        self.nodes[from].successors.push(to);
        self.nodes[to].predecessors.push(from);
    }

    fn find_frontiers(&mut self) {
        let search = DepthFirst::new(self, Descend::First);
        let dominators = DomTree::of_search(self, &search);
        for (position, node) in search.postorder.into_iter().rev().enumerate() {
            self.nodes[node].position = position as u32;
            for from in std::mem::take(&mut self.nodes[node].predecessors) {
                let mut runner = Some(from);
                while let Some(at) = runner.filter(|_| runner != dominators.idom(node))
                    && self.nodes[at].frontier.last() != Some(&node)
                {
                    self.nodes[at].frontier.push(node);
                    runner = dominators.idom(at);
                }
            }
        }
    }

    /// Where the paths from a reachable block's successors meet.
    pub fn of_branch(&mut self, function: &Function, block: Block) -> Meetings {
        let edges = function.successors(block).iter().map(|&to| Path::Edge(to));
        self.search(self.nodes[node_of(block)].successors.iter().copied().zip(edges).collect())
    }

    /// Where threads meet that may each leave a cycle by any exit, at any time.
    pub fn of_exits(&mut self, cycle: Cycle) -> Meetings {
        let exits = self.nodes[self.round(cycle)].successors.clone();
        self.leaving_by_any(&exits)
    }

    /// As [`Self::of_exits`], for the exits behind a [`Meeting::BeforeExits`]. They are given only once.
    pub fn of_all_exits(&mut self, before: Node) -> Meetings {
        let exits = std::mem::take(&mut self.nodes[before].successors);
        self.leaving_by_any(&exits)
    }

    fn leaving_by_any(&mut self, exits: &[Node]) -> Meetings {
        let mut meetings = self.search(exits.iter().map(|&exit| (exit, Path::From(exit))).collect());
        meetings.extend(exits.iter().map(|&exit| self.nodes[exit].meeting));
        meetings
    }

    /// Follows paths in topological order until one is left. No two can meet at a node that one of them dominates,
    /// so each step goes straight to the dominance frontier.
    fn search(&mut self, mut arrivals: SmallVec<[(Node, Path); 4]>) -> Meetings {
        let pending = &mut self.pending;
        let mut meetings = Meetings::new();
        loop {
            for (node, path) in arrivals.drain(..) {
                let data = &mut self.nodes[node];
                match data.path {
                    None => {
                        data.path = Some(path);
                        pending.push(Reverse((data.position, node)));
                    }
                    Some(known) if known != path && known != Path::From(node) => {
                        data.path = Some(Path::From(node));
                        meetings.push(data.meeting);
                    }
                    Some(_) => {}
                }
            }
            let Some(Reverse((_, node))) = pending.pop() else { return meetings };
            let data = &mut self.nodes[node];
            if let Some(path) = data.path.take().filter(|_| !pending.is_empty()) {
                arrivals.extend(data.frontier.iter().map(|&next| (next, path)));
            }
        }
    }
}
