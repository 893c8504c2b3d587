//! Joins the registers that copies connect into groups, each of which then gets one place.

use cranelift_entity::EntityRef;
use smallvec::SmallVec;
use wavelens_target::Subtarget;

use super::Roles;
use super::ranges::{Ranges, Segment, Segments};
use crate::mir::{Function, Physical, Reg, RegClass, VReg};

/// Virtual registers at fixed distances from each other.
pub struct Group {
    pub class: RegClass,
    pub alignment: u16,
    /// Where each dword is live. Empty once the group has joined another.
    pub dwords: SmallVec<[Segments; 1]>,
    pub members: SmallVec<[VReg; 2]>,
    /// Places that would save a copy from or to a physical register.
    pub wishes: SmallVec<[u16; 2]>,
    /// Other groups, each with the distance from its place that this one would like.
    pub partners: SmallVec<[(u32, i16); 2]>,
    pub weight: u32,
    pub wants_vcc: bool,
    pub whole_wave: bool,
    pub spillable: bool,
}

impl Group {
    pub fn width(&self) -> u16 {
        self.dwords.len() as u16
    }

    /// The registers that it takes if it starts at `index`.
    pub fn at(&self, index: u16) -> Physical {
        Physical { class: self.class, index, width: self.width() as u8 }
    }

    pub fn segments(&self) -> impl Iterator<Item = &Segment> {
        self.dwords.iter().flatten()
    }

    pub fn start(&self) -> u32 {
        self.dwords.iter().filter_map(|segments| segments.first()).map(|first| first.start).min().unwrap_or(0)
    }

    pub fn end(&self) -> u32 {
        self.dwords.iter().filter_map(|segments| segments.last()).map(|last| last.end).max().unwrap_or(0)
    }

    /// Its live positions, over all dwords.
    pub fn size(&self) -> u64 {
        self.segments().map(|segment| u64::from(segment.end - segment.start)).sum()
    }
}

pub struct Groups {
    /// At first each register's own, under its index.
    pub groups: Vec<Group>,
    /// By virtual register: its group, and its offset in it.
    homes: Vec<(u32, u16)>,
}

impl Groups {
    /// Takes the segments out of `ranges`.
    pub fn new(function: &Function, ranges: &mut Ranges, roles: &Roles, subtarget: &Subtarget) -> Self {
        let mut segments = std::mem::take(&mut ranges.segments).into_iter();
        let groups = function.vregs.iter().map(|(vreg, data)| Group {
            class: data.class,
            alignment: data.class.limits(subtarget).alignment(data.width),
            dwords: match data.width {
                1 => SmallVec::from_buf([segments.next().unwrap_or_default()]),
                width => SmallVec::from_vec(segments.by_ref().take(width.into()).collect()),
            },
            members: SmallVec::from_slice(&[vreg]),
            wishes: SmallVec::new(),
            partners: SmallVec::new(),
            weight: ranges.weights[vreg.index()],
            wants_vcc: ranges.wants_vcc.contains(vreg),
            whole_wave: roles.whole_wave.contains(vreg),
            spillable: !roles.temporaries.contains(vreg) && !roles.whole_wave.contains(vreg),
        });
        let homes = (0..function.vregs.len() as u32).map(|group| (group, 0)).collect();
        let mut groups = Self { groups: groups.collect(), homes };

        // The heaviest go first, and of those a phi's own copy: left in place it would cost every path, not one edge.
        let reads_phi = |from: Reg| from.vreg().is_some_and(|vreg| roles.carriers.contains(vreg));
        wavelens_model::sort_by_number(&mut ranges.affinities, |affinity| {
            u32::MAX - (2 * affinity.weight + u32::from(reads_phi(affinity.from)))
        });
        for affinity in ranges.affinities.iter().filter(|affinity| affinity.is_copy) {
            if let (Some(to), Some(from)) = (groups.locate(affinity.to), groups.locate(affinity.from)) {
                groups.join(to, from);
            }
        }
        for affinity in &ranges.affinities {
            groups.wish(affinity.to, affinity.from);
            groups.wish(affinity.from, affinity.to);
        }
        groups
    }

    /// The group of a virtual register's part, and its offset there.
    pub fn locate(&self, reg: Reg) -> Option<(usize, u16)> {
        let Reg::Virtual { vreg, offset, .. } = reg else { return None };
        let (group, base) = self.homes[vreg.index()];
        Some((group as usize, base + u16::from(offset)))
    }

    /// Puts two dwords in one place, if one group fits inside the other and no two values meet.
    fn join(&mut self, a: (usize, u16), b: (usize, u16)) {
        let rank = |(group, _): (usize, u16)| (self.groups[group].width(), self.groups[group].members.len());
        let ((outer, outer_at), (inner, inner_at)) = if rank(a) >= rank(b) { (a, b) } else { (b, a) };
        let Ok([host, guest]) = self.groups.get_disjoint_mut([outer, inner]) else { return };
        let Some(shift) = outer_at.checked_sub(inner_at) else { return };
        if shift + guest.width() > host.width() || shift % guest.alignment != 0 {
            return;
        }
        let rooms = &mut host.dwords[shift.into()..];
        if rooms.iter().zip(&guest.dwords).any(|(room, segments)| clash(room, segments)) {
            return;
        }
        for (room, mut segments) in rooms.iter_mut().zip(std::mem::take(&mut guest.dwords)) {
            if segments.len() > room.len() {
                std::mem::swap(room, &mut segments);
            }
            segments.into_iter().for_each(|segment| insert(room, segment));
        }
        for member in std::mem::take(&mut guest.members) {
            self.homes[member.index()] = (outer as u32, self.homes[member.index()].1 + shift);
            host.members.push(member);
        }
        host.weight = host.weight.saturating_add(guest.weight);
        host.wants_vcc |= guest.wants_vcc;
        host.spillable |= guest.spillable;
    }

    fn wish(&mut self, reg: Reg, other: Reg) {
        let Some((group, offset)) = self.locate(reg) else { return };
        match (self.locate(other), other) {
            (Some((partner, at)), _) if partner != group => {
                self.groups[group].partners.push((partner as u32, at as i16 - offset as i16));
            }
            (_, Reg::Physical(Physical { index, .. })) => self.groups[group].wishes.extend(index.checked_sub(offset)),
            _ => {}
        }
    }
}

fn clash(a: &[Segment], b: &[Segment]) -> bool {
    let (few, many) = if a.len() < b.len() { (a, b) } else { (b, a) };
    few.iter().any(|segment| {
        let later = &many[many.partition_point(|other| other.end <= segment.start)..];
        later.iter().take_while(|other| other.start < segment.end).any(|other| other.value != segment.value)
    })
}

/// Whatever the new segment overlaps has its value.
fn insert(segments: &mut Segments, mut new: Segment) {
    let first = segments.partition_point(|other| other.end <= new.start);
    let overlapped = segments[first..].iter().take_while(|other| other.start < new.end).count();
    if overlapped == 0 {
        return segments.insert(first, new);
    }
    new.start = new.start.min(segments[first].start);
    new.end = new.end.max(segments[first + overlapped - 1].end);
    segments[first] = new;
    segments.drain(first + 1..first + overlapped);
}
