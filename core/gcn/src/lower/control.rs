//! Blocks and terminators. A divergent branch arrives as a `br` on one of the structurizer's intrinsics.

use smallvec::smallvec;
use wavelens_ir::{self as ir, Inst, InstId, Intrinsic, Module};

use super::{Lowered, Lowering, Parts, unsupported};
use crate::isa::Op;
use crate::lir::{Node, Opcode, Ty};
use crate::mir::BlockData;

/// The intrinsic that decides a block's branch, if it is one that changes the exec mask.
pub fn branch_intrinsic(module: &Module, function: &ir::Function, block: ir::Block) -> Option<Intrinsic> {
    let branch = &function[function.terminator(block)?];
    let mut source = function.definition(*branch.operands().first().filter(|_| branch.op == ir::Op::Br)?)?;
    if matches!(source.op, ir::Op::ExtractValue(_)) {
        source = function.definition(source.operand(0))?;
    }
    module.intrinsic(source).filter(|intrinsic| matches!(intrinsic, Intrinsic::If | Intrinsic::Else | Intrinsic::Loop))
}

impl Lowering<'_> {
    pub(super) fn mask_type(&self) -> Ty {
        Ty::Dwords((self.subtarget.wave_size() / 32) as u8)
    }

    pub(super) fn lay_out_blocks(&mut self) {
        let cycles = &self.flow.cycles;
        let machine = &mut self.machine;
        machine.blocks.reserve(cycles.order().len());
        for &block in cycles.order() {
            let mut succs: smallvec::SmallVec<_> =
                self.function.successors(block).iter().filter_map(|&to| self.flow.machine_block(to)).collect();
            succs.dedup();
            machine.blocks.push(BlockData {
                name: self.function.block_name(block).map_or("", |name| self.module.text(name)).to_owned(),
                succs,
                loop_depth: cycles.innermost(block).map_or(0, |cycle| cycles.depth(cycle)),
                ..BlockData::default()
            });
        }
        for block in machine.blocks.keys() {
            for succ in machine.blocks[block].succs.clone() {
                machine.blocks[succ].preds.push(block);
            }
        }
    }

    pub(super) fn control(&mut self, op: Op, ty: Ty, args: &[Node]) -> Node {
        self.effect(Opcode::Control(op), ty, args, None)
    }

    /// A terminator whose result is named before its place is reached: [`Self::terminator`] puts it last.
    fn early_terminator(&mut self, op: Op, ty: Ty, operand: Node) -> Node {
        let node = self.control(op, ty, &[operand]);
        self.unplace(node);
        node
    }

    /// Switches lanes back on, before the code that unpacks the block's phis.
    fn rejoin(&mut self, op: Op, ty: Ty, lanes: Node) -> Node {
        let node = self.control(op, ty, &[lanes]);
        let mut earlier = std::iter::successors(self.origin, |&inst| self.function.previous_inst(inst)).skip(1);
        if earlier.all(|inst| {
            self.function[inst].is_phi() || self.module.intrinsic(&self.function[inst]) == Some(Intrinsic::EndCf)
        }) {
            self.hoist(node);
        }
        node
    }

    pub(super) fn control_intrinsic(&mut self, inst: &Inst, intrinsic: Intrinsic) -> Option<Lowered> {
        use Intrinsic::{Else, EndCf, If, IfBreak, Loop};
        matches!(intrinsic, If | Else | IfBreak | Loop | EndCf).then(|| {
            let (operand, mask) = (self.node(inst.operand(0))?, self.mask_type());
            let given_mask = self.node(inst.operand(usize::from(intrinsic == IfBreak)))?;
            let here = self.flow.ir_block(self.block);
            if intrinsic != If && self.ty(given_mask) != mask {
                return unsupported("a control-flow mask that is not as wide as the wave");
            }
            if matches!(intrinsic, If | Else | Loop)
                && branch_intrinsic(self.module, self.function, here) != Some(intrinsic)
            {
                return unsupported("a call that does not decide its block's branch");
            }
            Ok(match intrinsic {
                If => smallvec![self.early_terminator(Op::p_if, mask, operand); 2],
                Else => {
                    if self.op(operand) == Opcode::Control(Op::p_if) {
                        self.edit(operand).op = Opcode::Control(Op::p_if_else);
                    }
                    let then_lanes = self.rejoin(Op::p_begin_else, mask, operand);
                    smallvec![self.early_terminator(Op::p_else, Ty::NONE, then_lanes), then_lanes]
                }
                IfBreak => {
                    let leaving = self.ballot(operand);
                    smallvec![self.or(leaving, given_mask)]
                }
                Loop => smallvec![self.early_terminator(Op::p_loop, Ty::NONE, operand)],
                _ => {
                    self.rejoin(Op::p_end_cf, Ty::NONE, operand);
                    Parts::new()
                }
            })
        })
    }

    pub(super) fn terminator(&mut self, id: InstId) -> Lowered<()> {
        let (inst, block) = (&self.function[id], self.function.block_of(id));
        self.feed_phis(block)?;
        match (&inst.op, inst.blocks()) {
            (ir::Op::Br, [if_true, if_false]) if if_true != if_false => {
                let condition = self.node(inst.operand(0))?;
                let annotated = self.module.attachment(&inst.metadata, "amdgpu.uniform").is_some();
                if branch_intrinsic(self.module, self.function, block).is_some() && self.is_here(condition) {
                    self.place_last(condition);
                } else if annotated || !self.uniformity.has_divergent_terminator(block) {
                    let condition = self.defined(condition);
                    self.control(Op::p_branch, Ty::NONE, &[condition]);
                } else {
                    return unsupported("a divergent branch that was not structurized");
                }
            }
            (ir::Op::Br, _) => _ = self.control(Op::p_jump, Ty::NONE, &[]),
            (ir::Op::Ret, _) => self.ret(inst)?,
            (ir::Op::Unreachable, _) => _ = self.control(Op::p_unreachable, Ty::NONE, &[]),
            (op, _) => return unsupported(op.keyword()),
        }
        Ok(())
    }
}
