//! Registers. A row holds up to 64 bits for every lane of a wave, and knows which of them are poison or undefined.

use crate::launch::lanes_of;
use crate::memory::Word;

/// One lane of a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cell {
    /// Clear where undefined, and above the width of the type.
    pub bits: u64,
    /// The bits that are `undef`, as memory that was never written is.
    pub undefined: u64,
    pub poison: bool,
}

impl Cell {
    pub const POISON: Cell = Cell { bits: 0, undefined: 0, poison: true };
    pub const UNDEFINED: Cell = Cell { bits: 0, undefined: u64::MAX, poison: false };

    pub const fn known(bits: u64) -> Self {
        Self { bits, undefined: 0, poison: false }
    }

    pub fn is_known(self) -> bool {
        self.undefined == 0 && !self.poison
    }

    /// The part of a word that `mask` covers.
    #[inline]
    pub fn from_word(word: Word, mask: u64) -> Self {
        let word = Word { bits: word.bits & mask, unknown: word.unknown & mask };
        if word.is_poison() { Self::POISON } else { Self { bits: word.bits, undefined: word.unknown, poison: false } }
    }

    /// A word that is zero outside `mask`.
    #[inline]
    pub fn to_word(self, mask: u64) -> Word {
        if self.poison {
            Word { bits: mask, unknown: mask }
        } else {
            Word { bits: self.bits & mask, unknown: self.undefined & mask }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Row {
    pub bits: [u64; 64],
    /// Lanes that are known to hold the same cell, so that one of them can stand for the others.
    pub same: u64,
    pub poison: u64,
    /// Lanes with undefined bits.
    pub undefined: u64,
    /// Those bits, by lane; all of them while this is empty.
    undefined_bits: Vec<u64>,
}

static NEVER_WRITTEN: Row = Row::UNDEFINED;

impl Row {
    pub const UNDEFINED: Row =
        Row { bits: [0; 64], same: u64::MAX, poison: 0, undefined: u64::MAX, undefined_bits: Vec::new() };

    pub fn splat(cell: Cell) -> Self {
        let mut row = Self::UNDEFINED;
        row.fill(u64::MAX, cell);
        row
    }

    #[inline]
    pub fn unknown(&self) -> u64 {
        self.poison | self.undefined
    }

    #[inline]
    pub fn is_same(&self, lanes: u64) -> bool {
        lanes & !self.same == 0
    }

    #[inline]
    pub fn get(&self, lane: usize) -> Cell {
        let undefined = match self.undefined >> lane & 1 {
            0 => 0,
            _ => self.undefined_bits.get(lane).copied().unwrap_or(u64::MAX),
        };
        Cell { bits: self.bits[lane], undefined, poison: self.poison >> lane & 1 != 0 }
    }

    /// The lanes among these whose value is not zero.
    pub fn true_lanes(&self, lanes: u64) -> u64 {
        if self.is_same(lanes) {
            return if self.bits[first_lane(lanes)] == 0 { 0 } else { lanes };
        }
        lanes_of(lanes).fold(0, |found, lane| found | u64::from(self.bits[lane] != 0) << lane)
    }

    /// Declares that some lanes hold known values, which the caller writes to `bits`.
    #[inline]
    pub fn claim(&mut self, lanes: u64) {
        self.same &= !lanes;
        self.poison &= !lanes;
        self.undefined &= !lanes;
    }

    #[inline]
    fn mark(&mut self, lanes: u64, cell: Cell) {
        if cell.poison {
            self.poison |= lanes;
        } else if cell.undefined != 0 {
            self.mark_undefined(lanes, cell.undefined);
        }
    }

    fn mark_undefined(&mut self, lanes: u64, bits: u64) {
        self.undefined |= lanes;
        self.undefined_bits.resize(64, u64::MAX);
        lanes_of(lanes).for_each(|lane| self.undefined_bits[lane] = bits);
    }

    /// Writes each of some lanes.
    #[inline]
    pub fn set_each(&mut self, lanes: u64, mut cell: impl FnMut(usize) -> Cell) {
        self.claim(lanes);
        for lane in lanes_of(lanes) {
            self.set_claimed(lane, cell(lane));
        }
    }

    #[inline]
    pub fn set_claimed(&mut self, lane: usize, cell: Cell) {
        self.bits[lane] = cell.bits;
        self.mark(1 << lane, cell);
    }

    pub fn fill(&mut self, lanes: u64, cell: Cell) {
        self.claim(lanes);
        match leading_run(lanes) {
            Some(len) => self.bits[..len].fill(cell.bits),
            None => lanes_of(lanes).for_each(|lane| self.bits[lane] = cell.bits),
        }
        self.mark(lanes, cell);
        self.same = lanes;
    }

    pub fn copy(&mut self, lanes: u64, source: &Row) {
        if source.undefined & lanes != 0 {
            return self.set_each(lanes, |lane| source.get(lane));
        }
        self.claim(lanes);
        match leading_run(lanes) {
            Some(len) => self.bits[..len].copy_from_slice(&source.bits[..len]),
            None => lanes_of(lanes).for_each(|lane| self.bits[lane] = source.bits[lane]),
        }
        self.poison |= source.poison & lanes;
        if source.is_same(lanes) {
            self.same = lanes;
        }
    }
}

/// How many lanes a mask has, if they are the first ones of the wave.
#[inline]
fn leading_run(lanes: u64) -> Option<usize> {
    (lanes & lanes.wrapping_add(1) == 0).then(|| lanes.trailing_ones() as usize)
}

#[inline]
pub fn first_lane(lanes: u64) -> usize {
    lanes.trailing_zeros() as usize & 63
}

/// A row of the running function's frame, or of its table of constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reg(u32);

impl Reg {
    const CONSTANT: u32 = 1 << 31;
    /// Every function's first constants.
    pub const ZERO: Reg = Reg::constant(0);
    pub const POISON: Reg = Reg::constant(1);
    pub const UNDEFINED: Reg = Reg::constant(2);

    pub const fn local(index: u32) -> Self {
        Self(index)
    }

    pub const fn constant(index: u32) -> Self {
        Self(index | Self::CONSTANT)
    }

    pub fn is_constant(self) -> bool {
        self.0 & Self::CONSTANT != 0
    }

    pub fn index(self) -> usize {
        (self.0 & !Self::CONSTANT) as usize
    }

    #[must_use]
    pub fn plus(self, rows: u32) -> Self {
        Self(self.0 + rows)
    }
}

/// The rows of one value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rows {
    pub first: Reg,
    pub len: u32,
}

impl Rows {
    pub fn iter(self) -> impl Iterator<Item = Reg> {
        (0..self.len).map(move |row| self.first.plus(row))
    }
}

/// A frame's rows. Each is allocated when it is first written.
pub type Locals = Vec<Option<Box<Row>>>;

pub struct Registers<'a> {
    pub locals: &'a mut Locals,
    pub constants: &'a [Row],
}

impl Registers<'_> {
    #[inline]
    pub fn get(&self, reg: Reg) -> &Row {
        if reg.is_constant() {
            &self.constants[reg.index()]
        } else {
            self.locals[reg.index()].as_deref().unwrap_or(&NEVER_WRITTEN)
        }
    }

    /// Changes one row while reading the others.
    #[inline]
    pub fn write<T>(&mut self, dest: Reg, change: impl FnOnce(&mut Row, &Self) -> T) -> T {
        let mut row = self.locals[dest.index()].take().unwrap_or_else(|| Box::new(Row::UNDEFINED));
        let result = change(&mut row, self);
        self.locals[dest.index()] = Some(row);
        result
    }

    pub fn copy(&mut self, dest: Reg, source: Reg, lanes: u64) {
        if dest != source {
            self.write(dest, |row, registers| row.copy(lanes, registers.get(source)));
        }
    }

    pub fn fill(&mut self, dest: Reg, lanes: u64, cell: Cell) {
        self.write(dest, |row, _| row.fill(lanes, cell));
    }

    /// The first of some lanes, with all the others that hold the same bits in a row.
    pub fn group(&self, reg: Reg, lanes: u64) -> u64 {
        let row = self.get(reg);
        if row.is_same(lanes) {
            return lanes;
        }
        let wanted = row.bits[first_lane(lanes)];
        lanes_of(lanes).fold(0, |group, lane| group | u64::from(row.bits[lane] == wanted) << lane)
    }
}
