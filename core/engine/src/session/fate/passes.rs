//! An instruction's way through the IR passes.

use rustc_hash::FxHashSet;
use wavelens_ir::{Function, InstId, Printer, Value};

use super::Account;
use crate::pipeline::Snapshot;
use crate::session::Answer;

/// The passes that copy whole blocks, after which one instruction no longer stands for every run of it.
const COPYING_PASSES: [&str; 3] = ["loop-unroll", "loop-rotate", "jump-threading"];

/// Says of an instruction of `before` whether an instruction that is new in `after` was made from it.
fn has_offspring(before: &Function, after: &Function, is_parent: impl Fn(InstId) -> bool) -> bool {
    let mut new = (before.inst_id_limit()..after.inst_id_limit()).map(|id| InstId::from_u32(id as u32));
    new.any(|inst| after[inst].origin.is_some_and(|origin| before.has_inst(origin) && is_parent(origin)))
}

/// The value that a removed instruction's users were given, through any that were replaced in their turn.
fn replacement(function: &Function, removed: InstId) -> Option<Value> {
    let replacements =
        std::iter::successors(function.replacement(removed), |value| function.replacement(value.inst()?));
    let mut replacements = replacements.take(function.inst_id_limit());
    replacements.find(|value| value.inst().is_none_or(|inst| function.has_inst(inst)))
}

impl Account<'_> {
    /// Follows an instruction from after step `start`. Gives the one that stands for it when the IR passes are done.
    pub(super) fn through_passes(&mut self, start: usize, mut inst: InstId) -> Answer<Option<InstId>> {
        let history = self.history;
        for (index, record) in history.steps.iter().enumerate().skip(start + 1) {
            let after = match &record.snapshot {
                Some(Snapshot::Ir(after)) => after,
                Some(Snapshot::Removed) => {
                    self.say(&format!("is removed with its function by {}", record.name), Vec::new());
                    return Ok(None);
                }
                _ => continue,
            };
            let before = history.ir_at(index - 1);
            let is_neighbour = |other| before.block_of(other) == before.block_of(inst);
            if COPYING_PASSES.contains(&&*record.pass) && has_offspring(before, after, is_neighbour) {
                if !after.has_inst(inst) {
                    let predicate = format!("gives way to a value for each copy when {} copies its block", record.name);
                    self.say(&predicate, self.offspring(index, inst)?);
                    return Ok(None);
                }
                let copies = self.offspring(index, inst)?;
                if !copies.is_empty() {
                    self.say(
                        &format!("is in a block that {} copies, making the following from it", record.name),
                        copies,
                    );
                    self.subject = "The original";
                }
            }
            if after.has_inst(inst) {
                continue;
            }
            match self.removal(index, inst)? {
                Some(successor) => inst = successor,
                None => return Ok(None),
            }
        }
        Ok(Some(inst))
    }

    /// Says how step `index` came to remove an instruction. Gives the one that took its place.
    fn removal(&mut self, index: usize, inst: InstId) -> Answer<Option<InstId>> {
        let history = self.history;
        let before = history.ir_at(index - 1);
        let after = history.ir_at(index);
        let step = &history.steps[index].name;
        let printer = Printer::new(&self.compilation.module, after);
        // A replacement by an earlier pass is of no account if the instruction has had users since.
        let is_outdated = !before.users(inst).is_empty() && before.replacement(inst) == after.replacement(inst);
        match replacement(after, inst).filter(|_| !is_outdated) {
            Some(Value::Inst(successor)) => {
                let cited = self.cite(index, &|id, _| id == successor.as_u32())?;
                self.say(&format!("is replaced with {} by {step}", printer.value(successor)), cited);
                self.subject = "That";
                return Ok(Some(successor));
            }
            Some(value) => {
                let kind = if value.is_const() { "constant" } else { "argument" };
                self.say(&format!("is replaced with the {kind} {} by {step}", printer.value(value)), Vec::new());
            }
            None => {
                let offspring = self.offspring(index, inst)?;
                let users = before.users(inst);
                if let [only] = &offspring[..] {
                    let successor = InstId::from_u32(only.id);
                    self.say(&format!("is removed by {step}, which makes this from it"), offspring);
                    self.subject = "That";
                    return Ok(Some(successor));
                } else if !offspring.is_empty() {
                    self.say(&format!("is removed by {step}, which makes these from it"), offspring);
                } else if !users.is_empty() {
                    let left = self.cite(index, &|id, _| users.contains(&InstId::from_u32(id)))?;
                    let predicate = match left.is_empty() {
                        true => format!("is removed by {step}, along with all that reads it"),
                        false => format!("is removed by {step}, and what follows no longer reads it"),
                    };
                    self.say(&predicate, left);
                } else {
                    self.say(&format!("is removed by {step}"), Vec::new());
                }
            }
        }
        Ok(None)
    }

    /// What step `index` made from an instruction.
    fn offspring(&self, index: usize, inst: InstId) -> Answer<Vec<wavelens_wire::Appearance>> {
        let first_new = self.history.ir_at(index - 1).inst_id_limit();
        let made = descendants(self.history.ir_at(index), inst, first_new);
        self.cite(index, &|id, _| made.contains(&InstId::from_u32(id)))
    }
}

/// The instructions with ids from `first` that were made from `inst`, or from one another.
pub(super) fn descendants(function: &Function, inst: InstId, first: usize) -> FxHashSet<InstId> {
    let mut made = FxHashSet::default();
    for later in (first..function.inst_id_limit()).map(|id| InstId::from_u32(id as u32)) {
        if function[later].origin.is_some_and(|origin| origin == inst || made.contains(&origin)) {
            made.insert(later);
        }
    }
    made
}
