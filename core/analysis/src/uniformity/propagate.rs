//! Spreads each source's scope to all that depends on it.
//!
//! The narrowest scope goes first, so every value, branch and cycle is handled once, with its final verdict.

use std::cell::OnceCell;
use std::collections::VecDeque;

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};
use wavelens_ir::{Block, Function, InstId, Module, Op, Type, Value};
use wavelens_model::Scope;

use super::joins::{Joins, Meeting};
use super::sources::{Rule, Source, Sources};
use super::{Cause, CycleVerdict, Split, Uniformity, Verdict, sharp};
use crate::Cycle;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reads {
    Operands,
    /// As `Operands`, but the result is never divergent.
    OneLane,
    /// Only what its proof needs.
    Proof,
}

struct Propagation<'a> {
    module: &'a Module,
    function: &'a Function,
    result: Uniformity,
    reads: Vec<Reads>,
    widest: Scope,
    /// No value is narrower than this.
    narrowest: Scope,
    /// The instructions whose proofs need a value.
    proof_users: FxHashMap<Value, Vec<InstId>>,
    /// By scope, the values whose users have not heard of it yet.
    pending: [VecDeque<Value>; 4],
    joins: Option<Joins>,
    /// By block, whether its phis have been narrowed.
    joined: Vec<bool>,
    frozen: OnceCell<FxHashSet<InstId>>,
    /// By cycle, each value of it that is read outside, with its reader.
    escapes: Option<Vec<Vec<(Value, InstId)>>>,
}

pub fn analyse(sources: &Sources) -> Uniformity {
    let Sources { module, function, .. } = *sources;
    let cycles = function.cycles();
    let widest = Verdict { scope: sources.widest, cause: Cause::Nothing };
    let result = Uniformity {
        insts: vec![widest; function.inst_id_limit()],
        params: vec![widest; function.params().len()],
        branches: vec![widest.scope; function.block_id_limit()],
        cycle_verdicts: vec![CycleVerdict::default(); cycles.iter().len()],
        proofs: if sources.sharp { sharp::prove(sources, cycles.order()) } else { FxHashMap::default() },
        cycles,
    };
    let mut propagation = Propagation {
        module,
        function,
        result,
        reads: vec![Reads::Operands; function.inst_id_limit()],
        widest: widest.scope,
        narrowest: if sources.is_single_lane() { Scope::Wave } else { Scope::Divergent },
        proof_users: FxHashMap::default(),
        pending: Default::default(),
        joins: None,
        joined: vec![false; function.block_id_limit()],
        frozen: OnceCell::new(),
        escapes: None,
    };
    propagation.pending[Scope::Divergent as usize].reserve(function.inst_id_limit());
    propagation.seed(sources);
    propagation.run();
    propagation.result
}

/// The instructions on which a `freeze` depends.
fn feeding_freeze(function: &Function) -> FxHashSet<InstId> {
    let mut pending: Vec<InstId> = function.all_insts().filter(|&inst| function[inst].op == Op::Freeze).collect();
    let mut found = FxHashSet::default();
    while let Some(inst) = pending.pop() {
        pending.extend(function[inst].operands().iter().filter_map(|it| it.inst()).filter(|&it| found.insert(it)));
    }
    found
}

