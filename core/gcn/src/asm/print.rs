//! Prints one instruction. With physical registers, LLVM's assembler accepts the result.

use std::fmt::{self, Write};

use wavelens_model::Feature;
use wavelens_target::{Family, Subtarget};

use super::cache::push_cache_bits;
use super::names::{
    DPP_AMOUNTS, DPP_FIXED, INDEXED_OPERANDS, OUTPUT_SCALES, RELOCATIONS, UNUSED_BITS, push_physical_name,
};
use crate::isa::{AluDelay, Class, Counter, Flags, Format, Op, Slot, Type, Waits, cache_bits};
use crate::mir::{Block, Detail, Dpp, Function, Inst, MatrixControls, Modifiers, Operand, Reg, Sdwa, Select};

/// The bit of `op_sel` that chooses the result's half.
const RESULT_HALF: u8 = 3;

pub struct InstPrinter<'a> {
    function: &'a Function,
    subtarget: &'a Subtarget,
    labels: Option<&'a dyn Fn(Block) -> String>,
}

impl<'a> InstPrinter<'a> {
    pub fn new(function: &'a Function, subtarget: &'a Subtarget) -> Self {
        Self { function, subtarget, labels: None }
    }

    /// Names the targets of branches, which are otherwise `bb0`, `bb1` and so on.
    #[must_use]
    pub fn with_labels(self, labels: &'a dyn Fn(Block) -> String) -> Self {
        Self { labels: Some(labels), ..self }
    }

    pub fn inst(&self, inst: &Inst) -> String {
        let mut text = String::with_capacity(48);
        self.append(&mut text, inst);
        text
    }

    /// Adds the instruction to a text, with no indentation and no line break.
    pub fn append(&self, out: &mut String, inst: &Inst) {
        // Writing to a string cannot fail.
        let _ = self.write_inst(out, inst);
    }

    /// An operand on its own, as inline assembly and messages show it.
    pub fn operand(&self, operand: Operand) -> String {
        let mut text = String::new();
        let _ = self.write_operand(&mut text, operand, None);
        text
    }

    fn write_inst(&self, out: &mut String, inst: &Inst) -> fmt::Result {
        if matches!(inst.modifiers.detail, Detail::Indexed) {
            return self.write_inst(out, &inst.without_tuple());
        }
        let info = inst.op.info();
        let family = self.subtarget.family();
        let modifiers = &inst.modifiers;
        out.push_str(info.mnemonic(family));
        out.push_str(match (modifiers.dpp, modifiers.sdwa) {
            (Some(_), _) => "_dpp",
            (_, Some(_)) => "_sdwa",
            _ if !info.has_suffix(family) || inst.op == Op::v_nop => "",
            _ if info.is_short(inst) => "_e32",
            _ => "_e64",
        });
        if let Detail::Waits(waits) = modifiers.detail {
            return write_waits(out, waits, family);
        }
        let (def_slots, use_slots) = info.slots(!inst.defs.is_empty());
        // Most registers are written with nothing around them.
        let is_plain = modifiers.neg | modifiers.abs == 0 && modifiers.sdwa.is_none() && !self.names_halves();
        let mut is_first = true;
        let mut separate = |out: &mut String| {
            if !std::mem::take(&mut is_first) {
                out.push(',');
            }
            out.push(' ');
        };
        for (index, &reg) in inst.defs.iter().enumerate() {
            separate(out);
            self.write_reg(out, reg)?;
            if !is_plain {
                self.write_half(out, inst, reg.into(), def_slots.get(index), RESULT_HALF);
            }
        }
        for (index, &operand) in inst.uses.iter().enumerate() {
            separate(out);
            match (use_slots.get(index), operand) {
                (_, Operand::Reg(Reg::Physical(register))) if is_plain => push_physical_name(out, register),
                (Some(Slot { class: Class::Offset, .. }), Operand::Off) => write_offset(out, modifiers.offset.into())?,
                (Some(Slot { class: Class::Offset, .. }), Operand::Const(bits)) => {
                    write_offset(out, Type::B32.signed(bits) + i64::from(modifiers.offset))?;
                }
                (Some(slot @ Slot { class: Class::Immediate, .. }), Operand::Const(bits)) => {
                    write_immediate(out, inst.op, bits, slot)?
                }
                (_, Operand::Const(bits)) if inst.op == Op::s_barrier_signal => write!(out, "{}", bits as i16)?,
                (Some(slot), _) if info.format.is_vector_alu() && info.format != Format::Matrix => {
                    self.write_source(out, inst, index, slot)?
                }
                (slot, _) => self.write_operand(out, operand, slot)?,
            }
        }
        if info.format == Format::Matrix {
            write_matrix_modifiers(out, inst, family)?;
        } else if info.format.is_vector_alu() {
            self.write_alu_modifiers(out, inst)?;
        } else if info.format != Format::Pseudo && !info.format.is_scalar_alu() {
            write_memory_modifiers(out, inst, family)?;
        }
        match inst.tied {
            Some(Operand::Reg(reg)) if inst.defs.first() != Some(&reg) => {
                out.push_str(" tied:");
                self.write_reg(out, reg)
            }
            Some(Operand::Const(bits)) => write!(out, " tied:{bits:#x}"),
            _ => Ok(()),
        }
    }

