//! Instructions that only rearrange the scalars of vectors and aggregates.

use std::ops::Range;

use smallvec::smallvec;
use wavelens_ir::{Inst, Intrinsic, Type};

use super::{Lowered, Lowering, Parts};
use crate::lir::Node;

impl Lowering<'_> {
    pub(super) fn select_instruction(&mut self, inst: &Inst) -> Lowered {
        if self.type_of(inst.operand(0)) == Type::I1 && self.is_packed(inst.ty) {
            let condition = self.node(inst.operand(0))?;
            return self.each_dword(&inst.operands()[1..], |b, [x, y]| b.select(condition, x, y));
        }
        if self.members(inst.ty).is_empty() {
            return Ok(smallvec![]);
        }
        self.each_lane(inst.operands(), |b, [condition, x, y]| Ok(b.select_scalar(condition, x, y)))
    }

    pub(super) fn shuffle(&mut self, inst: &Inst, mask: &[Option<u32>]) -> Lowered {
        let mut lanes = self.parts(inst.operand(0))?;
        lanes.extend(self.parts(inst.operand(1))?);
        Ok(self.permuted(&lanes, mask))
    }

    pub(super) fn vector_intrinsic(&mut self, inst: &Inst, intrinsic: Intrinsic) -> Option<Lowered> {
        use Intrinsic::*;
        // Each picks from the lanes of its vector operands, laid end to end.
        let source: fn(lane: i64, len: i64, position: i64, inserted: i64) -> i64 = match intrinsic {
            StepVector => {
                let ints = self.ints(inst.ty);
                let len = self.lane_count(inst.ty) as i64;
                let step = |lane| {
                    let number = ints.constant(self, lane);
                    self.as_scalar(number, ints.bits)
                };
                return Some(Ok((0..len).map(step).collect()));
            }
            VectorExtract | SpliceLeft => |lane, _, start, _| start + lane,
            SpliceRight => |lane, len, trailing, _| len - trailing + lane,
            Splice => |lane, len, start, _| if start < 0 { len + start + lane } else { start + lane },
            VectorInsert => |lane, len, start, inserted| {
                if (start..start + inserted).contains(&lane) { len + lane - start } else { lane }
            },
            VectorReverse => |lane, len, _, _| len - 1 - lane,
            Interleave2 => |lane, len, _, _| lane / 2 + lane % 2 * (len / 2),
            Deinterleave2 => |lane, len, _, _| if lane < len / 2 { 2 * lane } else { 2 * lane - len + 1 },
            _ => return None,
        };
        Some(self.rearrange(inst, source))
    }

    fn rearrange(&mut self, inst: &Inst, source: fn(i64, i64, i64, i64) -> i64) -> Lowered {
        let mut lanes = Parts::new();
        let mut position = 0;
        for &argument in inst.arguments() {
            if self.module.types.vector_len(self.type_of(argument)).is_some() {
                lanes.extend(self.parts(argument)?);
            } else {
                position = self.module.as_int(argument).unwrap_or(0) as i64;
            }
        }
        let len = self.scalar_count(inst.ty)? as i64;
        let beyond = lanes.len() as i64 - len;
        let indices: Vec<_> = (0..len).map(|lane| u32::try_from(source(lane, len, position, beyond)).ok()).collect();
        Ok(self.permuted(&lanes, &indices))
    }

    /// The lanes with these indices. One that is missing is undefined.
    pub(super) fn permuted(&mut self, lanes: &[Node], indices: &[Option<u32>]) -> Parts {
        let ty = self.ty(lanes[0]);
        let lane = |index: Option<u32>| lanes.get(index? as usize).copied();
        indices.iter().map(|&index| lane(index).unwrap_or_else(|| self.undef(ty))).collect()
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

    pub(super) fn extract_value(&mut self, inst: &Inst, path: &[u32]) -> Lowered {
        Ok(self.parts(inst.operand(0))?[self.parts_at(self.type_of(inst.operand(0)), path)].into())
    }

    pub(super) fn insert_value(&mut self, inst: &Inst, path: &[u32]) -> Lowered {
        let mut parts = self.parts(inst.operand(0))?;
        parts[self.parts_at(inst.ty, path)].copy_from_slice(&self.parts(inst.operand(1))?);
        Ok(parts)
    }
}
