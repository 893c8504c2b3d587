//! Whether an instruction's operands can be encoded. Registers may be virtual.

use std::fmt;

use wavelens_model::{Feature, Options};
use wavelens_target::{Family, Subtarget};

use super::matrices::check_matrix;
use super::{Class, Flags, Format, Op, Slot, Type, constant_bus, fits_literal, is_inline_constant, offset_is_legal};
use crate::mir::{Detail, Dpp, Encoding, Inst, Modifiers, Operand, Physical, Reg, RegClass};

/// The first rule that an instruction breaks. Operands and results count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Illegal {
    OperandCount,
    Result(usize),
    Operand(usize),
    Literal(usize),
    TwoLiterals,
    ConstantBus { used: usize, limit: usize },
    Encoding,
    Modifier,
    Offset,
}

impl fmt::Display for Illegal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::OperandCount => f.write_str("wrong number of operands"),
            Self::Result(index) => write!(f, "illegal register class for result {index}"),
            Self::Operand(index) => write!(f, "illegal register class or kind for operand {index}"),
            Self::Literal(index) => write!(f, "operand {index} cannot be this literal"),
            Self::TwoLiterals => f.write_str("the instruction uses more than one literal"),
            Self::ConstantBus { used, limit } => write!(
                f,
                "VOP* instruction violates constant bus restriction: it reads {used} scalar values and the limit is {limit}"
            ),
            Self::Encoding => f.write_str("the instruction has no such encoding on this processor"),
            Self::Modifier => f.write_str("the encoding cannot hold these modifiers"),
            Self::Offset => f.write_str("the offset is out of range"),
        }
    }
}

pub fn operands_are_legal(inst: &Inst, subtarget: &Subtarget, options: &Options) -> bool {
    check_operands(inst, subtarget, options).is_ok()
}

/// Checks classes, widths, modifiers, literals, the offset and the constant bus, in the encoding that the instruction
/// asks for. The short one needs VCC itself for each mask. DPP and SDWA go with either `Encoding`, and follow their
/// own rules. A pseudo-instruction always passes.
pub fn check_operands(inst: &Inst, subtarget: &Subtarget, options: &Options) -> Result<(), Illegal> {
    let info = inst.op.info();
    if info.format == Format::Pseudo {
        return Ok(());
    }
    if matches!(inst.modifiers.detail, Detail::Indexed) {
        return check_operands(&inst.without_tuple(), subtarget, options);
    }
    let is_cmpx = info.format == Format::Vopc && info.has(Flags::WRITES_EXEC);
    let has_result = if is_cmpx { subtarget.hardware().encoding.cmpx_has_result } else { !inst.defs.is_empty() };
    let (defs, uses) = info.slots(has_result);
    if defs.len() != inst.defs.len() || uses.len() != inst.uses.len() {
        return Err(Illegal::OperandCount);
    }
    if let Some(shape) = inst.op.matrix_shape() {
        return check_matrix(inst, shape, subtarget);
    }
    let rules = Rules { inst, subtarget, form: Form::of(inst, subtarget)? };
    for (index, (&reg, &slot)) in inst.defs.iter().zip(defs).enumerate() {
        if !rules.takes_register(reg, slot, None) {
            return Err(Illegal::Result(index));
        }
    }
    let mut literal = None;
    for (index, (&operand, &slot)) in inst.uses.iter().zip(uses).enumerate() {
        if rules.check_use(operand, slot, index)? && literal.replace(operand).is_some_and(|other| other != operand) {
            return Err(Illegal::TwoLiterals);
        }
    }
    if info.format.is_vector_alu() {
        rules.check_modifiers()?;
        // One scalar always fits, and most instructions read no more.
        let reads_implicitly = info.flags.intersects(Flags::READS_VCC | Flags::READS_M0);
        if !reads_implicitly && inst.uses.iter().filter(|operand| !operand.is_vector()).count() <= 1 {
            return Ok(());
        }
        let account = constant_bus(inst, subtarget, options);
        let (used, limit) = (account.used(), account.limit);
        return if used > limit { Err(Illegal::ConstantBus { used, limit }) } else { Ok(()) };
    }
    // Only gfx10 adds a register to the count, and nothing needs that.
    if inst.op == Op::s_waitcnt_vscnt && inst.uses[0] != Physical::scalar(Physical::NULL, 1).into() {
        return Err(Illegal::Operand(0));
    }
    if subtarget.hardware().registers.has_unified_file && mixes_data_classes(inst, subtarget) {
        return Err(Illegal::Encoding);
    }
    // LLVM 22 cannot assemble these two with a result in AGPRs.
    if matches!(inst.op, Op::global_atomic_add_f32 | Op::global_atomic_pk_add_f16)
        && subtarget.family() == Family::Gfx942
        && inst.defs.iter().any(|result| result.class() == RegClass::Accumulator)
    {
        return Err(Illegal::Result(0));
    }
    let written = match inst.uses.last() {
        Some(&Operand::Const(bits)) if info.format == Format::Smem => Type::B32.signed(bits),
        _ => 0,
    };
    let fits = offset_is_legal(inst.op, written + i64::from(inst.modifiers.offset), subtarget);
    if fits { Ok(()) } else { Err(Illegal::Offset) }
}

