//! Lets vector instructions read scalars and constants directly, as far as the constant bus allows.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavelens_ir::RemarkKind;

use super::dead::{count_uses, remove_dead_code};
use super::operands::as_read;
use crate::isa::{Class, Illegal, Op, check_operands, constant_bus_limit};
use crate::mir::{Encoding, Function, Inst, Operand, Reg, RegClass, VReg};
use crate::steps::{Context, Remark};

struct Folder<'a, 's> {
    function: &'a mut Function,
    context: &'a Context<'s>,
    /// What each VGPR copy of a scalar or of a constant holds.
    copied: SecondaryMap<VReg, Option<Operand>>,
    uses: SecondaryMap<VReg, u32>,
    /// How many of those are in places that could take a scalar.
    open_uses: SecondaryMap<VReg, u32>,
    /// The SGPRs that this block has filled with constants.
    constants: FxHashMap<(u64, u8), Reg>,
    /// What must precede the current instruction.
    code: Vec<Inst>,
    remarks: Vec<Remark>,
}

/// The places of an instruction that take either file, with the virtual register in each.
fn open_places(inst: &Inst) -> impl Iterator<Item = (usize, VReg)> {
    let slots =
        if inst.op.format().is_vector_alu() && inst.modifiers.dpp.is_none() { inst.op.info().uses() } else { &[] };
    let places = inst.uses.iter().zip(slots).enumerate().filter(|(_, (_, slot))| slot.class == Class::Any);
    places.filter_map(|(index, (operand, _))| Some((index, operand.reg()?.vreg()?)))
}

pub fn fold_operands(function: &mut Function, context: &Context) -> Vec<Remark> {
    let (mut copied, mut open_uses) = (SecondaryMap::new(), SecondaryMap::new());
    copied.resize(function.vregs.len());
    open_uses.resize(function.vregs.len());
    for inst in function.blocks.values().flat_map(|block| &block.insts) {
        open_places(inst).for_each(|(_, vreg)| open_uses[vreg] += 1);
        if let (Op::p_copy, &[Reg::Virtual { vreg, class: RegClass::Vector, .. }]) = (inst.op, &inst.defs[..]) {
            let foldable =
                matches!(inst.uses[0], Operand::Const(_) | Operand::Reg(Reg::Virtual { class: RegClass::Scalar, .. }));
            copied[vreg] = foldable.then_some(inst.uses[0]);
        }
    }
    let (uses, (constants, code, remarks)) = (count_uses(function), Default::default());
    let mut folder = Folder { function, context, copied, uses, open_uses, constants, code, remarks };
    let mut added = Vec::new();
    for block in folder.function.blocks.keys() {
        folder.constants = FxHashMap::default();
        let mut insts = std::mem::take(&mut folder.function.blocks[block].insts);
        for (position, inst) in insts.iter_mut().enumerate() {
            folder.fold(inst);
            if matches!(inst.op, Op::p_call) {
                folder.constants.clear();
            }
            // Even an empty drain costs time, and nearly all are empty.
            if !folder.code.is_empty() {
                added.extend(folder.code.drain(..).map(|copy| (position, copy)));
            }
        }
        folder.function.blocks[block].insts = with_added(insts, &mut added);
    }
    let remarks = folder.remarks;
    remove_dead_code(function);
    remarks
}

/// Puts each of `added` before the instruction at its position.
fn with_added(insts: Vec<Inst>, added: &mut Vec<(usize, Inst)>) -> Vec<Inst> {
    if added.is_empty() {
        return insts;
    }
    let (mut all, mut rest, mut passed) = (Vec::with_capacity(insts.len() + added.len()), insts.into_iter(), 0);
    for (position, inst) in added.drain(..) {
        all.extend(rest.by_ref().take(position - std::mem::replace(&mut passed, position)));
        all.push(inst);
    }
    all.extend(rest);
    all
}