    fn write_reg(&self, out: &mut String, reg: Reg) -> fmt::Result {
        match reg {
            Reg::Physical(physical) => {
                push_physical_name(out, physical);
                Ok(())
            }
            Reg::Virtual { vreg, class, offset, width } => {
                write!(out, "%{}{}", class.prefix(), vreg.as_u32())?;
                match width {
                    _ if self.function.vregs.get(vreg).is_some_and(|whole| whole.width == width) => Ok(()),
                    1 => write!(out, "[{offset}]"),
                    _ => write!(out, "[{offset}:{}]", offset + width - 1),
                }
            }
        }
    }

    /// Whether the halves of vector registers have names, which then take the place of `op_sel`.
    fn names_halves(&self) -> bool {
        self.subtarget.hardware().encoding.addresses_halves && self.subtarget.has(Feature::RealTrue16)
    }

    fn write_half(&self, out: &mut String, inst: &Inst, operand: Operand, slot: Option<&Slot>, bit: u8) {
        if operand.is_vector() && slot.is_some_and(|slot| slot.ty.is_16_bit()) && self.names_halves() {
            out.push_str(if inst.modifiers.op_sel >> bit & 1 == 0 { ".l" } else { ".h" });
        }
    }

    fn write_source(&self, out: &mut String, inst: &Inst, index: usize, slot: &Slot) -> fmt::Result {
        let (operand, modifiers) = (inst.uses[index], &inst.modifiers);
        let is_packed = inst.op.format() == Format::Vop3p && !inst.op.has(Flags::MIX);
        let (neg, abs) = (!is_packed && modifiers.neg >> index & 1 != 0, modifiers.abs >> index & 1 != 0);
        let (open, close) = match (neg, abs) {
            _ if modifiers.sdwa.is_some_and(|sdwa| sdwa.sext.get(index) == Some(&true)) => ("sext(", ")"),
            (true, true) => ("-|", "|"),
            (false, true) => ("|", "|"),
            // A minus sign would become part of a constant.
            (true, false) if operand.reg().is_none() => ("neg(", ")"),
            (true, false) => ("-", ""),
            (false, false) => ("", ""),
        };
        if open.is_empty() && !self.names_halves() {
            return self.write_operand(out, operand, Some(slot));
        }
        out.push_str(open);
        self.write_operand(out, operand, Some(slot))?;
        self.write_half(out, inst, operand, Some(slot), index as u8);
        out.write_str(close)
    }

    fn write_operand(&self, out: &mut String, operand: Operand, slot: Option<&Slot>) -> fmt::Result {
        match operand {
            Operand::Reg(reg) => self.write_reg(out, reg),
            Operand::Const(bits) => write_constant(out, bits, slot),
            Operand::Symbol { symbol, relocation, addend } => {
                let name = super::quoted_symbol(self.function.symbols.get(symbol).map_or("", String::as_str));
                let kind = RELOCATIONS.iter().find(|&&(_, each)| each == relocation).map_or("", |(kind, _)| kind);
                write!(out, "{name}@{kind}")?;
                if addend == 0 { Ok(()) } else { write!(out, "{addend:+}") }
            }
            Operand::Label(block) => match self.labels {
                Some(label) => out.write_str(&label(block)),
                None => write!(out, "{block}"),
            },
            Operand::Spill(slot) => write!(out, "{slot}"),
            Operand::Off => out.write_str("off"),
            Operand::Undef => out.write_str("undef"),
        }
    }

