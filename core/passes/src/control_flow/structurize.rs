//! `structurizecfg`: nests control flow so that a wave can run it under an exec mask.
//!
//! One sweep visits each block once, as soon as all its edges have arrived. Lanes that part at a divergent branch
//! either take an *arm* or skip it. The arm gets every block that only its lanes can reach; what leaves it rejoins the
//! skipping lanes, in a `Flow` block if they are still bound for different places. A loop whose lanes may leave
//! separately gets one latch, which is its only way out. No block is copied, and each runs once an iteration with all
//! the lanes that reach it, so convergent operations keep their sets of lanes.
//!
//! For code generation, a uniform branch is just two edges, wherever it stands, and needs no `Flow` block.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavelens_analysis::{Cycle, Cycles};
use wavelens_ir::{Block, Builder, Function, Position};
use wavelens_model::Diagnostic;

use super::routing::{Router, Stream};
use super::{LEFT_UNIFORM, has_choice, reduce_to_branches, tokens, uniformity};
use crate::{PassContext, PassResult, Remarks, edit, ssa};

const FLOW: &str = "Flow";

/// Each open arm keeps a lane mask in SGPRs. Below this many constructs, an arm ends before another starts in it, so a
/// long ladder of early exits becomes a sequence and not a nest.
const DEEPEST_NEST: usize = 32;
/// An arm ends early only if its lanes are bound for this few blocks, since each takes a mask too.
const MOST_TARGETS_OF_AN_EARLY_END: usize = 6;

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    let mut changed = false;
    if !function.blocks().any(|block| has_choice(function, block)) {
        return Ok(changed);
    }
    changed |= reduce_to_branches(function, context)?;
    let mut is_uniform: SecondaryMap<Block, bool> = SecondaryMap::new();
    let branches: Vec<Block> = function.blocks().filter(|&block| has_choice(function, block)).collect();
    if context.for_codegen {
        let uniformity = uniformity(function, context);
        for &block in &branches {
            is_uniform[block] = !uniformity.has_divergent_terminator(block);
            changed |= mark(function, context, block, false);
        }
    }
    let mut cycles = function.cycles();
    if let Some(cycle) = cycles.iter().find(|&cycle| !cycles.is_reducible(cycle)) {
        let message = "a cycle with several entries cannot be structured without the pass `fix-irreducible`";
        return Err(Diagnostic::error(message).at(function[edit::terminator(function, cycles.header(cycle))].span));
    }

    let mut restructured = false;
    if branches.iter().any(|&block| !is_uniform[block]) {
        if keep_exits_out_of_loops(function, context, &cycles) {
            (cycles, changed) = (function.cycles(), true);
        }
        let nodes = describe_blocks(function, &cycles, &is_uniform);
        let router = Router::new(context.module, function);
        let mut sweep = Sweep { router, remarks: &mut context.remarks, nodes, frames: Vec::new(), order: Vec::new() };
        sweep.run()?;
        let Sweep { router, order, .. } = sweep;
        restructured = router.changed;
        router.finish();
        if restructured {
            ssa::repair_dominance(context.module, function)?;
            order.iter().for_each(|&block| edit::merge_twin_phis(function, block));
        }
        if !function.blocks().eq(order.iter().copied()) {
            order.into_iter().for_each(|block| function.place_block(block, None));
            changed = true;
        }
    }
    for block in branches {
        if is_uniform[block] && has_choice(function, block) {
            context.remarks.refused("uniform-branch", &[edit::terminator(function, block)], || {
                "Every lane goes the same way, so the branch stays as it is.".into()
            });
            mark(function, context, block, restructured);
        }
    }
    Ok(changed || restructured)
}

fn mark(function: &mut Function, context: &mut PassContext, block: Block, on: bool) -> bool {
    let branch = edit::terminator(function, block);
    edit::set_mark(context.module, &mut function[branch], LEFT_UNIFORM, on)
}

/// A block that a token draws into a loop must not take the function's exit with it.
fn keep_exits_out_of_loops(function: &mut Function, context: &mut PassContext, cycles: &Cycles) -> bool {
    let mut exits: Vec<Block> = tokens::extended_loops(function, cycles).into_keys().collect();
    exits.retain(|&block| function.successors(block).is_empty());
    for &block in &exits {
        let exit = edit::terminator(function, block);
        let tail = edit::split_block(context.module, function, exit, "leave");
        Builder::at(context.module, function, Position::End(block), Some(exit)).jump(tail);
    }
    !exits.is_empty()
}

/// The greatest goes first. Depth in the dominator tree keeps what a block dominates together.
type Priority = (u32, bool, Reverse<usize>);

