//! Nodes that already name their instruction, and inline assembly.

use smallvec::SmallVec;
use wavelens_target::Family;

use super::operands::{Source, as_constant};
use super::{Dwords, Selector, split};
use crate::isa::{Class, Flags, Format, Op, operands_are_legal};
use crate::lir::{Constraint, Detail, Machine, Node, Opcode, Ty};
use crate::mir::{Operand, Physical, Reg, RegClass};

const M0: Physical = Physical::scalar(Physical::M0, 1);

impl Selector<'_> {
    pub(super) fn machine(&mut self, node: Node, op: Op) -> Dwords {
        let data = &self.graph[node];
        let Some(Detail::Machine(machine)) = data.detail.as_deref() else { return Dwords::new() };
        if op == Op::p_inline_asm {
            let mut results = self.inline_asm(&data.args, machine);
            // The rest are the registers that it only clobbers.
            results.truncate(self.width(data.ty).into());
            return results;
        }
        if op.format() == Format::Matrix {
            return self.matrix_product(node, op, machine);
        }
        let (args, tied) = match data.args.split_last() {
            Some((&old, args)) if machine.tied => (args, Some(self.tied_operand(old, RegClass::Vector))),
            _ => (&data.args[..], None),
        };
        if op.format() == Format::Pseudo && tied.is_some() {
            let result = self.function.new_reg(RegClass::Vector, self.width(data.ty));
            self.push(op, &[result], &[]).tied = tied;
            return split(result);
        }
        let has_result = data.ty != Ty::NONE;
        let slots = op.info().slots(has_result).1;
        let source = |(&arg, slot): (&Node, &crate::isa::Slot)| match (self.graph[arg].op, slot.class) {
            (Opcode::Undef, Class::Address | Class::Base) => Source::Off,
            _ => Source::Node(arg),
        };
        let mut sources: SmallVec<[Source; 4]> = args.iter().zip(slots).map(source).collect();
        if let Some(&m0) = args.get(slots.len()).filter(|_| op.has(Flags::READS_M0)) {
            self.set_physical(M0, m0);
        }
        // One constant bus cannot carry both the value and the lane, unless the lane is in M0.
        if op == Op::v_writelane_b32
            && self.subtarget.hardware().encoding.constant_bus == 1
            && self.graph.constant(args[1]).is_none()
        {
            self.set_physical(M0, args[1]);
            sources[1] = M0.into();
        }
        if machine.modifiers.dpp.is_some() {
            sources[0] = self.register(&self.dwords(args[0]), RegClass::Vector).into();
        }
        let inst = self.instruction(op, &sources, has_result);
        (inst.modifiers, inst.memory, inst.tied) = (machine.modifiers, machine.memory, tied);
        let result = inst.defs.first().copied();
        self.inline_selectors(op);
        result.map_or_else(Dwords::new, split)
    }

    pub(super) fn indexed(&mut self, node: Node) -> Dwords {
        let data = &self.graph[node];
        let tuple = self.register(&self.dwords(data.args[0]), data.bank).into();
        let element = data.args.get(2).map(|&element| self.register(&self.dwords(element), data.bank));
        let result = self.function.new_reg(data.bank, self.width(data.ty));
        self.set_physical(M0, data.args[1]);
        match element {
            Some(element) => self.push(Op::p_write_indexed, &[result], &[element.into()]).tied = Some(tuple),
            None => _ = self.push(Op::p_read_indexed, &[result], &[tuple]),
        }
        split(result)
    }

    /// It accumulates in place, unless C is zero: the result then needs no registers beforehand. gfx908
    /// accumulates only in AGPRs, and cannot take the constant.
    fn matrix_product(&mut self, node: Node, op: Op, machine: &Machine) -> Dwords {
        let data = &self.graph[node];
        let mut uses = SmallVec::<[Operand; 4]>::new();
        let mut tied = None;
        let needs_agprs = self.subtarget.family() == Family::Gfx908;
        let sum_class = if needs_agprs { RegClass::Accumulator } else { RegClass::Vector };
        for (&arg, slot) in data.args.iter().zip(op.info().uses()) {
            let is_addend = slot.class == Class::Accumulator;
            if is_addend && !machine.tied && !needs_agprs {
                uses.push(Operand::Const(0));
                continue;
            }
            let class = if is_addend { sum_class } else { RegClass::Vector };
            let register = self.register(&self.dwords(arg), class).into();
            uses.push(register);
            if is_addend {
                tied = Some(register);
            }
        }
        let result = self.function.new_reg(sum_class, self.width(data.ty));
        let inst = self.push(op, &[result], &uses);
        inst.modifiers = machine.modifiers;
        inst.tied = tied;
        self.result_dwords(result)
    }

    /// What the rest of selection reads for a result: a virtual register, and no AGPR. The allocator turns the copy
    /// back into AGPRs where that is cheaper.
    fn result_dwords(&mut self, result: Reg) -> Dwords {
        match result.class() {
            RegClass::Accumulator => split(self.copy(result.into(), RegClass::Vector, result.width())),
            _ if result.vreg().is_some() => split(result),
            class => split(self.copy(result.into(), class, result.width())),
        }
    }

    pub(super) fn tied_operand(&mut self, old: Node, class: RegClass) -> Operand {
        if self.graph[old].op == Opcode::Undef {
            Operand::Undef
        } else {
            self.register(&self.dwords(old), class).into()
        }
    }

    /// A literal selector costs the bus no more than a register, and saves the move.
    fn inline_selectors(&mut self, op: Op) {
        let is_permlane = matches!(op, Op::v_permlane16_b32 | Op::v_permlanex16_b32);
        let Some((last, earlier)) = self.code.split_last_mut().filter(|_| is_permlane) else { return };
        for index in 1..3 {
            let own = last.uses[index];
            let constant =
                earlier.iter().rev().take(2).find(|inst| inst.op == Op::p_copy && Operand::from(inst.defs[0]) == own);
            if let Some(&literal @ Operand::Const(_)) = constant.map(|copy| &copy.uses[0]) {
                last.uses[index] = literal;
                if !operands_are_legal(last, self.subtarget, self.options) {
                    last.uses[index] = own;
                }
            }
        }
    }

    pub(super) fn set_physical(&mut self, register: Physical, value: Node) {
        let dwords = if register.class.is_per_lane() { self.dwords(value) } else { self.scalar_dwords(value) };
        let from = match (as_constant(&dwords), &dwords[..]) {
            (Some(bits), _) => Operand::Const(bits),
            (_, &[only]) => only,
            _ => self.register(&dwords, register.class).into(),
        };
        self.push(Op::p_copy, &[register.into()], &[from]);
    }

    fn inline_asm(&mut self, args: &[Node], machine: &Machine) -> Dwords {
        let (outputs, inputs) = machine.constraints.split_at(machine.constraints.len() - args.len());
        let mut uses = Vec::new();
        for (&arg, &constraint) in args.iter().zip(inputs) {
            uses.push(match constraint {
                Constraint::Any(class, _) => self.register(&self.dwords(arg), class).into(),
                Constraint::Immediate => self.dwords(arg)[0],
                Constraint::Fixed(register) => {
                    self.set_physical(register, arg);
                    register.into()
                }
            });
        }
        let tied = uses.pop_if(|_| machine.tied);
        let result = |constraint: &Constraint| match *constraint {
            Constraint::Any(class, width) => Some(self.function.new_reg(class, width)),
            Constraint::Fixed(register) => Some(register.into()),
            Constraint::Immediate => None,
        };
        let defs: Vec<Reg> = outputs.iter().filter_map(result).collect();
        let inst = self.push(Op::p_inline_asm, &defs, &uses);
        (inst.modifiers, inst.tied) = (machine.modifiers, tied);
        defs.into_iter().flat_map(|def| self.result_dwords(def)).collect()
    }
}
