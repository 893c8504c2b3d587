//! Function bodies: blocks, local names and forward references.

use std::sync::Arc;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use wavelens_model::Span;

use super::globals::Parameter;
use super::instruction::is_opcode;
use super::lexer::{Kind, Token};
use super::{Parser, Result, fail};
use crate::builder::Position;
use crate::constants::ConstKind;
use crate::function::{Block, DebugRecord, Function, InstId, Param, SourceNumbers, Value};
use crate::instruction::Inst;
use crate::intern::Name;
use crate::module::GlobalId;
use crate::types::Type;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Named(Name),
    Numbered(u32),
}

impl Key {
    pub fn name(self) -> Option<Name> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }

    pub fn number(self) -> Option<u32> {
        if let Self::Numbered(number) = self { Some(number) } else { None }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Local {
    Value(Value),
    Block(Block),
}

/// A use of a value that is not defined yet.
#[derive(Clone, Copy)]
pub(super) struct Forward {
    pub key: Key,
    pub ty: Type,
    pub span: Span,
}

/// A little less than the usual length of an instruction's line.
const BYTES_PER_INSTRUCTION: usize = 44;

/// Until it is resolved, forward reference `n` is written as this parameter index plus `n`.
const FIRST_FORWARD: u32 = 1 << 31;

fn forward_index(value: Value) -> Option<usize> {
    if let Value::Param(index) = value { index.checked_sub(FIRST_FORWARD).map(|index| index as usize) } else { None }
}

/// What is known about the function being read.
pub(super) struct Scope {
    pub function: Function,
    pub numbers: SourceNumbers,
    pub locals: FxHashMap<Key, Local>,
    pub forwards: Vec<Forward>,
    /// The instruction and operand that wait for each forward reference.
    waiting: Vec<(InstId, usize, usize)>,
    /// Each block that was used before its label, and where.
    pub early_blocks: Vec<(Block, Span)>,
    /// The block that has not had its terminator yet.
    pub open_block: Option<Block>,
    /// The records that will stand before the next instruction.
    pub debug_records: Vec<DebugRecord>,
    instruction_start: Option<u32>,
}

impl Default for Scope {
    fn default() -> Self {
        Self {
            function: Function::new(GlobalId::new(0), Vec::new()),
            numbers: SourceNumbers::default(),
            locals: FxHashMap::default(),
            forwards: Vec::new(),
            waiting: Vec::new(),
            early_blocks: Vec::new(),
            open_block: None,
            debug_records: Vec::new(),
            instruction_start: None,
        }
    }
}

impl Scope {
    pub fn is_inside_instruction(&self, span: Span) -> bool {
        self.instruction_start.is_some_and(|start| start < span.start)
    }

    pub fn add_param(&mut self, key: Key, ty: Type, span: Span) -> Value {
        self.numbers.params.push(key.number());
        self.function.add_param(Param { ty, name: key.name(), span })
    }
}

impl Parser<'_> {
    pub(super) fn body(&mut self, id: GlobalId, params: &[Parameter]) -> Result<()> {
        let errors = self.errors.len();
        self.scope = Scope::default();
        // Room is made at once, since growing copies every instruction.
        let expected = self.guess_length() / BYTES_PER_INSTRUCTION;
        self.scope.locals.reserve(expected);
        self.scope.function.reserve(expected);
        self.scope.numbers.insts.reserve(expected);
        for param in params {
            let key = self.new_key(param.name)?;
            let value = self.scope.add_param(key, param.ty, param.span);
            self.define_value(key, value, param.span)?;
        }
        if !self.eat(b'{') {
            return self.expected("an attribute or '{'");
        }
        self.statements();
        if self.errors.len() > errors {
            self.eat(b'}');
            return Ok(());
        }
        if !self.at(b'}') {
            return self.expected("an instruction, or '}' to end the function");
        }
        let end = self.advance().span;
        if self.scope.open_block.is_some() || self.scope.function.blocks().next().is_none() {
            self.missing_terminator(end);
        }
        self.finish_body(id);
        Ok(())
    }

    /// The bytes of the body that starts here, or fewer if it has a brace of its own, as a struct has.
    fn guess_length(&self) -> usize {
        let rest = self.text.get(self.token.span.end as usize..).unwrap_or_default();
        // A body that lacks its end is an error, and those are limited, so this stays linear.
        rest.find('}').unwrap_or(0)
    }

    fn missing_terminator(&mut self, span: Span) {
        self.error(span, "expected a terminator, such as 'br' or 'ret', to end the block before this".to_owned());
    }

    pub(super) fn at_instruction(&self) -> bool {
        match self.token.kind {
            Kind::Label => true,
            Kind::Local => self.peek().kind == Kind::Punct(b'='),
            _ => is_opcode(self.word()) || self.at_debug_record(),
        }
    }

    fn at_end_of_body(&self) -> bool {
        match self.token.kind {
            Kind::Punct(b'}') => true,
            // Looking two tokens past every result would slow the common case for the sake of a rare error.
            Kind::Local if self.scope.open_block.is_some() => false,
            _ => self.at_top_level_item(),
        }
    }

    /// Labels and instructions, up to whatever ends the body.
    pub(super) fn statements(&mut self) {
        let errors = self.errors.len();
        while !self.is_done() && !self.at_end_of_body() {
            let start = self.token.span.start;
            self.scope.instruction_start = Some(start);
            let outcome = if self.token.kind == Kind::Label {
                if self.scope.open_block.is_some() && self.errors.len() == errors {
                    self.missing_terminator(self.token.span);
                }
                let label = self.advance();
                self.open_block(Some(label)).map(drop)
            } else {
                self.statement()
            };
            if let Err(error) = outcome {
                self.errors.push(*error);
                self.recover(start, |parser| parser.at_instruction() || parser.at_end_of_body());
            }
        }
        self.scope.instruction_start = None;
    }

    fn statement(&mut self) -> Result<()> {
        let start = self.token.span;
        if self.word() == "uselistorder" {
            return self.use_list_order();
        }
        let block = self.scope.open_block.map_or_else(|| self.open_block(None), Ok)?;
        if self.at_debug_record() {
            return self.debug_record();
        }
        let result = (self.token.kind == Kind::Local).then(|| self.advance());
        if result.is_some() {
            self.expect(b'=')?;
        }
        let Some(mut inst) = self.instruction()? else { return Ok(()) };
        inst.metadata = self.attachments()?;
        inst.span = self.since(start);
        let key = match (result, inst.ty) {
            (None, Type::VOID) => None,
            (Some(_), Type::VOID) => return fail(start, "this instruction has no result to name"),
            _ => Some(self.new_key(result)?),
        };
        let id = self.append(inst, block, key);
        key.map_or(Ok(()), |key| self.define_value(key, id.into(), start))
    }

    #[inline]
    pub(super) fn append(&mut self, mut inst: Inst, block: Block, key: Option<Key>) -> InstId {
        let id = InstId::new(self.scope.function.inst_id_limit());
        for (position, operand) in inst.operands.iter_mut().enumerate() {
            if let Some(index) = forward_index(*operand) {
                self.scope.waiting.push((id, position, index));
                *operand = self.module.poison(self.scope.forwards[index].ty);
            }
        }
        inst.name = key.and_then(Key::name);
        self.scope.numbers.insts.push(key.and_then(Key::number));
        if inst.op.is_terminator() {
            self.scope.open_block = None;
        }
        if !self.scope.debug_records.is_empty() {
            self.scope.function.debug_records.insert(id, std::mem::take(&mut self.scope.debug_records));
        }
        self.scope.function.insert(inst, Position::End(block))
    }

    fn key(&mut self, token: Token) -> Result<Key> {
        let spelling = self.spelling(token);
        if crate::literal::is_number(spelling) {
            self.number_in(token).map(Key::Numbered)
        } else {
            Ok(Key::Named(self.name_spelt(spelling)))
        }
    }

    /// The key that a definition takes: the one written, or the next number.
    fn new_key(&mut self, token: Option<Token>) -> Result<Key> {
        let key = match token.filter(|&token| self.spelling(token) != "\"\"") {
            Some(token) => self.key(token)?,
            None => Key::Numbered(self.scope.numbers.free),
        };
        if let Key::Numbered(number) = key {
            self.scope.numbers.free = self.scope.numbers.free.max(number + 1);
        }
        Ok(key)
    }

    fn key_text(&self, key: Key) -> String {
        match key {
            Key::Named(name) => format!("%{}", self.module.text(name)),
            Key::Numbered(number) => format!("%{number}"),
        }
    }

    fn define_value(&mut self, key: Key, value: Value, span: Span) -> Result<()> {
        match self.scope.locals.insert(key, Local::Value(value)) {
            None => Ok(()),
            Some(Local::Value(_)) => fail(span, format!("{} is defined twice", self.key_text(key))),
            Some(Local::Block(_)) => fail(span, format!("{} already names a block", self.key_text(key))),
        }
    }

    fn block_for(&mut self, key: Key, span: Span) -> Result<Block> {
        let scope = &mut self.scope;
        let local = *scope.locals.entry(key).or_insert_with(|| {
            let block = scope.function.create_block(key.name());
            scope.numbers.blocks[block] = key.number();
            scope.early_blocks.push((block, span));
            Local::Block(block)
        });
        match local {
            Local::Block(block) => Ok(block),
            Local::Value(_) => fail(span, format!("{} is a value, not a block", self.key_text(key))),
        }
    }

    fn open_block(&mut self, label: Option<Token>) -> Result<Block> {
        let span = label.unwrap_or(self.token).span;
        let key = self.new_key(label)?;
        let block = self.block_for(key, span)?;
        self.scope.open_block = Some(block);
        if self.scope.function.has_block(block) {
            return fail(span, format!("the block {} is defined twice", self.key_text(key)));
        }
        self.scope.function.place_block(block, None);
        Ok(block)
    }

    pub(super) fn block(&mut self) -> Result<Block> {
        let token = self.expect_kind(Kind::Local, "the name of a block")?;
        let key = self.key(token)?;
        self.block_for(key, token.span)
    }

    /// `label %name`
    pub(super) fn label(&mut self) -> Result<Block> {
        self.expect_word("label")?;
        self.block()
    }

    pub(super) fn typed_value(&mut self) -> Result<(Type, Value)> {
        let ty = self.value_type()?;
        Ok((ty, self.value(ty)?))
    }

    /// A comma, then a typed value.
    pub(super) fn next_value(&mut self) -> Result<Value> {
        self.expect(b',')?;
        Ok(self.typed_value()?.1)
    }

    pub(super) fn value(&mut self, ty: Type) -> Result<Value> {
        if ty == Type::METADATA {
            let metadata = self.metadata()?;
            return Ok(self.module.constant(ty, ConstKind::Metadata(metadata)).into());
        }
        if self.token.kind != Kind::Local {
            return self.constant(ty).map(Value::Const);
        }
        if self.token.starts_line && self.at_instruction() {
            return self.expected("a value");
        }
        let token = self.advance();
        let forward = Forward { key: self.key(token)?, ty, span: token.span };
        if let Some(&local) = self.scope.locals.get(&forward.key) {
            return self.checked_use(local, forward);
        }
        self.scope.forwards.push(forward);
        Ok(Value::Param(FIRST_FORWARD + self.scope.forwards.len() as u32 - 1))
    }

    fn checked_use(&self, local: Local, Forward { key, ty, span }: Forward) -> Result<Value> {
        let Local::Value(value) = local else {
            return fail(span, format!("{} is a block, not a value", self.key_text(key)));
        };
        let actual = self.scope.function.type_of(&self.module, value);
        if actual == ty { Ok(value) } else { self.mismatch(span, actual, ty) }
    }

    /// Resolves the forward references and keeps the body for linking.
    pub(super) fn finish_body(&mut self, id: GlobalId) {
        let mut values = Vec::with_capacity(self.scope.forwards.len());
        for forward in std::mem::take(&mut self.scope.forwards) {
            let resolved = match self.scope.locals.get(&forward.key) {
                Some(&local) => self.checked_use(local, forward),
                None => fail(forward.span, format!("the value {} is never defined", self.key_text(forward.key))),
            };
            values.push(resolved.unwrap_or_else(|error| {
                self.error(forward.span, error.message);
                self.module.poison(forward.ty)
            }));
        }
        let Scope { mut function, numbers, waiting, early_blocks, .. } = std::mem::take(&mut self.scope);
        for (block, span) in early_blocks {
            if !function.has_block(block) {
                self.error(span, format!("the block {} is never defined", self.excerpt(span)));
            }
        }
        for (inst, position, index) in waiting {
            function.set_operand(inst, position, values[index]);
        }
        for value in function.debug_records.values_mut().flatten().flat_map(|record| &mut record.values) {
            *value = forward_index(*value).map_or(*value, |index| values[index]);
        }
        function.id = id;
        function.source_numbers = Arc::new(numbers);
        self.bodies.push(function);
    }
}
