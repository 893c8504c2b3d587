//! The parser: one pass over the text, then [`link`] resolves what was used before it was defined.
//!
//! It checks only what it needs to give every instruction a type; the verifier checks the rest. After an error it
//! goes on at the next line, so that several are reported at once.

mod attributes;
mod body;
mod call;
mod constants;
mod cursor;
mod globals;
mod instruction;
mod lexer;
mod link;
mod measure;
mod memory;
mod metadata;
mod snippet;
mod terminator;
mod types;
mod unmodelled;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use wavelens_model::{Diagnostic, Span};

use self::body::Scope;
pub use self::instruction::is_opcode;
use self::lexer::{Kind, Lexer, Token};
use crate::attributes::AttributeSet;
use crate::function::Function;
use crate::intern::Name;
use crate::limits;
use crate::metadata::MetadataId;
use crate::module::{GlobalId, Module};
use crate::types::Type;
use crate::verify::verify_module;

/// A valid module, and what had to be assumed to read it.
#[derive(Clone, Debug)]
pub struct Parsed {
    pub module: Module,
    pub notes: Vec<Diagnostic>,
}

/// Reads the IR of LLVM 14 to 23 and its trunk, brings old forms up to date, and verifies it.
///
/// What an excerpt tends to lack is made up, with a note: declarations, attribute groups, metadata, and the function
/// around a bare run of instructions.
pub fn parse(text: &str) -> std::result::Result<Parsed, Vec<Diagnostic>> {
    if text.len() > limits::INPUT_BYTES {
        let message = format!("the input is larger than the limit of {} MiB", limits::INPUT_BYTES >> 20);
        return Err(vec![Diagnostic::error(message).at(Span::default())]);
    }
    let mut parser = Parser::new(text);
    parser.top_level();
    if parser.errors.is_empty() {
        parser.measure_types();
    }
    if parser.errors.is_empty() {
        parser.link();
    }
    let Parser { module, notes, mut errors, .. } = parser;
    if errors.is_empty() {
        errors = verify_module(&module);
    }
    if errors.is_empty() {
        return Ok(Parsed { module, notes });
    }
    wavelens_model::sort_by_key(&mut errors, |error| error.span);
    errors.truncate(limits::ERRORS);
    Err(errors)
}

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

fn fail<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Box::new(Diagnostic::error(message).at(span)))
}

/// How a global was first used, which is all there is to know about one that is never declared.
#[derive(Clone, Copy)]
struct FirstUse {
    span: Span,
    function_type: Option<Type>,
}

struct Parser<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    token: Token,
    previous_end: u32,
    depth: u32,
    expanded_lanes: u64,
    joined_attribute_bytes: usize,
    module: Module,
    /// The address space of a function that names none.
    code_space: u32,
    errors: Vec<Diagnostic>,
    notes: Vec<Diagnostic>,
    /// What has been noted as not modelled, so that it is noted once.
    unmodelled: Vec<&'static str>,
    /// The function being read.
    scope: Scope,
    bodies: Vec<Function>,
    /// The globals in order of definition; their ids are in order of first mention until they are linked.
    defined_globals: Vec<GlobalId>,
    undefined_globals: SecondaryMap<GlobalId, Option<FirstUse>>,
    /// What each `%name` stands for in a type.
    type_names: FxHashMap<Name, Type>,
    /// Where each type was first written, if it is an aggregate.
    type_spans: SecondaryMap<Type, Option<Span>>,
    attribute_groups: FxHashMap<u64, AttributeSet>,
    group_uses: FxHashMap<u64, Span>,
    metadata_ids: FxHashMap<u32, MetadataId>,
    undefined_metadata: SecondaryMap<MetadataId, Option<Span>>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Self {
        let mut lexer = Lexer::new(text);
        Self {
            text,
            token: lexer.next(),
            lexer,
            previous_end: 0,
            depth: 0,
            expanded_lanes: 0,
            joined_attribute_bytes: 0,
            module: Module::default(),
            code_space: 0,
            errors: Vec::new(),
            notes: Vec::new(),
            unmodelled: Vec::new(),
            scope: Scope::default(),
            bodies: Vec::new(),
            defined_globals: Vec::new(),
            undefined_globals: SecondaryMap::new(),
            type_names: FxHashMap::default(),
            type_spans: SecondaryMap::new(),
            attribute_groups: FxHashMap::default(),
            group_uses: FxHashMap::default(),
            metadata_ids: FxHashMap::default(),
            undefined_metadata: SecondaryMap::new(),
        }
    }

    fn top_level(&mut self) {
        while !self.is_done() {
            let start = self.token.span.start;
            if let Err(error) = self.top_level_item() {
                self.errors.push(*error);
                self.recover(start, Self::at_top_level_item);
            }
        }
    }

    fn is_done(&self) -> bool {
        self.token.kind == Kind::End || self.errors.len() >= limits::ERRORS
    }

    /// Skips to the start of a line, later than `start`, at which `resume` holds.
    fn recover(&mut self, start: u32, resume: fn(&Self) -> bool) {
        self.depth = 0;
        while !(self.token.kind == Kind::End || self.token.span.start > start && self.token.starts_line && resume(self))
        {
            self.advance();
        }
    }

    fn at_top_level_item(&self) -> bool {
        match self.token.kind {
            Kind::Word => {
                matches!(self.word(), "define" | "declare" | "attributes" | "target" | "source_filename" | "module")
            }
            Kind::Global | Kind::Comdat | Kind::MetadataName | Kind::MetadataNumber => {
                self.peek().kind == Kind::Punct(b'=')
            }
            Kind::Local => {
                let mut ahead = self.lexer;
                ahead.next().kind == Kind::Punct(b'=') && self.slice(ahead.next().span) == "type"
            }
            _ => false,
        }
    }

    fn top_level_item(&mut self) -> Result<()> {
        match (self.token.kind, self.word()) {
            (_, "define" | "declare") => self.function(),
            (_, "attributes") => self.attribute_group(),
            (_, "target" | "source_filename" | "module") => self.module_property(),
            (_, "uselistorder" | "uselistorder_bb") => self.use_list_order(),
            (Kind::Global, _) => self.variable_or_alias(),
            (Kind::Comdat, _) => self.comdat(),
            (Kind::MetadataNumber, _) => self.numbered_metadata(),
            (Kind::MetadataName, _) => self.named_metadata(),
            (Kind::Local, _) if self.at_top_level_item() => self.type_definition(),
            // The summary for link-time optimisation, which says nothing about the code.
            (Kind::Punct(b'^'), _) => {
                self.recover(self.token.span.start, |_| true);
                Ok(())
            }
            _ if self.bodies.is_empty() && self.errors.is_empty() && self.at_instruction() => self.snippet(),
            _ if self.at_instruction() => fail(self.token.span, "this instruction stands outside any function"),
            _ => self.expected("a definition or a declaration"),
        }
    }

    fn note(&mut self, span: Span, message: String) {
        self.tell(Diagnostic::note(message).at(span));
    }

    fn tell(&mut self, note: Diagnostic) {
        if self.notes.len() < limits::ERRORS {
            self.notes.push(note);
        }
    }

    fn error(&mut self, span: Span, message: String) {
        if self.errors.len() < limits::ERRORS {
            self.errors.push(Diagnostic::error(message).at(span));
        }
    }
}
