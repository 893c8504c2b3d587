//! What is known of each integer at each place: from how it is computed, and from the conditions on the way there.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use wavelens_analysis::{DomTree, KnownBits};
use wavelens_ir::{BinaryOp, Block, CastOp, Flags, Function, InstId, Intrinsic, Module, Op, Value};

use super::range::Range;

/// Only the latest conditions on a value are looked at.
const MOST_CONDITIONS: usize = 16;
/// How many parts of one `a && b && c` are taken in.
const MOST_TERMS: usize = 16;

/// It learns as the blocks are visited in reverse postorder, and speaks only of what has been visited.
pub struct Facts {
    pub dominators: Arc<DomTree>,
    defined: FxHashMap<InstId, Range>,
    /// Each holds in the blocks that its block dominates.
    conditions: FxHashMap<Value, Vec<(Block, Range)>>,
}

/// The width of a scalar integer that a [`Range`] can describe.
pub fn width(module: &Module, function: &Function, value: Value) -> Option<u32> {
    module.types.int_bits(function.type_of(module, value)).filter(|&bits| bits <= 64)
}

impl Facts {
    pub fn new(function: &Function) -> Self {
        Self { dominators: function.dominators(), defined: FxHashMap::default(), conditions: FxHashMap::default() }
    }

    pub fn range(&self, module: &Module, function: &Function, value: Value, at: Block) -> Option<Range> {
        let bits = width(module, function, value)?;
        if let Some(constant) = module.as_int(value) {
            return Some(Range::only(constant));
        }
        let defined = value.inst().and_then(|inst| self.defined.get(&inst)).copied().unwrap_or(Range::full(bits));
        let conditions = self.conditions.get(&value).into_iter().flatten().rev().take(MOST_CONDITIONS);
        let holding = conditions.filter(|&&(block, _)| self.dominators.dominates(block, at));
        Some(holding.fold(defined, |range, &(_, condition)| range.narrowed(condition)))
    }

    /// Takes in that a condition has this outcome from here on in `block`.
    pub fn assume(&mut self, module: &Module, function: &Function, condition: Value, outcome: bool, block: Block) {
        let mut pending = vec![condition];
        for _ in 0..MOST_TERMS {
            let Some(condition) = pending.pop() else { break };
            self.learn(condition, block, Range::only(-i128::from(outcome)));
            let Some(inst) = function.definition(condition) else { continue };
            let is_opposite = |value| module.as_uint(value) == Some((!outcome).into());
            match (&inst.op, inst.operands()) {
                (Op::Binary(BinaryOp::And), &[a, b]) if outcome => pending.extend([a, b]),
                (Op::Binary(BinaryOp::Or), &[a, b]) if !outcome => pending.extend([a, b]),
                (Op::Select, &[a, b, otherwise]) if outcome && is_opposite(otherwise) => pending.extend([a, b]),
                (Op::Select, &[a, otherwise, b]) if !outcome && is_opposite(otherwise) => pending.extend([a, b]),
                (&Op::ICmp(predicate), &[a, b]) => {
                    let predicate = if outcome { predicate } else { predicate.inverse() };
                    if let [Some(of_a), Some(of_b)] = [a, b].map(|value| self.range(module, function, value, block)) {
                        self.learn(a, block, of_a.given(predicate, of_b));
                        self.learn(b, block, of_b.given(predicate.swapped(), of_a));
                    }
                }
                _ => {}
            }
        }
    }

    fn learn(&mut self, value: Value, block: Block, range: Range) {
        if !value.is_const() {
            self.conditions.entry(value).or_default().push((block, range));
        }
    }

    pub fn define(&mut self, module: &Module, function: &Function, inst: InstId) {
        let Some(bits) = width(module, function, inst.into()) else { return };
        if let Some(range) = self.compute(module, function, inst, bits).filter(|it| it.is_within(Range::full(bits))) {
            self.defined.insert(inst, range);
        }
    }

    fn compute(&self, module: &Module, function: &Function, id: InstId, bits: u32) -> Option<Range> {
        let inst = &function[id];
        let operand = |index| self.range(module, function, inst.operand(index), function.block_of(id));
        match inst.op {
            Op::Binary(op) => {
                let unbounded = operand(0)?.binary(op, operand(1)?, bits)?;
                Some(if inst.flags.contains(Flags::NSW) { Range::full(bits).narrowed(unbounded) } else { unbounded })
            }
            Op::Cast(CastOp::ZExt) => Some(operand(0)?.unsigned(width(module, function, inst.operand(0))?)),
            Op::Cast(CastOp::SExt | CastOp::Trunc) => operand(0),
            Op::Select => Some(operand(1)?.union(operand(2)?)),
            Op::Phi => self.of_phi(module, function, id, bits),
            _ => match module.intrinsic(inst)? {
                Intrinsic::SMin => {
                    operand(0).zip(operand(1)).map(|(a, b)| Range::new(a.least.min(b.least), a.most.min(b.most)))
                }
                Intrinsic::SMax => {
                    operand(0).zip(operand(1)).map(|(a, b)| Range::new(a.least.max(b.least), a.most.max(b.most)))
                }
                Intrinsic::UMin => {
                    let most = operand(0)?.unsigned(bits).most.min(operand(1)?.unsigned(bits).most);
                    Some(Range::new(0, most))
                }
                Intrinsic::Ctpop | Intrinsic::Ctlz | Intrinsic::Cttz => Some(Range::new(0, bits.into())),
                _ => Some(Range::new(0, (1 << KnownBits::of(module, function, id.into()).active_bits()) - 1)),
            },
        }
    }

    /// A counter that only rises, and never wraps, stays at or above where it starts. Likewise one that only falls.
    fn of_phi(&self, module: &Module, function: &Function, phi: InstId, bits: u32) -> Option<Range> {
        let mut starts: Option<Range> = None;
        let mut steps = Vec::new();
        for (from, value) in function[phi].incoming() {
            match function.definition(value).map(|inst| (&inst.op, inst.flags, inst.operands())) {
                Some((&Op::Binary(op), flags, &[counter, by])) if counter == phi.into() => {
                    steps.push((op, flags.contains(Flags::NSW), self.range(module, function, by, from)?));
                }
                _ => {
                    let range = self.range(module, function, value, from)?;
                    starts = Some(starts.map_or(range, |starts| starts.union(range)));
                }
            }
        }
        let starts = starts?;
        let full = Range::full(bits);
        let reach = |(op, never_wraps, by): (BinaryOp, bool, Range)| match op {
            BinaryOp::Add if never_wraps && by.least >= 0 => Range::new(starts.least, full.most),
            BinaryOp::Add if never_wraps && by.most <= 0 => Range::new(full.least, starts.most),
            _ if !starts.is_non_negative() => full,
            BinaryOp::Shl if never_wraps => Range::new(starts.least, full.most),
            BinaryOp::LShr | BinaryOp::AShr | BinaryOp::UDiv => Range::new(0, starts.most),
            BinaryOp::SDiv if by.is_non_negative() => Range::new(0, starts.most),
            _ => full,
        };
        match steps[..] {
            [] => Some(starts),
            [step] => Some(reach(step)),
            _ => None,
        }
    }
}
