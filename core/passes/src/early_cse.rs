//! `early-cse`: reuses a value that a dominating instruction has computed, loaded or stored.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavelens_analysis::{Aliasing, Convergence, DomTree, Effects, Location, is_constant_memory};
use wavelens_ir::address_space::BUFFER_FAT_POINTER;
use wavelens_ir::{Access, Block, Function, InstId, Op, Type, Value};

use crate::{PassContext, PassResult, edit};

/// How many writes may lie between two reads before they are taken to differ.
pub const MOST_WRITES_CROSSED: usize = 48;

/// Metadata that says nothing about the value, so that one instruction's may stand for both.
const NEUTRAL_METADATA: &[&str] = &["dbg", "invariant.load"];

/// What must agree for two instructions to give the same result.
#[derive(PartialEq, Eq, Hash)]
struct Expression {
    op: Op,
    ty: Type,
    operands: SmallVec<[Value; 3]>,
}

/// A state of memory: the write that made it, and the state before that.
#[derive(Clone, Copy)]
enum Memory {
    Unknown,
    Written { by: InstId, before: usize },
}

struct Search<'a, 'c> {
    context: &'a mut PassContext<'c>,
    dominators: &'a DomTree,
    aliasing: Aliasing,
    convergence: Convergence,
    states: Vec<Memory>,
    /// In dominator-tree preorder, only the latest instruction for an expression can dominate what is still to come.
    latest: FxHashMap<Expression, (InstId, usize)>,
}

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    let dominators = function.dominators();
    Ok(reuse_values(function, context, &dominators, &|_, _| None))
}

/// `writes_before` gives what may write between a join and its immediate dominator, if that is known.
pub fn reuse_values(
    function: &mut Function,
    context: &mut PassContext,
    dominators: &DomTree,
    writes_before: &dyn Fn(&Function, Block) -> Option<Vec<InstId>>,
) -> bool {
    let (aliasing, convergence, states, mut latest): (_, _, _, FxHashMap<_, _>) = Default::default();
    latest.reserve(function.inst_id_limit());
    let mut search = Search { context, dominators, aliasing, convergence, states, latest };
    let mut state_after: SecondaryMap<Block, usize> = SecondaryMap::with_capacity(function.block_id_limit());
    let mut changed = false;
    for &block in dominators.preorder() {
        let mut state = match function.predecessors(block) {
            &[only] => state_after[only],
            _ => match dominators.idom(block).zip(writes_before(function, block)) {
                Some((top, writes)) => {
                    writes.into_iter().fold(state_after[top], |before, by| search.push(Memory::Written { by, before }))
                }
                None => search.push(Memory::Unknown),
            },
        };
        let mut next = function.first_inst(block);
        while let Some(inst) = next {
            next = function.next_inst(inst);
            changed |= search.visit(function, inst, &mut state);
        }
        state_after[block] = state;
    }
    changed
}

impl Search<'_, '_> {
    fn push(&mut self, memory: Memory) -> usize {
        self.states.push(memory);
        self.states.len() - 1
    }

    fn visit(&mut self, function: &mut Function, inst: InstId, state: &mut usize) -> bool {
        let effects = Effects::of(self.context.module, function, inst);
        if effects.writes() {
            *state = self.push(Memory::Written { by: inst, before: *state });
        }
        let Some(expression) = self.expression(function, inst, &effects) else { return false };
        let entry = self.latest.entry(expression).or_insert((inst, *state));
        let (earlier, earlier_state) = std::mem::replace(entry, (inst, *state));
        if earlier == inst
            || effects.writes()
            || !self.dominators.dominates(function.block_of(earlier), function.block_of(inst))
            || !self.may_merge(function, inst, earlier)
            || (effects.reads() || effects.convergent)
                && !self.reads_the_same(function, inst, *state, (earlier, earlier_state))
        {
            return false;
        }
        if let Some(expression) = self.expression(function, inst, &effects) {
            self.latest.insert(expression, (earlier, *state));
        }
        if let Op::Store(_) = function[earlier].op {
            self.context
                .remarks
                .applied("stored-value", &[inst, earlier], || "This loads what was just stored.".into());
            function.replace(inst, function[earlier].operand(0));
        } else {
            self.context
                .remarks
                .applied("same-value", &[inst, earlier], || "An earlier instruction has this result.".into());
            let (flags, metadata) = (function[inst].flags, function[inst].metadata.clone());
            let (kept, module) = (&mut function[earlier], &*self.context.module);
            kept.flags &= flags;
            kept.metadata.retain(|entry| metadata.contains(entry) || NEUTRAL_METADATA.contains(&module.text(entry.0)));
            function.replace(inst, earlier.into());
        }
        true
    }

