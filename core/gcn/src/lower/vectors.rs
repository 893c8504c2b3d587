//! Instructions that only rearrange the scalars of vectors and aggregates.

use std::ops::Range;

use smallvec::smallvec;
use wavelens_ir::{Inst, IntPredicate, Type, Value};

use super::{Lowered, Lowering};
use crate::lir::{Node, Ty};

impl Lowering<'_> {
    /// Chooses between two scalars of any width.
    pub(super) fn select_scalar(&self, condition: Node, if_true: Node, if_false: Node) -> Node {
        if self.ty(if_true).bits() <= 64 {
            return self.select(condition, if_true, if_false);
        }
        let chosen =
            self.dwords(if_true).into_iter().zip(self.dwords(if_false)).map(|(a, b)| self.select(condition, a, b));
        self.concat(&chosen.collect::<Vec<_>>())
    }

    pub(super) fn select_instruction(&self, inst: &Inst) -> Lowered {
        if self.type_of(inst.operand(0)) == Type::I1 && self.is_packed(inst.ty) {
            let condition = self.node(inst.operand(0))?;
            return self.each_dword(&inst.operands()[1..], |[a, b]| self.select(condition, a, b));
        }
        if self.members(inst.ty).is_empty() {
            return Ok(smallvec![]);
        }
        self.each_lane(inst.operands(), |[condition, a, b]| Ok(self.select_scalar(condition, a, b)))
    }

    fn lane_index(&self, index: Value) -> Lowered<Node> {
        Ok(self.resize(self.node(index)?, self.scalar_bits(self.type_of(index)), 32, false))
    }

    pub(super) fn extract_element(&self, inst: &Inst) -> Lowered {
        let (ty, index) = (self.type_of(inst.operand(0)), self.lane_index(inst.operand(1))?);
        let lanes = self.parts(inst.operand(0))?;
        if let Some(index) = self.as_constant(index) {
            return Ok(smallvec![lanes.get(index as usize).copied().unwrap_or_else(|| self.undef(self.ty(lanes[0])))]);
        }
        self.note("dynamic-index", "The lane is not a constant, so every candidate is compared with it.");
        let pick = |items: &[Node], index| {
            (1..).zip(&items[1..]).fold(items[0], |chosen, (at, &item): (u32, _)| {
                self.select_scalar(self.compare(IntPredicate::Eq, index, at), item, chosen)
            })
        };
        if !self.is_packed(ty) {
            return Ok(smallvec![pick(&lanes, index)]);
        }
        let offset = self.shl(index, self.scalar_bits(ty).ilog2());
        Ok(smallvec![self.lshr(pick(&self.pack(ty, &lanes), self.lshr(offset, 5)), offset)])
    }

    pub(super) fn insert_element(&self, inst: &Inst) -> Lowered {
        let (mut lanes, element) = (self.parts(inst.operand(0))?, self.node(inst.operand(1))?);
        let index = self.lane_index(inst.operand(2))?;
        if let Some(index) = self.as_constant(index) {
            lanes.get_mut(index as usize).into_iter().for_each(|lane| *lane = element);
            return Ok(lanes);
        }
        self.note("dynamic-index", "The lane is not a constant, so every candidate is compared with it.");
        let replace =
            |(at, lane): (u32, Node)| self.select_scalar(self.compare(IntPredicate::Eq, index, at), element, lane);
        Ok((0..).zip(lanes).map(replace).collect())
    }

    pub(super) fn shuffle(&self, inst: &Inst, mask: &[Option<u32>]) -> Lowered {
        let mut lanes = self.parts(inst.operand(0))?;
        lanes.extend(self.parts(inst.operand(1))?);
        let ty: Ty = self.ty(lanes[0]);
        Ok(mask
            .iter()
            .map(|lane| lane.and_then(|lane| lanes.get(lane as usize).copied()).unwrap_or_else(|| self.undef(ty)))
            .collect())
    }

    /// Which parts of an aggregate a path leads to.
    fn parts_at(&self, mut ty: Type, path: &[u32]) -> Range<usize> {
        let types = &self.module.types;
        let count = |ty| self.members(ty).iter().map(|&(member, _)| self.lane_count(member)).sum::<usize>();
        let mut start = 0;
        for &index in path {
            let member = types.member(ty, index.into()).unwrap_or(ty);
            start += match types.fields(ty) {
                Some((fields, _)) => fields[..index as usize].iter().map(|&field| count(field)).sum(),
                None => index as usize * count(member),
            };
            ty = member;
        }
        start..start + count(ty)
    }

    pub(super) fn extract_value(&self, inst: &Inst, path: &[u32]) -> Lowered {
        Ok(self.parts(inst.operand(0))?[self.parts_at(self.type_of(inst.operand(0)), path)].into())
    }

    pub(super) fn insert_value(&self, inst: &Inst, path: &[u32]) -> Lowered {
        let mut parts = self.parts(inst.operand(0))?;
        parts[self.parts_at(inst.ty, path)].copy_from_slice(&self.parts(inst.operand(1))?);
        Ok(parts)
    }
}
