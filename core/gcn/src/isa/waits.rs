//! The operand of `s_waitcnt`.

use wavelens_protocol::Generation;

/// How many accesses of each kind may still be outstanding. A count at or above its limit waits for nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waits {
    pub vm: u8,
    pub exp: u8,
    pub lgkm: u8,
}

impl Waits {
    /// The highest counts that can be encoded, which wait for nothing.
    pub fn limits(generation: Generation) -> Self {
        Self { vm: 63, exp: 7, lgkm: if generation >= Generation::Gfx10 { 63 } else { 15 } }
    }

    pub fn encode(self, generation: Generation) -> u64 {
        let limits = Self::limits(generation);
        let [vm, exp, lgkm] =
            [self.vm.min(limits.vm), self.exp.min(limits.exp), self.lgkm.min(limits.lgkm)].map(u64::from);
        if generation >= Generation::Gfx11 {
            vm << 10 | lgkm << 4 | exp
        } else {
            (vm >> 4) << 14 | lgkm << 8 | exp << 4 | vm & 15
        }
    }

    pub fn decode(bits: u64, generation: Generation) -> Self {
        let field = |shift: u32, mask: u8| (bits >> shift) as u8 & mask;
        if generation >= Generation::Gfx11 {
            Self { vm: field(10, 63), exp: field(0, 7), lgkm: field(4, 63) }
        } else {
            Self {
                vm: field(14, 3) << 4 | field(0, 15),
                exp: field(4, 7),
                lgkm: field(8, Self::limits(generation).lgkm),
            }
        }
    }
}
