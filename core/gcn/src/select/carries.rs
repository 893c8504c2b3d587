//! Sums and differences whose carry comes in or goes out: in a lane mask on the vector unit, and in SCC on the scalar one.

use smallvec::SmallVec;

use super::operands::{Source, sources};
use super::scalar::SELECT;
use super::{Dwords, Selector, split};
use crate::isa::Op::{self, *};
use crate::lir::{IntOp, Node, Opcode, Ty};

impl Selector<'_> {
    /// The instruction that starts a chain of carries, and the one that goes on with it.
    fn carry_forms(&self, node: Node, op: IntOp) -> [Op; 2] {
        match (op == IntOp::Add, self.is_scalar(node)) {
            (true, true) => [s_add_u32, s_addc_u32],
            (false, true) => [s_sub_u32, s_subb_u32],
            (true, false) => [v_add_co_u32, v_addc_co_u32],
            (false, false) => [v_sub_co_u32, v_subb_co_u32],
        }
    }

    /// A sum or a difference of one or two dwords. A third operand is the carry into the first.
    pub(super) fn carry_chain(&mut self, node: Node, op: IntOp) -> Dwords {
        let data = &self.graph[node];
        let is_scalar = self.is_scalar(node);
        let [first, next] = self.carry_forms(node, op);
        let carry_in = data.args.get(2).copied().filter(|&carry| self.graph.constant(carry) != Some(0));
        if let Some(carry) = carry_in.filter(|_| is_scalar) {
            self.set_scc(carry);
        }
        let mut mask = carry_in.filter(|_| !is_scalar).map(Source::Node);
        let mut result = Dwords::new();
        for index in 0..self.width(data.ty) {
            let op = if index == 0 && carry_in.is_none() { first } else { next };
            let operands = [Source::Part(data.args[0], index), Source::Part(data.args[1], index)];
            let sources: SmallVec<[Source; 3]> = operands.into_iter().chain(mask).collect();
            let defs = &self.instruction(op, &sources, true).defs;
            result.push(defs[0].into());
            mask = defs.get(1).map(|&carry| carry.into());
        }
        if self.wants_second_result[node] {
            let carry_out = match mask {
                Some(Source::Reg(mask)) => mask,
                _ => self.result(self.sized(SELECT, Ty::Bool), sources![u64::MAX, 0]),
            };
            self.second_results.insert(node, carry_out);
            if is_scalar {
                self.scc = Some(node);
            }
        }
        result
    }

    pub(super) fn second_result(&mut self, node: Node) -> Dwords {
        let source = self.graph[node].args[0];
        if self.scc == Some(source) {
            self.scc = Some(node);
        }
        split(self.second_results[&source])
    }

    /// Adds or subtracts a uniform condition as 0 or 1, if SCC still holds it.
    pub(super) fn scalar_add_condition(&mut self, op: IntOp, value: Node, bit: Node) -> Option<Dwords> {
        let data = &self.graph[bit];
        let [condition, one, zero] = data.args[..] else { return None };
        let is_bit = data.op == Opcode::Select && [one, zero].map(|arm| self.graph.constant(arm)) == [Some(1), Some(0)];
        (is_bit && data.ty == Ty::B32 && self.can_absorb(bit) && self.scc == Some(condition)).then(|| {
            let op = if op == IntOp::Add { s_addc_u32 } else { s_subb_u32 };
            self.rule("condition-as-carry", op, "a condition counts as one without being turned into a number");
            self.emit(op, sources![value, 0])
        })
    }
}
