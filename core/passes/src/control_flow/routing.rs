//! Sends lanes to their next block by way of new blocks.
//!
//! A [`Stream`] is an edge whose far end is not yet decided, with the blocks that its lanes are bound for. Merging
//! streams makes a block whose phis remember where each lane is going and what it carries there; peeling a target off
//! a stream makes a branch on that memory. The structurizer and the passes that give cycles one entry and one exit
//! differ only in which streams they merge.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};
use wavelens_ir::{Block, Builder, ConstKind, Function, Inst, InstId, Module, Op, Position, Type, Value};

use crate::edit;

/// With more targets than this, values that only skip an arm get no phi, since the phis would grow quadratically.
const MOST_TARGETS_WITH_PHIS: usize = 4;

/// Each guard is a lane mask, in scalar registers, and needs a phi at every join on its way.
const MOST_TARGETS_WITH_GUARDS: usize = 6;

/// A hub with more targets than this lets them share its phis, which would otherwise grow quadratically.
pub const MOST_TARGETS_WITH_OWN_PHIS: usize = 16;

/// One value for each phi of a target.
type Cargo = SmallVec<[Value; 2]>;

/// Which lanes of a stream are bound for a target: those in which `condition` equals `when`.
#[derive(Clone, Copy, PartialEq)]
struct Guard {
    condition: Value,
    when: bool,
}

pub struct Target {
    pub block: Block,
    /// How many edges of the original function this stands for.
    pub edges: usize,
    /// Whether they are back edges. A latch branches on leaving, so their guards are kept that way round.
    is_back: bool,
    guard: Guard,
    cargo: Cargo,
}

pub struct Stream {
    pub from: Block,
    /// Which successor of `from` it is; `None` while the whole terminator is still to be chosen.
    slot: Option<usize>,
    /// The branch that parted these lanes.
    pub origin: InstId,
    pub targets: SmallVec<[Target; 1]>,
}

impl Stream {
    pub fn has_one_target(&self) -> bool {
        self.targets.len() == 1
    }

    /// Whether it can be given a branch without a new block.
    pub fn is_open(&self) -> bool {
        self.slot.is_none()
    }
}

/// What is to become of the phis of a target.
#[derive(Default)]
struct Ledger {
    cargo_from: FxHashMap<Block, Cargo>,
    departed: FxHashSet<Block>,
    arrived: Vec<(Block, Cargo)>,
}

pub struct Router<'a> {
    pub module: &'a mut Module,
    pub function: &'a mut Function,
    ledgers: IndexMap<Block, Ledger, FxBuildHasher>,
    /// Guards and their negations, made before it is known which are needed.
    tentative: Vec<InstId>,
    always: Guard,
    pub changed: bool,
}

impl<'a> Router<'a> {
    pub fn new(module: &'a mut Module, function: &'a mut Function) -> Self {
        let always = Guard { condition: module.boolean(true), when: true };
        Self { module, function, ledgers: IndexMap::default(), tentative: Vec::new(), always, changed: false }
    }

    /// Takes up one edge of the function.
    pub fn edge(&mut self, from: Block, slot: usize, is_back: bool) -> Stream {
        let block = self.function.successors(from)[slot];
        let function = &*self.function;
        let ledger = self.ledgers.entry(block).or_insert_with(|| {
            let mut ledger = Ledger::default();
            for (from, value) in function.phis(block).flat_map(|phi| function[phi].incoming()) {
                ledger.cargo_from.entry(from).or_default().push(value);
            }
            ledger
        });
        ledger.departed.insert(from);
        let cargo = ledger.cargo_from.remove(&from).unwrap_or_default();
        let target = Target { block, edges: 1, is_back, guard: self.always, cargo };
        Stream { from, slot: Some(slot), origin: edit::terminator(function, from), targets: smallvec![target] }
    }

