//! `loop-unroll`: repeats a loop's body, fully where the number of iterations is a small constant, and as
//! `#pragma unroll` asks.
//!
//! Copy `k` of `n` runs iterations `k`, `k + n` and so on, for all lanes alike, and keeps each test that is not known
//! to fail. There is no remainder loop, so a convergent operation runs with the lanes that it had. Unrolling fully is
//! the same, with a last copy that is known to leave.

use rustc_hash::FxHashSet;
use wavelens_analysis::{Address, Cycle, Cycles, DomTree, underlying_object};
use wavelens_ir::address_space::LOCAL;
use wavelens_ir::{BinaryOp, Block, CastOp, Function, InstId, Module, Op, Value};

use super::hints::{self, Request};
use super::is_in_reducible_nest;
use super::trips::{Counters, Exits, Trips};
use crate::duplicate::{self, Duplicate, Obstacle, Versions};
use crate::{PassContext, PassResult, edit, sccp};

/// The most that an unrolled loop may cost. These are the values of LLVM's `-amdgpu-unroll-threshold` and its kin.
const THRESHOLD: usize = 300;
/// Constant offsets into LDS let accesses merge.
const LDS_THRESHOLD: usize = 1000;
/// Constant indices take an array off the stack.
const STACK_THRESHOLD: usize = 2700;
const PRAGMA_THRESHOLD: usize = 16 * 1024;

const DIVISION_COST: usize = 4;
const CALL_COST: usize = 10;

const MOST_COPIES: usize = 1024;
/// Where lanes may leave earlier, each copy keeps a branch.
const MOST_COPIES_WITH_TESTS: usize = 8;
/// The most instructions that the pass adds to one function, before any of them fold.
const MOST_GROWTH: usize = 50_000;
/// A round unrolls one level of each nest. Unrolling an outer loop can make the counts of its inner loops constant.
const MOST_ROUNDS: usize = 8;

#[derive(Clone, Copy)]
enum Plan {
    Fully(Trips),
    Partly { copies: usize, trips: Option<Trips> },
}

struct Refusal {
    rule: &'static str,
    culprit: Option<InstId>,
    reason: String,
}

impl Refusal {
    fn new(rule: &'static str, reason: impl Into<String>) -> Self {
        Self { rule, culprit: None, reason: reason.into() }
    }
}

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    let id_limit = function.inst_id_limit() + MOST_GROWTH;
    let mut changed = false;
    let mut unrolled_partly = FxHashSet::default();
    for _ in 0..MOST_ROUNDS {
        let cycles = function.cycles();
        if cycles.is_empty() {
            break;
        }
        let dominators = function.dominators();
        let mut room = id_limit.saturating_sub(function.inst_id_limit());
        let mut plans = Vec::new();
        let mut refusals = Vec::new();
        let mut must_wait = FxHashSet::default();
        for cycle in cycles.iter() {
            if must_wait.contains(&cycle) || unrolled_partly.contains(&cycles.header(cycle)) {
                continue;
            }
            let candidate = Candidate { function, dominators: &dominators, cycles: &cycles, cycle };
            match candidate.plan(context.module, &mut room) {
                Ok(plan) => {
                    must_wait.extend(cycles.around(cycles.header(cycle)));
                    plans.push((cycle, plan));
                }
                Err(refusal) => refusals.push((cycle, refusal)),
            }
        }
        if plans.is_empty() {
            for (cycle, Refusal { rule, culprit, reason }) in refusals {
                let insts: Vec<InstId> = [landmark(function, &cycles, cycle)].into_iter().chain(culprit).collect();
                context.remarks.refused(rule, &insts, || format!("The loop is not unrolled: {reason}."));
            }
            break;
        }
        for &(cycle, plan) in &plans {
            if let Plan::Partly { .. } = plan {
                unrolled_partly.insert(cycles.header(cycle));
            }
            context.remarks.applied(plan.rule(), &[landmark(function, &cycles, cycle)], || {
                plan.describe(function, &cycles, cycle)
            });
        }
        let regions: Vec<Versions> =
            plans.into_iter().map(|(cycle, plan)| unroll(context.module, function, &cycles, cycle, plan)).collect();
        duplicate::repair_uses(context.module, function, &regions);
        sccp::run_quietly(function, context);
        changed = true;
    }
    Ok(changed)
}

/// The branch that a remark about a loop points at. That of a latch has the place of the `for` or `while`.
fn landmark(function: &Function, cycles: &Cycles, cycle: Cycle) -> InstId {
    edit::terminator(function, cycles.latches(function, cycle).next().expect("a loop has a latch"))
}

