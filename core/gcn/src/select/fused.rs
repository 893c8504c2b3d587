//! Patterns in which one vector instruction does the work of several integer operations.

use smallvec::smallvec;

use super::operands::{Source, sources};
use super::{Dwords, Selector};
use crate::isa::Op::{self, *};
use crate::isa::{Type, constant_bus_limit, is_inline_constant};
use crate::lir::IntOp::{self, *};
use crate::lir::{Node, Opcode, Ty};
use crate::mir::Operand;

/// `outer(inner(a, b), c)` as an instruction on `a`, `b` and `c`.
const THREE_OPERANDS: [(IntOp, IntOp, Op); 12] = [
    (Add, Shl, v_lshl_add_u32),
    (Add, Add, v_add3_u32),
    (Add, Xor, v_xad_u32),
    (Shl, Add, v_add_lshl_u32),
    (Or, Shl, v_lshl_or_b32),
    (Or, And, v_and_or_b32),
    (Or, Or, v_or3_b32),
    (Xor, Xor, v_xor3_b32),
    (SMin, SMin, v_min3_i32),
    (SMax, SMax, v_max3_i32),
    (UMin, UMin, v_min3_u32),
    (UMax, UMax, v_max3_u32),
];

/// Takes the outer operation, the operand to look into, and the other one.
type Pattern<S> = fn(&mut S, IntOp, Node, Node) -> Option<Dwords>;