    /// Makes one stream of the two edges of a conditional branch.
    pub fn fork(&self, mut stream: Stream, other: Stream) -> Stream {
        let condition = self.function[stream.origin].operand(0);
        stream.targets.extend(other.targets);
        for (target, slot) in stream.targets.iter_mut().zip([stream.slot, other.slot]) {
            target.guard = Guard { condition, when: slot == Some(0) };
        }
        Stream { slot: None, ..stream }
    }

    /// Ends a stream at its only target.
    pub fn connect(&mut self, mut stream: Stream) {
        let target = stream.targets.remove(0);
        self.point(&stream, target.block);
        self.arrive(stream.from, target);
    }

    /// Ends an open stream's block in a branch to one target, and returns the stream of the other lanes.
    pub fn peel(&mut self, mut stream: Stream, block: Block) -> Stream {
        let index = stream.targets.iter().position(|target| target.block == block).expect("a target of the stream");
        let target = stream.targets.remove(index);
        let condition = self.materialise(&stream, target.guard, !target.is_back);
        let rest = usize::from(!target.is_back);
        let mut successors = [block; 2];
        successors[rest] = stream.targets[0].block;
        self.end_block(&stream, &[condition], &successors);
        self.arrive(stream.from, target);
        Stream { slot: Some(rest), ..stream }
    }

    /// Joins streams in a new block, placed before `before`.
    pub fn merge(&mut self, streams: Vec<Stream>, name: &str, before: Option<Block>) -> Stream {
        self.join(streams, false, name, before)
    }

    /// As [`Self::merge`], for the rest of a peeled stream and all that has come of the lanes peeled off it.
    pub fn rejoin(&mut self, skipped: Stream, mut arm: Vec<Stream>, name: &str) -> Stream {
        arm.insert(0, skipped);
        self.join(arm, true, name, None)
    }

    /// Merges streams and at once parts them again by a chain of branches. Returns the first block of the chain.
    /// With many targets, that block ends in a switch instead.
    pub fn hub(&mut self, streams: Vec<Stream>, name: &str, before: Option<Block>) -> Block {
        let targets: Vec<Block> =
            streams.iter().flat_map(|stream| &stream.targets).map(|target| target.block).collect();
        if edit::distinct(&targets).len() > MOST_TARGETS_WITH_GUARDS {
            return self.numbered_hub(streams, name, before);
        }
        let mut stream = self.merge(streams, name, before);
        let hub = stream.from;
        while !stream.has_one_target() {
            if !stream.is_open() {
                stream = self.merge(vec![stream], name, before);
            }
            let first = stream.targets[0].block;
            stream = self.peel(stream, first);
        }
        self.connect(stream);
        hub
    }

    /// Each lane carries the number of its target, in place of one guard for each.
    fn numbered_hub(&mut self, streams: Vec<Stream>, name: &str, before: Option<Block>) -> Block {
        let streams = self.one_for_each_block(streams);
        let (hub, origin) = (self.function.add_block(Some(self.module.name(name)), before), streams[0].origin);
        let selector = Builder::at(self.module, self.function, Position::End(hub), Some(origin)).phi(Type::I32);
        self.function[selector].name = Some(self.module.name("target"));
        let mut targets: IndexSet<Block, FxBuildHasher> = IndexSet::default();
        for stream in &streams {
            let mut number = None;
            for target in &stream.targets {
                let own = self.module.int(Type::I32, targets.insert_full(target.block).0 as i128);
                number = Some(self.choose(stream, target, own, number));
            }
            number.into_iter().for_each(|number| self.function.add_incoming(selector, stream.from, number));
        }
        self.carry_through_hub(hub, &streams, &targets);
        streams.iter().for_each(|stream| self.point(stream, hub));
        let cases = (1..targets.len()).map(|number| self.module.int(Type::I32, number as i128));
        let operands: Vec<Value> = std::iter::once(selector.into()).chain(cases).collect();
        let switch = Inst::new(Op::Switch, Type::VOID, &operands).with_blocks(&targets.into_iter().collect::<Vec<_>>());
        Builder::at(self.module, self.function, Position::End(hub), Some(origin)).insert(switch);
        hub
    }

