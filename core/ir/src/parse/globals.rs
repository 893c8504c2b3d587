//! Variables, aliases, function headers and the properties of a module.

use wavelens_model::Span;

use super::lexer::{Kind, Token};
use super::{FirstUse, Parser, Result, fail};
use crate::attributes::{AttributeList, AttributeSet};
use crate::constants::{Const, ConstKind};
use crate::intern::Name;
use crate::intrinsic::Intrinsic;
use crate::module::{FunctionHeader, Global, GlobalId, GlobalKind, Linkage, Variable};
use crate::types::{Type, TypeKind};

/// A parameter as its function's header gives it.
pub(super) struct Parameter {
    pub ty: Type,
    pub name: Option<Token>,
    pub span: Span,
    attributes: AttributeSet,
}

/// A global of which only the name is known so far.
pub(super) fn placeholder(name: Name) -> Global {
    Global::new(name, GlobalKind::Variable(Variable { ty: Type::I8, constant: false, initializer: None }))
}

impl Parser<'_> {
    pub(super) fn module_property(&mut self) -> Result<()> {
        let start = self.token.span;
        if self.eat_word("module") {
            self.expect_word("asm")?;
            if self.at(b'(') {
                self.bracketed_text()?;
            }
            // From LLVM 23 one `module asm` has a string for each line.
            self.raw_string()?;
            while self.eat_kind(Kind::String) {}
            self.module.verbatim.push(self.slice(self.since(start)).to_owned());
            return Ok(());
        }
        self.eat_word("target");
        let property = self.word();
        if !matches!(property, "triple" | "datalayout" | "source_filename") {
            return self.expected("'triple' or 'datalayout'");
        }
        self.advance();
        self.expect(b'=')?;
        let value = Some(self.string()?).filter(|value| !value.is_empty());
        if let ("datalayout", Some(layout)) = (property, &value) {
            self.check_data_layout(self.since(start), layout);
        }
        match property {
            "triple" => self.module.triple = value,
            "datalayout" => {
                self.module.data_layout = value;
                self.code_space = self.layout_space("P");
            }
            _ => self.module.source_filename = value,
        }
        Ok(())
    }

    pub(super) fn comdat(&mut self) -> Result<()> {
        let start = self.advance().span;
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        self.expect_kind(Kind::Word, "a selection kind such as 'any'")?;
        self.module.verbatim.push(self.slice(self.since(start)).to_owned());
        Ok(())
    }

    /// Skips a directive that only orders LLVM's use lists.
    pub(super) fn use_list_order(&mut self) -> Result<()> {
        self.recover(self.token.span.start, |_| true);
        Ok(())
    }

    pub(super) fn mention_global(&mut self, token: Token, space: u32, function_type: Option<Type>) -> GlobalId {
        let name = self.name_in(token);
        let id = self.module.by_name.get(&name).copied().unwrap_or_else(|| {
            let id = self.module.add_global(Global { address_space: space, ..placeholder(name) });
            self.undefined_globals[id] = Some(FirstUse { span: token.span, function_type });
            id
        });
        if let Some(first_use) = &mut self.undefined_globals[id] {
            first_use.function_type = first_use.function_type.or(function_type);
        }
        id
    }

    pub(super) fn global_reference(&mut self, ty: Type, function_type: Option<Type>) -> Result<Const> {
        let token = self.expect_kind(Kind::Global, "a global")?;
        let space = self.module.types.address_space(ty).unwrap_or(0);
        let id = self.mention_global(token, space, function_type);
        let actual = self.module.types.pointer(self.module.globals[id].address_space);
        if actual != ty {
            return self.mismatch(token.span, actual, ty);
        }
        Ok(self.module.constant(ty, ConstKind::Global(id)))
    }

    pub(super) fn define_global(&mut self, span: Span, global: Global) -> Result<GlobalId> {
        let id = match self.module.by_name.get(&global.name).copied() {
            None => self.module.add_global(Global { span, ..global }),
            Some(id) => {
                let Some(first_use) = self.undefined_globals[id].take() else {
                    return fail(span, format!("{} is defined twice", self.excerpt(span)));
                };
                let spaces = [global.address_space, self.module.globals[id].address_space];
                let [actual, used] = spaces.map(|space| self.module.types.pointer(space));
                if actual != used {
                    return self.mismatch(first_use.span, actual, used);
                }
                self.module.globals[id] = Global { span, ..global };
                id
            }
        };
        self.defined_globals.push(id);
        Ok(id)
    }

    fn qualifiers(&mut self, qualifiers: &mut Vec<Name>) -> Result<()> {
        while let "dso_local"
        | "dso_preemptable"
        | "default"
        | "hidden"
        | "protected"
        | "dllimport"
        | "dllexport"
        | "thread_local"
        | "unnamed_addr"
        | "local_unnamed_addr"
        | "externally_initialized" = self.word()
        {
            let start = self.advance().span;
            self.note_if_unmodelled(start, self.slice(start));
            if self.at(b'(') {
                self.bracketed_text()?;
            }
            qualifiers.push(self.verbatim(start));
        }
        Ok(())
    }

    /// Takes one of the clauses that may end a variable or a function's header, if one stands here.
    fn clause(&mut self, global: &mut Global) -> Result<bool> {
        let start = self.token.span;
        match self.word() {
            "align" => {
                self.advance();
                global.align = Some(self.alignment()?);
                return Ok(true);
            }
            "section" | "partition" | "code_model" | "gc" => {
                self.advance();
                // What stands in this section is never emitted.
                if self.raw_string()? != "llvm.metadata" {
                    self.note_if_unmodelled(start, self.slice(start));
                }
            }
            "comdat"
            | "prefalign"
            | "no_sanitize_address"
            | "no_sanitize_hwaddress"
            | "sanitize_address_dyninit"
            | "sanitize_memtag" => {
                self.advance();
                if self.at(b'(') {
                    self.bracketed_text()?;
                }
            }
            word => {
                let Some(key) = ["prefix", "prologue", "personality"].into_iter().find(|key| *key == word) else {
                    return Ok(false);
                };
                self.advance();
                self.note_if_unmodelled(start, key);
                global.trailer.constants.push((key, self.typed_constant()?));
                return Ok(true);
            }
        }
        global.trailer.clauses.push(self.verbatim(start));
        Ok(true)
    }

    pub(super) fn variable_or_alias(&mut self) -> Result<()> {
        let token = self.advance();
        let mut global = placeholder(self.name_in(token));
        self.expect(b'=')?;
        let linkage = self.eat_keyword(Linkage::from_keyword);
        global.linkage = linkage.unwrap_or_default();
        self.qualifiers(&mut global.qualifiers)?;
        global.address_space = self.address_space()?.unwrap_or(0);
        self.qualifiers(&mut global.qualifiers)?;
        let kind = self.word();
        if !matches!(kind, "global" | "constant" | "alias" | "ifunc") {
            return self.expected("'global', 'constant' or 'alias'");
        }
        self.advance();
        let ty = self.any_type()?;
        global.kind = if matches!(kind, "global" | "constant") {
            let is_declaration = matches!(linkage, Some(Linkage::External | Linkage::ExternWeak));
            let initializer = if is_declaration { None } else { Some(self.constant(ty)?) };
            GlobalKind::Variable(Variable { ty, constant: kind == "constant", initializer })
        } else {
            self.expect(b',')?;
            let target = self.alias_target()?;
            global.address_space = self.module.types.address_space(self.module.const_type(target)).unwrap_or(0);
            if kind == "alias" { GlobalKind::Alias { ty, target } } else { GlobalKind::IFunc { ty, resolver: target } }
        };
        while self.eat(b',') {
            if !self.clause(&mut global)? {
                global.metadata.push(self.attachment()?);
            }
        }
        global.trailer.attributes = self.function_attributes()?;
        self.define_global(token.span, global).map(drop)
    }

    /// An alias leaves out the type of a target that is an expression.
    fn alias_target(&mut self) -> Result<Const> {
        if !matches!(self.word(), "getelementptr" | "bitcast" | "addrspacecast" | "inttoptr") {
            return self.typed_constant();
        }
        let start = (self.lexer, self.token);
        let is_offset = self.eat_word("getelementptr");
        if !is_offset {
            self.advance();
        }
        self.flags();
        self.expect(b'(')?;
        if is_offset {
            self.any_type()?;
            self.expect(b',')?;
        } else {
            self.typed_constant()?;
            self.expect_word("to")?;
        }
        let ty = self.value_type()?;
        (self.lexer, self.token) = start;
        self.constant(ty)
    }

    fn parameter(&mut self) -> Result<Parameter> {
        let start = self.token.span;
        let ty = self.value_type()?;
        let attributes = self.value_attributes()?;
        let name = (self.token.kind == Kind::Local).then(|| self.advance());
        Ok(Parameter { ty, name, attributes, span: self.since(start) })
    }

    pub(super) fn function(&mut self) -> Result<()> {
        let is_definition = self.word() == "define";
        self.advance();
        let mut global = placeholder(self.module.name(""));
        while self.token.kind == Kind::MetadataName {
            global.metadata.push(self.attachment()?);
        }
        global.linkage = self.eat_keyword(Linkage::from_keyword).unwrap_or_default();
        self.qualifiers(&mut global.qualifiers)?;
        let convention = self.calling_convention()?;
        let result_attributes = self.value_attributes()?;
        let result = self.any_type()?;
        let token = self.expect_kind(Kind::Global, "the function's name")?;
        global.name = self.name_in(token);
        self.expect(b'(')?;
        let (params, variadic) = self.parameters(Self::parameter)?;
        self.qualifiers(&mut global.qualifiers)?;
        global.address_space = self.address_space()?.unwrap_or(self.code_space);
        let attributes = AttributeList {
            function: self.function_attributes()?,
            result: result_attributes,
            params: params.iter().map(|param| param.attributes).collect(),
        };
        while self.clause(&mut global)? {}
        while is_definition && self.token.kind == Kind::MetadataName {
            global.metadata.push(self.attachment()?);
        }
        let types = params.iter().map(|param| param.ty).collect();
        let ty = self.module.types.intern(TypeKind::Function { result, params: types, variadic });
        let intrinsic = Intrinsic::from_name(self.module.text(global.name));
        global.kind = GlobalKind::Function(FunctionHeader { ty, convention, attributes, intrinsic, body: None });
        let id = self.define_global(token.span, global)?;
        if is_definition { self.body(id, &params) } else { Ok(()) }
    }
}
