//! Registers and other operands.

use cranelift_entity::entity_impl;

use super::{Block, RegClass, Symbol};

/// A virtual register of one or more dwords, defined once and whole.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VReg(u32);
entity_impl!(VReg, "%");

/// Consecutive registers. The special scalar ones go by their operand number on gfx10.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Physical {
    pub class: RegClass,
    pub index: u16,
    pub width: u8,
}

impl Physical {
    pub const FLAT_SCRATCH: u16 = 108;
    pub const VCC: u16 = 106;
    /// Where `ttmp0` would be. Only the trap registers from `ttmp2` have names: the first two are `FLAT_SCRATCH`.
    pub const TRAP: u16 = 108;
    pub const TRAP_COUNT: u16 = 16;
    pub const M0: u16 = 124;
    pub const NULL: u16 = 125;
    pub const EXEC: u16 = 126;
    pub const SHARED_BASE: u16 = 235;
    pub const PRIVATE_BASE: u16 = 237;
    pub const SCC: u16 = 253;

    pub const fn scalar(index: u16, width: u8) -> Self {
        Self { class: RegClass::Scalar, index, width }
    }

    pub const fn vector(index: u16, width: u8) -> Self {
        Self { class: RegClass::Vector, index, width }
    }

    pub const fn accumulator(index: u16, width: u8) -> Self {
        Self { class: RegClass::Accumulator, index, width }
    }

    /// Whether it is `vcc`, `exec` or another register that has a name and no number.
    pub fn is_special(self) -> bool {
        match self.class {
            RegClass::Scalar => self.index >= Self::VCC,
            RegClass::Vector | RegClass::Accumulator => false,
        }
    }

    pub fn indices(self) -> std::ops::Range<u16> {
        self.index..self.index + u16::from(self.width)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.class == other.class && self.index < other.indices().end && other.index < self.indices().end
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Reg {
    /// `width` dwords of a virtual register, from `offset`. A scalar part is aligned as the hardware needs.
    Virtual {
        vreg: VReg,
        class: RegClass,
        offset: u8,
        width: u8,
    },
    Physical(Physical),
}

impl Reg {
    pub fn class(self) -> RegClass {
        match self {
            Self::Virtual { class, .. } | Self::Physical(Physical { class, .. }) => class,
        }
    }

    pub fn width(self) -> u8 {
        match self {
            Self::Virtual { width, .. } | Self::Physical(Physical { width, .. }) => width,
        }
    }

    pub fn vreg(self) -> Option<VReg> {
        match self {
            Self::Virtual { vreg, .. } => Some(vreg),
            Self::Physical(_) => None,
        }
    }

    pub fn physical(self) -> Option<Physical> {
        match self {
            Self::Physical(physical) => Some(physical),
            Self::Virtual { .. } => None,
        }
    }

    /// Each of its dwords as a register.
    pub fn dwords(self) -> impl Iterator<Item = Self> {
        (0..self.width()).map(move |index| self.part(index, 1))
    }

    /// `width` dwords from the `start`th.
    pub fn part(self, start: u8, width: u8) -> Self {
        match self {
            Self::Virtual { vreg, class, offset, .. } => Self::Virtual { vreg, class, offset: offset + start, width },
            Self::Physical(whole) => Physical { index: whole.index + u16::from(start), width, ..whole }.into(),
        }
    }
}

/// The place of one spilled dword, until the frame is laid out. Each class numbers its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SpillSlot {
    pub class: RegClass,
    pub index: u16,
}

impl std::fmt::Display for SpillSlot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "%spill.{}{}", self.class.prefix(), self.index)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relocation {
    Rel32Lo,
    Rel32Hi,
    GotPcRel32Lo,
    GotPcRel32Hi,
    Abs32Lo,
    Abs32Hi,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(Reg),
    /// The bits that the instruction sees, zero-extended from the operand's width of 16, 32 or 64 bits.
    Const(u64),
    /// `p_address` takes the `Lo` relocation of the pair that it is to use.
    Symbol {
        symbol: Symbol,
        relocation: Relocation,
        addend: i32,
    },
    Label(Block),
    /// Only in `p_spill` and `p_reload`.
    Spill(SpillSlot),
    /// An optional address register that is left out.
    Off,
    /// Any bits will do. Only in `p_phi`, `p_copy`, `p_tuple` and as a tied operand.
    Undef,
}

impl Operand {
    pub fn reg(self) -> Option<Reg> {
        match self {
            Self::Reg(reg) => Some(reg),
            _ => None,
        }
    }

    /// The `index`th dword of a register or a constant.
    pub fn dword(self, index: u8) -> Self {
        match self {
            Self::Reg(reg) => reg.part(index, 1).into(),
            Self::Const(bits) => Self::Const(bits.unbounded_shr(32 * u32::from(index)) & 0xffff_ffff),
            other => other,
        }
    }

    /// Whether it is a register with a value for each lane.
    pub fn is_vector(self) -> bool {
        self.reg().is_some_and(|reg| reg.class().is_per_lane())
    }
}

impl From<Physical> for Reg {
    fn from(physical: Physical) -> Self {
        Self::Physical(physical)
    }
}

impl From<Physical> for Operand {
    fn from(physical: Physical) -> Self {
        Self::Reg(physical.into())
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Self {
        Self::Reg(reg)
    }
}
