//! `extractelement` and `insertelement`. A uniform index picks a register at run time; any other is compared with the
//! number of each element.

use smallvec::smallvec;
use wavelens_ir::{Inst, IntPredicate, Value};

use super::{Lowered, Lowering, Parts};
use crate::isa::Op;
use crate::lir::{Node, Opcode, Ty};

/// For fewer elements, comparing takes little more, and needs no tuple of registers.
const FEWEST_INDEXED: usize = 8;
const MOST_DWORDS: usize = 32;
/// A uniform vector may be in SGPRs, of which there are fewer.
const MOST_UNIFORM_DWORDS: usize = 16;
/// What an indexed vector and a copy of it must leave of the budget of either file.
const SPARE_REGISTERS: usize = 24;

impl Lowering<'_> {
    pub(super) fn extract_element(&mut self, inst: &Inst) -> Lowered {
        let ty = self.type_of(inst.operand(0));
        let index = self.lane_index(inst.operand(1))?;
        let lanes = self.parts(inst.operand(0))?;
        if let Some(index) = self.as_constant(index) {
            return Ok(self.permuted(&lanes, &[u32::try_from(index).ok()]));
        }
        if !self.is_packed(ty) {
            return Ok(smallvec![self.pick(inst, &lanes, index)]);
        }
        let lane_bits = self.scalar_bits(ty);
        let offset = self.shl(index, lane_bits.ilog2());
        let dwords = self.pack(ty, &lanes);
        let dword_index = self.lshr(offset, 5);
        let dword = self.pick(inst, &dwords, dword_index);
        Ok(smallvec![self.lshr(dword, offset)])
    }

    pub(super) fn insert_element(&mut self, inst: &Inst) -> Lowered {
        let mut lanes = self.parts(inst.operand(0))?;
        let element = self.node(inst.operand(1))?;
        let index = self.lane_index(inst.operand(2))?;
        if let Some(index) = self.as_constant(index) {
            lanes.get_mut(index as usize).into_iter().for_each(|lane| *lane = element);
            return Ok(lanes);
        }
        if !self.is_packed(inst.ty) && self.can_index(inst, &lanes) {
            let (mut tuple, first) = self.tuple_and_index(&lanes, index);
            let ty = self.ty(tuple);
            let dwords = self.dwords(element);
            for (offset, &dword) in (0u32..).zip(&dwords) {
                let index = self.add(first, offset);
                tuple = self.pure(Opcode::WriteIndexed, ty, &[tuple, index, dword]);
            }
            return Ok(self.dwords(tuple).chunks(dwords.len()).map(|lane| self.concat(lane)).collect());
        }
        self.note_comparisons();
        for (at, lane) in (0u32..).zip(&mut lanes) {
            let is_here = self.compare(IntPredicate::Eq, index, at);
            *lane = self.select_scalar(is_here, element, *lane);
        }
        Ok(lanes)
    }

    fn lane_index(&mut self, index: Value) -> Lowered<Node> {
        let bits = self.scalar_bits(self.type_of(index));
        let index = self.node(index)?;
        Ok(self.resize(index, bits, 32, false))
    }

    /// The item with this index, or any if there is none.
    fn pick(&mut self, inst: &Inst, items: &[Node], index: Node) -> Node {
        if self.can_index(inst, items) {
            let (tuple, first) = self.tuple_and_index(items, index);
            let count = self.ty(items[0]).bits() / 32;
            let read = |offset: u32| {
                let index = self.add(first, offset);
                self.pure(Opcode::ReadIndexed, Ty::B32, &[tuple, index])
            };
            let dwords: Parts = (0..count).map(read).collect();
            return self.concat(&dwords);
        }
        self.note_comparisons();
        let mut chosen = items[0];
        for (at, &item) in (1u32..).zip(&items[1..]) {
            let is_here = self.compare(IntPredicate::Eq, index, at);
            chosen = self.select_scalar(is_here, item, chosen);
        }
        chosen
    }

    fn note_comparisons(&mut self) {
        self.note("dynamic-index", "The lane is not a constant, so every candidate is compared with it.");
    }

    fn can_index(&self, inst: &Inst, items: &[Node]) -> bool {
        let item = self.ty(items[0]);
        let dwords = items.len() * item.bits() as usize / 32;
        let (most, budget) = if self.divergent {
            (MOST_DWORDS, self.subtarget.max_vgprs())
        } else {
            (MOST_UNIFORM_DWORDS, self.subtarget.max_sgprs().min(self.subtarget.max_vgprs()))
        };
        inst.operands().last().is_some_and(|&index| !self.is_divergent(index))
            && matches!(item, Ty::B32 | Ty::B64)
            && items.len() >= FEWEST_INDEXED
            && dwords <= most
            && 2 * dwords + SPARE_REGISTERS <= budget as usize
            && [Op::v_movrels_b32, Op::s_set_gpr_idx_on].iter().any(|op| op.is_available(self.subtarget, self.options))
            && !self.has_whole_wave
    }

    /// The items end to end, and the scalar index of the first dword of the one that `index` names. An index that is out
    /// of range makes poison, but must not reach another value's register.
    fn tuple_and_index(&mut self, items: &[Node], index: Node) -> (Node, Node) {
        self.note("uniform-index", "Every lane has the same index, so it picks one register of the vector.");
        let dwords: Vec<Node> = items.iter().flat_map(|&item| self.dwords(item)).collect();
        let tuple = self.concat(&dwords);
        let index = self.defined(index);
        let mut index = self.first_lane(index);
        let last = items.len() as u32 - 1;
        if self.known(index).max() > last.into() {
            index = self.umin(index, last);
        }
        (tuple, self.mul(index, (dwords.len() / items.len()) as u32))
    }
}
