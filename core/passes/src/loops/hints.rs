//! What `#pragma unroll` asks for, as the `!llvm.loop` node on a loop's latch says it.

use wavelens_analysis::{Cycle, Cycles};
use wavelens_ir::{Block, Function, Inst, Metadata, MetadataId, MetadataNode, Module, Name};

use crate::edit;

const KIND: &str = "llvm.loop";
const DISABLE: &str = "llvm.loop.unroll.disable";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Request {
    Nothing,
    Never,
    Fully,
    Times(usize),
}

pub fn node_of(module: &Module, function: &Function, latch: Block) -> Option<MetadataId> {
    module.attachment(&function[edit::terminator(function, latch)].metadata, KIND)
}

pub fn set_node(module: &mut Module, function: &mut Function, latch: Block, node: Option<MetadataId>) {
    let kind = module.name(KIND);
    let branch = edit::terminator(function, latch);
    function[branch].metadata.retain(|&mut (other, _)| other != kind);
    function[branch].metadata.extend(node.map(|node| (kind, node)));
}

/// The latches whose node speaks of this loop. That of a block in an inner loop speaks of the inner loop.
pub fn own_latches(function: &Function, cycles: &Cycles, cycle: Cycle) -> Vec<Block> {
    cycles.latches(function, cycle).filter(|&latch| cycles.innermost(latch) == Some(cycle)).collect()
}

pub fn request(module: &Module, function: &Function, cycles: &Cycles, cycle: Cycle) -> Request {
    let nodes = own_latches(function, cycles, cycle).into_iter().filter_map(|latch| node_of(module, function, latch));
    let mut properties = nodes.flat_map(|node| &module.metadata[node].operands);
    properties.find_map(|&(_, property)| read_request(module, property)).unwrap_or(Request::Nothing)
}

fn read_request(module: &Module, property: Metadata) -> Option<Request> {
    let Metadata::Node(property) = property else { return None };
    let &[(_, Metadata::String(name)), ref arguments @ ..] = &module.metadata[property].operands[..] else {
        return None;
    };
    match (module.text(name), arguments) {
        (DISABLE, _) => Some(Request::Never),
        ("llvm.loop.unroll.enable" | "llvm.loop.unroll.full", _) => Some(Request::Fully),
        ("llvm.loop.unroll.count", &[(_, Metadata::Const(count))]) => match module.as_uint(count.into())? {
            0 | 1 => Some(Request::Never),
            count => Some(Request::Times(count.min(u32::MAX.into()) as usize)),
        },
        _ => None,
    }
}

pub fn has_request(module: &Module, function: &Function, latch: Block) -> bool {
    let properties = node_of(module, function, latch).map_or(&[][..], |node| &module.metadata[node].operands);
    properties.iter().any(|&(_, property)| read_request(module, property).is_some())
}

/// Keeps a latch's request when another block takes its place.
pub fn hand_over(module: &mut Module, function: &mut Function, latch: Block, heir: Block) {
    if has_request(module, function, latch) {
        let node = node_of(module, function, latch);
        set_node(module, function, heir, node);
    }
}

/// A node for a loop that has been unrolled as far as was asked.
pub fn never_again(module: &mut Module) -> MetadataId {
    let operands = vec![(None, Metadata::String(module.name(DISABLE)))];
    let property = module.metadata.push(MetadataNode { operands, ..MetadataNode::default() });
    new_node(module, Metadata::Node(property))
}

/// The node for an inlined copy of a loop: its request, without the places that belong to the callee.
pub fn for_inlined_copy(module: &mut Module, latch: &Inst) -> Option<(Name, MetadataId)> {
    let node = module.attachment(&latch.metadata, KIND)?;
    let mut properties = module.metadata[node].operands.iter().map(|&(_, property)| property);
    let request = properties.find(|&property| read_request(module, property).is_some())?;
    Some((module.name(KIND), new_node(module, request)))
}

fn new_node(module: &mut Module, property: Metadata) -> MetadataId {
    let itself = Metadata::Node(module.metadata.next_key());
    module.metadata.push(MetadataNode { distinct: true, kind: None, operands: vec![(None, itself), (None, property)] })
}