    /// `value` in the lanes of a stream that are bound for `target`, and `other`, if there is one, in the rest.
    fn choose(&mut self, stream: &Stream, target: &Target, value: Value, other: Option<Value>) -> Value {
        let Some(other) = other else { return value };
        let [if_true, if_false] = if target.guard.when { [value, other] } else { [other, value] };
        Builder::before(self.module, self.function, stream.origin).select(target.guard.condition, if_true, if_false)
    }

    /// Gives a numbered hub the phis that bring each target its values. A lane goes to one target, so the first phis of
    /// a type in all targets can be fed by one phi of the hub, the second ones by another, and so on.
    fn carry_through_hub(&mut self, hub: Block, streams: &[Stream], targets: &IndexSet<Block, FxBuildHasher>) {
        let shares = targets.len() > MOST_TARGETS_WITH_OWN_PHIS;
        // The phis of the hub, each with the first phi that it feeds; and by target, which of them feeds each phi.
        let mut carriers: IndexMap<(Option<Block>, Type, usize), InstId, FxBuildHasher> = IndexMap::default();
        let mut feeds: FxHashMap<Block, Vec<usize>> = FxHashMap::default();
        for &block in targets {
            let mut counts: FxHashMap<Type, usize> = FxHashMap::default();
            let feed = |phi: InstId| {
                let ty = self.function[phi].ty;
                let count = counts.entry(ty).or_default();
                *count += 1;
                let entry = carriers.entry(((!shares).then_some(block), ty, *count));
                let index = entry.index();
                entry.or_insert(phi);
                index
            };
            feeds.insert(block, self.function.phis(block).map(feed).collect());
        }
        let mut incoming: Vec<Vec<Option<Value>>> = vec![vec![None; streams.len()]; carriers.len()];
        for (index, stream) in streams.iter().enumerate() {
            for target in &stream.targets {
                for (&carrier, &value) in feeds[&target.block].iter().zip(&target.cargo) {
                    incoming[carrier][index] = Some(self.choose(stream, target, value, incoming[carrier][index]));
                }
            }
        }
        let merge = |(values, &phi): (Vec<_>, _)| self.merge_values(hub, streams, values.into_iter(), phi);
        let merged: Vec<Value> = incoming.into_iter().zip(carriers.values()).map(merge).collect();
        for block in targets {
            self.ledgers[block].arrived.push((hub, feeds[block].iter().map(|&carrier| merged[carrier]).collect()));
        }
    }

    fn join(&mut self, streams: Vec<Stream>, first_dominates: bool, name: &str, before: Option<Block>) -> Stream {
        let streams = self.one_for_each_block(streams);
        let block = self.function.add_block(Some(self.module.name(name)), before);
        let mut merged = Stream { from: block, slot: None, origin: streams[0].origin, targets: SmallVec::new() };
        let mut columns: IndexMap<Block, SmallVec<[Option<&Target>; 2]>, FxBuildHasher> = IndexMap::default();
        for (index, stream) in streams.iter().enumerate() {
            for target in &stream.targets {
                columns.entry(target.block).or_insert_with(|| smallvec![None; streams.len()])[index] = Some(target);
            }
        }
        for (&target, column) in &columns {
            let present = || column.iter().flatten();
            let sample = present().next().expect("a stream named the target");
            let only_skips = first_dominates && column[1..].iter().all(Option::is_none);
            let guard = if columns.len() == 1 {
                self.always
            } else if streams.len() == 1 || only_skips && !streams[0].has_one_target() {
                // It was already false in the lanes that took the arm.
                sample.guard
            } else {
                let leads_there = |other: &Target| {
                    other.block == target
                        || first_dominates && !other.is_back && self.function.successors(other.block).contains(&target)
                };
                // Lanes bound for a predecessor of the target will be told again when they leave that block, so until
                // then they may as well count as bound for the target.
                let is_sure = |stream: &Stream| stream.targets.iter().all(leads_there);
                let sure: SmallVec<[bool; 4]> = streams.iter().map(is_sure).collect();
                self.merge_guards(&merged, &streams, column, &sure, !sample.is_back)
            };
            let mut cargo = sample.cargo.clone();
            if !(only_skips && streams[0].targets.len() > MOST_TARGETS_WITH_PHIS) {
                let phis: SmallVec<[InstId; 4]> = self.function.phis(target).collect();
                for (index, phi) in phis.into_iter().enumerate() {
                    let values = column.iter().map(|target| target.map(|target| target.cargo[index]));
                    cargo[index] = self.merge_values(block, &streams, values, phi);
                }
            }
            let edges = present().map(|target| target.edges).sum();
            merged.targets.push(Target { block: target, edges, is_back: sample.is_back, guard, cargo });
        }
        for stream in &streams {
            self.point(stream, block);
        }
        merged
    }

