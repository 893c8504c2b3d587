//! The state of printing, and the small things that everything prints: names, types and attributes.

use cranelift_entity::SecondaryMap;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::names::Names;
use crate::attributes::{Attribute, AttributeSet};
use crate::function::{Block, Function, Value};
use crate::intern::Name;
use crate::literal::{is_number, push_name, push_quoted};
use crate::metadata::MetadataId;
use crate::module::{CallingConvention, GlobalId, Module};
use crate::types::{Type, TypeKind};

/// What the text of a whole module refers to by number, and must define at its end.
#[derive(Default)]
pub(super) struct Tables {
    pub groups: IndexSet<AttributeSet, FxBuildHasher>,
    pub nodes: Vec<MetadataId>,
    pub is_listed: SecondaryMap<MetadataId, bool>,
    /// LLVM wants unnamed globals numbered in the order in which they are written.
    pub global_numbers: FxHashMap<GlobalId, usize>,
}

pub(super) struct Writer<'a> {
    pub module: &'a Module,
    pub out: String,
    pub detailed: bool,
    pub body: Option<(&'a Function, &'a Names)>,
    /// Present when a whole module is printed.
    pub tables: Option<Tables>,
}

impl<'a> Writer<'a> {
    pub fn new(module: &'a Module, detailed: bool) -> Self {
        Self { module, out: String::new(), detailed, body: None, tables: None }
    }

    pub fn push(&mut self, text: &str) {
        self.out.push_str(text);
    }

    pub fn push_if(&mut self, condition: bool, text: &str) {
        if condition {
            self.push(text);
        }
    }

    pub fn verbatim(&mut self, text: Name) {
        self.push(self.module.text(text));
    }

    pub fn quoted(&mut self, text: &str) {
        push_quoted(&mut self.out, text);
    }

    pub fn commas<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            self.push_if(index > 0, ", ");
            write(self, item);
        }
    }

    /// A name after its sigil; one that is all digits is the number of something unnamed.
    pub fn symbol(&mut self, sigil: &str, name: Name) {
        self.push(sigil);
        match self.module.text(name) {
            number if is_number(number) => self.push(number),
            text => push_name(&mut self.out, text),
        }
    }

    pub fn global_name(&mut self, global: GlobalId) {
        match self.tables.as_ref().and_then(|tables| tables.global_numbers.get(&global)) {
            Some(number) => put!(self.out, "@{number}"),
            None => self.symbol("@", self.module.globals[global].name),
        }
    }

    pub fn label(&mut self, block: Block) {
        if let Some((_, names)) = self.body {
            names.blocks[block].push(self.module, &mut self.out);
        }
    }

    pub fn block(&mut self, block: Block) {
        self.push("%");
        self.label(block);
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.body.map_or(Type::VOID, |(function, _)| function.type_of(self.module, value))
    }

    pub fn value(&mut self, value: Value) {
        let label = match (value, self.body) {
            (Value::Const(constant), _) => return self.constant(constant),
            (Value::Inst(inst), Some((_, names))) => &names.insts[inst],
            (Value::Param(index), Some((_, names))) => &names.params[index as usize],
            (_, None) => return,
        };
        self.push("%");
        label.push(self.module, &mut self.out);
    }

    pub fn typed_value(&mut self, value: Value) {
        self.ty(self.type_of(value));
        self.push(" ");
        self.value(value);
    }

    pub fn ty(&mut self, ty: Type) {
        match &self.module.types[ty] {
            TypeKind::Void => self.push("void"),
            TypeKind::Label => self.push("label"),
            TypeKind::Token => self.push("token"),
            TypeKind::Metadata => self.push("metadata"),
            TypeKind::Int(bits) => put!(self.out, "i{bits}"),
            TypeKind::Float(kind) => self.push(kind.keyword()),
            TypeKind::Pointer(space) => {
                self.push("ptr");
                self.address_space(" ", *space);
            }
            TypeKind::Vector { element, len, scalable } => {
                put!(self.out, "<{}{len} x ", if *scalable { "vscale x " } else { "" });
                self.ty(*element);
                self.push(">");
            }
            TypeKind::Array { element, len } => {
                put!(self.out, "[{len} x ");
                self.ty(*element);
                self.push("]");
            }
            TypeKind::Struct { fields, packed } => self.braces(fields, *packed, Self::ty),
            TypeKind::NamedStruct(name) => self.symbol("%", *name),
            TypeKind::Function { result, params, variadic } => {
                self.ty(*result);
                self.push(" (");
                self.commas(params.iter().copied(), Self::ty);
                self.end_parameters(params.len(), *variadic);
            }
            TypeKind::Target { name, types, ints } => {
                self.push("target(");
                self.quoted(self.module.text(*name));
                for &ty in types {
                    self.push(", ");
                    self.ty(ty);
                }
                ints.iter().for_each(|int| put!(self.out, ", {int}"));
                self.push(")");
            }
        }
    }

    pub fn end_parameters(&mut self, count: usize, variadic: bool) {
        self.push_if(variadic, if count == 0 { "..." } else { ", ..." });
        self.push(")");
    }

    /// The members of a struct type or constant.
    pub fn braces<T: Copy>(&mut self, members: &[T], packed: bool, write: fn(&mut Self, T)) {
        self.push_if(packed, "<");
        self.push(if members.is_empty() { "{" } else { "{ " });
        self.commas(members.iter().copied(), write);
        self.push(if members.is_empty() { "}" } else { " }" });
        self.push_if(packed, ">");
    }

    pub fn address_space(&mut self, before: &str, space: u32) {
        if space != 0 {
            put!(self.out, "{before}addrspace({space})");
        }
    }

    pub fn alignment(&mut self, before: &str, align: Option<u64>) {
        if let Some(align) = align {
            put!(self.out, "{before}align {align}");
        }
    }

    pub fn convention(&mut self, convention: CallingConvention) {
        if convention != CallingConvention::C {
            put!(self.out, " {}", convention.keyword(self.module));
        }
    }

    pub fn attribute(&mut self, attribute: &Attribute, in_group: bool) {
        self.push(" ");
        match attribute {
            Attribute::Flag(key) => self.push(key),
            Attribute::Int(key, value) if in_group => put!(self.out, "{key}={value}"),
            Attribute::Int(key, value) if &**key == "align" => put!(self.out, "align {value}"),
            Attribute::Int(key, value) => put!(self.out, "{key}({value})"),
            Attribute::Arguments(key, text) => put!(self.out, "{key}({text})"),
            Attribute::Type(key, ty) => {
                put!(self.out, "{key}(");
                self.ty(*ty);
                self.push(")");
            }
            Attribute::String(key, value) => {
                self.quoted(key);
                if !value.is_empty() {
                    self.push("=");
                    self.quoted(value);
                }
            }
        }
    }

    /// Each attribute after a space. Those that change how a value is passed are shown at any level of detail.
    pub fn attributes(&mut self, set: AttributeSet) {
        for attribute in self.module.attributes(set) {
            if self.detailed || matches!(attribute.key(), "inreg" | "byref" | "byval" | "sret") {
                self.attribute(attribute, false);
            }
        }
    }

    /// As a reference to a group where a whole module is printed, and in place otherwise.
    pub fn function_attributes(&mut self, set: AttributeSet) {
        match &mut self.tables {
            Some(tables) if set != AttributeSet::default() => put!(self.out, " #{}", tables.groups.insert_full(set).0),
            _ => self.attributes(set),
        }
    }
}