    fn write_alu_modifiers(&self, out: &mut String, inst: &Inst) -> fmt::Result {
        let Modifiers { neg, neg_hi, op_sel, op_sel_hi, clamp, omod, dpp, sdwa, .. } = inst.modifiers;
        let (info, sources) = (inst.op.info(), inst.uses.len().min(3) as u8);
        match inst.modifiers.detail {
            Detail::TruthTable(table) => write!(out, " bitop3:{table:#x}")?,
            Detail::ByteSelect(byte) => write!(out, " byte_sel:{byte}")?,
            _ => {}
        }
        if info.format == Format::Vop3p {
            let (all, is_mix) = ((1 << sources) - 1, info.has(Flags::MIX));
            let has_halves = is_mix || info.uses()[0].ty != Type::B32;
            let lists = [
                ("op_sel", op_sel, op_sel != 0),
                ("op_sel_hi", op_sel_hi, has_halves && op_sel_hi & all != if is_mix { 0 } else { all }),
                ("neg_lo", neg, neg != 0 && !is_mix),
                ("neg_hi", neg_hi, neg_hi != 0),
            ];
            for (name, bits, _) in lists.into_iter().filter(|&(.., shown)| shown) {
                write_list(out, name, (0..sources).map(|index| u32::from(bits >> index & 1)))?;
            }
        } else if op_sel != 0 && inst.op.swaps_lanes() {
            out.push_str(if op_sel & 2 != 0 { " bound_ctrl:1" } else { "" });
            out.push_str(if op_sel & 1 != 0 { " fi:1" } else { "" });
        } else if op_sel != 0 && info.has(Flags::CROSS_LANE) {
            write_list(out, "op_sel", [op_sel & 1, op_sel >> 1 & 1].map(u32::from).into_iter())?;
        } else if op_sel != 0 && !info.is_short(inst) && inst.op != Op::v_cndmask_b16 {
            // A tied source is the result's own half.
            let results = usize::from(info.has(Flags::TIED)) + usize::from(!inst.defs.is_empty());
            let places = (0..sources).chain(std::iter::repeat_n(RESULT_HALF, results));
            let bits = places.map(|index| u32::from(op_sel >> index & 1));
            write_list(out, "op_sel", bits)?;
        }
        if clamp {
            out.push_str(" clamp");
        }
        if let Some(scale) = OUTPUT_SCALES.get(usize::from(omod).wrapping_sub(1)) {
            write!(out, " {scale}")?;
        }
        sdwa.map_or(Ok(()), |sdwa| write_sdwa(out, inst, sdwa))?;
        dpp.map_or(Ok(()), |dpp| write_dpp(out, dpp, self.subtarget.family()))
    }
}

fn write_immediate(out: &mut String, op: Op, bits: u64, slot: &Slot) -> fmt::Result {
    match op {
        // The workgroup's barrier is number -1.
        Op::s_barrier_signal | Op::s_barrier_wait => write!(out, "{}", bits as i16),
        Op::s_clause => write!(out, "{bits:#x}"),
        Op::s_delay_alu if let Some(delay) = AluDelay::decode(bits) => write!(out, "{delay}"),
        Op::s_set_gpr_idx_on if bits.is_power_of_two() && bits < 1 << INDEXED_OPERANDS.len() => {
            write!(out, "gpr_idx({})", INDEXED_OPERANDS[bits.ilog2() as usize])
        }
        _ => write_constant(out, bits, Some(slot)),
    }
}

fn write_constant(out: &mut String, bits: u64, slot: Option<&Slot>) -> fmt::Result {
    let guessed = Slot { class: Class::Any, ty: if bits >> 32 == 0 { Type::B32 } else { Type::B64 } };
    let Slot { class, ty } = slot.copied().unwrap_or(guessed);
    let (number, float) = (ty.signed(bits), ty.inline_float(bits));
    match (class, float) {
        (Class::Immediate, _) if bits <= 64 => write!(out, "{bits}"),
        (Class::Immediate, _) => write!(out, "{:#x}", bits as u16),
        (Class::Literal, _) => write!(out, "{bits:#x}"),
        _ if (-16..=64).contains(&number) => out.write_str(itoa::Buffer::new().format(number)),
        (_, Some("0.15915494")) if ty.dwords(32) == 2 && ty != Type::PackedF32 => out.write_str("0.15915494309189532"),
        (_, Some(float)) => out.write_str(float),
        // A literal gives a double's high half, and a small one must not be mistaken for an inline integer.
        _ if ty == Type::F64 && bits as u32 == 0 && (65..0xffff_fff0).contains(&(bits >> 32)) => {
            write!(out, "{:#x}", bits >> 32)
        }
        _ if ty == Type::F64 && bits as u32 == 0 => write!(out, "lit({:#x})", bits >> 32),
        _ => write!(out, "{bits:#x}"),
    }
}

fn write_offset(out: &mut String, offset: i64) -> fmt::Result {
    write!(out, "{}{:#x}", if offset < 0 { "-" } else { "" }, offset.unsigned_abs())
}

fn write_list(out: &mut String, name: &str, items: impl Iterator<Item = u32>) -> fmt::Result {
    write!(out, " {name}:[{}]", items.map(|item| item.to_string()).collect::<Vec<_>>().join(","))
}