    /// A phi cannot tell two edges from one block apart, so such a branch gives way to its condition.
    fn one_for_each_block(&self, streams: Vec<Stream>) -> Vec<Stream> {
        let mut by_block: IndexMap<Block, Option<Stream>, FxBuildHasher> = IndexMap::default();
        for stream in streams {
            let entry = by_block.entry(stream.from).or_default();
            *entry = Some(match entry.take() {
                Some(first) => self.fork(first, stream),
                None => stream,
            });
        }
        by_block.into_values().flatten().collect()
    }

    fn merge_guards(
        &mut self,
        merged: &Stream,
        streams: &[Stream],
        column: &[Option<&Target>],
        sure: &[bool],
        when: bool,
    ) -> Guard {
        if sure.iter().all(|&sure| sure) {
            return self.always;
        }
        let phi =
            Builder::at(self.module, self.function, Position::End(merged.from), Some(merged.origin)).phi(Type::I1);
        for ((stream, target), &sure) in streams.iter().zip(column).zip(sure) {
            let value = match target {
                Some(target) if !sure => self.materialise(stream, target.guard, when),
                _ => self.module.boolean(sure == when),
            };
            self.function.add_incoming(phi, stream.from, value);
        }
        let target = column.iter().flatten().next().and_then(|target| self.function.block_name(target.block));
        let verb = if when { "to" } else { "leave" };
        let name = target.map_or_else(|| verb.to_owned(), |name| [verb, self.module.text(name)].join("."));
        self.function[phi].name = Some(self.module.name(&name));
        self.tentative.push(phi);
        Guard { condition: phi.into(), when }
    }

    /// Lanes that are bound elsewhere carry poison, which keeps the value's register free on their path.
    fn merge_values(
        &mut self,
        block: Block,
        streams: &[Stream],
        values: impl Iterator<Item = Option<Value>>,
        origin: InstId,
    ) -> Value {
        let ty = self.function[origin].ty;
        let poison = self.module.poison(ty);
        let values: SmallVec<[Value; 4]> = values.map(|value| value.unwrap_or(poison)).collect();
        let sample = values.iter().copied().find(|&value| value != poison).unwrap_or(poison);
        if values.iter().all(|&value| value == sample || value == poison && sample.is_const()) {
            return sample;
        }
        let phi = Builder::at(self.module, self.function, Position::End(block), Some(origin)).phi(ty);
        edit::name_like(self.module, self.function, phi, origin.into(), ".flow");
        edit::set_incoming(self.function, phi, streams.iter().map(|stream| stream.from).zip(values));
        phi.into()
    }

