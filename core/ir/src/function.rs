//! A function body and its editing. Use lists and predecessors are always up to date.
//!
//! Ids are never reused: a removed instruction or block keeps its id and its data, and is only taken out of the layout.

use std::collections::BTreeMap;
use std::iter::successors;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;
use wavelens_model::Span;

use crate::builder::Position;
use crate::constants::Const;
use crate::flow_analyses::FlowAnalyses;
use crate::instruction::Inst;
use crate::intern::Name;
use crate::metadata::{Metadata, MetadataId};
use crate::module::{GlobalId, Module};
use crate::types::Type;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstId(u32);
entity_impl!(InstId, "inst");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    Inst(InstId),
    Param(u32),
    Const(Const),
}

impl Value {
    pub fn inst(self) -> Option<InstId> {
        match self {
            Self::Inst(inst) => Some(inst),
            _ => None,
        }
    }

    pub fn is_const(self) -> bool {
        matches!(self, Self::Const(_))
    }
}

impl From<InstId> for Value {
    fn from(inst: InstId) -> Self {
        Self::Inst(inst)
    }
}

impl From<Const> for Value {
    fn from(constant: Const) -> Self {
        Self::Const(constant)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Param {
    pub ty: Type,
    pub name: Option<Name>,
    pub span: Span,
}

/// `#dbg_value(...)` and its kin. Its values are not uses: one that a pass removed prints as poison.
#[derive(Clone, Debug, PartialEq)]
pub struct DebugRecord {
    pub kind: Name,
    pub values: Vec<Value>,
    pub operands: Vec<Metadata>,
}

/// Where an instruction is. These are kept apart from the instructions, so that a walk stays within a few cache lines.
#[derive(Clone, Copy, Debug, Default)]
struct Links {
    block: PackedOption<Block>,
    previous: PackedOption<InstId>,
    next: PackedOption<InstId>,
    /// The id limit when it was removed, which tells whether a later namesake replaced it or lived beside it.
    removed_at: u32,
    /// The value that its users were last given in its place.
    replacement: Option<Value>,
}

/// The numbers that the source gave to unnamed values and blocks, which listings keep.
#[derive(Debug, Default)]
pub(crate) struct SourceNumbers {
    pub(crate) params: Vec<Option<u32>>,
    pub(crate) insts: Vec<Option<u32>>,
    pub(crate) blocks: SecondaryMap<Block, Option<u32>>,
    /// The lowest number that the source left free.
    pub(crate) free: u32,
}

#[derive(Clone, Debug, Default)]
struct BlockNode {
    name: Option<Name>,
    placed: bool,
    previous: PackedOption<Block>,
    next: PackedOption<Block>,
    first: PackedOption<InstId>,
    last: PackedOption<InstId>,
    predecessors: SmallVec<[Block; 4]>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub id: GlobalId,
    /// The records that stand before each instruction.
    pub debug_records: BTreeMap<InstId, Vec<DebugRecord>>,
    pub(crate) source_numbers: Arc<SourceNumbers>,
    /// By parameter, its variable in the source. Empty without debug information.
    pub(crate) param_variables: Vec<Option<MetadataId>>,
    pub(crate) flow_analyses: FlowAnalyses,
    params: Vec<Param>,
    param_users: Vec<SmallVec<[InstId; 4]>>,
    insts: PrimaryMap<InstId, Inst>,
    links: PrimaryMap<InstId, Links>,
    users: PrimaryMap<InstId, SmallVec<[InstId; 4]>>,
    blocks: PrimaryMap<Block, BlockNode>,
    first: PackedOption<Block>,
    last: PackedOption<Block>,
}

impl Index<InstId> for Function {
    type Output = Inst;

    fn index(&self, inst: InstId) -> &Inst {
        &self.insts[inst]
    }
}

impl IndexMut<InstId> for Function {
    fn index_mut(&mut self, inst: InstId) -> &mut Inst {
        &mut self.insts[inst]
    }
}

/// Reading.
impl Function {
    pub fn new(id: GlobalId, params: Vec<Param>) -> Self {
        Self {
            id,
            debug_records: BTreeMap::new(),
            source_numbers: Arc::default(),
            param_variables: Vec::new(),
            flow_analyses: FlowAnalyses::default(),
            param_users: vec![SmallVec::new(); params.len()],
            params,
            insts: PrimaryMap::new(),
            links: PrimaryMap::new(),
            users: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            first: None.into(),
            last: None.into(),
        }
    }

    /// A clone with room for what passes add.
    #[must_use]
    pub fn working_copy(&self) -> Self {
        fn roomy<T>(items: impl ExactSizeIterator<Item = T>) -> PrimaryMap<InstId, T> {
            let mut copy = Vec::with_capacity(items.len() * 3 / 2 + 16);
            copy.extend(items);
            copy.into()
        }
        Self {
            debug_records: self.debug_records.clone(),
            source_numbers: self.source_numbers.clone(),
            param_variables: self.param_variables.clone(),
            flow_analyses: self.flow_analyses.clone(),
            params: self.params.clone(),
            param_users: self.param_users.clone(),
            insts: roomy(self.insts.values().cloned()),
            links: roomy(self.links.values().copied()),
            users: roomy(self.users.values().map(|users| SmallVec::from_slice(users))),
            blocks: self.blocks.clone(),
            ..*self
        }
    }

    /// Makes room for this many more instructions.
    pub(crate) fn reserve(&mut self, insts: usize) {
        self.insts.reserve(insts);
        self.links.reserve(insts);
        self.users.reserve(insts);
    }

    pub fn params(&self) -> &[Param] {
        &self.params
    }

    pub fn type_of(&self, module: &Module, value: Value) -> Type {
        match value {
            Value::Inst(inst) => self[inst].ty,
            Value::Param(index) => self.params[index as usize].ty,
            Value::Const(constant) => module.const_type(constant),
        }
    }

    /// One more than the highest instruction id, for sizing side tables.
    pub fn inst_id_limit(&self) -> usize {
        self.insts.len()
    }

    pub fn block_id_limit(&self) -> usize {
        self.blocks.len()
    }

    pub fn entry(&self) -> Block {
        self.first.expect("a function has a block")
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block> + '_ {
        successors(self.first.expand(), |&block| self.next_block(block))
    }

    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].next.expand()
    }