fn write_waits(out: &mut String, mut waits: Waits, family: Family) -> fmt::Result {
    // The assembler wants at least one count, so a wait for nothing names every limit.
    if waits == Waits::NONE {
        for counter in Counter::COMBINED {
            waits = waits.with(counter, counter.limit(family).expect("every family has the counters of s_waitcnt"));
        }
    }
    write!(out, " {waits}")
}

fn write_matrix_modifiers(out: &mut String, inst: &Inst, family: Family) -> fmt::Result {
    let Modifiers { neg, neg_hi, op_sel, op_sel_hi, clamp, .. } = inst.modifiers;
    let MatrixControls { cbsz, abid, blgp } = inst.modifiers.matrix_controls();
    let (blgp, negated) = if inst.op.negates_by_blgp(family) { (0, blgp) } else { (blgp, 0) };
    let write_lists = |out: &mut String, lists: &[(&str, u8)]| {
        let mut shown = lists.iter().filter(|&&(_, bits)| bits != 0);
        shown.try_for_each(|&(name, bits)| write_list(out, name, (0..3).map(|index| u32::from(bits >> index & 1))))
    };
    write_lists(out, &[("op_sel", op_sel), ("op_sel_hi", op_sel_hi), ("neg_lo", neg), ("neg_hi", neg_hi)])?;
    for (name, value) in [("cbsz", cbsz), ("abid", abid), ("blgp", blgp)] {
        if value != 0 {
            write!(out, " {name}:{value}")?;
        }
    }
    write_lists(out, &[("neg", negated)])?;
    out.write_str(if clamp { " clamp" } else { "" })
}

fn write_memory_modifiers(out: &mut String, inst: &Inst, family: Family) -> fmt::Result {
    let Modifiers { offset, offset1, offen, idxen, format, .. } = inst.modifiers;
    let in_operand = inst.op.format() == Format::Smem && inst.uses.last().is_none_or(|last| last.reg().is_none());
    if inst.op.format() == Format::TypedBuffer {
        write!(out, " format:{format}")?;
    }
    if idxen {
        out.push_str(" idxen");
    }
    if offen {
        out.push_str(" offen");
    }
    if offset != 0 && !in_operand {
        write!(out, " offset{}:{offset}", if inst.op.has(Flags::PAIRED) { "0" } else { "" })?;
    }
    if offset1 != 0 {
        write!(out, " offset1:{offset1}")?;
    }
    push_cache_bits(out, cache_bits(inst, family), inst.op, family);
    if inst.op.has(Flags::TO_LDS) && inst.op.info().mnemonic(family) != inst.op.name() {
        out.push_str(" lds");
    }
    Ok(())
}

fn write_sdwa(out: &mut String, inst: &Inst, sdwa: Sdwa) -> fmt::Result {
    let name = |select| match select {
        Select::Byte(index) => format!("BYTE_{index}"),
        Select::Word(index) => format!("WORD_{index}"),
        Select::Dword => "DWORD".to_owned(),
    };
    if inst.op.format() != Format::Vopc && !inst.op.has(Flags::FROM_FP8) {
        let unused = UNUSED_BITS[usize::from(sdwa.dst_unused.min(2))];
        write!(out, " dst_sel:{} dst_unused:{unused}", name(sdwa.dst))?;
    }
    let mut sources = sdwa.src.into_iter().take(inst.uses.len()).enumerate();
    sources.try_for_each(|(index, select)| write!(out, " src{index}_sel:{}", name(select)))
}

fn write_dpp(out: &mut String, dpp: Dpp, family: Family) -> fmt::Result {
    let fetch_inactive = match dpp {
        Dpp::Eight { selectors, fetch_inactive } => {
            write_list(out, "dpp8", (0..8).map(|lane| selectors >> (3 * lane) & 7))?;
            fetch_inactive
        }
        Dpp::Row { control, row_mask, bank_mask, bound_ctrl, fetch_inactive } => {
            if let Some((name, _)) = DPP_FIXED.iter().find(|&&(_, code)| code == control) {
                write!(out, " {name}")?;
            } else if let Some((name, _)) = DPP_AMOUNTS.iter().find(|&&(_, code)| code == control & !15) {
                let is_renamed = *name == "row_share" && family.description().encoding.dpp_broadcasts_in_row;
                write!(out, " {}:{}", if is_renamed { "row_newbcast" } else { name }, control & 15)?;
            } else {
                write_list(out, "quad_perm", (0..4).map(|lane| u32::from(control >> (2 * lane) & 3)))?;
            }
            write!(out, " row_mask:{row_mask:#x} bank_mask:{bank_mask:#x}")?;
            out.push_str(if bound_ctrl { " bound_ctrl:1" } else { "" });
            fetch_inactive
        }
    };
    out.write_str(if fetch_inactive { " fi:1" } else { "" })
}