/// What the sweep knows of a block of the original function.
#[derive(Clone, Default)]
struct Node {
    /// Its incoming edges, back edges apart.
    edges: usize,
    /// The loop in whose body it is visited; for a header, the one around its own.
    home: Option<Cycle>,
    heads: Option<Cycle>,
    is_uniform: bool,
    priority: Priority,
    visited: bool,
}

fn describe_blocks(
    function: &Function,
    cycles: &Cycles,
    is_uniform: &SecondaryMap<Block, bool>,
) -> SecondaryMap<Block, Node> {
    let dominators = function.dominators();
    let mut nodes: SecondaryMap<Block, Node> = SecondaryMap::with_capacity(function.block_id_limit());
    for (index, block) in function.blocks().enumerate() {
        let heads = cycles.headed_by(block);
        let is_forward = |from: &&Block| !heads.is_some_and(|cycle| cycles.contains(cycle, **from));
        // Taking the true side first spares inverting the condition.
        let is_true_side =
            dominators.idom(block).is_some_and(|above| !is_uniform[above] && function.successors(above)[0] == block);
        nodes[block] = Node {
            edges: function.predecessors(block).iter().filter(is_forward).count(),
            home: heads.map_or(cycles.innermost(block), |cycle| cycles.parent(cycle)),
            heads,
            is_uniform: is_uniform[block],
            priority: (dominators.depth(block), is_true_side, Reverse(index)),
            visited: false,
        };
    }
    for (block, cycle) in tokens::extended_loops(function, cycles) {
        nodes[block].home = Some(cycle);
    }
    nodes
}

enum Construct {
    Function,
    Arm { skipped: Stream },
    Loop { header: Block },
}

/// An open construct, and the streams that are under way in it.
struct Frame {
    construct: Construct,
    cycle: Option<Cycle>,
    streams: Vec<Option<Stream>>,
    arrivals: FxHashMap<Block, Arrivals>,
    /// May hold blocks twice, and blocks that have since lost a stream to an arm.
    ready: BinaryHeap<(Priority, Block)>,
}

#[derive(Default)]
struct Arrivals {
    edges: usize,
    streams: SmallVec<[usize; 2]>,
}

struct Sweep<'a> {
    router: Router<'a>,
    remarks: &'a mut Remarks,
    nodes: SecondaryMap<Block, Node>,
    frames: Vec<Frame>,
    /// The new layout, in which the wave falls through into each arm.
    order: Vec<Block>,
}

