//! Unique names for the values and blocks of a function.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::function::{Block, Function, InstId};
use crate::intern::Name;
use crate::literal::push_name;
use crate::module::Module;
use crate::types::Type;

#[derive(Clone, Debug, Default)]
pub(super) enum Label {
    /// For what has no result, or was never part of the function.
    #[default]
    Missing,
    Number(u32),
    Wished(Name),
    Made(Box<str>),
}

impl Label {
    /// The name without its `%`.
    pub fn push(&self, module: &Module, out: &mut String) {
        match self {
            Self::Missing => out.push_str("<badref>"),
            Self::Number(number) => put!(out, "{number}"),
            Self::Wished(name) => push_name(out, module.text(*name)),
            Self::Made(text) => push_name(out, text),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Names {
    pub params: Vec<Label>,
    pub insts: SecondaryMap<InstId, Label>,
    pub blocks: SecondaryMap<Block, Label>,
}

/// A replacement is made just before or just after its original goes: within this many instructions.
const REPLACEMENT_WINDOW: u32 = 8;

/// Grants each wished name once, and makes numbered variants for those who come later.
struct Registrar<'a> {
    module: &'a Module,
    /// Every name that is wished for. One that has been granted holds the last suffix made from it.
    wishes: FxHashMap<Name, Option<u32>>,
    made: FxHashSet<Box<str>>,
}

impl<'a> Registrar<'a> {
    fn new(module: &'a Module, wishes: impl Iterator<Item = Option<Name>>) -> Self {
        Self { module, wishes: wishes.flatten().map(|name| (name, None)).collect(), made: FxHashSet::default() }
    }

    fn grant(&mut self, name: Name) -> Label {
        let slot = self.wishes.entry(name).or_default();
        let Some(mut suffix) = *slot else {
            *slot = Some(0);
            return Label::Wished(name);
        };
        let label = self.variant(self.module.text(name), &mut suffix);
        self.wishes.insert(name, Some(suffix));
        label
    }

    fn variant(&mut self, stem: &str, suffix: &mut u32) -> Label {
        let dot = if stem.ends_with(|last: char| last.is_ascii_digit()) { "." } else { "" };
        loop {
            *suffix += 1;
            let text: Box<str> = format!("{stem}{dot}{suffix}").into();
            let is_wished = self.module.names.find(&*text).is_some_and(|name| self.wishes.contains_key(&name));
            if !is_wished && self.made.insert(text.clone()) {
                return Label::Made(text);
            }
        }
    }
}

impl Names {
    /// Names that LLVM accepts: the unnamed are numbered in layout order.
    pub fn llvm(module: &Module, function: &Function) -> Self {
        let mut names = Self::granted(module, function, true);
        let mut next = 0;
        let mut number = |label: &mut Label| {
            if matches!(label, Label::Missing) {
                *label = Label::Number(next);
                next += 1;
            }
        };
        names.params.iter_mut().for_each(&mut number);
        for block in function.blocks() {
            number(&mut names.blocks[block]);
            for inst in function.insts(block).filter(|&inst| function[inst].ty != Type::VOID) {
                number(&mut names.insts[inst]);
            }
        }
        names
    }

    /// Names that depend on ids and not on layout, so that no pass renames what it did not touch.
    pub fn stable(module: &Module, function: &Function) -> Self {
        let mut names = Self::granted(module, function, false);
        let source = &function.source_numbers;
        let mut next = source.free;
        let mut number = |label: &mut Label, written: Option<u32>| {
            if matches!(label, Label::Missing) {
                next += u32::from(written.is_none());
                *label = Label::Number(written.unwrap_or_else(|| next - 1));
            }
        };
        for (index, label) in names.params.iter_mut().enumerate() {
            number(label, source.params.get(index).copied().flatten());
        }
        for inst in (0..function.inst_id_limit()).map(InstId::new).filter(|&inst| function[inst].ty != Type::VOID) {
            number(&mut names.insts[inst], source.insts.get(inst.index()).copied().flatten());
        }
        names
    }

    /// Gives a name to all that wish for one, the oldest first. What was removed takes part unless `only_placed`.
    fn granted(module: &Module, function: &Function, only_placed: bool) -> Self {
        let blocks = (0..function.block_id_limit()).map(Block::new);
        let blocks = blocks.filter(|&block| !only_placed || function.has_block(block));
        let insts = (0..function.inst_id_limit()).map(InstId::new);
        let insts = insts.filter(|&inst| function[inst].ty != Type::VOID && (!only_placed || function.has_inst(inst)));
        let params = function.params().iter().map(|param| param.name);
        let wishes = params.clone().chain(blocks.clone().map(|block| function.block_name(block)));
        let mut registrar = Registrar::new(module, wishes.chain(insts.clone().map(|inst| function[inst].name)));

        let params = params.map(|name| name.map_or(Label::Missing, |name| registrar.grant(name))).collect();
        let mut names = Self { params, ..Self::default() };
        let mut unnamed_blocks = 0;
        for block in blocks {
            names.blocks[block] = match (function.block_name(block), function.source_numbers.blocks[block]) {
                (Some(name), _) => registrar.grant(name),
                _ if only_placed => Label::Missing,
                (_, Some(number)) => Label::Number(number),
                _ => registrar.variant("bb", &mut unnamed_blocks),
            };
        }
        let mut removed_holders: FxHashMap<Name, (InstId, u32)> = FxHashMap::default();
        for inst in insts {
            let Some(name) = function[inst].name else { continue };
            names.insts[inst] = match removed_holders.remove(&name) {
                Some((holder, removed_at)) if removed_at <= inst.as_u32() + REPLACEMENT_WINDOW => {
                    names.insts[holder].clone()
                }
                _ => registrar.grant(name),
            };
            removed_holders.extend(function.removed_at(inst).map(|removed_at| (name, (inst, removed_at))));
        }
        names
    }
}
