//! Finds a place for each group of one register class: the lowest that is free wherever the group is live.

use std::cmp::Reverse;
use std::ops::Range;

use super::coalesce::Group;
use super::occupancy::{Footprint, Occupancy};
use crate::machine::registers::RegisterSet;
use crate::mir::{Physical, RegClass};

/// Hardware hands out registers in blocks, so nothing is gained below this.
const FEWEST_WORTH_SAVING: u16 = 8;
/// Bounds the work spent on packing a class more tightly, in groups placed.
const REPACKING_EFFORT: usize = 6000;
/// More attempts than these hardly ever gain a register.
const REPACKINGS: [Attempt; 3] = [Attempt::WishesFirst, Attempt::WishesFirst, Attempt::InOrder];

/// One register class, and the groups that want a place in it.
pub struct Problem<'a> {
    pub class: RegClass,
    pub groups: &'a [Group],
    pub taken: Occupancy,
    pub reserved: RegisterSet,
    pub limit: u16,
    /// One more than the highest register that the code names itself. Packing below that saves nothing.
    pub named_top: u16,
    /// Every register, with those last that cost a save and a restore.
    pub by_cost: Vec<u16>,
    /// The calls around which a group may be saved: their positions in order, and their weights.
    pub calls: &'a [(usize, u32)],
}

pub struct Placement {
    /// By group.
    pub places: Vec<Option<u16>>,
    /// One more than the highest numbered register given out.
    pub top: u16,
    pub unassigned: Vec<usize>,
    /// The groups whose place is free only between calls.
    pub split: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Attempt {
    WishesFirst,
    InOrder,
    /// Not everything fits. This many registers are kept for reloads.
    Spilling {
        margin: u16,
    },
}

impl Problem<'_> {
    /// Places all that fits. `margin` registers are kept for reloads if something does not.
    pub fn solve(&self, wanted: impl Fn(&Group) -> bool, margin: u16) -> Placement {
        let wanted =
            |group: &Group| group.class == self.class && group.weight > 0 && group.width() > 0 && wanted(group);
        let mut order: Vec<usize> = (0..self.groups.len()).filter(|&group| wanted(&self.groups[group])).collect();
        let enough = self.peak_pressure(&order).max(FEWEST_WORTH_SAVING);
        if enough <= self.limit.max(FEWEST_WORTH_SAVING) {
            self.sort_widest_first(&mut order);
            let best = self.pack(&mut order, enough);
            if best.unassigned.is_empty() {
                return best;
            }
        }
        wavelens_model::sort_by_key(&mut order, |&group| {
            let group = &self.groups[group];
            let density = if group.spillable { (u64::from(group.weight) << 20) / group.size().max(1) } else { 0 };
            (group.spillable, Reverse(density), Reverse(group.width()), group.start())
        });
        self.place(&order, 0, Attempt::Spilling { margin })
    }

    /// Groups of one width go by their start. This sort shows in a profile, so each key is packed with its group.
    fn sort_widest_first(&self, order: &mut [usize]) {
        const FIELD_BITS: u32 = 28;
        let pack = |&index: &usize| {
            let group = &self.groups[index];
            (u64::from(!(group.width() as u8)) << FIELD_BITS | u64::from(group.start())) << FIELD_BITS | index as u64
        };
        let mut keys: Vec<u64> = order.iter().map(pack).collect();
        keys.sort_unstable();
        for (index, key) in order.iter_mut().zip(keys) {
            *index = (key % (1 << FIELD_BITS)) as usize;
        }
    }

    /// First fit, tried again with the groups that ended up too high moved to the front.
    fn pack(&self, order: &mut Vec<usize>, enough: u16) -> Placement {
        let mut best = self.place(order, enough, Attempt::WishesFirst);
        let mut last = best.places.clone();
        for attempt in REPACKINGS.into_iter().take((REPACKING_EFFORT / order.len().max(1)).max(1)) {
            if best.unassigned.is_empty() && (best.top <= enough.max(self.named_top) || !self.class.is_per_lane()) {
                break;
            }
            let goal = enough.max(best.top.saturating_sub(1));
            let is_low = |&group: &usize| last[group].is_some_and(|place| place + self.groups[group].width() <= goal);
            let (low, high): (Vec<usize>, Vec<usize>) = order.iter().copied().partition(is_low);
            *order = [high, low].concat();
            let next = self.place(order, enough, attempt);
            last.clone_from(&next.places);
            if (next.unassigned.len(), next.top) < (best.unassigned.len(), best.top) {
                best = next;
            }
        }
        best
    }

    fn peak_pressure(&self, groups: &[usize]) -> u16 {
        let mut changes = vec![0i32; self.taken.positions() + 1];
        for &group in groups {
            self.groups[group].segments().for_each(|segment| {
                changes[segment.start as usize] += 1;
                changes[segment.end as usize] -= 1;
            });
        }
        let (_, peak) = changes.iter().fold((0, 0), |(live, peak), change| (live + change, peak.max(live + change)));
        u16::try_from(peak).unwrap_or(u16::MAX)
    }

