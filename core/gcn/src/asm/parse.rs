//! Reads one instruction, as this compiler or LLVM prints it.

use smallvec::SmallVec;
use wavelens_target::Family;

use super::expression::{Resolver, evaluate, integer};
use super::modifiers::{dependences, is_modifier, read_modifier, symbolic_immediate, waits};
use super::names::{PAIRS, SINGLES};
use crate::isa::{AluDelay, CacheBits, Class, Flags, Format, INLINE_FLOATS, Op, Slot, Type, matrix_dwords};
use crate::mir::{Detail, Encoding, Inst, Modifiers, Operand, Physical, RegClass};

/// Registers become physical ones, and labels and symbols the constants that `resolve` gives.
pub struct InstParser<'a, 'b> {
    pub family: Family,
    pub wave_size: u32,
    pub resolve: &'a mut Resolver<'b>,
}

impl InstParser<'_, '_> {
    /// One instruction, or the two halves of a dual-issue one.
    pub fn statement(&mut self, text: &str) -> Result<(Inst, Option<Inst>), String> {
        match text.split_once("::").filter(|_| text.starts_with("v_dual_")) {
            Some((first, second)) => Ok((self.inst(first.trim())?, Some(self.inst(second.trim())?))),
            None => Ok((self.inst(text)?, None)),
        }
    }

