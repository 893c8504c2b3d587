//! Integers that change by the same amount in each iteration of a loop, and the code for their start and their step.
//!
//! A narrow integer may be wanted wider, as an index is. If none of its operations may overflow as signed, its sign
//! extension is the same arithmetic on its extended leaves. So the start is computed from those, and is right even where
//! the narrow value would be poison in the first iteration.

use wavelens_analysis::{Cycle, Cycles};
use wavelens_ir::{BinaryOp, Block, Builder, CastOp, Flags, Function, InstId, Module, Op, Type, Value};

/// How many operations deep a recurrence is followed.
const DEEPEST: u32 = 6;

/// A loop with one edge in and one back edge.
pub struct Loop<'a> {
    pub cycles: &'a Cycles,
    pub cycle: Cycle,
    pub header: Block,
    pub entering: Block,
    pub latch: Block,
}

pub enum Recurrence {
    Invariant(Value),
    /// A phi of the header, with its start and what is added to it.
    Counter {
        start: Value,
        step: Value,
    },
    /// A sum or a difference, or a product whose right factor is invariant, or a shift by a constant.
    Binary(BinaryOp, Box<[Recurrence; 2]>),
}

impl<'a> Loop<'a> {
    pub fn new(function: &Function, cycles: &'a Cycles, cycle: Cycle) -> Option<Self> {
        let header = cycles.header(cycle);
        let &[first, second] = function.predecessors(header) else { return None };
        let (entering, latch) = if cycles.contains(cycle, first) { (second, first) } else { (first, second) };
        let is_simple = !cycles.contains(cycle, entering)
            && cycles.position(entering).is_some()
            && [entering, latch]
                .iter()
                .all(|&block| function.terminator(block).is_some_and(|it| function[it].op == Op::Br))
            && super::is_in_reducible_nest(cycles, cycle);
        is_simple.then_some(Self { cycles, cycle, header, entering, latch })
    }

    pub fn holds(&self, function: &Function, inst: InstId) -> bool {
        self.cycles.contains(self.cycle, function.block_of(inst))
    }

    pub fn is_invariant(&self, function: &Function, value: Value) -> bool {
        value.inst().is_none_or(|inst| !self.holds(function, inst))
    }

    /// `value` as a recurrence in the type `wanted`, which is its own or a wider one.
    pub fn recurrence(&self, module: &Module, function: &Function, value: Value, wanted: Type) -> Option<Recurrence> {
        self.follow(module, function, value, wanted, 0).filter(Recurrence::has_counter)
    }

    fn follow(
        &self,
        module: &Module,
        function: &Function,
        value: Value,
        wanted: Type,
        depth: u32,
    ) -> Option<Recurrence> {
        let Some(id) = value.inst().filter(|&inst| self.holds(function, inst)) else {
            return (!module.is_undef_or_poison(value)).then_some(Recurrence::Invariant(value));
        };
        let inst = &function[id];
        let is_exact = |id: InstId| function[id].ty == wanted || function[id].flags.contains(Flags::NSW);
        let operand = |index| self.follow(module, function, inst.operand(index), wanted, depth + 1);
        match inst.op {
            _ if depth == DEEPEST || inst.ty == Type::I1 => None,
            Op::Cast(CastOp::SExt) => operand(0),
            Op::Cast(CastOp::ZExt) if inst.flags.contains(Flags::NNEG) => operand(0),
            Op::Phi if function.block_of(id) == self.header => {
                let start = inst.incoming_from(self.entering).filter(|&start| !module.is_undef_or_poison(start))?;
                let next = inst.incoming_from(self.latch)?.inst()?;
                let step = match (&function[next].op, function[next].operands()) {
                    (Op::Binary(BinaryOp::Add), &[own, step] | &[step, own]) if own == value => step,
                    _ => return None,
                };
                (is_exact(next) && self.is_invariant(function, step)).then_some(Recurrence::Counter { start, step })
            }
            Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl)) if is_exact(id) => {
                let mut operands = [operand(0)?, operand(1)?];
                if op == BinaryOp::Mul && matches!(operands[0], Recurrence::Invariant(_)) {
                    operands.reverse();
                }
                let is_linear = match (op, &operands[1]) {
                    (BinaryOp::Mul, factor) => matches!(factor, Recurrence::Invariant(_)),
                    (BinaryOp::Shl, &Recurrence::Invariant(amount)) => {
                        module.as_uint(amount).is_some_and(|amount| amount < module.types.bits(inst.ty).into())
                    }
                    (op, _) => op != BinaryOp::Shl,
                };
                is_linear.then(|| Recurrence::Binary(op, Box::new(operands)))
            }
            _ => None,
        }
    }
}

impl Recurrence {
    fn has_counter(&self) -> bool {
        match self {
            Self::Invariant(_) => false,
            Self::Counter { .. } => true,
            Self::Binary(_, operands) => operands.iter().any(Self::has_counter),
        }
    }

    /// Makes its first value and its step, in the type `ty`.
    pub fn expand(&self, builder: &mut Builder, ty: Type) -> [Value; 2] {
        match self {
            &Self::Invariant(value) => [extended(builder, value, ty), builder.module.zero(ty)],
            &Self::Counter { start, step } => [start, step].map(|value| extended(builder, value, ty)),
            Self::Binary(op, operands) => {
                let [left, left_step] = operands[0].expand(builder, ty);
                let [right, right_step] = operands[1].expand(builder, ty);
                let is_sum = matches!(op, BinaryOp::Add | BinaryOp::Sub);
                [
                    folded(builder, *op, left, right),
                    folded(builder, *op, left_step, if is_sum { right_step } else { right }),
                ]
            }
        }
    }
}

fn extended(builder: &mut Builder, value: Value, ty: Type) -> Value {
    match builder.module.as_int(value) {
        _ if builder.type_of(value) == ty => value,
        Some(number) => builder.module.int(ty, number),
        None => builder.cast(CastOp::SExt, value, ty),
    }
}

/// Most starts are 0 and most steps 1, which need no instruction.
fn folded(builder: &mut Builder, op: BinaryOp, left: Value, right: Value) -> Value {
    use BinaryOp::{Add, Mul, Shl, Sub};
    let ty = builder.type_of(left);
    let number = match (op, builder.module.as_int(left), builder.module.as_int(right)) {
        (Add, Some(left), Some(right)) => left.wrapping_add(right),
        (Sub, Some(left), Some(right)) => left.wrapping_sub(right),
        (Mul, Some(left), Some(right)) => left.wrapping_mul(right),
        (Shl, Some(left), Some(right)) => left.wrapping_shl(right as u32),
        (Mul | Shl, Some(0), _) => 0,
        (Add | Sub | Shl, _, Some(0)) | (Mul, _, Some(1)) => return left,
        (Add, Some(0), _) | (Mul, Some(1), _) => return right,
        _ => return builder.binary(op, left, right),
    };
    builder.module.int(ty, number)
}
