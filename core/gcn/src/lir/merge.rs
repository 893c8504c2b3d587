//! Merges neighbouring loads or stores of one block into wider ones.
//!
//! A merged load stands where its first part did and a merged store where its last did, so a group ends at anything
//! that may touch the same memory.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use wavelens_ir::address_space::LOCAL;
use wavelens_ir::{Remark, RemarkKind};
use wavelens_target::Subtarget;

use super::{Access, Detail, Graph, Known, Node, NodeData, Opcode, Ty};
use crate::abi::widest_access;

/// Bounds the work for each access, and how far one can move.
const OPEN_GROUPS: usize = 24;
const GROUP_SIZE: usize = 64;

#[derive(Clone, Copy)]
struct Member {
    node: Node,
    position: usize,
    access: Access,
}

impl Member {
    fn end(&self) -> i32 {
        self.access.offset + i32::from(self.access.bytes)
    }
}

struct Group {
    op: Opcode,
    base: Node,
    members: Vec<Member>,
}

struct Merger<'a> {
    graph: &'a mut Graph,
    subtarget: &'a Subtarget,
    /// New nodes, by the node that they go before.
    inserted: FxHashMap<Node, Node>,
    remarks: Option<&'a mut Vec<Remark>>,
}

/// Returns whether any were merged.
pub fn merge_accesses(graph: &mut Graph, subtarget: &Subtarget, remarks: Option<&mut Vec<Remark>>) -> bool {
    let nodes_before = graph.nodes.len();
    let mut blocks = std::mem::take(&mut graph.blocks);
    let mut merger = Merger { graph, subtarget, inserted: FxHashMap::default(), remarks };
    for block in blocks.values_mut() {
        merger.scan(block);
        let inserted = std::mem::take(&mut merger.inserted);
        if !inserted.is_empty() {
            *block = block.iter().flat_map(|node| inserted.get(node).into_iter().chain([node])).copied().collect();
        }
    }
    graph.blocks = blocks;
    graph.nodes.len() > nodes_before
}

impl Group {
    fn must_end_at(&self, other: &NodeData) -> bool {
        let own = &self.members[0].access.memory;
        let Some(access) = other.access().filter(|access| access.memory.ordering.is_none()) else {
            let reads_stored = self.op == Opcode::Store && other.memory().is_some_and(|read| own.may_overlap(read));
            return other.has_effect && !own.invariant || reads_stored;
        };
        if self.op == Opcode::Load && other.op == Opcode::Load || !own.may_overlap(&access.memory) {
            return false;
        }
        // A load that joins later would move above this store, and its place is not known yet.
        let end = access.offset + i32::from(access.bytes);
        self.op == Opcode::Load
            || other.args[0] != self.base
            || self.members.iter().any(|member| member.access.offset < end && access.offset < member.end())
    }
}

