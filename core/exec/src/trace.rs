//! A record of a run: for each dynamic instance of an instruction, the active lanes and their values.

use std::ops::Range;

use crate::fault::Site;
use crate::memory::Word;

/// One instruction, run once by one wave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    /// The wave's [`index`](crate::Wave::index) in the launch.
    pub wave: u32,
    pub site: Site,
    /// The active lanes; for machine code, `exec` before the instruction.
    pub lanes: u64,
    rows: Range<usize>,
}

#[derive(Clone, Debug)]
struct Row {
    /// One word if every lane has the same, else one for each lane.
    words: Range<usize>,
}

/// The events of a run, in the order in which they happened.
///
/// An event's result is a list of rows, each with a word for every lane. In the IR a row is a scalar member of the
/// value, or 64 bits of a wider one. In machine code it is a register that the instruction wrote.
#[derive(Clone, Debug)]
pub struct Trace {
    only_wave: Option<u32>,
    limit: usize,
    truncated: bool,
    events: Vec<Event>,
    rows: Vec<Row>,
    words: Vec<Word>,
}

impl Trace {
    /// Records at most `limit` events, of one wave or of all.
    pub fn new(only_wave: Option<u32>, limit: usize) -> Self {
        Self { only_wave, limit, truncated: false, events: Vec::new(), rows: Vec::new(), words: Vec::new() }
    }

    /// Starts an event. If it returns true, the rows of the result follow through [`Self::add_row`].
    pub fn begin(&mut self, wave: u32, site: Site, lanes: u64) -> bool {
        if self.only_wave.is_some_and(|only| only != wave) {
            return false;
        }
        self.truncated |= self.events.len() == self.limit;
        if !self.truncated {
            self.events.push(Event { wave, site, lanes, rows: self.rows.len()..self.rows.len() });
        }
        !self.truncated
    }

    /// Adds a row to the latest event: a word for each lane of the wave, or a single word for them all.
    pub fn add_row(&mut self, words: impl IntoIterator<Item = Word>) {
        let Some(event) = self.events.last_mut() else { return };
        let start = self.words.len();
        self.words.extend(words);
        if self.words[start..].windows(2).all(|pair| pair[0] == pair[1]) {
            self.words.truncate(start + 1);
        }
        self.rows.push(Row { words: start..self.words.len() });
        event.rows.end = self.rows.len();
    }

    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Whether the run went on after the limit.
    pub fn is_truncated(&self) -> bool {
        self.truncated
    }

    /// An event's result in one lane, row by row.
    pub fn value(&self, event: &Event, lane: u32) -> impl Iterator<Item = Word> {
        self.rows[event.rows.clone()].iter().map(move |row| match &self.words[row.words.clone()] {
            [same] => *same,
            words => words.get(lane as usize).copied().unwrap_or(Word::UNWRITTEN),
        })
    }
}