impl Sweep<'_> {
    fn run(&mut self) -> Result<(), Diagnostic> {
        let budget = ssa::PhiBudget::new(self.router.function);
        self.open(Construct::Function, None);
        self.visit(self.router.function.entry());
        while let Some(frame) = self.frames.last_mut() {
            match frame.ready.pop() {
                Some((_, block))
                    if frame.arrivals.get(&block).is_some_and(|so_far| so_far.edges == self.nodes[block].edges) =>
                {
                    if self.would_nest_too_deep(block) {
                        self.close();
                    } else {
                        self.deliver(block);
                        self.visit(block);
                    }
                }
                Some(_) => {}
                None => self.close(),
            }
            budget.check(self.router.function)?;
        }
        Ok(())
    }

    /// Whether a block that is ready would start an arm, in an arm that had better end first.
    fn would_nest_too_deep(&self, block: Block) -> bool {
        let Some(frame @ Frame { construct: Construct::Arm { skipped }, .. }) = self.frames.last() else {
            return false;
        };
        let mut streams = frame.arrivals[&block].streams.iter().filter_map(|&index| frame.streams[index].as_ref());
        self.frames.len() > DEEPEST_NEST
            && frame.arrivals.len() + skipped.targets.len() <= MOST_TARGETS_OF_AN_EARLY_END
            && !streams.all(Stream::has_one_target)
    }

    fn open(&mut self, construct: Construct, cycle: Option<Cycle>) {
        let (streams, arrivals, ready) = Default::default();
        self.frames.push(Frame { construct, cycle, streams, arrivals, ready });
    }

    fn add(&mut self, stream: Stream) {
        let frame = self.frames.last_mut().expect("the function's frame is open");
        for target in &stream.targets {
            let (node, arrivals) = (&self.nodes[target.block], frame.arrivals.entry(target.block).or_default());
            arrivals.edges += target.edges;
            arrivals.streams.push(frame.streams.len());
            if arrivals.edges == node.edges && node.home == frame.cycle && !node.visited {
                frame.ready.push((node.priority, target.block));
            }
        }
        frame.streams.push(Some(stream));
    }

    /// Takes up the edges of a block that its lanes have reached.
    fn visit(&mut self, block: Block) {
        self.order.push(block);
        self.nodes[block].visited = true;
        if let Some(cycle) = self.nodes[block].heads {
            self.open(Construct::Loop { header: block }, Some(cycle));
        }
        let mut edge = |slot| {
            let is_back = self.nodes[*self.router.function.successors(block).get(slot)?].visited;
            Some(self.router.edge(block, slot, is_back))
        };
        let Some(taken) = edge(0) else { return };
        match edge(1) {
            None => self.add(taken),
            Some(other) if self.nodes[block].is_uniform => {
                self.add(taken);
                self.add(other);
            }
            Some(other) => self.add(self.router.fork(taken, other)),
        }
    }

    /// Ends the edges to a block. If they share a stream with lanes bound elsewhere, the block starts an arm.
    fn deliver(&mut self, block: Block) {
        let frame = self.frames.last_mut().expect("the function's frame is open");
        let indices = frame.arrivals.remove(&block).unwrap_or_default().streams;
        let streams: Vec<Stream> = indices.into_iter().filter_map(|index| frame.streams[index].take()).collect();
        for target in streams.iter().flat_map(|stream| &stream.targets) {
            if let Some(arrivals) = frame.arrivals.get_mut(&target.block) {
                arrivals.edges -= target.edges;
            }
        }
        if streams.iter().all(Stream::has_one_target) {
            return streams.into_iter().for_each(|stream| self.router.connect(stream));
        }
        let cycle = frame.cycle;
        let stream = self.gather(streams);
        let skipped = self.router.peel(stream, block);
        self.open(Construct::Arm { skipped }, cycle);
    }

    /// One stream that can still be given a branch.
    fn gather(&mut self, mut streams: Vec<Stream>) -> Stream {
        if streams.len() == 1 && streams[0].is_open() {
            return streams.remove(0);
        }
        let merged = self.router.merge(streams, FLOW, None);
        self.order.push(merged.from);
        self.remarks.applied("gather", &[merged.origin], || {
            "Lanes from this branch share their way with others, so a Flow block gathers them first.".into()
        });
        merged
    }

    fn close(&mut self) {
        let Some(frame) = self.frames.pop() else { return };
        let streams: Vec<Stream> = frame.streams.into_iter().flatten().collect();
        match frame.construct {
            Construct::Function => {}
            Construct::Arm { skipped } => self.close_arm(skipped, streams, frame.cycle),
            Construct::Loop { header } => self.close_loop(header, streams),
        }
    }

    fn close_arm(&mut self, skipped: Stream, streams: Vec<Stream>, cycle: Option<Cycle>) {
        let all = || std::iter::once(&skipped).chain(&streams);
        let join = skipped.targets[0].block;
        let node = &self.nodes[join];
        let rejoins_by_itself = all().all(|stream| stream.has_one_target() && stream.targets[0].block == join)
            && all().map(|stream| stream.targets[0].edges).sum::<usize>() == node.edges
            && node.home == cycle
            && node.heads.is_none();
        if rejoins_by_itself || streams.is_empty() {
            if self.router.function.terminator(skipped.from) == Some(skipped.origin) {
                self.remarks.note("nested", &[skipped.origin], || {
                    "The lanes rejoin at one of the branch's own targets, so it needs no Flow block.".into()
                });
            }
            self.add(skipped);
            return streams.into_iter().for_each(|stream| self.add(stream));
        }
        let merged = self.router.rejoin(skipped, streams, FLOW);
        self.order.push(merged.from);
        self.remarks.applied("rejoin", &[merged.origin], || match merged.targets.len() {
            1 => "The lanes that part here rejoin in a Flow block before they meet others.".into(),
            ways => {
                format!("The lanes that part here rejoin in a Flow block, still bound for {ways} different blocks.")
            }
        });
        self.add(merged);
    }

    fn close_loop(&mut self, header: Block, streams: Vec<Stream>) {
        // Each stream here carries all the lanes of the loop, so with one target each they all leave together.
        if streams.iter().all(Stream::has_one_target) {
            for stream in streams {
                if stream.targets[0].block == header { self.router.connect(stream) } else { self.add(stream) }
            }
            return;
        }
        let latch = self.gather(streams);
        self.remarks.applied("latch", &[latch.origin], || {
            "Lanes may leave this loop in different iterations, so one branch ends each iteration: true leaves.".into()
        });
        let leaving = self.router.peel(latch, header);
        self.add(leaving);
    }
}