impl Merger<'_> {
    fn scan(&mut self, block: &[Node]) {
        let mut open: Vec<Group> = Vec::new();
        for (position, &node) in block.iter().enumerate() {
            let data = &self.graph[node];
            if !data.has_effect && data.memory().is_none() {
                continue;
            }
            let mut ended: Vec<Group> = open.extract_if(.., |group| group.must_end_at(data)).collect();
            let plain =
                |access: &&Access| access.bytes >= 4 && !access.memory.volatile && access.memory.ordering.is_none();
            if let Some(&access) = data.access().filter(plain) {
                let (op, base, member) = (data.op, data.args[0], Member { node, position, access });
                let fits = |group: &&mut Group| {
                    let first = group.members[0].access;
                    (group.op, group.base, first.scalar, first.memory) == (op, base, access.scalar, access.memory)
                        && group.members.len() < GROUP_SIZE
                };
                match open.iter_mut().find(fits) {
                    Some(group) => group.members.push(member),
                    None => open.push(Group { op, base, members: vec![member] }),
                }
                ended.extend((open.len() > OPEN_GROUPS).then(|| open.remove(0)));
            }
            ended.into_iter().for_each(|group| self.merge(group));
        }
        open.into_iter().for_each(|group| self.merge(group));
    }

    fn merge(&mut self, mut group: Group) {
        wavelens_model::sort_by_key(&mut group.members, |member| member.access.offset);
        let mut rest = &group.members[..];
        while let [first, ..] = rest {
            let run = if first.access.scalar { scalar_window(rest) } else { self.contiguous_run(rest) };
            let merged = match run {
                Some((count, bytes)) => Some((count, Access { bytes, ..first.access })),
                None => lds_pair(rest).map(|access| (2, access)),
            };
            if let Some((count, access)) = merged {
                self.rewrite(group.op, &rest[..count], access);
            }
            rest = &rest[merged.map_or(1, |(count, _)| count)..];
        }
    }

    /// How many members from the first make one wider access, and its size.
    fn contiguous_run(&self, members: &[Member]) -> Option<(usize, u8)> {
        let first = members[0].access;
        let touching = 1 + members.windows(2).take(3).take_while(|pair| pair[0].end() == pair[1].access.offset).count();
        (2..=touching).rev().find_map(|count| {
            let bytes = (members[count - 1].end() - first.offset) as u32;
            let widest = widest_access(self.subtarget, first.memory.address_space, bytes, first.align.into());
            (widest == bytes).then_some((count, bytes as u8))
        })
    }

    fn rewrite(&mut self, op: Opcode, members: &[Member], access: Access) {
        let in_order = members.iter().map(|member| (member.position, member.node));
        let anchor =
            if op == Opcode::Load { in_order.min() } else { in_order.max() }.map_or(members[0].node, |(_, node)| node);
        let ty = Ty::Dwords(access.bytes / if access.second_offset.is_some() { 2 } else { 4 });
        let detail = Some(Box::new(Detail::Access(access)));
        let mut wide = NodeData { ty, known: Known::nothing(ty), detail: None, ..self.graph[anchor].clone() };
        let new = self.graph.nodes.next_key();
        if op == Opcode::Load {
            wide.detail = detail;
            for member in members {
                let second = access.second_offset.is_some() && member.node == members[1].node;
                let start = if second { access.bytes } else { (member.access.offset - access.offset) as u8 };
                let part = &mut self.graph.nodes[member.node];
                (part.op, part.args, part.detail) = (Opcode::Extract(start / 4), SmallVec::from_slice(&[new]), None);
            }
        } else {
            (wide.op, wide.has_effect) = (Opcode::Concat, false);
            wide.args = members.iter().map(|member| self.graph[member.node].args[1]).collect();
            members.iter().for_each(|member| self.graph.nodes[member.node].has_effect = false);
            let store = &mut self.graph.nodes[anchor];
            (store.args[1], store.detail, store.has_effect) = (new, detail, true);
        }
        self.graph.nodes.push(wide);
        self.inserted.insert(anchor, new);
        if let Some(remarks) = &mut self.remarks {
            let kind = if op == Opcode::Load { "loads" } else { "stores" };
            remarks.push(Remark {
                kind: RemarkKind::Applied,
                rule: "merge-accesses",
                insts: members.iter().filter_map(|member| self.graph[member.node].origin).collect(),
                message: format!("{} {kind} from one base become one of {} bytes.", members.len(), ty.bits() / 8),
            });
        }
    }
}

/// The widest scalar load from the first member that is mostly wanted. It may span gaps, but never reads past the last
/// member.
fn scalar_window(members: &[Member]) -> Option<(usize, u8)> {
    let (start, limit) = (members[0].access.offset, members.iter().map(Member::end).max()?);
    [64, 32, 16, 8].into_iter().filter(|bytes| start + bytes <= limit).find_map(|bytes| {
        let inside = &members[..members.iter().take_while(|member| member.end() <= start + bytes).count()];
        let wanted: i32 = inside.iter().map(|member| i32::from(member.access.bytes)).sum();
        let whole_dwords = inside.iter().all(|member| (member.access.offset - start) % 4 == 0);
        (inside.len() > 1 && 4 * wanted >= 3 * bytes && whole_dwords).then_some((inside.len(), bytes as u8))
    })
}

/// The first two members as one `ds_read2` or `ds_write2`, whose offsets count elements, or 64 of them, in eight bits.
fn lds_pair(members: &[Member]) -> Option<Access> {
    let (first, second) = (members[0].access, members.get(1)?.access);
    let size = i32::from(first.bytes);
    let encodable =
        |unit: i32| [first.offset, second.offset].iter().all(|offset| offset % unit == 0 && offset / unit < 256);
    let alike = first.memory.address_space == LOCAL && first.bytes == second.bytes && size <= 8;
    (alike && (encodable(size) || encodable(64 * size)))
        .then_some(Access { second_offset: Some(second.offset), ..first })
}