    fn inst(&mut self, text: &str) -> Result<Inst, String> {
        let (mnemonic, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
        let rest = &without_inner_spaces(rest);
        let name = without_suffix(mnemonic);
        let op = match name.strip_prefix("v_dual_") {
            Some(name) => Op::named(&format!("v_{name}")),
            None if matches!(name, "v_accvgpr_read" | "v_accvgpr_write") => Op::named(&format!("{name}_b32")),
            None => Op::named(name).filter(|op| op.format() != Format::Pseudo),
        };
        let mut op = op.ok_or_else(|| format!("the instruction {mnemonic} is not known"))?;
        if op.format().is_vector_memory() && words(rest).any(|word| word == "lds") {
            op = op.with_lds().unwrap_or(op);
        }
        let (defs, uses) = (SmallVec::new(), SmallVec::new());
        let mut inst =
            Inst { op, defs, uses, tied: None, modifiers: Modifiers::default(), memory: None, id: 0, origin: None };
        if mnemonic.ends_with("_e32") {
            inst.modifiers.encoding = Encoding::Short;
        }
        match op {
            Op::s_waitcnt => {
                inst.modifiers.detail = Detail::Waits(waits(rest.trim(), self.family).ok_or("cannot read the counts")?);
            }
            Op::s_waitcnt_depctr => {
                inst.uses.push(Operand::Const(dependences(rest.trim()).ok_or("cannot read the counts")?))
            }
            // A hint, whose operand changes no result.
            Op::s_delay_alu => {
                let written = AluDelay::read(rest).map(AluDelay::encode);
                inst.uses.push(Operand::Const(written.unwrap_or_else(|| integer(rest.trim()).unwrap_or(0) as u64)));
            }
            _ => self.read_operands(&mut inst, rest)?,
        }
        Ok(inst)
    }

    fn read_operands(&mut self, inst: &mut Inst, text: &str) -> Result<(), String> {
        let info = inst.op.info();
        let reads_pairs = info.uses().first().is_some_and(|slot| slot.ty.is_pair_of_halves());
        if info.format == Format::Vop3p && !info.has(Flags::MIX) || reads_pairs && info.format != Format::Matrix {
            inst.modifiers.op_sel_hi = 7;
        }
        let mut operands: SmallVec<[&str; 5]> = SmallVec::new();
        for word in words(text) {
            if is_modifier(word) {
                read_modifier(&self.evaluated(word), inst.op, &mut inst.modifiers)
                    .ok_or_else(|| format!("the modifier `{word}` is not supported"))?;
            } else {
                operands.push(word);
            }
        }
        let (defs, uses) = info.slots(if info.format.is_buffer() {
            inst.modifiers.cache.explicit.contains(CacheBits::GLC)
        } else {
            operands.len() > info.uses().len()
        });
        let vcc = if self.wave_size == 32 { "vcc_lo" } else { "vcc" };
        if inst.op == Op::v_cndmask_b32 && operands.len() == 3 {
            operands.push(vcc);
        }
        if operands.len() != defs.len() + uses.len() {
            return Err(format!("expected {} operands, found {}", defs.len() + uses.len(), operands.len()));
        }
        // A swap's second result is encoded as a first source.
        for ((&word, slot), bit) in operands.iter().zip(defs).zip([3, 0]) {
            let slot = self.placed(inst, *slot, None, word);
            let result = self.operand(half(word, bit, &mut inst.modifiers), slot)?;
            inst.defs.push(result.reg().ok_or_else(|| format!("the result `{word}` is not a register"))?);
        }
        for (index, (&word, &slot)) in operands[defs.len()..].iter().zip(uses).enumerate() {
            let word =
                if info.format.is_vector_alu() { source_modifiers(word, index, &mut inst.modifiers) } else { word };
            let slot = self.placed(inst, slot, Some(index), word);
            let is_half = info.has(Flags::MIX) && inst.modifiers.op_sel_hi >> index & 1 != 0;
            inst.uses.push(self.operand(word, if is_half { Slot { ty: Type::PackedF16, ..slot } } else { slot })?);
        }
        if info.has(Flags::TIED) || info.format.is_buffer() && info.has(Flags::ATOMIC) {
            inst.tied = inst.defs.first().map(|&result| result.into());
        }
        Ok(())
    }

    /// The slot of a result (`None`) or of an operand, as it is in this family and with these modifiers.
    fn placed(&self, inst: &Inst, slot: Slot, source: Option<usize>, word: &str) -> Slot {
        let dwords = matrix_dwords(inst.op, inst.modifiers.matrix_controls(), source, self.family, self.wave_size);
        let ty = dwords.filter(|_| register(word).is_some()).map_or(slot.ty, Type::Wide);
        Slot { class: inst.op.info().class_on(self.family, slot.class, source), ty }
    }

    /// A modifier whose value is an expression, with the number in its place. Any other stays as it is.
    fn evaluated(&mut self, modifier: &str) -> String {
        let number = |(key, value)| Some(format!("{key}:{}", evaluate(value, self.resolve).ok()?));
        modifier.split_once(':').and_then(number).unwrap_or_else(|| modifier.to_owned())
    }

    fn operand(&mut self, word: &str, Slot { class, ty }: Slot) -> Result<Operand, String> {
        let takes_constant =
            !matches!(class, Class::Vgpr | Class::Agpr | Class::VgprOrAgpr | Class::Address | Class::Base);
        // Without AGPRs, `a1` is an ordinary symbol.
        let has_agprs = self.family.description().registers.accumulator.addressable > 0;
        match register(word).filter(|reg| class != Class::Label && (has_agprs || reg.class != RegClass::Accumulator)) {
            Some(mut reg) => {
                let width = ty.dwords(self.wave_size);
                if !reg.class.is_per_lane()
                    && [Physical::NULL, Physical::SHARED_BASE, Physical::PRIVATE_BASE].contains(&reg.index)
                {
                    reg.width = width;
                }
                // The assembler also takes M0 or `null` for some immediates.
                let class_fits = class.takes(reg.class) || class == Class::Immediate && reg.is_special();
                let width_fits = reg.width == width || class == Class::Address && reg.width == 2;
                if class_fits && width_fits {
                    Ok(reg.into())
                } else {
                    Err(format!("`{word}` is the wrong kind of register here"))
                }
            }
            None if word == "off" && matches!(class, Class::Address | Class::Base) => Ok(Operand::Off),
            None if class == Class::Label => Ok(Operand::Const(evaluate(word, self.resolve)? as u64)),
            None if takes_constant => self.constant(word, ty).map(Operand::Const),
            None => Err(format!("expected a register, found `{word}`")),
        }
    }

    fn constant(&mut self, word: &str, ty: Type) -> Result<u64, String> {
        if word.contains('.')
            && word.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit())
            && let Ok(value) = word.parse::<f64>()
        {
            let inline = INLINE_FLOATS.iter().find(|&&(_, _, float, _)| float == (value as f32).to_bits());
            return Ok(match ty {
                Type::F16 | Type::PackedF16 => wavelens_float::Format::HALF.encode(value),
                // The inline constant for 1/(2π) is cut short, not rounded.
                Type::Bf16 | Type::PackedBf16 => inline.map_or_else(
                    || wavelens_float::Format::BFLOAT.encode(value),
                    |&(_, _, float, _)| u64::from(float >> 16),
                ),
                Type::PackedF32 => (value as f32).to_bits().into(),
                Type::B16 => u64::from((value as f32).to_bits() as u16),
                _ if ty.dwords(self.wave_size) == 1 => (value as f32).to_bits().into(),
                _ => inline.map_or(value.to_bits(), |&(.., double)| double),
            });
        }
        let forced = word.strip_prefix("lit(").and_then(|inner| inner.strip_suffix(')'));
        let text = forced.unwrap_or(word);
        let value =
            integer(text).or_else(|| symbolic_immediate(text)).map_or_else(|| evaluate(text, self.resolve), Ok)?;
        let is_literal = (forced.is_some() || !(-16..=64).contains(&value)) && (-1 << 31..1 << 32).contains(&value);
        Ok(match ty {
            Type::B16 | Type::F16 | Type::Bf16 => u64::from(value as u16),
            Type::PackedF32 => u64::from(value as u32),
            Type::F64 if is_literal => (value as u64) << 32,
            Type::I64 if is_literal => i64::from(value as i32) as u64,
            _ if is_literal || ty.dwords(self.wave_size) == 1 => u64::from(value as u32),
            _ => value as u64,
        })
    }
}