impl Propagation<'_> {
    fn seed(&mut self, sources: &Sources) {
        for index in 0..self.function.params().len() {
            let (scope, source) = sources.parameter(index);
            self.start(Value::Param(index as u32), scope, source);
        }
        for inst in self.function.all_insts() {
            match sources.rule(inst) {
                // Only the sharp analysis proves more than the rules do.
                Rule::Operands if !sources.sharp => continue,
                Rule::Operands => {}
                Rule::AtMost(scope, source) => self.start(inst.into(), scope, source),
                Rule::FirstLane => self.reads[inst.index()] = Reads::OneLane,
                Rule::Proved(proof) => drop(self.result.proofs.insert(inst, proof)),
            }
            if let Some(proof) = self.result.proofs.get(&inst) {
                self.reads[inst.index()] = Reads::Proof;
                for &needed in &proof.needs {
                    self.proof_users.entry(needed).or_default().push(inst);
                }
                self.start(inst.into(), proof.scope, proof.reason);
            }
        }
    }

    fn start(&mut self, value: Value, scope: Scope, source: Source) {
        let (scope, source) =
            if scope > self.narrowest { (self.narrowest, Source::SingleLane) } else { (scope, source) };
        self.record(value, Verdict { scope: scope.max(self.widest), cause: Cause::Source(source) });
    }

    fn record(&mut self, value: Value, verdict: Verdict) {
        match value {
            Value::Inst(inst) => self.result.insts[inst.index()] = verdict,
            Value::Param(index) => self.result.params[index as usize] = verdict,
            Value::Const(_) => return,
        }
        if verdict.scope != self.widest {
            self.pending[verdict.scope as usize].push_back(value);
        }
    }

    fn narrow(&mut self, inst: InstId, mut scope: Scope, mut cause: Cause) {
        if scope.is_divergent() && self.reads[inst.index()] == Reads::OneLane {
            (scope, cause) = (Scope::Wave, Cause::Source(Source::FirstLane));
        }
        if scope > self.result.scope(inst) {
            self.record(inst.into(), Verdict { scope, cause });
        }
    }

    fn run(&mut self) {
        let function = self.function;
        for scope in [Scope::Divergent, Scope::Wave, Scope::Workgroup] {
            while let Some(value) = self.pending[scope as usize].pop_front() {
                if self.result.scope(value) != scope {
                    continue;
                }
                for &user in function.users(value) {
                    if self.reads[user.index()] != Reads::Proof {
                        self.narrow(user, scope, Cause::Operand(value));
                    }
                }
                if !self.proof_users.is_empty() {
                    for user in self.proof_users.remove(&value).unwrap_or_default() {
                        self.narrow(user, scope, Cause::Operand(value));
                    }
                }
                if let Some(inst) = value.inst().filter(|&inst| function[inst].op.is_terminator()) {
                    self.split(Split { branch: function.block_of(inst), scope });
                }
            }
        }
    }

    fn split(&mut self, split: Split) {
        self.result.branches[split.branch.index()] = split.scope;
        if self.function.successors(split.branch).len() < 2 || self.result.cycles.position(split.branch).is_none() {
            return;
        }
        let mut joins = self.joins.take().unwrap_or_else(|| Joins::new(self.function, &self.result.cycles));
        let mut meetings = joins.of_branch(self.function, split.branch);
        while let Some(meeting) = meetings.pop() {
            match meeting {
                Meeting::Leaving { cycle, target, several } => {
                    self.leave(cycle, split);
                    if several {
                        self.join(target, split);
                    }
                    meetings.extend(self.leave_for_any_header(cycle, target));
                }
                Meeting::BeforeExits(node) => meetings.extend(joins.of_all_exits(node)),
                Meeting::At(block) => match self.entered_apart(block, split.branch) {
                    Some(cycle) if self.result.cycle_entry(cycle).is_none() => {
                        self.assume_narrow(cycle, split);
                        meetings.extend(joins.of_exits(cycle));
                    }
                    Some(_) => {}
                    None => self.join(block, split),
                },
            }
        }
        self.joins = Some(joins);
    }

    fn join(&mut self, block: Block, split: Split) {
        if std::mem::replace(&mut self.joined[block.index()], true) {
            return;
        }
        let Self { module, function, .. } = *self;
        for phi in function.phis(block) {
            // An undefined input may be taken to equal the others.
            let is_choice = |value: &&Value| **value != phi.into() && !module.is_undef_or_poison(**value);
            let mut choices = function[phi].operands().iter().filter(is_choice);
            if choices.next().is_some_and(|first| choices.any(|other| other != first)) {
                self.narrow(phi, split.scope, Cause::Join(split.branch));
            } else if function[phi].operands().iter().any(|&value| module.is_undef_or_poison(value))
                && self.frozen.get_or_init(|| feeding_freeze(function)).contains(&phi)
            {
                // Once frozen, it is whatever each wave's scalar register held.
                self.narrow(phi, split.scope.min(Scope::Wave), Cause::Join(split.branch));
            }
        }
    }

    fn leave(&mut self, cycle: Cycle, split: Split) {
        if self.result.cycle_exit(cycle).is_some() {
            return;
        }
        self.result.cycle_verdicts[cycle.index()].exit = Some(split);
        let mut escapes = self.escapes.take().unwrap_or_else(|| self.find_escapes());
        for (value, user) in std::mem::take(&mut escapes[cycle.index()]) {
            if self.is_bound_to_iteration(value, user) {
                if split.scope > self.result.scope(user) {
                    self.record(user.into(), Verdict { scope: split.scope, cause: Cause::Temporal { value, cycle } });
                }
            } else if self.result.scope(value) < split.scope {
                self.narrow(user, split.scope, Cause::Temporal { value, cycle });
            }
        }
        self.escapes = Some(escapes);
    }

    /// Whether threads that left a cycle apart differ on `user`, whatever else is known of it: a call runs once for each
    /// instance of its token, and a scalar output of assembly is that of the thread's last iteration.
    fn is_bound_to_iteration(&self, value: Value, user: InstId) -> bool {
        let is_output = || self.result.proofs.get(&user).is_some_and(|proof| proof.reason == Source::ScalarRegister);
        self.function.type_of(self.module, value) == Type::TOKEN
            || matches!(self.function[user].op, Op::ExtractValue(_)) && is_output()
    }

    /// Another header for an irreducible cycle would nest other cycles in it, and a verdict must hold for any.
    fn leave_for_any_header(&self, inner: Cycle, target: Block) -> Vec<Meeting> {
        let cycles = &self.result.cycles;
        let Some(outer) = cycles.parent(inner).filter(|&it| !cycles.is_reducible(it) && cycles.contains(it, target))
        else {
            return Vec::new();
        };
        let header = cycles.header(inner);
        let mut meetings = Vec::new();
        // A thread that left may come back without passing the outer header, and meet one that stayed.
        if !cycles.is_reducible(inner) || !self.function.dominators().dominates(cycles.header(outer), header) {
            meetings.push(Meeting::At(header));
        }
        // With the inner cycle's header as its own, the outer one would count the inner one's iterations.
        if cycles.entries(outer).contains(&header) {
            meetings.push(Meeting::Leaving { cycle: outer, target, several: false });
        }
        meetings
    }

    fn find_escapes(&self) -> Vec<Vec<(Value, InstId)>> {
        let (function, cycles) = (self.function, &self.result.cycles);
        let mut escapes = vec![Vec::new(); cycles.iter().len()];
        for block in function.blocks() {
            let own_cycle = cycles.innermost(block);
            let is_elsewhere = |value: &Value| {
                let home = value.inst().filter(|&inst| function.has_inst(inst)).map(|inst| function.block_of(inst));
                home.and_then(|home| cycles.innermost(home)).is_some_and(|cycle| Some(cycle) != own_cycle)
            };
            for user in function.insts(block) {
                // Most instructions read nothing from another cycle.
                if self.reads[user.index()] != Reads::Proof && !function[user].operands().iter().any(is_elsewhere) {
                    continue;
                }
                let (read, others) = match self.reads[user.index()] {
                    Reads::Proof => (&self.result.proofs[&user].needs[..], function[user].operands()),
                    _ => (function[user].operands(), &[][..]),
                };
                let read = read.iter().chain(others.iter().filter(|&&value| self.is_bound_to_iteration(value, user)));
                for definition in read.filter_map(|value| value.inst()).filter(|&inst| function.has_inst(inst)) {
                    for cycle in cycles.left_between(function.block_of(definition), block) {
                        escapes[cycle.index()].push((definition.into(), user));
                    }
                }
            }
        }
        escapes
    }

    /// The outermost irreducible cycle in which threads that part at `branch` and meet at `join` would be converged
    /// for one choice of header and not for another: the "diverged entry" criterion.
    fn entered_apart(&self, join: Block, branch: Block) -> Option<Cycle> {
        let cycles = &self.result.cycles;
        let from_outside = cycles.left_between(join, branch).last().filter(|&cycle| !cycles.is_reducible(cycle));
        let common = cycles.around(join).find(|&cycle| cycles.contains(cycle, branch));
        let Some(common) = common.filter(|&cycle| !cycles.is_reducible(cycle)) else { return from_outside };
        let dominators = self.function.dominators();
        if dominators.strictly_dominates(branch, join) {
            return from_outside;
        }
        let outwards = std::iter::successors(Some(common), |&cycle| cycles.parent(cycle));
        outwards.take_while(|&cycle| !dominators.strictly_dominates(cycles.header(cycle), join)).last().or(from_outside)
    }

    fn assume_narrow(&mut self, cycle: Cycle, split: Split) {
        self.result.cycle_verdicts[cycle.index()].entry = Some(split);
        self.leave(cycle, split);
        let function = self.function;
        for block in self.result.cycles.blocks(cycle).to_vec() {
            for inst in function.insts(block).filter(|&inst| !function[inst].op.is_terminator()) {
                let holds_anyway =
                    self.result.proofs.get(&inst).is_some_and(|proof| proof.needs.iter().all(|it| it.is_const()));
                if !holds_anyway {
                    self.narrow(inst, split.scope, Cause::Irreducible(cycle));
                }
            }
        }
    }
}