    pub fn has_block(&self, block: Block) -> bool {
        self.blocks.get(block).is_some_and(|node| node.placed)
    }

    pub fn block_name(&self, block: Block) -> Option<Name> {
        self.blocks[block].name
    }

    pub fn insts(&self, block: Block) -> impl Iterator<Item = InstId> + '_ {
        successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    pub fn insts_reversed(&self, block: Block) -> impl Iterator<Item = InstId> + '_ {
        successors(self.blocks[block].last.expand(), |&inst| self.previous_inst(inst))
    }

    /// Every instruction, in layout order.
    pub fn all_insts(&self) -> impl Iterator<Item = InstId> + '_ {
        let mut blocks = self.blocks();
        let mut next = None;
        std::iter::from_fn(move || {
            while next.is_none() {
                next = self.first_inst(blocks.next()?);
            }
            let inst = next?;
            next = self.next_inst(inst);
            Some(inst)
        })
    }

    pub fn phis(&self, block: Block) -> impl Iterator<Item = InstId> + '_ {
        self.insts(block).take_while(|&inst| self[inst].is_phi())
    }

    pub fn first_inst(&self, block: Block) -> Option<InstId> {
        self.blocks[block].first.expand()
    }

    pub fn next_inst(&self, inst: InstId) -> Option<InstId> {
        self.links[inst].next.expand()
    }

    pub fn previous_inst(&self, inst: InstId) -> Option<InstId> {
        self.links[inst].previous.expand()
    }

    /// The place just after a block's phis.
    pub fn after_phis(&self, block: Block) -> Position {
        self.insts(block).find(|&inst| !self[inst].is_phi()).map_or(Position::End(block), Position::Before)
    }

    /// `None` only while the block is being built.
    pub fn terminator(&self, block: Block) -> Option<InstId> {
        self.blocks[block].last.expand().filter(|&inst| self[inst].op.is_terminator())
    }

    /// One entry for each edge, so a block can appear twice.
    pub fn successors(&self, block: Block) -> &[Block] {
        self.terminator(block).map_or(&[], |inst| self[inst].blocks())
    }

    /// One entry for each edge, so a block can appear twice.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.blocks[block].predecessors
    }

    pub fn has_inst(&self, inst: InstId) -> bool {
        self.links.get(inst).is_some_and(|node| node.block.is_some())
    }

    /// For a removed instruction, how many ids had been given out when it went.
    pub(crate) fn removed_at(&self, inst: InstId) -> Option<u32> {
        (!self.has_inst(inst)).then(|| self.links[inst].removed_at)
    }

    /// The value that an instruction's users were last given in its place. It is kept after the instruction's removal.
    pub fn replacement(&self, inst: InstId) -> Option<Value> {
        self.links[inst].replacement
    }

    pub fn block_of(&self, inst: InstId) -> Block {
        self.links[inst].block.expect("the instruction is in a block")
    }

    /// One entry for each use, so an instruction can appear twice. Constants have no use list.
    pub fn users(&self, value: impl Into<Value>) -> &[InstId] {
        match value.into() {
            Value::Inst(inst) => &self.users[inst],
            Value::Param(index) => &self.param_users[index as usize],
            Value::Const(_) => &[],
        }
    }

    /// The instruction that defines a value, if one does.
    pub fn definition(&self, value: Value) -> Option<&Inst> {
        value.inst().map(|inst| &self[inst])
    }
}

