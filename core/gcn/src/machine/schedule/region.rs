//! The stretches of a block within which instructions may move, each as a graph of what must precede what.

use std::ops::{Add, Range};

use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

use crate::isa::{Flags, Format, Op};
use crate::machine::liveness::{Dwords, live_out};
use crate::machine::registers::{SCC, WHOLE_EXEC, Wave};
use crate::mir::{Block, Function, Inst, Operand, Physical, Reg, RegClass};

/// Accesses are compared in pairs, so a region ends after this many.
const MOST_ACCESSES: usize = 256;

/// Live dwords, or a change in them. AGPRs count as VGPRs, whose file they share.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Pressure {
    pub scalar: i32,
    pub vector: i32,
}

impl Pressure {
    pub fn of(class: RegClass, dwords: i32) -> Self {
        match class {
            RegClass::Scalar => Self { scalar: dwords, vector: 0 },
            RegClass::Vector | RegClass::Accumulator => Self { scalar: 0, vector: dwords },
        }
    }

    pub fn max(self, other: Self) -> Self {
        Self { scalar: self.scalar.max(other.scalar), vector: self.vector.max(other.vector) }
    }
}

impl Add for Pressure {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { scalar: self.scalar + other.scalar, vector: self.vector + other.vector }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Load {
    Scalar,
    Lds,
    Vector,
}

pub struct Node {
    /// The nodes that must come first. One may be listed twice.
    pub after: SmallVec<[usize; 4]>,
    pub reads: SmallVec<[usize; 4]>,
    /// Those of its results that anything reads.
    pub results: Pressure,
    pub load: Option<Load>,
    pub accesses_memory: bool,
}

/// One dword.
pub struct Value {
    pub class: RegClass,
    /// It is still live after the region.
    pub escapes: bool,
    definer: Option<usize>,
    latest_reader: Option<usize>,
}

/// A region as the walk over the function finds it. Most never need their graph.
pub struct Stretch {
    pub block: Block,
    pub span: Range<usize>,
    pub peak: Pressure,
    /// Whether a load has an instruction before it.
    pub may_hoist: bool,
    on_entry: Pressure,
    /// The dwords that it reads last or defines in vain, as a part of [`Stretches::ending`].
    ending: Range<usize>,
}

pub struct Stretches {
    pub all: Vec<Stretch>,
    dwords: Dwords,
    ending: Vec<usize>,
    /// Scratch space: the value of each dword, or `None` between the building of two regions.
    numbers: Vec<Option<u32>>,
    wave: Wave,
}

/// Its nodes are numbered from the start of its stretch.
pub struct Region {
    pub nodes: Vec<Node>,
    pub values: Vec<Value>,
    pub on_entry: Pressure,
    pub order: Vec<usize>,
}

impl Region {
    /// By value, the node that ends its life in this order.
    pub fn last_readers(&self, order: &[usize]) -> Vec<Option<usize>> {
        let mut last = vec![None; self.values.len()];
        for &node in order {
            for &value in self.nodes[node].reads.iter().filter(|&&value| !self.values[value].escapes) {
                last[value] = Some(node);
            }
        }
        last
    }

    pub fn change(&self, node: usize, last_readers: &[Option<usize>]) -> Pressure {
        let dying = self.nodes[node].reads.iter().filter(|&&value| last_readers[value] == Some(node));
        dying.fold(self.nodes[node].results, |sum, &value| sum + Pressure::of(self.values[value].class, -1))
    }

    /// The pressure before each node of an order, and after the last.
    pub fn profile(&self, order: &[usize]) -> Vec<Pressure> {
        let (last_readers, mut live) = (self.last_readers(order), self.on_entry);
        let after = order.iter().map(|&node| {
            live = live + self.change(node, &last_readers);
            live
        });
        [self.on_entry].into_iter().chain(after).collect()
    }