    /// A value that equals `when` in the lanes that a guard picks, at the end of a stream's block.
    fn materialise(&mut self, stream: &Stream, guard: Guard, when: bool) -> Value {
        if guard.when == when {
            return guard.condition;
        }
        match self.module.as_const(guard.condition) {
            Some(&ConstKind::Int(bit)) => return self.module.boolean(bit == 0),
            Some(ConstKind::Undef | ConstKind::Poison) => return guard.condition,
            _ => {}
        }
        edit::negated(self.module, self.function, guard.condition).unwrap_or_else(|| {
            let position = self.function.terminator(stream.from).map_or(Position::End(stream.from), Position::Before);
            let origin = guard.condition.inst().unwrap_or(stream.origin);
            let inverse = Builder::at(self.module, self.function, position, Some(origin)).not(guard.condition);
            self.tentative.extend(inverse.inst());
            inverse
        })
    }

    fn point(&mut self, stream: &Stream, block: Block) {
        match stream.slot {
            None => self.end_block(stream, &[], &[block]),
            Some(slot) if self.function.successors(stream.from)[slot] != block => {
                self.function.set_block(edit::terminator(self.function, stream.from), slot, block);
                self.changed = true;
            }
            Some(_) => {}
        }
    }

    fn end_block(&mut self, stream: &Stream, condition: &[Value], successors: &[Block]) {
        let branch = self.function.terminator(stream.from).unwrap_or_else(|| {
            self.changed = true;
            Builder::at(self.module, self.function, Position::End(stream.from), Some(stream.origin)).jump(successors[0])
        });
        let old = &self.function[branch];
        if old.operands() != condition || old.blocks() != successors {
            self.tentative.extend(old.operands().first().and_then(|old| old.inst()).filter(|&old| {
                // A `not` that the new branch looks through.
                edit::negated(self.module, self.function, old.into()).is_some()
            }));
            edit::rewrite_branch(self.module, self.function, branch, condition, successors);
            self.changed = true;
        }
    }

    fn arrive(&mut self, from: Block, target: Target) {
        let ledger = &mut self.ledgers[&target.block];
        if !ledger.departed.remove(&from) {
            ledger.arrived.push((from, target.cargo));
        }
    }

    /// Rewrites the phis of the targets, once every stream has ended. Uses may be left undominated.
    pub fn finish(self) {
        let Self { module, function, ledgers, tentative, .. } = self;
        let mut rewritten = Vec::new();
        for (block, ledger) in ledgers.into_iter().filter(|(_, ledger)| !ledger.arrived.is_empty()) {
            for (index, phi) in function.phis(block).collect::<Vec<_>>().into_iter().enumerate() {
                let kept = function[phi].incoming().filter(|(from, _)| !ledger.departed.contains(from));
                let entries: Vec<_> =
                    kept.chain(ledger.arrived.iter().map(|(from, cargo)| (*from, cargo[index]))).collect();
                edit::set_incoming(function, phi, entries);
                rewritten.push(phi);
            }
        }
        for phi in rewritten {
            if let [value] = *function[phi].operands() {
                if let Some(merged) = value.inst().filter(|&merged| function[merged].origin == Some(phi)) {
                    function[merged].name = function[phi].name;
                }
                function.replace(phi, value);
            }
        }
        for &inst in &tentative {
            remove_unneeded(module, function, inst);
        }
        for inst in tentative {
            if function.has_inst(inst)
                && let Some(operand) = edit::negated(module, function, inst.into())
            {
                if function.users(operand).len() == 1 && edit::invert_in_place(module, function, operand) {
                    function.replace(inst, operand);
                } else if function[inst].name.is_none() {
                    edit::name_like(module, function, inst, operand, ".inv");
                }
            }
        }
    }
}

/// Deletes an unused guard, and the guards and negations that only it used. The user's own conditions stay.
fn remove_unneeded(module: &Module, function: &mut Function, inst: InstId) {
    let mut pending = vec![inst];
    while let Some(inst) = pending.pop() {
        if function.has_inst(inst) && function.users(inst).is_empty() {
            let is_glue = |&operand: &InstId| {
                function[operand].is_phi() || edit::negated(module, function, operand.into()).is_some()
            };
            pending.extend(function[inst].operands().iter().filter_map(|operand| operand.inst()).filter(is_glue));
            function.remove(inst);
        }
    }
}