impl Plan {
    fn rule(self) -> &'static str {
        match self {
            Self::Fully(_) => "full",
            Self::Partly { .. } => "partial",
        }
    }

    fn copies(self) -> usize {
        match self {
            Self::Fully(trips) => trips.count,
            Self::Partly { copies, .. } => copies,
        }
    }

    fn describe(self, function: &Function, cycles: &Cycles, cycle: Cycle) -> String {
        match self {
            Self::Fully(trips) => {
                // The last pass through a test at the top is no iteration of the body.
                let header = cycles.header(cycle);
                let tests_first = trips.exiting == header && !function.successors(header).contains(&header);
                let iterations = edit::count(trips.count - usize::from(tests_first), "iteration");
                format!("The loop ends after at most {iterations}, and is unrolled fully.")
            }
            Self::Partly { copies, trips: Some(_) } => {
                format!("The body is repeated {copies} times, as the pragma asks. One copy tests the counter.")
            }
            Self::Partly { copies, trips: None } => format!(
                "The body is repeated {copies} times, as the pragma asks. Each copy keeps its test, so no remainder loop \
                 is needed."
            ),
        }
    }
}

struct Candidate<'a> {
    function: &'a Function,
    dominators: &'a DomTree,
    cycles: &'a Cycles,
    cycle: Cycle,
}

impl Candidate<'_> {
    fn insts(&self) -> impl Iterator<Item = InstId> + '_ {
        self.cycles.blocks(self.cycle).iter().flat_map(|&block| self.function.insts(block))
    }

    /// Takes what the copies need from `room`, which counts instructions.
    fn plan(&self, module: &mut Module, room: &mut usize) -> Result<Plan, Refusal> {
        let Self { function, dominators, cycles, cycle } = *self;
        let request = hints::request(module, function, cycles, cycle);
        if request == Request::Never {
            return Err(Refusal::new("disabled", "a pragma or a flag forbids it"));
        }
        if !is_in_reducible_nest(cycles, cycle) {
            return Err(Refusal::new("irreducible", "it, or a cycle around it, has more than one entry"));
        }
        // This also keeps the time for a deep nest from being quadratic.
        let longest = if request == Request::Nothing { STACK_THRESHOLD } else { PRAGMA_THRESHOLD };
        let length = self.insts().take(longest + 1).count();
        if length > longest {
            return Err(Refusal::new("too-large", format!("it has more than {longest} instructions")));
        }
        if let Some(Obstacle { rule, inst, reason }) = duplicate::find_obstacle(module, function, cycles.blocks(cycle))
        {
            return Err(Refusal { rule, culprit: Some(inst), reason: reason.into() });
        }

        let counters = Counters::find(module, function, cycles, cycle);
        let mut exits = Exits::find(function, dominators, cycles, cycle, &counters);
        if exits.is_empty() && !matches!(request, Request::Times(_)) {
            return Err(Refusal::new("unknown-count", "its number of iterations is not a known constant"));
        }
        let cost = self.insts().map(|inst| cost_of(module, function, &counters, inst)).sum::<usize>().max(1);
        let threshold = if request == Request::Nothing { self.threshold(module, &counters) } else { PRAGMA_THRESHOLD };
        let most = (threshold / cost).min(*room / length + 1).min(MOST_COPIES);
        let too_large = |why: &str| {
            Refusal::new(
                "too-large",
                format!("there is room for {most} iterations at a cost of {cost} each, and {why}"),
            )
        };
        let plan = match (counters.count_trips(module, function, &mut exits, most), request) {
            (trips, Request::Times(copies)) if trips.is_none_or(|trips| trips.count > copies) => {
                if copies > most {
                    return Err(too_large("the pragma asks for more"));
                }
                Plan::Partly { copies, trips: trips.filter(|trips| trips.is_exact) }
            }
            (None, _) => return Err(too_large("it may run more")),
            (Some(trips), Request::Nothing) if !trips.is_exact && trips.count > MOST_COPIES_WITH_TESTS => {
                return Err(Refusal::new("unknown-count", "only a bound on its number of iterations is known"));
            }
            (Some(trips), _) => {
                self.check_outer_loop(module, trips)?;
                Plan::Fully(trips)
            }
        };
        *room = room.saturating_sub((plan.copies() - 1) * length);
        Ok(plan)
    }

    /// If the last copy leaves the outer loop too, it no longer lies in it, and lanes from different iterations of the
    /// outer loop would run it together.
    fn check_outer_loop(&self, module: &Module, trips: Trips) -> Result<(), Refusal> {
        let left = self.cycles.left_between(trips.exiting, trips.exit).last().filter(|&left| left != self.cycle);
        let mut blocks = left.into_iter().flat_map(|left| self.cycles.blocks(left));
        match blocks.find_map(|&block| duplicate::first_convergent(module, self.function, block)) {
            Some(inst) => Err(Refusal {
                rule: "convergent",
                culprit: Some(inst),
                reason: "a convergent operation could fall out of the loop around it".into(),
            }),
            None => Ok(()),
        }
    }

    fn threshold(&self, module: &Module, counters: &Counters) -> usize {
        let function = self.function;
        let attributes = module.header(function).attributes.function;
        if module.has_attribute(attributes, "optsize") || module.has_attribute(attributes, "minsize") {
            return 0;
        }
        let for_access = |pointer: Value| {
            let terms = Address::of(module, function, pointer).terms;
            if !terms.iter().any(|(index, _)| counters.is_known(index.value)) {
                return THRESHOLD;
            }
            let object = underlying_object(module, function, pointer);
            if function.definition(object).is_some_and(|inst| matches!(inst.op, Op::Alloca { .. })) {
                STACK_THRESHOLD
            } else if is_in_lds(module, function, object) {
                LDS_THRESHOLD
            } else {
                THRESHOLD
            }
        };
        self.insts().filter_map(|inst| function[inst].pointer()).map(for_access).max().unwrap_or(THRESHOLD)
    }
}