    pub fn peak_of(&self, order: &[usize]) -> Pressure {
        let (last_readers, mut live) = (self.last_readers(order), self.on_entry);
        order.iter().fold(live, |peak, &node| {
            live = live + self.change(node, &last_readers);
            peak.max(live)
        })
    }
}

/// Nothing moves across what changes exec, has effects, orders memory, or names a numbered register.
fn stays(inst: &Inst) -> bool {
    let is_numbered = |operand: &Operand| operand.reg().and_then(Reg::physical).is_some_and(|it| !it.is_special());
    let pins = |def: Physical| def.overlaps(WHOLE_EXEC) || !def.is_special() && !accesses_memory(inst);
    inst.op == Op::p_phi
        || inst.op.info().flags.intersects(Flags::BRANCH | Flags::WRITES_EXEC | Flags::SIDE_EFFECTS)
        || inst.defs.iter().any(|def| def.physical().is_some_and(pins))
        || inst.memory.is_some_and(|memory| memory.volatile || memory.ordering.is_some())
        || !accesses_memory(inst) && (inst.uses.iter().any(is_numbered) || inst.tied.as_ref().is_some_and(is_numbered))
}

fn load_kind(inst: &Inst) -> Option<Load> {
    (accesses_memory(inst) && !inst.op.has(Flags::STORES)).then(|| match inst.op.format() {
        Format::Smem => Load::Scalar,
        Format::Ds => Load::Lds,
        _ => Load::Vector,
    })
}

fn accesses_memory(inst: &Inst) -> bool {
    inst.op.info().flags.intersects(Flags::LOADS | Flags::STORES)
}

fn must_keep_order(a: &Inst, b: &Inst) -> bool {
    let may_overlap = || a.memory.zip(b.memory).is_none_or(|(a, b)| a.may_overlap(&b));
    (a.op.has(Flags::STORES) || b.op.has(Flags::STORES)) && may_overlap()
}

/// The dwords that are live at a point of a backward walk.
struct Live<'a> {
    dwords: &'a Dwords,
    /// The block in whose walk a dword is live now.
    live_in: Vec<PackedOption<Block>>,
    pressure: Pressure,
    /// The dwords whose lives end in what has been walked, in the order found.
    ending: Vec<usize>,
}

impl Live<'_> {
    fn step_back(&mut self, block: Block, inst: &Inst) {
        for &def in &inst.defs {
            for dword in self.dwords.of(def) {
                if self.live_in[dword].take() == Some(block) {
                    self.pressure = self.pressure + Pressure::of(def.class(), -1);
                } else {
                    self.ending.push(dword);
                }
            }
        }
        inst.read_regs().for_each(|reg| {
            for dword in self.dwords.of(reg) {
                if std::mem::replace(&mut self.live_in[dword], block.into()) != block.into() {
                    self.pressure = self.pressure + Pressure::of(reg.class(), 1);
                    self.ending.push(dword);
                }
            }
        });
    }

    /// Walks back over the stretch that ends at `end`, which is empty if the instruction there must stay.
    fn stretch(&mut self, block: Block, insts: &[Inst], end: usize) -> Stretch {
        let first_ending = self.ending.len();
        let mut peak = self.pressure;
        let mut start = end;
        let mut accesses = 0;
        let mut last_load = None;
        while start > 0 && accesses < MOST_ACCESSES && !stays(&insts[start - 1]) {
            start -= 1;
            accesses += usize::from(accesses_memory(&insts[start]));
            last_load = last_load.or_else(|| load_kind(&insts[start]).map(|_| start));
            self.step_back(block, &insts[start]);
            peak = peak.max(self.pressure);
        }
        let may_hoist = last_load.is_some_and(|load| load > start);
        Stretch {
            block,
            span: start..end,
            peak,
            may_hoist,
            on_entry: self.pressure,
            ending: first_ending..self.ending.len(),
        }
    }
}

impl Stretches {
    pub fn new(function: &Function, wave: Wave) -> Self {
        let dwords = Dwords::new(function);
        let live_out = live_out(function, &dwords, |_| false);
        let live_in = vec![None.into(); dwords.count()];
        let mut live = Live {
            dwords: &dwords,
            live_in,
            pressure: Pressure::default(),
            ending: Vec::with_capacity(dwords.count()),
        };
        let mut all = Vec::with_capacity(function.blocks.len());
        for (block, data) in &function.blocks {
            live.pressure = Pressure::default();
            for &dword in &live_out[block] {
                live.live_in[dword as usize] = block.into();
                live.pressure = live.pressure + Pressure::of(function.vregs[dwords.owners[dword as usize]].class, 1);
            }
            let mut end = data.insts.len();
            while end > 0 && data.insts[end - 1].op != Op::p_phi {
                let stretch = live.stretch(block, &data.insts, end);
                if stretch.span.is_empty() {
                    end -= 1;
                    live.step_back(block, &data.insts[end]);
                } else {
                    end = stretch.span.start;
                    all.push(stretch);
                }
            }
        }
        let ending = live.ending;
        Self { all, numbers: vec![None; dwords.count()], dwords, ending, wave }
    }

