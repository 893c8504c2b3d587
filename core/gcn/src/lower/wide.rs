//! Integers of more than 64 bits, a dword at a time.

use wavelens_ir::IntPredicate;

use super::integer::Ints;
use crate::lir::{IntOp, Node, Ty};

impl Ints<'_, '_> {
    pub(super) fn wide_arithmetic(self, op: IntOp, a: Node, b: Node) -> Node {
        let l = self.l;
        l.note("split-wide-integer", "An integer of more than 64 bits is worked on in pieces.");
        let (a, b) = (l.dwords(a), l.dwords(b));
        l.concat(&match op {
            IntOp::Add | IntOp::Sub => self.ripple(op, &a, &b),
            IntOp::Mul => self.long_multiply(&a, &b),
            _ => a.iter().zip(&b).map(|(&a, &b)| l.binary(op, a, b)).collect(),
        })
    }

    fn ripple(self, op: IntOp, a: &[Node], b: &[Node]) -> Vec<Node> {
        let l = self.l;
        let carries = |before, after| {
            if op == IntOp::Add {
                l.compare(IntPredicate::Ult, after, before)
            } else {
                l.compare(IntPredicate::Ult, before, after)
            }
        };
        let mut carry = l.constant(Ty::Bool, 0);
        let mut result = Vec::new();
        for (a, b) in a.chunks(2).zip(b.chunks(2)) {
            let (a, b) = (l.concat(a), l.concat(b));
            let partial = l.binary(op, a, b);
            let total = l.binary(op, partial, l.select(carry, l.constant(l.ty(a), 1), 0));
            carry =
                if total == partial { carries(a, partial) } else { l.or(carries(a, partial), carries(partial, total)) };
            result.extend(l.dwords(total));
        }
        result
    }

    /// As many low dwords of the product as the first factor has.
    pub(super) fn long_multiply(self, a: &[Node], b: &[Node]) -> Vec<Node> {
        let l = self.l;
        let mut product = vec![l.dword(0); a.len()];
        for (row, &factor) in b.iter().enumerate() {
            let mut carry = l.dword(0);
            for (slot, &digit) in product[row..].iter_mut().zip(a) {
                let addend = l.add(l.pair(*slot, 0), l.pair(carry, 0));
                let sum = l.add(l.binary(IntOp::MulWideUnsigned, digit, factor), addend);
                (*slot, carry) = (l.low(sum), l.high(sum));
            }
        }
        product
    }

    /// Moves whole dwords for each high bit of the amount, then shifts within them.
    pub(super) fn wide_shift(self, op: IntOp, value: Node, amount: Node) -> Node {
        let l = self.l;
        let mut dwords = l.dwords(value).to_vec();
        let count = dwords.len();
        let fill = if op == IntOp::AShr { l.ashr(dwords[count - 1], 31) } else { l.dword(0) };
        let neighbour = |dwords: &[Node], index: usize, distance: usize| {
            let from = if op == IntOp::Shl { index.checked_sub(distance) } else { Some(index + distance) };
            from.and_then(|from| dwords.get(from).copied()).unwrap_or(fill)
        };
        for distance in (0..).map(|power| 1 << power).take_while(|&distance| distance < count) {
            let moves = l.compare(IntPredicate::Ne, l.and(amount, 32 * distance as u32), 0);
            dwords =
                (0..count).map(|index| l.select(moves, neighbour(&dwords, index, distance), dwords[index])).collect();
        }
        let within = l.and(amount, 31);
        let shifted = |index| match op {
            _ if l.as_constant(within) == Some(0) => dwords[index],
            IntOp::Shl => l.high(l.shl(l.pair(neighbour(&dwords, index, 1), dwords[index]), within)),
            _ => l.low(l.lshr(l.pair(dwords[index], neighbour(&dwords, index, 1)), within)),
        };
        l.concat(&(0..count).map(shifted).collect::<Vec<_>>())
    }

    /// The operands are clean.
    pub(super) fn wide_compare(self, predicate: IntPredicate, a: Node, b: Node) -> Node {
        use IntPredicate::*;
        let l = self.l;
        let unsigned = [Eq, Ne, Ugt, Uge, Ult, Ule, Ugt, Uge, Ult, Ule][predicate as usize];
        let (a, b) = (l.dwords(a), l.dwords(b));
        let top = a.len().div_ceil(2) - 1;
        let mut outcome = l.compare(unsigned, l.concat(&a[..2]), l.concat(&b[..2]));
        for (index, (a, b)) in a.chunks(2).zip(b.chunks(2)).enumerate().skip(1) {
            let (a, b) = (l.concat(a), l.concat(b));
            let here = l.compare(if index == top { predicate } else { unsigned }, a, b);
            outcome = match predicate {
                Eq => l.and(here, outcome),
                Ne => l.or(here, outcome),
                _ => l.select(l.compare(Eq, a, b), outcome, here),
            };
        }
        outcome
    }
}
