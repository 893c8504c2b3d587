//! Which registers of one class are taken at which positions: a row of bits for each register.

use std::ops::Range;

pub struct Occupancy {
    positions: usize,
    words_in_row: usize,
    /// Row after row, up to the highest register that is taken anywhere.
    words: Vec<u64>,
}

/// The bits that consecutive registers would fill, if the first were register 0. One footprint is tried in many places.
#[derive(Default)]
pub struct Footprint(Vec<(usize, u64)>);

impl Footprint {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn add(&mut self, index: usize, bits: u64) {
        match self.0.last_mut() {
            Some((last, known)) if *last == index => *known |= bits,
            _ => self.0.push((index, bits)),
        }
    }
}

impl Occupancy {
    pub fn new(positions: usize) -> Self {
        Self { positions, words_in_row: positions.div_ceil(64), words: Vec::new() }
    }

    pub fn positions(&self) -> usize {
        self.positions
    }

    /// A copy that will not have to grow for this many registers.
    pub fn with_rows(&self, registers: u16) -> Self {
        let mut words = vec![0; self.row(registers).max(self.words.len())];
        words[..self.words.len()].copy_from_slice(&self.words);
        Self { words, ..*self }
    }

    fn row(&self, register: u16) -> usize {
        usize::from(register) * self.words_in_row
    }

    /// Adds positions to a footprint, for the dword at this distance from the first.
    pub fn outline(&self, footprint: &mut Footprint, dword: u16, Range { start, end }: Range<usize>) {
        if start >= end {
            return;
        }
        let (row, last) = (self.row(dword), end - 1);
        let mut bits = u64::MAX << (start % 64);
        for word in start / 64..last / 64 {
            footprint.add(row + word, std::mem::replace(&mut bits, u64::MAX));
        }
        footprint.add(row + last / 64, bits & u64::MAX >> (63 - last % 64));
    }

    pub fn has_room(&self, footprint: &Footprint, place: u16) -> bool {
        let row = self.row(place);
        let is_free = |&(index, bits): &(usize, u64)| self.words.get(row + index).is_none_or(|word| word & bits == 0);
        // Most places fail on the first word, which a search can keep at hand.
        footprint.0.split_first().is_none_or(|(first, rest)| is_free(first) && rest.iter().all(is_free))
    }

    pub fn take(&mut self, footprint: &Footprint, place: u16) {
        let row = self.row(place);
        for &(index, bits) in &footprint.0 {
            if self.words.len() <= row + index {
                self.words.resize(row + index + self.row(4), 0);
            }
            self.words[row + index] |= bits;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_register_is_taken_in_exactly_the_ranges_that_overlap_its_own() {
        let size = 3 * 64 + 1;
        let ends = || (0..=size).filter(|end| matches!(end % 64, 0 | 1 | 7 | 63));
        let ranges = || ends().flat_map(|start| ends().map(move |end| start..end));
        let mut footprint = Footprint::default();
        for held in ranges() {
            let mut occupancy = Occupancy::new(size);
            footprint.clear();
            occupancy.outline(&mut footprint, 1, held.clone());
            occupancy.take(&footprint, 199);
            for asked in ranges() {
                footprint.clear();
                occupancy.outline(&mut footprint, 0, asked.clone());
                let is_apart = held.start.max(asked.start) >= held.end.min(asked.end);
                let room = [199, 200, 201].map(|place| occupancy.has_room(&footprint, place));
                assert_eq!(room, [true, is_apart, true], "{held:?} and {asked:?}");
            }
        }
    }
}
