//! Phis, and the merging of lane masks.
//!
//! A vector register takes each lane's value as that lane passes. A lane mask is a scalar register and is written
//! whole, so where lanes rejoin, each side must keep the bits of the lanes that are switched off.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavelens_ir::{self as ir, InstId, Intrinsic, Module, Type, Value};

use super::control::branch_intrinsic;
use super::expand::holder;
use super::{Lowered, Lowering, Parts};
use crate::lir::{Known, Node, Opcode, Ty};
use crate::mir::{self, RegClass};

#[derive(Default)]
pub struct Phis {
    /// Each phi's value from each predecessor.
    values: FxHashMap<(InstId, ir::Block), Value>,
    /// The same as registers, once the predecessor is done.
    incoming: FxHashMap<(InstId, ir::Block), Parts>,
    /// The phis of loop headers, which wait for their back edges.
    open: Vec<(InstId, Parts)>,
    /// For each block, those done so far that send some lanes on to it, to wait there.
    waiting_sides: SecondaryMap<ir::Block, SmallVec<[ir::Block; 2]>>,
    /// Phis of exec masks. Those are scalars whatever the analysis says of their uses.
    carries_exec: SecondaryMap<InstId, bool>,
}

impl Phis {
    pub fn new(module: &Module, function: &ir::Function) -> Self {
        let mut phis = Self::default();
        let all_phis = || function.blocks().flat_map(|block| function.phis(block));
        let entries = all_phis().map(|phi| function[phi].operands().len()).sum();
        phis.values.reserve(entries);
        phis.incoming.reserve(entries);
        for phi in all_phis() {
            phis.values.extend(function[phi].incoming().map(|(from, value)| ((phi, from), value)));
        }
        let takes_mask = |inst: &&ir::Inst| {
            matches!(
                module.intrinsic(inst),
                Some(Intrinsic::EndCf | Intrinsic::Else | Intrinsic::Loop | Intrinsic::IfBreak)
            )
        };
        let users = function.all_insts().map(|inst| &function[inst]).filter(takes_mask);
        let mut pending: Vec<Value> = users.filter_map(|inst| inst.arguments().last().copied()).collect();
        while let Some(value) = pending.pop() {
            if let Some(phi) = value.inst().filter(|&inst| function[inst].is_phi() && !phis.carries_exec[inst]) {
                phis.carries_exec[phi] = true;
                pending.extend(function[phi].operands());
            }
        }
        phis
    }
}

