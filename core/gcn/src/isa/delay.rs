//! The operand of `s_delay_alu` (RDNA 3 manual, "ALU Instruction Software Scheduling").

use std::fmt;

#[rustfmt::skip]
const DEPENDENCES: [&str; 12] = [
    "NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2", "TRANS32_DEP_3",
    "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3",
];
const SKIPS: [&str; 6] = ["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];

const SKIP_SHIFT: u32 = 4;
const SECOND_SHIFT: u32 = 7;

/// What one instruction waits for, by its place in [`DEPENDENCES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dependence(u8);

impl Dependence {
    pub const NONE: Self = Self(0);
    pub const MOST_VALUS: u8 = 4;
    pub const MOST_TRANSCENDENTALS: u8 = 3;

    /// On the vector instruction that is `back` before, from 1. Transcendental ones do not count.
    pub fn valu(back: u8) -> Self {
        Self(back)
    }

    pub fn transcendental(back: u8) -> Self {
        Self(Self::MOST_VALUS + back)
    }

    /// On a scalar result that takes one to three more cycles.
    pub fn scalar(cycles: u8) -> Self {
        Self(8 + cycles)
    }
}

/// A dependence of the next instruction, and one of the instruction that is `skip` after that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AluDelay {
    pub first: Dependence,
    pub skip: u8,
    pub second: Dependence,
}

impl AluDelay {
    pub const LONGEST_SKIP: u8 = SKIPS.len() as u8 - 1;

    pub fn encode(self) -> u64 {
        u64::from(self.first.0) | u64::from(self.skip) << SKIP_SHIFT | u64::from(self.second.0) << SECOND_SHIFT
    }

    /// `None` if a field has no name.
    pub fn decode(bits: u64) -> Option<Self> {
        let field = |value: u64, names: &[&str]| (value < names.len() as u64).then_some(value as u8);
        Some(Self {
            first: Dependence(field(bits & 15, &DEPENDENCES)?),
            skip: field(bits >> SKIP_SHIFT & 7, &SKIPS)?,
            second: Dependence(field(bits >> SECOND_SHIFT, &DEPENDENCES)?),
        })
    }

    /// Reads `instid0(VALU_DEP_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)`, or some of those fields.
    pub fn read(text: &str) -> Option<Self> {
        let mut delay = Self::default();
        for field in text.split('|') {
            let (name, value) = field.trim().strip_suffix(')')?.split_once('(')?;
            let place = |names: &[&str]| names.iter().position(|known| *known == value).map(|place| place as u8);
            match name {
                "instid0" => delay.first = Dependence(place(&DEPENDENCES)?),
                "instskip" => delay.skip = place(&SKIPS)?,
                "instid1" => delay.second = Dependence(place(&DEPENDENCES)?),
                _ => return None,
            }
        }
        Some(delay)
    }
}

impl fmt::Display for AluDelay {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "instid0({})", DEPENDENCES[usize::from(self.first.0)])?;
        if self.skip > 0 {
            write!(f, " | instskip({})", SKIPS[usize::from(self.skip)])?;
        }
        if self.second != Dependence::NONE {
            write!(f, " | instid1({})", DEPENDENCES[usize::from(self.second.0)])?;
        }
        Ok(())
    }
}
