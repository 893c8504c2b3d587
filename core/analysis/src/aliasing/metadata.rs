//! What `!tbaa`, `!alias.scope` and `!noalias` promise about two instructions.

use std::iter::successors;

use wavelens_ir::{Inst, Metadata, MetadataId, Module};

/// Type descriptors can be cyclic in malformed input.
const MAX_TYPE_DEPTH: usize = 64;

pub fn promises_no_alias(module: &Module, a: &Inst, b: &Inst) -> bool {
    if a.metadata.is_empty() || b.metadata.is_empty() {
        return false;
    }
    let nodes = Nodes(module);
    let get = |inst: &Inst, kind| module.attachment(&inst.metadata, kind);
    let excludes = |a, b| {
        get(a, "alias.scope").zip(get(b, "noalias")).is_some_and(|(scopes, others)| nodes.excluded(scopes, others))
    };
    excludes(a, b)
        || excludes(b, a)
        || get(a, "tbaa").zip(get(b, "tbaa")).is_some_and(|(a, b)| nodes.types_differ(a, b) == Some(true))
}

/// Whether an access's `!tbaa` says that its memory never changes.
pub fn is_immutable(module: &Module, inst: &Inst) -> bool {
    let nodes = Nodes(module);
    module
        .attachment(&inst.metadata, "tbaa")
        .is_some_and(|tag| nodes.tag(tag).is_some() && nodes.number(tag, 3) == Some(1))
}

#[derive(Clone, Copy)]
struct Nodes<'a>(&'a Module);

/// An access of type `accessed`, at `offset` within a `base`.
#[derive(Clone, Copy)]
struct Tag {
    base: MetadataId,
    accessed: MetadataId,
    offset: u128,
}

impl Nodes<'_> {
    fn node(self, node: MetadataId, index: usize) -> Option<MetadataId> {
        match self.0.metadata[node].operands.get(index)? {
            (_, Metadata::Node(operand)) => Some(*operand),
            _ => None,
        }
    }

    fn number(self, node: MetadataId, index: usize) -> Option<u128> {
        match self.0.metadata[node].operands.get(index)? {
            (_, Metadata::Const(constant)) => self.0.as_uint((*constant).into()),
            _ => None,
        }
    }

    fn members(self, list: MetadataId) -> impl Iterator<Item = MetadataId> {
        (0..self.0.metadata[list].operands.len()).filter_map(move |index| self.node(list, index))
    }

    /// Whether, in some domain, every one of `scopes` is among `others`.
    fn excluded(self, scopes: MetadataId, others: MetadataId) -> bool {
        self.members(scopes).filter_map(|scope| self.node(scope, 1)).any(|domain| {
            let mut in_domain = self.members(scopes).filter(|&scope| self.node(scope, 1) == Some(domain));
            in_domain.all(|scope| self.members(others).any(|other| other == scope))
        })
    }

    fn tag(self, node: MetadataId) -> Option<Tag> {
        let Some(base) = self.node(node, 0) else { return Some(Tag { base: node, accessed: node, offset: 0 }) };
        // A descriptor that starts with a node and not a name is in the sized format, which we do not read.
        self.node(base, 0).is_none().then_some(Tag {
            base,
            accessed: self.node(node, 1)?,
            offset: self.number(node, 2)?,
        })
    }

    /// `None` where the tags say nothing about each other.
    fn types_differ(self, a: MetadataId, b: MetadataId) -> Option<bool> {
        let (a, b) = (self.tag(a)?, self.tag(b)?);
        let ancestors = |ty| successors(Some(ty), move |&ty| self.node(ty, 1)).take(MAX_TYPE_DEPTH);
        let common = ancestors(a.accessed).find(|&above| ancestors(b.accessed).any(|other| other == above))?;
        let overlap = self.overlap_within(a, b, common).or_else(|| self.overlap_within(b, a, common));
        Some(overlap != Some(true))
    }

    /// Whether the two meet, if `inner` can be an access to a part of the object of `outer`.
    fn overlap_within(self, outer: Tag, inner: Tag, common: MetadataId) -> Option<bool> {
        if outer.base == common && outer.accessed == common {
            return Some(true);
        }
        let path = successors(Some((outer.base, outer.offset)), |&(ty, offset)| self.field_at(ty, offset));
        let (ty, offset) = path.take(MAX_TYPE_DEPTH).find(|&(ty, _)| ty == inner.base)?;
        Some(offset == inner.offset || ty == outer.accessed || inner.base == inner.accessed)
    }

    /// The field that holds an offset, and the offset within it. A scalar's one field is its parent.
    fn field_at(self, ty: MetadataId, offset: u128) -> Option<(MetadataId, u128)> {
        let places = (1..self.0.metadata[ty].operands.len()).step_by(2);
        places.rev().find_map(|index| {
            Some((self.node(ty, index)?, offset.checked_sub(self.number(ty, index + 1).unwrap_or(0))?))
        })
    }
}