impl Lowering<'_> {
    /// The types of the registers that carry a value from block to block.
    fn register_types(&self, member: Type) -> std::iter::RepeatN<Ty> {
        let dwords = self.module.types.bits(member).div_ceil(32) as usize;
        let own = holder(self.scalar_bits(member));
        match self.travels_packed(member) {
            true => std::iter::repeat_n(Ty::B32, dwords),
            false => std::iter::repeat_n(own, self.lane_count(member)),
        }
    }

    fn travels_packed(&self, member: Type) -> bool {
        self.is_packed(member) || self.scalar_bits(member) > 64
    }

    fn as_registers(&mut self, ty: Type, parts: &[Node]) -> Parts {
        if ty.is_common() {
            return Parts::from_slice(parts);
        }
        let mut registers = Parts::new();
        for (member, _, lanes) in self.split_members(ty, parts) {
            if self.travels_packed(member) {
                registers.extend(self.pack(member, lanes));
            } else {
                registers.extend_from_slice(lanes);
            }
        }
        registers
    }

    fn of_registers(&mut self, ty: Type, mut registers: &[Node]) -> Parts {
        if ty.is_common() {
            return Parts::from_slice(registers);
        }
        let mut parts = Parts::new();
        for (member, _) in self.members(ty) {
            let own;
            (own, registers) = registers.split_at(self.register_types(member).count());
            parts.extend(if self.travels_packed(member) { self.unpack(member, own) } else { own.into() });
        }
        parts
    }

    fn predecessors(&self, block: mir::Block) -> SmallVec<[ir::Block; 4]> {
        self.machine.blocks[block].preds.iter().map(|&pred| self.flow.ir_block(pred)).collect()
    }

    pub(super) fn phi(&mut self, id: InstId) -> Lowered {
        let ty = self.function[id].ty;
        let divergent = self.divergent && !self.phis.carries_exec[id];
        let preds = self.predecessors(self.block);
        let is_closed = preds.iter().all(|&pred| self.phis.incoming.contains_key(&(id, pred)));
        let mut registers = Parts::new();
        for (member, _) in self.members(ty) {
            for ty in self.register_types(member) {
                let incoming = |&pred: &ir::Block| self.phis.incoming[&(id, pred)][registers.len()];
                let args = is_closed.then(|| preds.iter().map(incoming).collect());
                registers.push(self.register_phi(ty, args, divergent));
            }
        }
        if !is_closed {
            self.phis.open.push((id, registers.clone()));
        }
        Ok(self.of_registers(ty, &registers))
    }

    /// One register of a phi. `args` is `None` in a loop's header, until [`Self::close_phis`].
    fn register_phi(&mut self, ty: Ty, args: Option<SmallVec<[Node; 3]>>, divergent: bool) -> Node {
        if let Some(args) = &args {
            // A scalar that is undefined on one path would be lost to the lanes of the other.
            let mut values = args.iter().filter(|&&arg| divergent || self.op(arg) != Opcode::Undef);
            match values.next() {
                None => return self.undef(ty),
                Some(&only) if values.all(|&other| other == only) && self.can_use(only) => return only,
                Some(_) => {}
            }
        }
        let mut args = args.unwrap_or_default();
        // Even a frozen uniform condition must be all ones or all zeros.
        if ty == Ty::Bool && !divergent {
            args.iter_mut().for_each(|arg| *arg = self.defined(*arg));
        }
        let block = self.block;
        let phi = self.phi_in(block, ty);
        let known = args.iter().map(|&arg| self.known(arg)).reduce(Known::either).unwrap_or(Known::nothing(ty));
        let data = self.edit(phi);
        data.args = args;
        data.known = known;
        data.bank = if divergent { RegClass::Vector } else { RegClass::Scalar };
        phi
    }

    pub(super) fn close_phis(&mut self) {
        for (id, registers) in &self.phis.open {
            let Some(block) = self.flow.machine_block(self.function.block_of(*id)) else { continue };
            for pred in self.predecessors(block) {
                for (&phi, &value) in registers.iter().zip(&self.phis.incoming[&(*id, pred)]) {
                    self.builder.edit(phi).args.push(value);
                }
            }
        }
    }

    /// Works out, at the end of a block, what it gives the phis of its successors.
    pub(super) fn feed_phis(&mut self, block: ir::Block) -> Lowered<()> {
        let branch = branch_intrinsic(self.module, self.function, block);
        let (leaves_loop, successors) = (branch == Some(Intrinsic::Loop), self.function.successors(block));
        for (position, &successor) in successors.iter().enumerate() {
            // Blocks come after their dominators, so the last one found is the nearest.
            let sides = &mut self.phis.waiting_sides[successor];
            let earlier_side = sides.iter().copied().rfind(|&side| self.flow.dominators.dominates(side, block));
            sides.extend((position == 1 && matches!(branch, Some(Intrinsic::If | Intrinsic::Else))).then_some(block));
            for id in self.function.phis(successor) {
                let phi = &self.function[id];
                let Some(&value) = self.phis.values.get(&(id, block)) else { continue };
                let parts = self.parts(value)?;
                let mut registers = self.as_registers(phi.ty, &parts);
                // Packing makes zeros of undefined lanes, but the phi is only uniform if this input stays undefined.
                if self.module.is_undef_or_poison(value) {
                    for register in &mut registers {
                        let ty = self.ty(*register);
                        *register = self.undef(ty);
                    }
                }
                let is_divergent = self.is_divergent(id.into());
                for (index, register) in registers.iter_mut().enumerate().filter(|_| is_divergent) {
                    let earlier = earlier_side.map(|side| self.phis.incoming[&(id, side)][index]);
                    *register = match earlier {
                        _ if self.ty(*register) != Ty::Bool => *register,
                        _ if leaves_loop && position == 0 => {
                            self.gather_across_iterations(successors[1], earlier, *register)
                        }
                        Some(earlier) => self.merge_masks(earlier, *register),
                        None => *register,
                    };
                }
                self.phis.incoming.insert((id, block), registers);
            }
        }
        Ok(())
    }

    fn merge_masks(&mut self, inactive: Node, active: Node) -> Node {
        match (self.op(inactive), self.op(active)) {
            (Opcode::Undef, _) => active,
            (_, Opcode::Undef) => inactive,
            _ if inactive == active => active,
            _ => self.fresh(Opcode::MergeMasks, Ty::Bool, &[inactive, active]),
        }
    }

    /// A condition as each lane had it when it left the loop with this header.
    fn gather_across_iterations(&mut self, header: ir::Block, before: Option<Node>, condition: Node) -> Node {
        let cycles = &self.flow.cycles;
        let (Some(cycle), Some(top)) = (cycles.headed_by(header), self.flow.machine_block(header)) else {
            return condition;
        };
        let changes = self.as_constant(condition).is_none()
            && cycles.contains(cycle, self.flow.ir_block(self.graph()[condition].block));
        match before {
            Some(before) if self.op(condition) == Opcode::Undef => return before,
            None if !changes || self.op(condition) == Opcode::Undef => return condition,
            _ => {}
        }
        let so_far = self.phi_in(top, Ty::Bool);
        let merged = self.merge_masks(so_far, condition);
        let latch = self.flow.ir_block(self.block);
        let initial = before.unwrap_or_else(|| self.undef(Ty::Bool));
        let from = |pred| match pred {
            _ if pred == latch => merged,
            _ if cycles.contains(cycle, pred) => so_far,
            _ => initial,
        };
        let args = self.predecessors(top).into_iter().map(from).collect();
        self.edit(so_far).args = args;
        merged
    }
}