/// Editing blocks.
impl Function {
    /// A block that is not in the layout yet.
    pub fn create_block(&mut self, name: Option<Name>) -> Block {
        self.flow_analyses.forget();
        self.blocks.push(BlockNode { name, ..BlockNode::default() })
    }

    /// Puts a block, new or already placed, before another, or last.
    pub fn place_block(&mut self, block: Block, before: Option<Block>) {
        self.unplace_block(block);
        self.flow_analyses.forget();
        let previous = before.map_or(self.last, |next| self.blocks[next].previous);
        *previous.expand().map_or(&mut self.first, |previous| &mut self.blocks[previous].next) = block.into();
        *before.map_or(&mut self.last, |next| &mut self.blocks[next].previous) = block.into();
        let node = &mut self.blocks[block];
        (node.placed, node.previous, node.next) = (true, previous, before.into());
    }

    pub fn add_block(&mut self, name: Option<Name>, before: Option<Block>) -> Block {
        let block = self.create_block(name);
        self.place_block(block, before);
        block
    }

    /// Removes a block and its instructions. Phis in its successors are the caller's to mend.
    pub fn remove_block(&mut self, block: Block) {
        while let Some(inst) = self.blocks[block].last.expand() {
            self.remove(inst);
        }
        self.unplace_block(block);
        self.flow_analyses.forget();
    }

    fn unplace_block(&mut self, block: Block) {
        let node = &mut self.blocks[block];
        if std::mem::take(&mut node.placed) {
            let (previous, next) = (node.previous, node.next);
            *previous.expand().map_or(&mut self.first, |previous| &mut self.blocks[previous].next) = next;
            *next.expand().map_or(&mut self.last, |next| &mut self.blocks[next].previous) = previous;
        }
    }
}

/// Editing instructions.
impl Function {
    /// Adds an instruction. Its operands must exist already: make a forward reference with [`Self::set_operand`].
    pub fn insert(&mut self, inst: Inst, position: Position) -> InstId {
        let id = self.insts.push(inst);
        self.links.push(Links::default());
        self.users.push(SmallVec::new());
        self.link(id, position);
        self.for_each_operand(id, Self::add_use);
        id
    }

    /// Takes an instruction out. Its remaining users, if any, are the caller's to mend or remove.
    pub fn remove(&mut self, inst: InstId) {
        self.for_each_operand(inst, Self::drop_use);
        self.unlink(inst);
        self.links[inst].removed_at = self.insts.len() as u32;
    }

    pub fn move_to(&mut self, inst: InstId, position: Position) {
        if position != Position::Before(inst) {
            self.unlink(inst);
            self.link(inst, position);
        }
    }

    pub(crate) fn add_param(&mut self, param: Param) -> Value {
        self.params.push(param);
        self.param_users.push(SmallVec::new());
        Value::Param(self.params.len() as u32 - 1)
    }

    pub fn set_operand(&mut self, inst: InstId, index: usize, value: Value) {
        let old = std::mem::replace(&mut self[inst].operands[index], value);
        self.drop_use(old, inst);
        self.add_use(value, inst);
    }

    pub fn set_operands(&mut self, inst: InstId, operands: &[Value]) {
        self.for_each_operand(inst, Self::drop_use);
        self[inst].operands = SmallVec::from_slice(operands);
        self.for_each_operand(inst, Self::add_use);
    }

    /// Changes one successor of a terminator or one incoming block of a phi. It touches no other instruction.
    pub fn set_block(&mut self, inst: InstId, index: usize, block: Block) {
        let old = std::mem::replace(&mut self[inst].blocks[index], block);
        if !self[inst].is_phi() {
            let from = self.block_of(inst);
            remove_one(&mut self.blocks[old].predecessors, from);
            self.blocks[block].predecessors.push(from);
            self.flow_analyses.forget();
        }
    }

    /// As [`Self::set_block`], for all of them.
    pub fn set_blocks(&mut self, inst: InstId, blocks: &[Block]) {
        self.drop_edges(inst);
        self[inst].blocks = SmallVec::from_slice(blocks);
        self.add_edges(inst);
    }