/// One bit of a memory instruction says whether all of its data is in AGPRs.
fn mixes_data_classes(inst: &Inst, subtarget: &Subtarget) -> bool {
    let info = inst.op.info();
    let operands = inst.uses.iter().zip(info.slots(!inst.defs.is_empty()).1).enumerate();
    let data = operands
        .filter(|(index, (_, slot))| info.class_on(subtarget.family(), slot.class, Some(*index)) == Class::VgprOrAgpr);
    let mut classes =
        data.filter_map(|(_, (operand, _))| operand.reg()).chain(inst.defs.iter().copied()).map(Reg::class);
    classes.next().is_some_and(|first| classes.any(|class| class != first))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    NotVectorAlu,
    Short,
    Long,
    Dpp,
    Sdwa,
}

impl Form {
    fn of(inst: &Inst, subtarget: &Subtarget) -> Result<Self, Illegal> {
        let (info, modifiers) = (inst.op.info(), &inst.modifiers);
        let has_short = info.has_short(subtarget.family());
        let narrow = || info.defs().iter().chain(info.uses()).all(|slot| slot.ty.dwords(32) == 1);
        let extends = |feature| {
            let lacks_dpp =
                info.has(Flags::NO_DPP) || info.format == Format::Vopc && !subtarget.hardware().encoding.dpp_compares;
            info.has_both_encodings(subtarget.family())
                && !inst.uses.is_empty()
                && narrow()
                && subtarget.has(feature)
                && (feature == Feature::Sdwa || !lacks_dpp)
        };
        let (form, exists) = match (modifiers.dpp, modifiers.sdwa) {
            (Some(Dpp::Row { .. }), _) => (Self::Dpp, extends(Feature::Dpp)),
            (Some(Dpp::Eight { .. }), _) => (Self::Dpp, extends(Feature::Dpp8)),
            (None, Some(_)) => (Self::Sdwa, extends(Feature::Sdwa) && !info.has(Flags::TIED)),
            _ if !info.format.is_vector_alu() => (Self::NotVectorAlu, true),
            _ if info.is_short(inst) => (Self::Short, has_short || modifiers.encoding == Encoding::Long),
            _ => (Self::Long, true),
        };
        if exists { Ok(form) } else { Err(Illegal::Encoding) }
    }
}

struct Rules<'a> {
    inst: &'a Inst,
    subtarget: &'a Subtarget,
    form: Form,
}

