//! Picks the shortest encoding that the allocated operands allow.

use smallvec::SmallVec;
use wavelens_model::Options;
use wavelens_target::Subtarget;

use crate::isa::{Format, Op, Type, is_inline_constant, operands_are_legal};
use crate::mir::{Encoding, Function, Inst, Modifiers, Operand};

/// A multiply-add, and its forms that add to the result, that multiply by a literal and that add a literal.
const MULTIPLY_ADDS: [[Op; 4]; 2] = [
    [Op::v_fma_f32, Op::v_fmac_f32, Op::v_fmamk_f32, Op::v_fmaak_f32],
    [Op::v_mad_f32, Op::v_mac_f32, Op::v_madmk_f32, Op::v_madak_f32],
];

/// A comparison, and its form with a 16-bit constant that is extended with its sign or with zeros.
const COMPARISONS: [(Op, Op, bool); 16] = [
    (Op::s_cmp_eq_i32, Op::s_cmpk_eq_i32, true),
    (Op::s_cmp_eq_u32, Op::s_cmpk_eq_i32, true),
    (Op::s_cmp_lg_i32, Op::s_cmpk_lg_i32, true),
    (Op::s_cmp_lg_u32, Op::s_cmpk_lg_i32, true),
    (Op::s_cmp_gt_i32, Op::s_cmpk_gt_i32, true),
    (Op::s_cmp_ge_i32, Op::s_cmpk_ge_i32, true),
    (Op::s_cmp_lt_i32, Op::s_cmpk_lt_i32, true),
    (Op::s_cmp_le_i32, Op::s_cmpk_le_i32, true),
    (Op::s_cmp_eq_i32, Op::s_cmpk_eq_u32, false),
    (Op::s_cmp_eq_u32, Op::s_cmpk_eq_u32, false),
    (Op::s_cmp_lg_i32, Op::s_cmpk_lg_u32, false),
    (Op::s_cmp_lg_u32, Op::s_cmpk_lg_u32, false),
    (Op::s_cmp_gt_u32, Op::s_cmpk_gt_u32, false),
    (Op::s_cmp_ge_u32, Op::s_cmpk_ge_u32, false),
    (Op::s_cmp_lt_u32, Op::s_cmpk_lt_u32, false),
    (Op::s_cmp_le_u32, Op::s_cmpk_le_u32, false),
];

/// Returns how many instructions got shorter.
pub fn shrink(function: &mut Function, subtarget: &Subtarget, options: &Options) -> usize {
    let shrinker = Shrinker { subtarget, options };
    let insts = function.blocks.values_mut().flat_map(|block| &mut block.insts);
    insts.map(|inst| usize::from(shrinker.shorten(inst))).sum()
}

struct Shrinker<'a> {
    subtarget: &'a Subtarget,
    options: &'a Options,
}

/// The low half of a literal that is its extension.
fn half_literal(operand: Operand, signed: bool) -> Option<Operand> {
    let Operand::Const(bits) = operand else { return None };
    let fits = if signed { i16::try_from(bits as i32).is_ok() } else { u16::try_from(bits).is_ok() };
    (fits && !is_inline_constant(bits, Type::B32)).then_some(Operand::Const(bits & 0xffff))
}

impl Shrinker<'_> {
    fn shorten(&self, inst: &mut Inst) -> bool {
        let shorter = match inst.op.format() {
            Format::Sop1 | Format::Sop2 | Format::Sopc => self.scalar(inst),
            Format::Vop3 => self.multiply_add(inst),
            Format::Vop1 | Format::Vop2 | Format::Vopc => return self.use_short_encoding(inst),
            _ => None,
        };
        shorter.map(|shorter| *inst = shorter).is_some()
    }

    fn is_legal(&self, inst: &Inst) -> bool {
        inst.op.is_available(self.subtarget, self.options) && operands_are_legal(inst, self.subtarget, self.options)
    }

    fn checked(&self, inst: Inst) -> Option<Inst> {
        self.is_legal(&inst).then_some(inst)
    }

    fn scalar(&self, inst: &Inst) -> Option<Inst> {
        let (op, uses, tied) = match (inst.op, &inst.uses[..]) {
            (Op::s_mov_b32, &[value]) => (Op::s_movk_i32, [half_literal(value, true)?][..].into(), None),
            (Op::s_add_i32 | Op::s_mul_i32, &[a, b]) => {
                let (own, other) = if a.reg().is_some() { (a, b) } else { (b, a) };
                let op = if inst.op == Op::s_add_i32 { Op::s_addk_i32 } else { Op::s_mulk_i32 };
                (op, [half_literal(other, true).filter(|_| own == inst.defs[0].into())?][..].into(), Some(own))
            }
            (_, &[a @ Operand::Reg(_), b]) => COMPARISONS
                .iter()
                .filter(|(long, ..)| *long == inst.op)
                .find_map(|&(_, short, signed)| Some((short, [a, half_literal(b, signed)?][..].into(), None)))?,
            _ => return None,
        };
        self.checked(Inst { op, uses, tied, ..inst.clone() })
    }

    /// Leaves the instruction as it was if its operands do not fit.
    fn use_short_encoding(&self, inst: &mut Inst) -> bool {
        let info = inst.op.info();
        if info.is_short(inst) || inst.modifiers.dpp.is_some() || inst.modifiers.sdwa.is_some() {
            return false;
        }
        let commutes = inst.uses.get(1).is_some_and(|second| !second.is_vector());
        if commutes {
            let Some(commuted) = info.commuted.filter(|_| inst.modifiers == Modifiers::default()) else { return false };
            inst.op = commuted;
            inst.uses.swap(0, 1);
        }
        inst.modifiers.encoding = Encoding::Short;
        let fits = inst.op.info().has_short(self.subtarget.family()) && self.is_legal(inst);
        if !fits {
            inst.op = info.op;
            inst.modifiers.encoding = Encoding::Long;
            if commutes {
                inst.uses.swap(0, 1);
            }
        }
        fits
    }

    fn multiply_add(&self, inst: &Inst) -> Option<Inst> {
        let &[_, to_result, by_literal, add_literal] = MULTIPLY_ADDS.iter().find(|forms| forms[0] == inst.op)?;
        let &[a, b, addend] = &inst.uses[..] else { return None };
        let (a, b) = if b.is_vector() { (a, b) } else { (b, a) };
        let is_literal = |operand| matches!(operand, Operand::Const(bits) if !is_inline_constant(bits, Type::F32));
        let form = |op, uses: &[Operand], tied| Inst { op, uses: SmallVec::from_slice(uses), tied, ..inst.clone() };
        match () {
            () if inst.modifiers != Modifiers::default() => None,
            () if addend == inst.defs[0].into() => {
                let mut in_place = form(to_result, &[a, b], Some(addend));
                self.use_short_encoding(&mut in_place).then_some(in_place)
            }
            () if is_literal(addend) => self.checked(form(add_literal, &[a, b, addend], None)),
            () if is_literal(a) => self.checked(form(by_literal, &[b, a, addend], None)),
            () => None,
        }
    }
}