    fn place(&self, order: &[usize], enough: u16, attempt: Attempt) -> Placement {
        let placement =
            Placement { places: vec![None; self.groups.len()], top: 0, unassigned: Vec::new(), split: Vec::new() };
        let taken = self.taken.with_rows(enough + enough / 4);
        let mut placer = Placer { problem: self, taken, footprint: Footprint::default(), placement };
        let margin = if let Attempt::Spilling { margin } = attempt { margin } else { 0 };
        if attempt == Attempt::WishesFirst {
            for &group in order.iter().filter(|&&group| !self.groups[group].wishes.is_empty()) {
                placer.place(group, |room| room.first(&self.groups[group].wishes, self.limit));
            }
            // The briefest first, so that most get their turn.
            let mut masks: Vec<usize> = order.iter().copied().filter(|&group| self.groups[group].wants_vcc).collect();
            wavelens_model::sort_by_key(&mut masks, |&group| self.groups[group].size());
            for group in masks {
                placer.place(group, |room| room.first(&[Physical::VCC], self.limit));
            }
        }
        let mut liked = Vec::new();
        for &index in order {
            let group = &self.groups[index];
            let limit = if group.spillable { self.limit.saturating_sub(margin) } else { self.limit };
            let beside = |&(partner, distance): &(u32, i16)| {
                placer.placement.places[partner as usize]?.checked_add_signed(distance)
            };
            liked.clear();
            if !group.partners.is_empty() {
                liked.extend(group.partners.iter().filter_map(beside).take(8));
            }
            let without_growing = limit.min(enough.max(placer.placement.top));
            let found = placer.place(index, |room| {
                let choices = [(&group.wishes[..], limit), (&liked, without_growing), (&self.by_cost, limit)];
                choices.into_iter().find_map(|(places, limit)| room.first(places, limit))
            });
            if found {
                continue;
            }
            if matches!(attempt, Attempt::Spilling { .. })
                && group.spillable
                && placer.place_between_calls(index, limit)
            {
                placer.placement.split.push(index);
            } else {
                placer.placement.unassigned.push(index);
            }
        }
        placer.placement
    }
}

struct Placer<'a> {
    problem: &'a Problem<'a>,
    taken: Occupancy,
    /// That of the group being placed.
    footprint: Footprint,
    placement: Placement,
}

impl Placer<'_> {
    /// Gives a group the place that `choose` finds, unless it has one. Returns whether it has one now.
    fn place(&mut self, index: usize, choose: impl FnOnce(&Room) -> Option<u16>) -> bool {
        if self.placement.places[index].is_some() {
            return true;
        }
        self.footprint.clear();
        for (dword, segments) in (0..).zip(&self.problem.groups[index].dwords) {
            for segment in segments {
                self.taken.outline(&mut self.footprint, dword, segment.positions());
            }
        }
        self.place_footprint(index, choose)
    }

    /// Gives a group a place that calls may overwrite, if saving it around them costs less than reloading it at each use.
    fn place_between_calls(&mut self, index: usize, limit: u16) -> bool {
        let Problem { groups, calls, by_cost, .. } = self.problem;
        let mut crossings = 0;
        self.footprint.clear();
        for (dword, segments) in (0..).zip(&groups[index].dwords) {
            for Range { mut start, end } in segments.iter().map(|segment| segment.positions()) {
                let later = &calls[calls.partition_point(|&(call, _)| call < start)..];
                for &(call, weight) in later.iter().take_while(|&&(call, _)| call < end) {
                    self.taken.outline(&mut self.footprint, dword, start..call);
                    start = call + 1;
                    crossings += u64::from(weight);
                }
                self.taken.outline(&mut self.footprint, dword, start..end);
            }
        }
        let cost_of_spilling = u64::from(groups[index].weight) * u64::from(groups[index].width());
        (1..=cost_of_spilling / 2).contains(&crossings)
            && self.place_footprint(index, |room| room.first(by_cost, limit))
    }

    fn place_footprint(&mut self, index: usize, choose: impl FnOnce(&Room) -> Option<u16>) -> bool {
        let group = &self.problem.groups[index];
        let room = Room { group, taken: &self.taken, footprint: &self.footprint, reserved: &self.problem.reserved };
        let Some(place) = choose(&room) else { return false };
        self.taken.take(&self.footprint, place);
        self.placement.places[index] = Some(place);
        if !is_vcc(group, place) {
            self.placement.top = self.placement.top.max(place + group.width());
        }
        true
    }
}

/// Where a group could go.
struct Room<'a> {
    group: &'a Group,
    taken: &'a Occupancy,
    footprint: &'a Footprint,
    reserved: &'a RegisterSet,
}

fn is_vcc(group: &Group, place: u16) -> bool {
    match group.class {
        RegClass::Scalar => place == Physical::VCC && group.width() <= 2,
        RegClass::Vector | RegClass::Accumulator => false,
    }
}

impl Room<'_> {
    #[inline]
    fn first(&self, places: &[u16], limit: u16) -> Option<u16> {
        let (group, width) = (self.group, self.group.width());
        places.iter().copied().find(|&index| {
            self.taken.has_room(self.footprint, index)
                && index & (group.alignment - 1) == 0
                && (index + width <= limit || is_vcc(group, index))
                // A dword that is never live still must not lie on a reserved register.
                && !self.reserved.overlaps(group.at(index))
        })
    }
}
