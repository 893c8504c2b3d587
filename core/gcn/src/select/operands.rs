//! Gets each operand into the kind of place that its instruction reads.

use smallvec::{SmallVec, smallvec};
use wavelens_target::Subtarget;

use super::{Dwords, Selector, split};
use crate::isa::{Class, Op, Slot, Type, fits_literal, is_inline_constant};
use crate::lir::{Node, Ty};
use crate::mir::{Inst, Operand, Physical, Reg, RegClass};

#[derive(Clone, Copy)]
pub enum Source {
    Node(Node),
    /// One dword of a node.
    Part(Node, u8),
    /// As wide as its place.
    Const(u64),
    Reg(Reg),
    /// Two dwords.
    Pair(Operand, Operand),
    Off,
}

impl From<Node> for Source {
    fn from(node: Node) -> Self {
        Self::Node(node)
    }
}

impl From<u64> for Source {
    fn from(bits: u64) -> Self {
        Self::Const(bits)
    }
}

impl From<Reg> for Source {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}

impl From<Physical> for Source {
    fn from(physical: Physical) -> Self {
        Self::Reg(physical.into())
    }
}

macro_rules! sources {
    ($($source:expr),*) => { &[$($crate::select::operands::Source::from($source)),*] };
}
pub(super) use sources;

/// The register that these dwords make up, if they lie in order and aligned.
pub fn as_register(dwords: &[Operand], subtarget: &Subtarget) -> Option<Reg> {
    let (first, width) = (dwords[0].reg()?, dwords.len() as u8);
    if width == 1 && first.width() == 1 {
        return Some(first);
    }
    let aligned = match first {
        Reg::Virtual { class, offset, .. } => u16::from(offset) % class.limits(subtarget).alignment(width) == 0,
        Reg::Physical(_) => true,
    };
    (aligned && (0..).zip(dwords).all(|(index, &dword)| dword == first.part(index, 1).into()))
        .then(|| first.part(0, width))
}

/// An undefined dword counts as zero.
pub fn as_constant(dwords: &[Operand]) -> Option<u64> {
    let bits = |dword: &Operand| match *dword {
        Operand::Const(bits) => Some(bits),
        Operand::Undef => Some(0),
        _ => None,
    };
    match dwords {
        [only] => bits(only),
        [low, high] => Some(bits(low)? | bits(high)? << 32),
        _ => None,
    }
}

/// The bits of a constant that an operand of this type reads.
pub fn as_read(bits: u64, ty: Type) -> u64 {
    if ty.is_16_bit() { bits & 0xffff } else { bits }
}

