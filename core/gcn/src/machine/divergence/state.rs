//! What is known of the registers at one point. A register of which nothing is known has no entry.

use rustc_hash::FxHashMap;
use wavelens_model::Scope;

use super::lanes::{Bits, Groups, OUTSIDE, RUNNING, Regrouping};
use crate::mir::{Block, Physical, Reg};

/// Where a value was made. Where paths meet, only values of different makers depend on the path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Maker {
    Entry,
    Inst(u32),
    Merge(Block),
}

/// Who agrees on a dword, or on their bit of a mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Agreement {
    pub scope: Scope,
    /// The groups whose lanes may hold something else, because they were off when it was written.
    pub dissent: Groups,
    pub maker: Maker,
}

impl Agreement {
    pub fn among(self, groups: Groups) -> Scope {
        if self.dissent & groups == 0 { self.scope } else { Scope::Divergent }
    }

    fn join(self, other: Agreement, block: Block, control: Scope) -> Agreement {
        let scope = self.scope.max(other.scope);
        let dissent = self.dissent | other.dissent;
        if self.maker == other.maker {
            Agreement { scope, dissent, ..self }
        } else {
            Agreement { scope: scope.max(control), dissent, maker: Maker::Merge(block) }
        }
    }
}

/// A scalar register, taken as one bit for each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mask {
    pub bits: Bits,
    pub agreement: Agreement,
}

impl Mask {
    pub fn among(self, groups: Groups) -> Scope {
        let is_constant = self.bits.zeros & groups == 0 || self.bits.ones & groups == 0;
        if is_constant { Scope::Grid } else { self.agreement.among(groups) }
    }
}

#[derive(Clone)]
pub struct State {
    pub exec: Bits,
    /// By dword.
    pub values: FxHashMap<Reg, Agreement>,
    /// By register of a mask's width.
    pub masks: FxHashMap<Reg, Mask>,
    /// Two masks that differ in every running lane.
    pub opposites: Option<[Reg; 2]>,
    /// The narrowest scope of any branch so far. Waves that came by different paths agree on no more than this.
    pub control: Scope,
    /// Register index mode may be on, so an instruction's operands are not those that it names.
    pub is_indexed: bool,
}

/// The aligned pair that a dword lies in.
pub fn pair_around(dword: Reg) -> Reg {
    match dword {
        Reg::Virtual { vreg, class, offset, .. } => Reg::Virtual { vreg, class, offset: offset & !1, width: 2 },
        Reg::Physical(physical) => Physical { index: physical.index & !1, width: 2, ..physical }.into(),
    }
}

impl State {
    pub fn at_entry() -> State {
        State {
            exec: Bits { zeros: OUTSIDE, ones: RUNNING },
            values: FxHashMap::default(),
            masks: FxHashMap::default(),
            opposites: None,
            control: Scope::Grid,
            is_indexed: false,
        }
    }

    /// Whether a lane that entered the function may be off.
    pub fn is_partial(&self) -> bool {
        self.exec.zeros & !OUTSIDE != 0
    }

    /// Who agrees on a register's value, among the lanes that are on.
    pub fn scope_of(&self, reg: Reg) -> Scope {
        let unknown = if reg.class().is_per_lane() { Scope::Divergent } else { Scope::Wave };
        let of_dword = |dword| self.values.get(&dword).map_or(unknown, |value| value.among(self.exec.ones));
        reg.dwords().map(of_dword).max().unwrap_or(unknown)
    }

    pub fn unknown_mask(&self) -> Mask {
        let groups = self.exec.groups();
        let agreement = Agreement { scope: Scope::Divergent, dissent: groups, maker: Maker::Entry };
        Mask { bits: Bits::unknown(groups), agreement }
    }

    /// Replaces a register's value. A vector register is written only in the lanes that are on.
    pub fn write(&mut self, reg: Reg, scope: Scope, maker: Maker) {
        let (unknown, dissent) =
            if reg.class().is_per_lane() { (Scope::Divergent, self.exec.zeros) } else { (Scope::Wave, 0) };
        for dword in reg.dwords() {
            if scope < unknown {
                self.values.insert(dword, Agreement { scope, dissent, maker });
            } else {
                self.values.remove(&dword);
            }
            for mask in [dword, pair_around(dword)] {
                self.masks.remove(&mask);
                self.opposites.take_if(|pair| pair.contains(&mask));
            }
        }
    }

    pub fn retain(&mut self, keep: &dyn Fn(Reg) -> bool) {
        self.values.retain(|&reg, _| keep(reg));
        self.masks.retain(|&reg, _| keep(reg));
        self.opposites.take_if(|pair| !pair.iter().all(|&reg| keep(reg)));
    }

    /// `conditions` are the masks that decided, each with its bit in the lanes that go on.
    pub fn regroup(&mut self, regrouping: Regrouping, conditions: &[(Reg, bool)]) {
        for &(reg, _) in conditions {
            let unknown = self.unknown_mask();
            self.masks.entry(reg).or_insert(unknown);
        }
        for value in self.values.values_mut() {
            value.dissent = regrouping.forward(value.dissent);
        }
        for (reg, mask) in &mut self.masks {
            mask.agreement.dissent = regrouping.forward(mask.agreement.dissent);
            mask.bits = match conditions.iter().find(|(condition, _)| condition == reg) {
                Some(&(_, goes_on)) => regrouping.apply_to_condition(mask.bits, goes_on),
                None => regrouping.apply(mask.bits),
            };
        }
        let groups = regrouping.forward(self.exec.groups());
        self.exec = Bits { zeros: groups & !RUNNING, ones: groups & RUNNING };
    }

    /// Adds another path into `block`. Returns whether less is known than before.
    pub fn join(&mut self, other: &State, block: Block) -> bool {
        let before = (self.exec, self.opposites, self.control, self.is_indexed, self.values.len(), self.masks.len());
        self.exec = self.exec.join(other.exec);
        self.opposites.take_if(|pair| Some(*pair) != other.opposites);
        self.control = self.control.max(other.control);
        self.is_indexed |= other.is_indexed;

        let control = self.control;
        let mut changed = false;
        self.values.retain(|reg, value| {
            let Some(&theirs) = other.values.get(reg) else { return false };
            let joined = value.join(theirs, block, control);
            changed |= std::mem::replace(value, joined) != joined;
            true
        });
        self.masks.retain(|reg, mask| {
            let Some(theirs) = other.masks.get(reg) else { return false };
            let agreement = mask.agreement.join(theirs.agreement, block, control);
            let joined = Mask { bits: mask.bits.join(theirs.bits), agreement };
            changed |= std::mem::replace(mask, joined) != joined;
            true
        });
        changed
            || before != (self.exec, self.opposites, self.control, self.is_indexed, self.values.len(), self.masks.len())
    }
}