    /// A store stands for the load that would read its value back.
    fn expression(&self, function: &Function, id: InstId, effects: &Effects) -> Option<Expression> {
        let inst = &function[id];
        let mut operands = SmallVec::<[Value; 3]>::from_slice(inst.operands());
        let mut ty = inst.ty;
        let is_reversed = operands.len() == 2 && operands[0] > operands[1];
        let module = &*self.context.module;
        let space_of = |pointer| module.types.address_space(function.type_of(module, pointer));
        let op = match &inst.op {
            Op::Load(access) if access.is_simple() => Op::Load(Access::default()),
            // Out of its buffer's range, a store is dropped and a load gives zero.
            Op::Store(_) if space_of(operands[1]) == Some(BUFFER_FAT_POINTER) => return None,
            Op::Store(access) if access.is_simple() => {
                ty = function.type_of(self.context.module, operands.remove(0));
                Op::Load(Access::default())
            }
            Op::Load(_) | Op::Phi | Op::Alloca { .. } => return None,
            _ if matches!(ty, Type::VOID | Type::TOKEN) || effects.has_side_effects() => return None,
            Op::Call(site) => Op::Call(Box::new(wavelens_ir::CallSite { tail: None, ..(**site).clone() })),
            Op::LandingPad { .. } | Op::Funclet(_) => return None,
            op if op.is_terminator() => return None,
            op => {
                let mirrored = match *op {
                    Op::Binary(op) if op.is_commutative() => Some(Op::Binary(op)),
                    Op::ICmp(predicate) => Some(Op::ICmp(predicate.swapped())),
                    Op::FCmp(predicate) => Some(Op::FCmp(predicate.swapped())),
                    _ => None,
                };
                mirrored.filter(|_| is_reversed).inspect(|_| operands.swap(0, 1)).unwrap_or_else(|| op.clone())
            }
        };
        Some(Expression { op, ty, operands })
    }

    fn may_merge(&mut self, function: &Function, inst: InstId, earlier: InstId) -> bool {
        let verdict = self.convergence.may_move(self.context.module, function, inst, function.block_of(earlier));
        if verdict.is_err() {
            self.context.remarks.refused("convergent", &[inst, earlier], || {
                "The same convergent operation ran in another block, but perhaps with other lanes.".into()
            });
        }
        verdict.is_ok()
    }

    fn reads_the_same(
        &mut self,
        function: &Function,
        inst: InstId,
        mut state: usize,
        earlier: (InstId, usize),
    ) -> bool {
        let module = &*self.context.module;
        if edit::is_marked(module, &function[inst], "invariant.load")
            || Location::of(module, function, inst)
                .is_some_and(|location| is_constant_memory(module, function, location))
        {
            return true;
        }
        // A call in between may switch lanes off, which a convergent operation would see.
        let is_convergent = Effects::of(module, function, inst).convergent;
        for _ in 0..MOST_WRITES_CROSSED {
            if state == earlier.1 {
                return true;
            }
            let Memory::Written { by, before } = self.states[state] else { break };
            if is_convergent && function[by].op.call_site().is_some()
                || self.aliasing.may_clobber(module, function, by, inst)
            {
                self.context.remarks.refused("clobbered", &[inst, earlier.0, by], || {
                    "The earlier result cannot be reused, since a write in between may change it.".into()
                });
                break;
            }
            state = before;
        }
        false
    }
}