/// A mnemonic without the name of its encoding.
pub(crate) fn without_suffix(mnemonic: &str) -> &str {
    ["_dpp", "_sdwa", "_e32", "_e64"].iter().fold(mnemonic, |name, end| name.strip_suffix(end).unwrap_or(name))
}

/// Takes out the spaces that the assembler allows within an operand or a modifier, as in `offset: 4 * 4` or `- | v1 |`.
pub(super) fn without_inner_spaces(text: &str) -> String {
    const OPERATORS: &str = ":+*/%&^<>";
    // A symbol in quotes may hold anything, and only compilers write those.
    if text.contains('"') {
        return text.to_owned();
    }
    let mut joined = String::with_capacity(text.len());
    let mut within_bars = false;
    for piece in text.split([' ', '\t']).filter(|piece| !piece.is_empty()) {
        let continues = joined.ends_with(|last| OPERATORS.contains(last) || "-~([".contains(last))
            || piece.starts_with(|first| OPERATORS.contains(first) || "()[]".contains(first))
            || ["-", "|"].contains(&piece)
            || within_bars && (joined.ends_with('|') || piece.starts_with('|'));
        if !continues && !joined.is_empty() {
            joined.push(' ');
        }
        joined.push_str(piece);
        for each in piece.chars() {
            within_bars = each != ',' && within_bars != (each == '|');
        }
    }
    joined
}

/// Splits at commas and spaces outside brackets and quotes.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut quoted) = (0i32, false);
    let ends_word = move |c: char| {
        match c {
            '"' => quoted = !quoted,
            '(' | '[' if !quoted => depth += 1,
            ')' | ']' if !quoted => depth -= 1,
            _ => {}
        }
        matches!(c, ',' | ' ' | '\t') && depth <= 0 && !quoted
    };
    text.split(ends_word).filter(|word| !word.is_empty())
}

/// Takes `.l` or `.h` off a register's name.
fn half<'a>(word: &'a str, bit: usize, modifiers: &mut Modifiers) -> &'a str {
    let whole = word.strip_suffix(".h").or_else(|| word.strip_suffix(".l")).filter(|whole| register(whole).is_some());
    modifiers.op_sel |= u8::from(whole.is_some() && word.ends_with('h')) << bit;
    whole.unwrap_or(word)
}

fn source_modifiers<'a>(mut word: &'a str, index: usize, modifiers: &mut Modifiers) -> &'a str {
    let inside = |word: &'a str, open: &str, close: char| word.strip_prefix(open)?.strip_suffix(close);
    let negated = word.strip_prefix('-').filter(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()));
    if let Some(inner) = negated.or_else(|| inside(word, "neg(", ')')) {
        (word, modifiers.neg) = (inner, modifiers.neg | 1 << index);
    }
    if let Some(inner) = inside(word, "|", '|').or_else(|| inside(word, "abs(", ')')) {
        (word, modifiers.abs) = (inner, modifiers.abs | 1 << index);
    }
    if let Some(inner) = inside(word, "sext(", ')').filter(|_| index < 2) {
        (word, modifiers.sdwa.get_or_insert_default().sext[index]) = (inner, true);
    }
    half(word, index, modifiers)
}

pub(crate) fn register(word: &str) -> Option<Physical> {
    let numbered = |class, text: &str, limit: u16| {
        let range = text.strip_prefix('[').and_then(|range| range.strip_suffix(']')).unwrap_or(text);
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        let (index, last): (u16, u16) = (first.parse().ok()?, last.parse().ok().filter(|&last| last < limit)?);
        Some(Physical { class, index, width: u8::try_from(last.checked_sub(index)? + 1).ok()? })
    };
    let ordinary = match word.split_at_checked(1)? {
        ("v", number) => numbered(RegClass::Vector, number, 256),
        ("a", number) => numbered(RegClass::Accumulator, number.strip_prefix("cc").unwrap_or(number), 256),
        ("t", _) => {
            let register = numbered(RegClass::Scalar, word.strip_prefix("ttmp")?, Physical::TRAP_COUNT)?;
            (register.index >= 2).then_some(Physical { index: Physical::TRAP + register.index, ..register })
        }
        ("s", number) => numbered(RegClass::Scalar, number, Physical::VCC),
        _ => None,
    };
    let pair = || {
        PAIRS.iter().find_map(|&(name, index)| match word.strip_prefix(name)? {
            "" => Some(Physical::scalar(index, 2)),
            "_lo" => Some(Physical::scalar(index, 1)),
            "_hi" => Some(Physical::scalar(index + 1, 1)),
            _ => None,
        })
    };
    let single = || SINGLES.iter().find(|&&(name, _)| name == word).map(|&(_, index)| Physical::scalar(index, 1));
    ordinary.or_else(pair).or_else(single)
}