impl Folder<'_, '_> {
    fn fold(&mut self, inst: &mut Inst) {
        let is_copied =
            |operand: &Operand| operand.reg().and_then(Reg::vreg).is_some_and(|it| self.copied[it].is_some());
        if !inst.uses.iter().any(is_copied) {
            return;
        }
        let mut candidates: SmallVec<[VReg; 3]> =
            open_places(inst).map(|(_, vreg)| vreg).filter(|&vreg| self.copied[vreg].is_some()).collect();
        // First the copies that have the best chance of going away, and of those the constants, which may be inline.
        let is_constant = |vreg| matches!(self.copied[vreg], Some(Operand::Const(_)));
        wavelens_model::sort_by_key(&mut candidates, |&vreg| {
            (self.uses[vreg] != self.open_uses[vreg], self.uses[vreg], !is_constant(vreg), vreg)
        });
        candidates.dedup();
        let mut refused: SmallVec<[(VReg, Illegal); 3]> = SmallVec::new();
        for vreg in candidates {
            let Some(source) = self.copied[vreg] else { continue };
            match self.attempt(inst, vreg, source) {
                Ok(folded) => {
                    let count = open_places(inst).filter(|&(_, each)| each == vreg).count() as u32;
                    (self.uses[vreg], self.open_uses[vreg]) = (self.uses[vreg] - count, self.open_uses[vreg] - count);
                    *inst = folded;
                }
                Err(reason) => {
                    self.open_uses[vreg] -= 1;
                    refused.push((vreg, reason));
                }
            }
        }
        // Only now are the mnemonic and the order of the sources settled.
        for (vreg, reason) in refused {
            self.explain(inst, vreg, reason);
        }
    }

    fn attempt(&mut self, inst: &Inst, vreg: VReg, source: Operand) -> Result<Inst, Illegal> {
        let (subtarget, options) = (self.context.subtarget, self.context.options);
        let legal = |inst: Inst| check_operands(&inst, subtarget, options).map(|()| inst);
        let direct = substituted(inst, vreg, source);
        let reason = match check_operands(&direct, subtarget, options) {
            Err(reason @ (Illegal::Literal(_) | Illegal::TwoLiterals)) => reason,
            outcome => return outcome.map(|()| direct),
        };
        if let Some(short) = in_short_encoding(direct)
            .filter(|short| short.op.is_available(subtarget, options))
            .and_then(|short| legal(short).ok())
        {
            return Ok(short);
        }
        // An SGPR is cheaper to hold than a VGPR, but no gain if the VGPR has to stay.
        let (Operand::Const(bits), true) = (source, self.uses[vreg] == self.open_uses[vreg]) else {
            return Err(reason);
        };
        let width = self.function.vregs[vreg].width;
        let known = self.constants.get(&(bits, width)).copied();
        let scalar = known.unwrap_or_else(|| self.function.new_reg(RegClass::Scalar, width));
        let folded = legal(substituted(inst, vreg, scalar.into()))?;
        if known.is_none() {
            self.code.push(self.function.inst(Op::p_copy, &[scalar], &[source], inst.origin));
            self.constants.insert((bits, width), scalar);
        }
        Ok(folded)
    }

    fn explain(&mut self, inst: &Inst, vreg: VReg, reason: Illegal) {
        if !self.context.is_listening() {
            return;
        }
        let subtarget = self.context.subtarget;
        let name = inst.op.info().mnemonic(subtarget.family());
        let position = open_places(inst).find(|&(_, each)| each == vreg).map_or(0, |(index, _)| index);
        let (rule, why) = match reason {
            Illegal::ConstantBus { .. } => {
                let limit = constant_bus_limit(inst.op, subtarget, self.context.options);
                ("constant-bus", format!("its constant bus, which carries {limit} on {}, is full", subtarget.name()))
            }
            _ => ("literal", "its encoding has no room for this literal".to_owned()),
        };
        let message = format!("Source {position} of {name} is copied to a VGPR first: {why}.");
        self.remarks.push(Remark::new(RemarkKind::Refused, rule, Some(inst), message));
    }
}

fn substituted(inst: &Inst, vreg: VReg, source: Operand) -> Inst {
    let mut result = inst.clone();
    for (index, _) in open_places(inst).filter(|&(_, each)| each == vreg) {
        result.uses[index] = match source {
            Operand::Const(bits) => Operand::Const(as_read(bits, inst.op.info().uses()[index].ty)),
            scalar => scalar,
        };
    }
    result
}

/// Before gfx10 only the short encoding has a literal, and only as its first source.
fn in_short_encoding(mut inst: Inst) -> Option<Inst> {
    inst.modifiers.encoding = Encoding::Short;
    if inst.uses[0].is_vector() && inst.uses.len() > 1 {
        inst.op = inst.op.info().commuted?;
        inst.uses.swap(0, 1);
    }
    Some(inst)
}
