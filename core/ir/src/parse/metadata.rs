//! Metadata nodes, attachments and debug records.

use wavelens_model::Span;

use super::lexer::Kind;
use super::{Parser, Result, fail};
use crate::function::{DebugRecord, Value};
use crate::instruction::Attachments;
use crate::intern::Name;
use crate::metadata::{Metadata, MetadataId, MetadataNode};

impl Parser<'_> {
    /// The node that `!7` names, which may be defined later.
    fn numbered_node(&mut self) -> Result<MetadataId> {
        let token = self.advance();
        let number = self.number_in(token)?;
        Ok(*self.metadata_ids.entry(number).or_insert_with(|| {
            let id = self.module.metadata.push(MetadataNode::default());
            self.module.metadata_numbers[id] = Some(number);
            self.module.free_metadata_number = self.module.free_metadata_number.max(number + 1);
            self.undefined_metadata[id] = Some(token.span);
            id
        }))
    }

    pub(super) fn numbered_metadata(&mut self) -> Result<()> {
        let span = self.token.span;
        let id = self.numbered_node()?;
        if self.undefined_metadata[id].take().is_none() {
            return fail(span, format!("{} is defined twice", self.excerpt(span)));
        }
        self.expect(b'=')?;
        self.module.metadata[id] = self.node_body()?;
        Ok(())
    }

    pub(super) fn named_metadata(&mut self) -> Result<()> {
        let token = self.advance();
        let name = self.name_in(token);
        b"=!{".iter().try_for_each(|&punct| self.expect(punct))?;
        let nodes = self.list(b'}', Self::node)?;
        self.module.named_metadata.push((name, nodes));
        Ok(())
    }

    fn node(&mut self) -> Result<MetadataId> {
        if self.token.kind == Kind::MetadataNumber {
            return self.numbered_node();
        }
        let node = self.node_body()?;
        Ok(if node == MetadataNode::default() { self.module.empty_metadata() } else { self.module.metadata.push(node) })
    }

    fn node_body(&mut self) -> Result<MetadataNode> {
        self.nested(|parser| {
            let distinct = parser.eat_word("distinct");
            if parser.token.kind == Kind::MetadataName {
                let token = parser.advance();
                let kind = Some(parser.name_in(token));
                parser.expect(b'(')?;
                return Ok(MetadataNode { distinct, kind, operands: parser.list(b')', Self::field)? });
            }
            if !parser.eat(b'!') {
                return parser.expected("a metadata node");
            }
            parser.expect(b'{')?;
            let operands = parser.list(b'}', |parser| Ok((None, parser.metadata()?)))?;
            Ok(MetadataNode { distinct, kind: None, operands })
        })
    }

    fn at_metadata(&self) -> bool {
        matches!(self.token.kind, Kind::MetadataNumber | Kind::MetadataName | Kind::Punct(b'!'))
            || matches!(self.word(), "null" | "distinct")
    }

    pub(super) fn metadata(&mut self) -> Result<Metadata> {
        if self.eat_word("null") {
            Ok(Metadata::Null)
        } else if self.at(b'!') && self.peek().kind == Kind::String {
            self.advance();
            self.interned_string().map(Metadata::String)
        } else if self.at_metadata() {
            self.node().map(Metadata::Node)
        } else {
            self.typed_constant().map(Metadata::Const)
        }
    }

    /// One operand of a specialised node such as `!DILocation`.
    fn field(&mut self) -> Result<(Option<Name>, Metadata)> {
        let key = (self.token.kind == Kind::Label).then(|| self.advance()).map(|label| self.name_in(label));
        let is_constant = self.token.kind == Kind::Word && !matches!(self.peek().kind, Kind::Punct(b',' | b')' | b'|'));
        if self.at_metadata() || is_constant {
            return Ok((key, self.metadata()?));
        }
        let start = self.token.span;
        if self.eat(b'{') {
            self.nested(|parser| parser.list(b'}', Self::metadata))?;
            return Ok((key, Metadata::Verbatim(self.verbatim(start))));
        }
        loop {
            if !matches!(self.token.kind, Kind::Word | Kind::Int | Kind::String) {
                return self.expected("the value of a field");
            }
            self.advance();
            if !self.eat(b'|') {
                return Ok((key, Metadata::Verbatim(self.verbatim(start))));
            }
        }
    }

    /// `!range !7`
    pub(super) fn attachment(&mut self) -> Result<(Name, MetadataId)> {
        let token = self.expect_kind(Kind::MetadataName, "metadata such as '!dbg !7'")?;
        self.note_if_unmodelled(token.span, self.slice(token.span));
        Ok((self.name_in(token), self.node()?))
    }

    pub(super) fn at_debug_record(&self) -> bool {
        self.token.kind == Kind::Hash && self.slice(self.token.span).starts_with("#dbg_")
    }

    pub(super) fn debug_record(&mut self) -> Result<()> {
        let token = self.advance();
        let kind = self.name_in(token);
        let record = self.debug_operands(kind)?;
        self.scope.debug_records.push(record);
        Ok(())
    }

    /// The rest of a call of `llvm.dbg.*`, which is how records were written up to LLVM 18.
    pub(super) fn debug_intrinsic(&mut self, callee: Span) -> Result<()> {
        let kind = self.slice(callee).replace("@llvm.dbg.", "dbg_");
        let is_record = matches!(&*kind, "dbg_value" | "dbg_declare" | "dbg_assign" | "dbg_label");
        let kind = self.module.name(&kind);
        let mut record = self.debug_operands(kind)?;
        if self.module.text(kind) == "dbg_value" && record.operands.len() == 4 {
            // An offset, which was always zero, stood second.
            record.operands.remove(1);
        }
        self.function_attributes()?;
        let attachments = self.attachments()?;
        if let Some(location) = self.module.attachment(&attachments, "dbg").filter(|_| is_record) {
            record.operands.push(Metadata::Node(location));
            self.scope.debug_records.push(record);
        }
        Ok(())
    }

    fn debug_operands(&mut self, kind: Name) -> Result<DebugRecord> {
        let mut values: Vec<Value> = Vec::new();
        self.expect(b'(')?;
        let operands = self.list(b')', |parser| {
            parser.eat_word("metadata");
            if values.is_empty() && parser.slice(parser.token.span) == "!DIArgList" {
                parser.advance();
                parser.expect(b'(')?;
                values = parser.list(b')', |parser| Ok(parser.typed_value()?.1))?;
                Ok(Metadata::ArgList(values.len() as u32))
            } else if parser.at_metadata() {
                parser.metadata()
            } else {
                values.push(parser.typed_value()?.1);
                Ok(Metadata::Value(values.len() as u32 - 1))
            }
        })?;
        Ok(DebugRecord { kind, values, operands })
    }

    /// What follows an instruction.
    pub(super) fn attachments(&mut self) -> Result<Attachments> {
        let mut attachments = Attachments::new();
        while self.eat(b',') {
            attachments.push(self.attachment()?);
        }
        Ok(attachments)
    }
}