fn is_in_lds(module: &Module, function: &Function, object: Value) -> bool {
    module.types.address_space(function.type_of(module, object)) == Some(LOCAL)
}

/// What is left of an instruction in one copy, once the counters are constants.
fn cost_of(module: &Module, function: &Function, counters: &Counters, id: InstId) -> usize {
    let inst = &function[id];
    let are_known = |operands: &[Value]| operands.iter().all(|&operand| counters.is_known(operand));
    match inst.op {
        _ if counters.is_known(id.into()) => 0,
        Op::Phi | Op::Freeze | Op::ExtractValue(_) | Op::InsertValue(_) => 0,
        Op::Cast(CastOp::Bitcast | CastOp::Trunc | CastOp::AddrSpaceCast) => 0,
        Op::Br | Op::Switch if are_known(inst.operands()) => 0,
        Op::GetElementPtr { .. } if are_known(&inst.operands()[1..]) => 0,
        Op::Binary(
            BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem | BinaryOp::FDiv | BinaryOp::FRem,
        ) => DIVISION_COST,
        Op::Call(_) if module.intrinsic(inst).is_none() => CALL_COST,
        _ => 1,
    }
}

fn unroll(module: &mut Module, function: &mut Function, cycles: &Cycles, cycle: Cycle, plan: Plan) -> Versions {
    let blocks = cycles.blocks(cycle).to_vec();
    let header = cycles.header(cycle);
    let latches = edit::distinct(&cycles.latches(function, cycle).collect::<Vec<_>>());
    let own_latches = hints::own_latches(function, cycles, cycle);
    for &latch in &own_latches {
        hints::set_node(module, function, latch, None);
    }
    let last_latch = latches.iter().copied().max_by_key(|&latch| cycles.position(latch)).expect("a loop has a latch");
    let after = function.next_block(last_latch);
    let mut copies = vec![Duplicate::default()];
    for _ in 1..plan.copies() {
        copies.push(Duplicate::new(function, &blocks, after));
    }
    chain(function, header, &latches, &copies);

    let last = &copies[copies.len() - 1];
    match plan {
        Plan::Fully(trips) => edit::keep_only_edge(module, function, last.block(trips.exiting), trips.exit),
        Plan::Partly { trips, .. } => {
            let node = hints::never_again(module);
            for &latch in &own_latches {
                hints::set_node(module, function, last.block(latch), Some(node));
            }
            if let Some(trips) = trips {
                drop_failing_tests(module, function, &copies, trips);
            }
        }
    }
    Versions { blocks, copies }
}

/// Leads the latches of each copy to the header of the next, and those of the last back to the first.
fn chain(function: &mut Function, header: Block, latches: &[Block], copies: &[Duplicate]) {
    let next_of = |index: usize| &copies[(index + 1) % copies.len()];
    for phi in function.phis(header).collect::<Vec<_>>() {
        let (around, from_outside): (Vec<_>, Vec<_>) =
            function[phi].incoming().partition(|(from, _)| latches.contains(from));
        for (index, copy) in copies.iter().enumerate() {
            let mut entries = if index + 1 == copies.len() { from_outside.clone() } else { Vec::new() };
            entries.extend(around.iter().map(|&(latch, value)| (copy.block(latch), copy.value(value))));
            edit::set_incoming(function, next_of(index).inst(phi), entries);
        }
    }
    for (index, copy) in copies.iter().enumerate() {
        for &latch in latches {
            edit::redirect(function, copy.block(latch), copy.block(header), next_of(index).block(header));
        }
    }
}

/// Only the copy that runs the last iteration can find the counter at its end.
fn drop_failing_tests(module: &Module, function: &mut Function, copies: &[Duplicate], trips: Trips) {
    let leaving = (trips.count - 1) % copies.len();
    for (_, copy) in copies.iter().enumerate().filter(|&(index, _)| index != leaving) {
        let block = copy.block(trips.exiting);
        let onward = function.successors(block).iter().copied().find(|&to| to != trips.exit);
        edit::keep_only_edge(module, function, block, onward.expect("a loop's test has a way that stays in it"));
    }
}