impl Rules<'_> {
    /// Whether the encoding has room for nothing but a VGPR in this place.
    fn needs_vgpr(&self, slot: Slot, index: usize) -> bool {
        slot.class == Class::Any
            && match self.form {
                Form::Short => index > 0,
                Form::Dpp => true,
                Form::Sdwa => !self.subtarget.has(Feature::SdwaScalar),
                Form::Long | Form::NotVectorAlu => false,
            }
    }

    fn address_width(&self) -> u8 {
        let Inst { modifiers, uses, op, .. } = self.inst;
        let has_base = uses.last() != Some(&Operand::Off);
        match op.format() {
            Format::Global => 2 - u8::from(has_base),
            Format::Scratch if self.subtarget.hardware().encoding.scratch_adds_both_addresses => {
                u8::from(uses.first() != Some(&Operand::Off))
            }
            Format::Scratch if has_base => 0,
            // Only from gfx10.3 may both addresses be left out.
            Format::Scratch => {
                u8::from(uses.first() != Some(&Operand::Off) || !self.subtarget.has(Feature::Gfx10_3Insts))
            }
            _ => u8::from(modifiers.offen) + u8::from(modifiers.idxen),
        }
    }

    /// `index` is `None` for a result.
    #[inline(always)]
    fn takes_register(&self, reg: Reg, slot: Slot, index: Option<usize>) -> bool {
        let vector = reg.class().is_per_lane();
        // By far the most common operand.
        if reg.class() == RegClass::Vector
            && matches!(slot.class, Class::Vgpr | Class::Any)
            && matches!(slot.ty, Type::B32 | Type::F32)
        {
            return reg.width() == 1;
        }
        let hardware = self.subtarget.hardware();
        let physical = if let Reg::Physical(physical) = reg { Some(physical.index) } else { None };
        let is = |special| !vector && physical == Some(special);
        let class = self.inst.op.info().class_on(self.subtarget.family(), slot.class, index);
        let lacks_scalar_source = self.inst.op == Op::v_accvgpr_write_b32 && !hardware.registers.has_unified_file;
        let needs_vector = lacks_scalar_source || index.is_some_and(|index| self.needs_vgpr(slot, index));
        let file_fits = class.takes(reg.class()) && (vector || !needs_vector);
        let width = if slot.class == Class::Address {
            self.address_width()
        } else {
            slot.ty.dwords(self.subtarget.wave_size())
        };
        let width_fits = if is(Physical::NULL) { hardware.registers.has_null } else { reg.width() == width };
        let any_mask = match self.form {
            Form::Long | Form::NotVectorAlu => true,
            Form::Sdwa => self.inst.op.format() == Format::Vopc,
            Form::Short | Form::Dpp => false,
        };
        // The short encodings of gfx11 use a register number's top bit to choose a half.
        let out_of_reach = matches!(self.form, Form::Short | Form::Dpp)
            && hardware.encoding.addresses_halves
            && slot.ty.is_16_bit()
            && vector
            && physical.is_some_and(|index| index > 127);
        let bad_result =
            index.is_none() && self.inst.op.format() == Format::Smem && (is(Physical::M0) || is(Physical::EXEC));
        file_fits
            && width_fits
            && (slot.ty != Type::Mask || any_mask || is(Physical::VCC))
            && !out_of_reach
            && !bad_result
    }

    /// Whether the operand takes the instruction's literal.
    fn check_use(&self, operand: Operand, slot: Slot, index: usize) -> Result<bool, Illegal> {
        let plain = |fits: bool| if fits { Ok(false) } else { Err(Illegal::Operand(index)) };
        let bits = match (operand, slot.class) {
            (Operand::Reg(reg), _) => return plain(self.takes_register(reg, slot, Some(index))),
            (Operand::Off, Class::Address) => return plain(self.address_width() == 0),
            (Operand::Off, Class::Base | Class::Offset)
            | (Operand::Label(_), Class::Label)
            | (Operand::Const(_), Class::Offset) => return Ok(false),
            (Operand::Const(bits), Class::Immediate) => {
                return plain(bits <= 0xffff || (-0x8000..0).contains(&(bits as i32)));
            }
            (Operand::Const(_), Class::Literal) => return Ok(true),
            _ if self.needs_vgpr(slot, index) => return plain(false),
            (Operand::Const(_), Class::Scalar)
                if self.inst.op.format().is_buffer()
                    && !self.subtarget.hardware().encoding.buffer_offset_takes_constant =>
            {
                return plain(false);
            }
            (Operand::Const(bits), Class::Any | Class::Scalar | Class::Lane) => Some(bits),
            (Operand::Symbol { .. }, Class::Any | Class::Scalar) => None,
            _ => return plain(false),
        };
        if bits.is_some_and(|bits| is_inline_constant(bits, slot.ty)) {
            return Ok(false);
        }
        let has_room = match self.form {
            Form::NotVectorAlu => self.inst.op.format().is_scalar_alu(),
            Form::Short => true,
            Form::Long => self.subtarget.has(Feature::Vop3Literal) && slot.class != Class::Lane,
            Form::Dpp | Form::Sdwa => false,
        };
        let fits = match bits {
            Some(bits) if self.inst.op == Op::s_mov_b64 => bits >> 32 == 0,
            Some(bits) => fits_literal(bits, slot.ty),
            None => slot.ty.dwords(64) == 1,
        };
        if has_room && fits { Ok(true) } else { Err(Illegal::Literal(index)) }
    }

    /// Whether the long encoding takes `clamp`.
    fn saturates(&self) -> bool {
        let info = self.inst.op.info();
        let has_float = info.defs().iter().chain(info.uses()).any(|slot| slot.ty.is_float());
        let moves_bits = info.uses().last().is_some_and(|slot| slot.ty == Type::Mask) || info.has(Flags::CLASSIFIES);
        info.has(Flags::SATURATES) || info.format == Format::Vop3p || has_float && !moves_bits
    }

    fn check_modifiers(&self) -> Result<(), Illegal> {
        let info = self.inst.op.info();
        let Modifiers { neg, neg_hi, abs, op_sel, clamp, omod, .. } = self.inst.modifiers;
        // From gfx942 a dot product cannot choose halves.
        let is_dot = info.format == Format::Vop3p && !info.flags.intersects(Flags::PACKED | Flags::MIX);
        if is_dot
            && self.subtarget.family() == Family::Gfx942
            && (op_sel != 0 || self.inst.modifiers.op_sel_hi & 7 != 7)
            && info.uses()[0].ty.is_pair_of_halves()
        {
            return Err(Illegal::Modifier);
        }
        if neg | neg_hi | abs | op_sel | omod == 0 && !clamp {
            return Ok(());
        }
        let floats = info.uses().iter().enumerate().filter(|(_, slot)| slot.ty.is_float());
        let floats = floats.fold(0, |mask, (index, _)| mask | 1 << index);
        let signs_fit = (neg | abs) & !floats == 0 && neg_hi == 0;
        let scales = omod == 0 || info.defs().first().is_some_and(|slot| slot.ty.is_float());
        let has_halves = || info.defs().iter().chain(info.uses()).any(|slot| slot.ty.is_16_bit());
        let selects = op_sel == 0
            || info.has(Flags::OP_SEL)
            || self.subtarget.hardware().encoding.addresses_halves
                && self.subtarget.has(Feature::RealTrue16)
                && has_halves();
        let fits = match self.form {
            _ if info.has(Flags::UNCLAMPED) && (clamp || omod != 0) => false,
            Form::Long if clamp && !self.saturates() => false,
            Form::Short => neg | neg_hi | abs | op_sel | omod == 0 && !clamp,
            // The selectors take the place of every modifier.
            Form::Dpp if matches!(self.inst.modifiers.dpp, Some(Dpp::Eight { .. })) => false,
            Form::Sdwa if clamp && info.format == Format::Vopc => false,
            Form::Dpp => signs_fit && op_sel | omod == 0 && !clamp,
            Form::Sdwa => signs_fit && scales && op_sel == 0,
            _ if info.has(Flags::MIX) => omod | neg_hi == 0,
            _ if info.format == Format::Vop3p => abs | omod == 0 && (op_sel == 0 || info.uses()[0].ty != Type::B32),
            // The second result's field takes the place of `abs`.
            _ => signs_fit && scales && selects && (abs == 0 || info.defs().len() < 2),
        };
        if fits { Ok(()) } else { Err(Illegal::Modifier) }
    }
}