impl Selector<'_> {
    pub(super) fn exec(&self) -> Physical {
        Physical::scalar(Physical::EXEC, self.width(Ty::Bool))
    }

    pub(super) fn copy(&mut self, from: Operand, class: RegClass, width: u8) -> Reg {
        let to = self.function.new_reg(class, width);
        self.push(Op::p_copy, &[to], &[from]);
        to
    }

    /// Takes the first active lane of whatever is in a VGPR.
    fn made_scalar(&mut self, dwords: &[Operand]) -> Dwords {
        let mut scalars = Dwords::new();
        for &dword in dwords {
            let key = (smallvec![dword], RegClass::Scalar);
            scalars.push(match self.copies.get(&key) {
                _ if !dword.is_vector() => dword,
                Some(&scalar) => scalar.into(),
                None => {
                    let scalar = self.function.new_reg(RegClass::Scalar, 1);
                    self.push(Op::v_readfirstlane_b32, &[scalar], &[dword]);
                    self.copies.insert(key, scalar);
                    scalar.into()
                }
            });
        }
        scalars
    }

    pub(super) fn scalar_dwords(&mut self, node: Node) -> Dwords {
        self.made_scalar(&self.dwords(node))
    }

    pub(super) fn register(&mut self, dwords: &[Operand], class: RegClass) -> Reg {
        let dwords = if class.is_per_lane() { Dwords::from_slice(dwords) } else { self.made_scalar(dwords) };
        let (whole, width) = (as_register(&dwords, self.subtarget), dwords.len() as u8);
        let key = (dwords, class);
        if let Some(reg) = whole.filter(|reg| reg.class() == class).or_else(|| self.copies.get(&key).copied()) {
            return reg;
        }
        let reg = match whole.map(Operand::from).or(as_constant(&key.0).map(Operand::Const)) {
            Some(from) => self.copy(from, class, width),
            None => {
                let tuple = self.function.new_reg(class, width);
                self.push(Op::p_tuple, &[tuple], &key.0);
                tuple
            }
        };
        self.copies.insert(key, reg);
        reg
    }

    pub(super) fn source_dwords(&self, source: Source, width: u8) -> Dwords {
        match source {
            Source::Node(node) => self.dwords(node),
            Source::Part(node, index) => smallvec![self.dwords(node)[usize::from(index)]],
            Source::Const(bits) => {
                (0..width).map(|index| Operand::Const(bits >> (32 * index) & Ty::B32.mask())).collect()
            }
            Source::Reg(reg) => split(reg),
            Source::Pair(low, high) => smallvec![low, high],
            Source::Off => Dwords::new(),
        }
    }

    /// Most sources are one dword that is already in the kind of register that their place takes.
    fn register_in_place(&self, source: Source, slot: Slot) -> Option<Reg> {
        let dword = match source {
            Source::Node(node) if self.values[node].len() == 1 => self.values[node][0],
            Source::Part(node, index) => *self.values[node].get(usize::from(index))?,
            _ => return None,
        };
        let takes_vector = matches!(slot.class, Class::Any | Class::Vgpr | Class::Address);
        dword.reg().filter(|reg| reg.class() == if takes_vector { RegClass::Vector } else { RegClass::Scalar })
    }

    fn operand(&mut self, source: Source, slot: Slot, takes_literal: bool) -> Operand {
        if let Some(reg) = self.register_in_place(source, slot) {
            return reg.into();
        }
        let dwords = self.source_dwords(source, slot.ty.dwords(self.subtarget.wave_size()));
        let constant = as_constant(&dwords).map(|bits| as_read(bits, slot.ty));
        let ty = match slot.ty {
            Type::Mask if dwords.len() == 1 => Type::B32,
            ty => ty,
        };
        match (slot.class, constant) {
            _ if dwords.is_empty() => Operand::Off,
            (Class::Immediate | Class::Literal, Some(bits)) => Operand::Const(bits),
            (Class::Offset, Some(bits)) if bits < 1 << 20 => Operand::Const(bits),
            (Class::Any | Class::Scalar | Class::Lane, Some(bits)) if is_inline_constant(bits, ty) => {
                Operand::Const(bits)
            }
            (Class::Scalar, Some(bits)) if takes_literal && fits_literal(bits, ty) => Operand::Const(bits),
            (Class::Any | Class::Vgpr | Class::Address, _) => self.register(&dwords, RegClass::Vector).into(),
            _ => self.register(&dwords, RegClass::Scalar).into(),
        }
    }

    /// An inline constant as the scalar offset of a buffer access.
    fn buffer_offset(&mut self, bits: u64) -> Operand {
        match bits {
            _ if self.subtarget.hardware().encoding.buffer_offset_takes_constant => Operand::Const(bits),
            0 => Physical::scalar(Physical::NULL, 1).into(),
            _ => self.register(&[Operand::Const(bits)], RegClass::Scalar).into(),
        }
    }

    /// An instruction with new registers for its results, if it is to have any.
    pub(super) fn instruction(&mut self, op: Op, sources: &[Source], has_result: bool) -> &mut Inst {
        let (def_slots, use_slots) = op.info().slots(has_result);
        let mut uses = SmallVec::<[Operand; 4]>::new();
        let mut takes_literal = op.format().is_scalar_alu();
        for (&source, &slot) in sources.iter().zip(use_slots) {
            let operand = match self.operand(source, slot, takes_literal) {
                Operand::Const(bits) if op.format().is_buffer() => self.buffer_offset(bits),
                operand => operand,
            };
            takes_literal &= !matches!(operand, Operand::Const(bits) if !is_inline_constant(bits, slot.ty));
            uses.push(operand);
        }
        let wave_size = self.subtarget.wave_size();
        let mut defs = SmallVec::<[Reg; 2]>::new();
        for slot in def_slots {
            let class =
                if matches!(slot.class, Class::Sgpr | Class::Scalar) { RegClass::Scalar } else { RegClass::Vector };
            defs.push(self.function.new_reg(class, slot.ty.dwords(wave_size)));
        }
        self.push(op, &defs, &uses)
    }

    pub(super) fn result(&mut self, op: Op, sources: &[Source]) -> Reg {
        self.instruction(op, sources, true).defs[0]
    }

    pub(super) fn emit(&mut self, op: Op, sources: &[Source]) -> Dwords {
        split(self.result(op, sources))
    }
}
