//! The machine verifier. It goes on after a failure, and checks:
//!
//! - at every stage: each instruction's predicate, operands, literals and constant bus, the alignment and range of
//!   registers, and that the edges of the graph are listed at both ends;
//! - until control flow is lowered: one terminator ends each block, and has as many successors as it needs;
//! - in SSA form: phis lead their block, and each virtual register has one definition, which dominates its uses;
//! - once registers are allocated: none is virtual, and a tied operand is the result's register;
//! - at the end: no pseudo-instruction is left that has to become code.

use cranelift_entity::SecondaryMap;
use wavelens_ir::{DomTree, Graph, InstId};
use wavelens_model::Options;
use wavelens_target::Subtarget;

use crate::asm::InstPrinter;
use crate::isa::{Flags, Format, Illegal, Op, check_operands, constant_bus, hardware_obstacle};
use crate::mir::{Block, Function, Inst, Operand, Reg, VReg};
use crate::{Failure, Refusal};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// From selection to register allocation.
    Ssa,
    /// Physical registers, while pseudo-instructions may remain.
    Allocated,
    /// What is printed.
    Final,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// Names the rule, and quotes the instruction.
    pub message: String,
    /// The machine instruction's id, unless a block is at fault.
    pub id: Option<u32>,
    pub origin: Option<InstId>,
    /// The user's features and options forced an instruction on a processor that lacks it, and left it too small a
    /// constant bus. That is no fault of ours.
    pub is_forced: bool,
}

impl From<Violation> for Failure {
    fn from(violation: Violation) -> Self {
        let message = format!("bad machine code: {}", violation.message);
        if violation.is_forced {
            Self::Refused(Refusal { message, inst: violation.origin })
        } else {
            Self::Internal(message)
        }
    }
}

pub fn verify(function: &Function, stage: Stage, subtarget: &Subtarget, options: &Options) -> Vec<Violation> {
    let mut verifier = Verifier { function, stage, subtarget, options, violations: Vec::new() };
    for (block, data) in &function.blocks {
        verifier.check_block(block);
        data.insts.iter().for_each(|inst| verifier.check_inst(inst));
    }
    if stage == Stage::Ssa && !function.blocks.is_empty() && verifier.violations.is_empty() {
        verifier.check_ssa();
    }
    verifier.violations
}

/// Only the rules of SSA form, which the finished code no longer shows.
pub fn verify_definitions(function: &Function, subtarget: &Subtarget, options: &Options) -> Vec<Violation> {
    let mut verifier = Verifier { function, stage: Stage::Ssa, subtarget, options, violations: Vec::new() };
    verifier.check_ssa();
    verifier.violations
}

struct Verifier<'a> {
    function: &'a Function,
    stage: Stage,
    subtarget: &'a Subtarget,
    options: &'a Options,
    violations: Vec<Violation>,
}

