//! Which dwords of virtual registers are live at the end of each block.

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};

use crate::isa::Op;
use crate::mir::{Block, Function, Reg, VReg};

/// Numbers the dwords of all virtual registers, because the parts of a tuple live and die separately.
pub struct Dwords {
    first: Vec<usize>,
    /// The register of each dword.
    pub owners: Vec<VReg>,
}

impl Dwords {
    pub fn new(function: &Function) -> Self {
        let mut first = Vec::with_capacity(function.vregs.len());
        let mut owners = Vec::with_capacity(2 * function.vregs.len());
        for (vreg, data) in &function.vregs {
            first.push(owners.len());
            (0..data.width).for_each(|_| owners.push(vreg));
        }
        Self { first, owners }
    }

    pub fn count(&self) -> usize {
        self.owners.len()
    }

    pub fn first(&self, vreg: VReg) -> usize {
        self.first[vreg.index()]
    }

    pub fn register(&self, function: &Function, dword: usize) -> Reg {
        let vreg = self.owners[dword];
        Reg::Virtual { vreg, class: function.vregs[vreg].class, offset: (dword - self.first(vreg)) as u8, width: 1 }
    }

    /// Empty for a physical register.
    pub fn of(&self, reg: Reg) -> Range<usize> {
        let Reg::Virtual { vreg, offset, width, .. } = reg else { return 0..0 };
        let start = self.first(vreg) + usize::from(offset);
        start..start + usize::from(width)
    }
}

/// If `block` switches from a then-side to an else-side, the block that split the lanes. The lanes of the else-side
/// come from there, so what only they need is not live on the then-side.
pub fn else_head(function: &Function, block: Block) -> Option<Block> {
    let ends_with = |block: Block, op| function.blocks[block].insts.last().is_some_and(|last| last.op == op);
    let data = &function.blocks[block];
    if !ends_with(block, Op::p_else) || data.succs[0] == data.succs[1] {
        return None;
    }
    let splits = |head: Block| ends_with(head, Op::p_if_else) && function.blocks[head].succs[1] == block;
    let mut heads = data.preds.iter().copied().filter(|&pred| splits(pred));
    heads.next().filter(|_| heads.next().is_none())
}

#[derive(Clone, Copy)]
enum Mention {
    Defined,
    ReadOnEntry,
    ReadByPhiAfter,
}

/// The dwords live at the end of each block. A dword may have several definitions. `whole_wave` says which vector
/// registers follow the path of the wave, as scalar ones do, and not that of a lane.
pub fn live_out(
    function: &Function,
    dwords: &Dwords,
    whole_wave: impl Fn(VReg) -> bool,
) -> SecondaryMap<Block, Vec<u32>> {
    let mut live_out: SecondaryMap<Block, Vec<u32>> = SecondaryMap::new();
    live_out.resize(function.blocks.len());
    if function.blocks.values().all(|block| block.succs.is_empty()) {
        return live_out;
    }
    let heads: Vec<_> = function.blocks.keys().map(|block| else_head(function, block)).collect();
    let mut defines = vec![u32::MAX; function.blocks.len()];
    let (mut enters, mut leaves) = (defines.clone(), defines.clone());
    let mut ends = Vec::with_capacity(function.blocks.len());
    let mentions = Mentions::new(function, dwords);
    for dword in mentions.crossing_dwords() {
        let vreg = dwords.owners[dword as usize];
        let follows_lanes = function.vregs[vreg].class.is_per_lane() && !whole_wave(vreg);
        let mut enter = |block: Block, ends: &mut Vec<_>| {
            if std::mem::replace(&mut enters[block.index()], dword) != dword {
                function.blocks[block].preds.iter().for_each(|&pred| ends.push((pred, Some(block))));
            }
        };
        for (mention, block) in mentions.of(dword) {
            match mention {
                Mention::Defined => defines[block.index()] = dword,
                Mention::ReadOnEntry => enter(block, &mut ends),
                Mention::ReadByPhiAfter => ends.push((block, None)),
            }
        }
        while let Some((block, successor)) = ends.pop() {
            if std::mem::replace(&mut leaves[block.index()], dword) != dword {
                let live = &mut live_out[block];
                if live.is_empty() {
                    live.reserve(USUALLY_LIVE);
                }
                live.push(dword);
            }
            match heads[block.index()] {
                _ if defines[block.index()] == dword => {}
                Some(head) if follows_lanes && successor == Some(function.blocks[block].succs[0]) => {
                    ends.push((head, None));
                }
                _ => enter(block, &mut ends),
            }
        }
    }
    live_out
}

/// Room for so many dwords is made at once.
const USUALLY_LIVE: usize = 32;

/// The blocks that define each dword, or read it from another. Those of one dword are a linked list.
struct Mentions {
    dwords: Vec<Mentioned>,
    /// Each with the place of the dword's mention before it.
    all: Vec<(Mention, Block, u32)>,
}

#[derive(Clone, Copy)]
struct Mentioned {
    latest: u32,
    /// The last block that defined it or read it on entry.
    seen_in: PackedOption<Block>,
    crosses_an_edge: bool,
}

impl Mentions {
    fn new(function: &Function, dwords: &Dwords) -> Self {
        let unmentioned = Mentioned { latest: u32::MAX, seen_in: None.into(), crosses_an_edge: false };
        let mut mentions =
            Self { dwords: vec![unmentioned; dwords.count()], all: Vec::with_capacity(2 * dwords.count()) };
        for (block, data) in &function.blocks {
            for inst in &data.insts {
                if inst.op == Op::p_phi {
                    for (from, &pred) in inst.uses.iter().zip(&data.preds) {
                        let read = from.reg().map_or(0..0, |reg| dwords.of(reg));
                        read.for_each(|dword| mentions.add(dword, Mention::ReadByPhiAfter, pred));
                    }
                } else {
                    inst.read_regs().for_each(|reg| mentions.add_once(dwords.of(reg), Mention::ReadOnEntry, block));
                }
                for &reg in &inst.defs {
                    for dword in dwords.of(reg) {
                        mentions.dwords[dword].seen_in = block.into();
                        mentions.add(dword, Mention::Defined, block);
                    }
                }
            }
        }
        mentions
    }

    fn add_once(&mut self, dwords: Range<usize>, mention: Mention, block: Block) {
        for dword in dwords {
            if std::mem::replace(&mut self.dwords[dword].seen_in, block.into()) != block.into() {
                self.add(dword, mention, block);
            }
        }
    }

    fn add(&mut self, dword: usize, mention: Mention, block: Block) {
        let mentioned = &mut self.dwords[dword];
        mentioned.crosses_an_edge |= !matches!(mention, Mention::Defined);
        let earlier = std::mem::replace(&mut mentioned.latest, self.all.len() as u32);
        self.all.push((mention, block, earlier));
    }

    fn crossing_dwords(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.dwords).filter(|(_, mentioned)| mentioned.crosses_an_edge).map(|(dword, _)| dword)
    }

    fn of(&self, dword: u32) -> impl Iterator<Item = (Mention, Block)> {
        let at = |place: u32| self.all.get(place as usize);
        let list = std::iter::successors(at(self.dwords[dword as usize].latest), move |&&(.., earlier)| at(earlier));
        list.map(|&(mention, block, _)| (mention, block))
    }
}