impl Selector<'_> {
    pub(super) fn fused(&mut self, node: Node, op: IntOp) -> Option<Dwords> {
        if let Some((value, offset, width, signed)) = self.bit_field(node) {
            let op = if signed { v_bfe_i32 } else { v_bfe_u32 };
            self.rule("bit-field", op, "a shift and an extension cut out one field");
            return Some(self.emit(op, sources![value, offset, width]));
        }
        let [a, b] = self.graph[node].args[..] else { return None };
        let orders = &[(a, b), (b, a)][..if matches!(op, Sub | Shl | LShr | AShr | Pack) { 1 } else { 2 }];
        let narrow = self.graph[node].ty == Ty::B32;
        let patterns: &[Pattern<Self>] = match op {
            Add if narrow => &[Self::multiply_add, Self::count_add, Self::add_condition, Self::three_operands],
            Add => &[Self::wide_multiply_add],
            Sub if narrow => &[Self::add_condition],
            Xor => &[Self::xnor, Self::bit_select, Self::three_operands],
            Or => &[Self::bit_select, Self::rotate, Self::three_operands],
            SMin | SMax | UMin | UMax => &[Self::median, Self::three_operands],
            Shl if narrow => &[Self::three_operands],
            _ => &[],
        };
        patterns.iter().find_map(|pattern| orders.iter().find_map(|&(inner, other)| pattern(self, op, inner, other)))
    }

    /// The operands of a node that is `op` and would go away.
    fn absorbed(&self, node: Node, op: IntOp) -> Option<(Node, Node)> {
        self.graph.binary(node, op).filter(|_| self.can_absorb(node))
    }

    /// Whether an instruction can read these without a copy to a VGPR.
    pub(super) fn fits_bus(&self, op: Op, operands: &[Node]) -> bool {
        let is_free = |&&node: &&Node| {
            !self.is_scalar(node) || self.graph.constant(node).is_some_and(|bits| is_inline_constant(bits, Type::B32))
        };
        operands.len() - operands.iter().filter(is_free).count() <= constant_bus_limit(op, self.subtarget, self.options)
    }

    /// The source, offset, width and signedness of a field that a shift and an extension cut out.
    pub(super) fn bit_field(&self, node: Node) -> Option<(Node, u64, u64, bool)> {
        let (graph, data) = (self.graph, &self.graph[node]);
        let inner = data.args[0];
        if data.ty != Ty::B32 || !self.can_absorb(inner) || self.is_scalar(inner) != self.is_scalar(node) {
            return None;
        }
        let constant = data.args.get(1).and_then(|&second| graph.constant(second));
        let shifted_right = || graph.with_constant(inner, LShr).or(graph.with_constant(inner, AShr));
        let ((value, offset), width, signed) = match (data.op, constant) {
            (Opcode::Int(And), Some(mask)) if (mask + 1).is_power_of_two() => {
                (shifted_right()?, mask.count_ones().into(), false)
            }
            (Opcode::Int(SignExtend(width)), _) => (shifted_right()?, width.into(), true),
            (Opcode::Int(op @ (LShr | AShr)), Some(right)) => {
                let (value, left) = graph.with_constant(inner, Shl)?;
                ((value, right.checked_sub(left)?), 32 - right, op == AShr)
            }
            _ => return None,
        };
        (offset + width <= 32 && width < 32).then_some((value, offset, width, signed))
    }

    fn three_operands(&mut self, outer: IntOp, inner: Node, c: Node) -> Option<Dwords> {
        let rows = THREE_OPERANDS.iter().filter(|row| row.0 == outer);
        let (op, (a, b)) = rows.into_iter().find_map(|&(_, op, fused)| Some((fused, self.absorbed(inner, op)?)))?;
        // Uniform work is better left to the scalar unit, but llc lets v_xor3_b32 take it.
        let leaves_scalar_unit = self.is_scalar(inner) && (op != v_xor3_b32 || self.graph[inner].ty != Ty::B32);
        let is_wide_shift = self.graph[b].ty != self.graph[inner].ty;
        if leaves_scalar_unit || is_wide_shift || !self.has(op) || !self.fits_bus(op, &[a, b, c]) {
            return None;
        }
        self.rule("three-operands", op, "two operations are one instruction, as nothing else uses the first");
        Some(self.each_dword(op, &[a, b, c]))
    }

    fn xnor(&mut self, _: IntOp, inner: Node, other: Node) -> Option<Dwords> {
        let (a, b) = self.absorbed(inner, Xor).filter(|_| self.has(v_xnor_b32))?;
        let all_ones = |node: Node| self.graph.constant(node) == Some(self.graph[node].ty.mask());
        let operands = if all_ones(other) { [a, b] } else { [a, Some(other).filter(|_| all_ones(b))?] };
        self.rule("vector-xnor", v_xnor_b32, "with dl-insts the vector unit inverts an xor for free");
        Some(self.each_dword(v_xnor_b32, &operands))
    }

    /// `(m & a) | (!m & b)`, or `((a ^ b) & m) ^ b`.
    fn bit_select(&mut self, outer: IntOp, inner: Node, other: Node) -> Option<Dwords> {
        let (graph, (x, y)) = (self.graph, self.absorbed(inner, And).filter(|_| !self.is_scalar(inner))?);
        let either_way = |(a, b)| [(a, b), (b, a)].into_iter();
        let operands = either_way((x, y)).find_map(|(mask, value)| match outer {
            Xor => either_way(self.absorbed(value, Xor)?).find(|&(_, b)| b == other).map(|(a, b)| [mask, a, b]),
            _ => {
                let complements = |opposite| {
                    let constants = graph.constant(mask).zip(graph.constant(opposite));
                    graph.inverted(opposite) == Some(mask)
                        || constants.is_some_and(|(a, b)| a ^ b == graph[mask].ty.mask())
                };
                either_way(self.absorbed(other, And)?)
                    .find(|&(opposite, _)| complements(opposite))
                    .map(|(_, b)| [mask, value, b])
            }
        })?;
        self.rule("bit-select", v_bfi_b32, "a mask chooses between two values bit by bit");
        Some(self.each_dword(v_bfi_b32, &operands))
    }

    fn rotate(&mut self, _: IntOp, left: Node, right: Node) -> Option<Dwords> {
        let ((high, up), (low, down)) = (self.graph.with_constant(left, Shl)?, self.graph.with_constant(right, LShr)?);
        (self.graph[left].ty == Ty::B32 && up + down == 32).then(|| {
            self.rule("funnel-shift", v_alignbit_b32, "two opposite shifts make one shift of a pair");
            self.emit(v_alignbit_b32, sources![high, low, down])
        })
    }

    fn median(&mut self, outer: IntOp, inner: Node, limit: Node) -> Option<Dwords> {
        let (opposite, op) = match outer {
            SMin => (SMax, v_med3_i32),
            SMax => (SMin, v_med3_i32),
            UMin => (UMax, v_med3_u32),
            _ => (UMin, v_med3_u32),
        };
        let (value, other_limit) = self.absorbed(inner, opposite)?;
        let limits = if matches!(outer, SMin | UMin) { [other_limit, limit] } else { [limit, other_limit] };
        let [low, high] = limits
            .map(|limit| self.graph.constant(limit).map(|bits| if op == v_med3_i32 { bits ^ 1 << 31 } else { bits }));
        (low? <= high?).then(|| {
            self.rule("clamp", op, "a value clamped between two constants is the median of the three");
            self.emit(op, sources![value, limits[0], limits[1]])
        })
    }

    fn multiply_add(&mut self, _: IntOp, product: Node, addend: Node) -> Option<Dwords> {
        let data = &self.graph[product];
        let [a, b] = data.args[..] else { return None };
        if !self.can_absorb(product) || self.is_scalar(product) {
            return None;
        }
        let op = match data.op {
            Opcode::Valu(v_mul_u32_u24) => v_mad_u32_u24,
            Opcode::Valu(v_mul_i32_i24) => v_mad_i32_i24,
            Opcode::Int(Mul) => self.narrow_product([v_mad_u32_u24, v_mad_i32_i24], a, b).unwrap_or(v_mad_u64_u32),
            _ => return None,
        };
        if op != v_mad_u64_u32 {
            return Some(self.emit(op, sources![a, b, addend]));
        }
        (self.has(op) && !self.is_scalar(addend)).then(|| {
            self.rule(
                "multiply-add",
                op,
                "it is no slower than the multiplication alone, and its high half is ignored",
            );
            let addend = Source::Pair(self.dwords(addend)[0], Operand::Undef);
            smallvec![self.emit(op, &[a.into(), b.into(), addend])[0]]
        })
    }

    fn wide_multiply_add(&mut self, _: IntOp, product: Node, addend: Node) -> Option<Dwords> {
        let forms = [(MulWideUnsigned, v_mad_u64_u32), (MulWideSigned, v_mad_i64_i32)];
        let (op, (a, b)) =
            forms.into_iter().find_map(|(multiply, op)| Some((op, self.absorbed(product, multiply)?)))?;
        self.has(op).then(|| {
            self.rule("multiply-add", op, "a 32-bit by 32-bit product and a 64-bit addition are one instruction");
            self.emit(op, sources![a, b, addend])
        })
    }

    fn count_add(&mut self, _: IntOp, count: Node, addend: Node) -> Option<Dwords> {
        let data = &self.graph[count];
        (data.op == Opcode::Int(Popcount) && self.can_absorb(count) && !self.is_scalar(count)).then(|| {
            self.rule("count-and-add", v_bcnt_u32_b32, "a population count adds its second operand");
            self.emit(v_bcnt_u32_b32, sources![data.args[0], addend])
        })
    }

    /// A condition as 0 or 1 goes in as the carry.
    fn add_condition(&mut self, op: IntOp, value: Node, bit: Node) -> Option<Dwords> {
        let data = self
            .graph
            .nodes
            .get(bit)
            .filter(|data| data.op == Opcode::Select && self.can_absorb(bit) && !self.is_scalar(bit))?;
        let adds = match (self.graph.constant(data.args[1])?, self.graph.constant(data.args[2])?) {
            (1, 0) => op == Add,
            (0xffff_ffff, 0) => op == Sub,
            _ => return None,
        };
        let op = if adds { v_addc_co_u32 } else { v_subbrev_co_u32 };
        self.rule("condition-as-carry", op, "a condition counts as one without being turned into a number");
        Some(self.emit(op, sources![0, value, data.args[0]]))
    }
}