impl Verifier<'_> {
    #[cold]
    fn report(&mut self, inst: &Inst, rule: &str) {
        let text = InstPrinter::new(self.function, self.subtarget).inst(inst);
        self.violations.push(Violation {
            message: format!("{rule}, in `{text}`"),
            id: Some(inst.id),
            origin: inst.origin,
            is_forced: false,
        });
    }

    fn require(&mut self, holds: bool, inst: &Inst, rule: &str) {
        if !holds {
            self.report(inst, rule);
        }
    }

    fn check_block(&mut self, block: Block) {
        let blocks = &self.function.blocks;
        let data = &blocks[block];
        let mut faults = Vec::new();
        // Successors are few, but a join may have thousands of predecessors, so only they are looked up.
        if !data.preds.iter().all(|&pred| blocks.get(pred).is_some_and(|pred| pred.succs.contains(&block))) {
            faults.push("has a predecessor that does not lead to it");
        }
        let lists_it =
            |succ: Block| blocks.get(succ).is_some_and(|succ| succ.preds.len() > 16 || succ.preds.contains(&block));
        if !data.succs.iter().all(|&succ| lists_it(succ)) {
            faults.push("has a successor that does not list it");
        }
        if self.stage == Stage::Ssa && data.insts.last().is_none_or(|last| !last.op.has(Flags::BRANCH)) {
            faults.push("does not end with a terminator");
        }
        let at_block =
            |fault| Violation { message: format!("{block} {fault}"), id: None, origin: None, is_forced: false };
        self.violations.extend(faults.into_iter().map(at_block));

        let phis = data.insts.iter().take_while(|inst| inst.op == Op::p_phi).count();
        for (position, inst) in data.insts.iter().enumerate() {
            if inst.op == Op::p_phi {
                self.require(position < phis, inst, "a phi follows another instruction");
                self.require(inst.uses.len() == data.preds.len(), inst, "a phi needs one operand for each predecessor");
            } else if inst.op.has(Flags::BRANCH) && inst.op.format() == Format::Pseudo {
                let successors = match inst.op {
                    Op::p_return | Op::p_unreachable => 0,
                    Op::p_jump => 1,
                    _ => 2,
                };
                self.require(position + 1 == data.insts.len(), inst, "a terminator is not last in its block");
                self.require(data.succs.len() == successors, inst, "the block has the wrong number of successors");
            }
        }
    }

    fn check_inst(&mut self, inst: &Inst) {
        inst.defs.iter().copied().chain(inst.read_regs()).for_each(|reg| {
            if let Err(rule) = self.check_register(inst, reg) {
                self.report(inst, rule);
            }
        });
        if inst.op.format() == Format::Pseudo {
            return self.check_pseudo(inst);
        }
        if let Err(reason) = inst.op.availability(self.subtarget, self.options) {
            return self.report(inst, &reason);
        }
        match check_operands(inst, self.subtarget, self.options) {
            Ok(()) => self.check_tie(inst),
            Err(illegal @ Illegal::ConstantBus { .. }) => {
                let printer = InstPrinter::new(self.function, self.subtarget);
                let account = constant_bus(inst, self.subtarget, self.options);
                let paid = account.items.iter().filter(|item| item.charge.takes_bus());
                let names: Vec<_> = paid.map(|item| printer.operand(item.operand)).collect();
                self.report(inst, &format!("{illegal} ({})", names.join(", ")));
                if let Some(violation) = self.violations.last_mut() {
                    violation.is_forced = hardware_obstacle(inst, self.subtarget, self.options).is_some();
                }
            }
            Err(illegal) => self.report(inst, &illegal.to_string()),
        }
    }

    fn check_register(&self, inst: &Inst, reg: Reg) -> Result<(), &'static str> {
        let limits = reg.class().limits(self.subtarget);
        let first = match reg {
            Reg::Virtual { .. } if self.stage > Stage::Ssa => return Err("a virtual register is left"),
            Reg::Virtual { vreg, class, offset, width } => match self.function.vregs.get(vreg) {
                Some(whole) if whole.class == class && offset + width <= whole.width => offset.into(),
                _ => return Err("an operand does not fit its virtual register"),
            },
            Reg::Physical(register) if register.is_special() => return Ok(()),
            Reg::Physical(register) if register.indices().end > limits.addressable => {
                return Err("the processor has no such register");
            }
            Reg::Physical(register) => register.index,
        };
        if reg.width() == 1 || inst.op.format() == Format::Pseudo || first % limits.alignment(reg.width()) == 0 {
            Ok(())
        } else {
            Err("a tuple of registers is not aligned")
        }
    }

    fn check_tie(&mut self, inst: &Inst) {
        let returns_in_data = inst.op.format() == Format::Buffer && inst.op.has(Flags::ATOMIC) && !inst.defs.is_empty();
        match (inst.tied, inst.defs.first()) {
            (None, _) if self.stage == Stage::Ssa => {
                self.require(!inst.op.has(Flags::TIED) && !returns_in_data, inst, "the tied operand is missing");
            }
            (None | Some(Operand::Undef), _) => {}
            (Some(_), None) => self.report(inst, "an operand is tied to no result"),
            (Some(tied), Some(&result)) if self.stage == Stage::Final => {
                self.require(tied == result.into(), inst, "the tied operand is not the result's register");
            }
            (Some(tied), Some(result)) => {
                let fits = tied.reg().is_none_or(|reg| reg.width() == result.width());
                self.require(fits, inst, "the tied operand is not as wide as the result");
            }
        }
    }

    fn check_pseudo(&mut self, inst: &Inst) {
        let emits_no_code = matches!(inst.op, Op::p_inline_asm | Op::p_schedule_barrier | Op::p_unreachable);
        self.require(self.stage < Stage::Final || emits_no_code, inst, "a pseudo-instruction is left");
        if !matches!(inst.op, Op::p_phi | Op::p_copy | Op::p_tuple) {
            return;
        }
        let [result] = inst.defs[..] else { return self.report(inst, "it must have one result") };
        let crosses = !result.class().is_per_lane() && inst.uses.iter().any(|operand| operand.is_vector());
        self.require(!crosses, inst, "illegal VGPR to SGPR copy");
        let fits = if inst.op == Op::p_tuple {
            inst.uses.iter().map(|piece| piece.reg().map_or(1, |reg| usize::from(reg.width()))).sum::<usize>()
                == usize::from(result.width())
        } else {
            inst.read_regs().all(|reg| reg.width() == result.width())
        };
        self.require(fits, inst, "the operands are not as wide as the result");
    }

    fn check_ssa(&mut self) {
        let function = self.function;
        let mut definitions: SecondaryMap<VReg, Option<(Block, usize)>> = SecondaryMap::new();
        definitions.resize(function.vregs.len());
        for (block, data) in &function.blocks {
            for (position, inst) in data.insts.iter().enumerate() {
                for reg in &inst.defs {
                    let Some(vreg) = reg.vreg() else { continue };
                    let is_first = definitions[vreg].replace((block, position)).is_none();
                    self.require(is_first, inst, "a virtual register is defined twice");
                    self.require(
                        reg.width() == function.vregs[vreg].width,
                        inst,
                        "a virtual register is defined in part",
                    );
                }
            }
        }
        let dominators = DomTree::new(&Edges(function));
        for (block, data) in &function.blocks {
            for (position, inst) in data.insts.iter().enumerate() {
                for (index, operand) in inst.uses.iter().chain(&inst.tied).enumerate() {
                    let Some(vreg) = operand.reg().and_then(Reg::vreg) else { continue };
                    let (user, place) =
                        if inst.op == Op::p_phi { (data.preds[index], usize::MAX) } else { (block, position) };
                    let Some((home, defined)) = definitions[vreg] else {
                        self.report(inst, "a virtual register is never defined");
                        continue;
                    };
                    let dominates = if home == user { defined < place } else { dominators.dominates(home, user) };
                    self.require(dominates, inst, "a virtual register's definition does not dominate its use");
                }
            }
        }
    }
}

struct Edges<'a>(&'a Function);

impl Graph for Edges<'_> {
    type Node = Block;

    fn entry(&self) -> Block {
        Block::from_u32(0)
    }

    fn node_limit(&self) -> usize {
        self.0.blocks.len()
    }

    fn successors(&self, block: Block) -> &[Block] {
        &self.0.blocks[block].succs
    }

    fn predecessors(&self, block: Block) -> &[Block] {
        &self.0.blocks[block].preds
    }
}

#[cfg(test)]
mod tests;