    /// The graph of one of [`Self::all`].
    pub fn region(&mut self, function: &Function, index: usize) -> Region {
        let Self { all, dwords, ending, numbers, wave } = self;
        let stretch = &all[index];
        let insts = &function.blocks[stretch.block].insts[stretch.span.clone()];
        let mut values = Vec::<Value>::with_capacity(2 * insts.len() + 8);
        let mut seen = Vec::with_capacity(values.capacity());
        let mut number = |dword: usize, class, definer, values: &mut Vec<Value>| {
            *numbers[dword].get_or_insert_with(|| {
                values.push(Value { class, escapes: true, definer, latest_reader: None });
                seen.push(dword);
                values.len() as u32 - 1
            }) as usize
        };
        let mut nodes = Vec::with_capacity(insts.len());
        let mut accesses = SmallVec::<[usize; 16]>::new();
        for (place, inst) in insts.iter().enumerate() {
            let accesses_memory = accesses_memory(inst);
            let node = nodes.push_mut(Node {
                after: SmallVec::new(),
                reads: SmallVec::new(),
                results: Pressure::default(),
                load: load_kind(inst),
                accesses_memory,
            });
            inst.read_regs().for_each(|reg| {
                for dword in dwords.of(reg) {
                    let value = number(dword, reg.class(), None, &mut values);
                    if values[value].latest_reader.replace(place) != Some(place) {
                        node.reads.push(value);
                        if let Some(definer) = values[value].definer {
                            node.after.push(definer);
                        }
                    }
                }
            });
            for &def in &inst.defs {
                dwords.of(def).for_each(|dword| _ = number(dword, def.class(), Some(place), &mut values));
            }
            if accesses_memory {
                node.after.extend(accesses.iter().copied().filter(|&earlier| must_keep_order(&insts[earlier], inst)));
                accesses.push(place);
            }
        }
        for value in ending[stretch.ending.clone()].iter().filter_map(|&dword| numbers[dword]) {
            values[value as usize].escapes = false;
        }
        seen.into_iter().for_each(|dword| numbers[dword] = None);
        for value in values.iter().filter(|value| value.escapes || value.latest_reader.is_some()) {
            if let Some(definer) = value.definer {
                nodes[definer].results = nodes[definer].results + Pressure::of(value.class, 1);
            }
        }
        order_special_registers(&mut nodes, insts, *wave);
        Region { order: (0..nodes.len()).collect(), nodes, values, on_entry: stretch.on_entry }
    }
}

/// The instructions that pass values in SCC, VCC and M0 keep their order. Those that only overwrite SCC in passing
/// may move about between them. The last write counts as read, since what follows the region may read it.
fn order_special_registers(nodes: &mut [Node], insts: &[Inst], wave: Wave) {
    let is_other = |register: &Physical| register.is_special() && register.index < Physical::EXEC;
    let (mut scc_is_read, mut next_other) = (true, None);
    let (mut next_user, mut in_passing): (Option<usize>, Vec<usize>) = (None, Vec::new());
    let implicit = Flags::READS_SCC | Flags::WRITES_SCC | Flags::READS_VCC | Flags::READS_M0 | Flags::WRITES_M0;
    let has_any = |inst: &Inst| inst.op.info().flags.intersects(implicit) || inst.named_registers().any(|_| true);
    for (node, inst) in insts.iter().enumerate().rev().filter(|(_, inst)| has_any(inst)) {
        let (reads, writes) = (wave.reads(inst), wave.writes(inst));
        if reads.iter().chain(&writes).any(is_other)
            && let Some(next) = next_other.replace(node)
        {
            nodes[next].after.push(node);
        }
        let (reads, writes) = (reads.contains(&SCC), writes.contains(&SCC));
        if !reads && !writes {
            continue;
        }
        next_user.inspect(|&next| nodes[next].after.push(node));
        if reads || scc_is_read {
            in_passing.drain(..).for_each(|later| nodes[later].after.push(node));
            (next_user, scc_is_read) = (Some(node), reads);
        } else {
            in_passing.push(node);
        }
    }
}