    pub fn add_incoming(&mut self, phi: InstId, from: Block, value: Value) {
        self[phi].operands.push(value);
        self[phi].blocks.push(from);
        self.add_use(value, phi);
    }

    pub fn remove_incoming(&mut self, phi: InstId, index: usize) -> Value {
        self[phi].blocks.remove(index);
        let value = self[phi].operands.remove(index);
        self.drop_use(value, phi);
        value
    }

    /// `old` is an instruction or a parameter.
    pub fn replace_all_uses(&mut self, old: impl Into<Value>, new: Value) {
        let old = old.into();
        if let Some(inst) = old.inst().filter(|&inst| !self.users[inst].is_empty()) {
            self.links[inst].replacement = Some(new);
        }
        for user in self.use_list(old).map(std::mem::take).unwrap_or_default() {
            if let Some(operand) = self[user].operands.iter_mut().find(|operand| **operand == old) {
                *operand = new;
            }
            self.add_use(new, user);
        }
    }

    /// Gives an instruction's users another value, and removes it.
    pub fn replace(&mut self, inst: InstId, new: Value) {
        self.replace_all_uses(inst, new);
        self.remove(inst);
    }

    fn use_list(&mut self, value: Value) -> Option<&mut SmallVec<[InstId; 4]>> {
        match value {
            Value::Inst(inst) => Some(&mut self.users[inst]),
            Value::Param(index) => Some(&mut self.param_users[index as usize]),
            Value::Const(_) => None,
        }
    }

    fn add_use(&mut self, value: Value, user: InstId) {
        if let Some(users) = self.use_list(value) {
            users.push(user);
        }
    }

    fn drop_use(&mut self, value: Value, user: InstId) {
        if let Some(users) = self.use_list(value) {
            remove_one(users, user);
        }
    }

    fn for_each_operand(&mut self, inst: InstId, action: impl Fn(&mut Self, Value, InstId)) {
        for index in 0..self[inst].operands.len() {
            action(self, self[inst].operands[index], inst);
        }
    }

    /// A block's successors are those of its last instruction, and any other branch in it counts among predecessors.
    fn note_change_at(&mut self, inst: InstId) {
        if self.next_inst(inst).is_none() || self[inst].op.is_terminator() {
            self.flow_analyses.forget();
        }
    }

    fn add_edges(&mut self, inst: InstId) {
        self.note_change_at(inst);
        let (from, data) = (self.block_of(inst), &self.insts[inst]);
        for &to in data.blocks.iter().filter(|_| !data.is_phi()) {
            self.blocks[to].predecessors.push(from);
        }
    }

    fn drop_edges(&mut self, inst: InstId) {
        self.note_change_at(inst);
        let (from, data) = (self.block_of(inst), &self.insts[inst]);
        for &to in data.blocks.iter().filter(|_| !data.is_phi()) {
            remove_one(&mut self.blocks[to].predecessors, from);
        }
    }

    fn link(&mut self, inst: InstId, position: Position) {
        let (block, next) = match position {
            Position::Before(next) => (self.block_of(next), Some(next)),
            Position::End(block) => (block, None),
        };
        let previous = next.map_or(self.blocks[block].last, |next| self.links[next].previous);
        let owner = &mut self.blocks[block];
        *previous.expand().map_or(&mut owner.first, |previous| &mut self.links[previous].next) = inst.into();
        *next.map_or(&mut owner.last, |next| &mut self.links[next].previous) = inst.into();
        let node = &mut self.links[inst];
        (node.block, node.previous, node.next) = (block.into(), previous, next.into());
        self.add_edges(inst);
    }

    fn unlink(&mut self, inst: InstId) {
        self.drop_edges(inst);
        let block = self.block_of(inst);
        let node = &mut self.links[inst];
        let (previous, next) = (node.previous, node.next);
        node.block = None.into();
        let owner = &mut self.blocks[block];
        *previous.expand().map_or(&mut owner.first, |previous| &mut self.links[previous].next) = next;
        *next.expand().map_or(&mut owner.last, |next| &mut self.links[next].previous) = previous;
    }
}

/// Searches from both ends at once, because passes tend to work through a long list from one of them.
fn remove_one<T: PartialEq + Copy>(list: &mut SmallVec<[T; 4]>, item: T) {
    let len = list.len();
    if let Some(index) = (0..len.div_ceil(2)).flat_map(|step| [len - 1 - step, step]).find(|&index| list[index] == item)
    {
        list.remove(index);
    }
}
