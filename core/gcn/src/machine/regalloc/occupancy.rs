//! Which registers of one file are taken at which positions.
//!
//! It keeps masks of registers, so one query tells of every register at once. A long range goes by whole stretches.

use std::ops::{BitOrAssign, Range};

/// Single registers of one file.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Mask([u64; 4]);

impl Mask {
    pub fn contains(&self, index: u16) -> bool {
        self.0.get(usize::from(index / 64)).is_some_and(|word| word >> (index % 64) & 1 != 0)
    }
}

impl FromIterator<u16> for Mask {
    fn from_iter<I: IntoIterator<Item = u16>>(indices: I) -> Self {
        let mut mask = Self::default();
        indices.into_iter().for_each(|index| mask.0[usize::from(index / 64)] |= 1 << (index % 64));
        mask
    }
}

impl BitOrAssign for Mask {
    #[inline(always)]
    fn bitor_assign(&mut self, Self([a, b, c, d]): Self) {
        self.0 = [self.0[0] | a, self.0[1] | b, self.0[2] | c, self.0[3] | d];
    }
}

/// Positions in a stretch.
const STRETCH: usize = 16;

#[derive(Clone, Copy, Default)]
struct Stretch {
    somewhere: Mask,
    /// These are not repeated at its positions.
    throughout: Mask,
}

#[derive(Clone)]
pub struct Occupancy {
    at: Vec<Mask>,
    stretches: Vec<Stretch>,
}

impl Occupancy {
    pub fn new(positions: usize) -> Self {
        Self { at: vec![Mask::default(); positions], stretches: vec![Stretch::default(); positions.div_ceil(STRETCH)] }
    }

    pub fn positions(&self) -> usize {
        self.at.len()
    }

    pub fn take(&mut self, registers: Mask, positions: Range<usize>) {
        for (index, part) in parts(positions) {
            let stretch = &mut self.stretches[index];
            stretch.somewhere |= registers;
            match part.len() {
                STRETCH => stretch.throughout |= registers,
                _ => self.at[part].iter_mut().for_each(|taken| *taken |= registers),
            }
        }
    }

    /// The registers that are taken at any of these positions.
    pub fn taken(&self, positions: Range<usize>) -> Mask {
        let mut taken = Mask::default();
        for (index, part) in parts(positions) {
            let stretch = &self.stretches[index];
            if part.len() == STRETCH {
                taken |= stretch.somewhere;
            } else {
                taken |= stretch.throughout;
                self.at[part].iter().for_each(|&here| taken |= here);
            }
        }
        taken
    }
}

/// Each stretch that a range reaches into, and the part of the range that lies there.
fn parts(Range { start, end }: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
    let stretches = if start < end { start / STRETCH..end.div_ceil(STRETCH) } else { 0..0 };
    stretches.map(move |index| (index, start.max(index * STRETCH)..end.min((index + 1) * STRETCH)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_register_is_taken_in_exactly_the_ranges_that_overlap_its_own() {
        let size = 3 * STRETCH + 1;
        let ends = || (0..=size).filter(|end| matches!(end % STRETCH, 0 | 1 | 7 | 15));
        let ranges = || ends().flat_map(|start| ends().map(move |end| start..end));
        for held in ranges() {
            let mut occupancy = Occupancy::new(size);
            occupancy.take(Mask::from_iter([200]), held.clone());
            for asked in ranges() {
                let overlaps = held.start.max(asked.start) < held.end.min(asked.end);
                assert_eq!(occupancy.taken(asked.clone()).contains(200), overlaps, "{held:?} and {asked:?}");
            }
        }
    }
}
