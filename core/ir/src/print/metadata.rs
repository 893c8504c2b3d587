//! Metadata and debug records.

use super::writer::Writer;
use crate::function::{DebugRecord, Value};
use crate::intern::Name;
use crate::metadata::{Metadata, MetadataId, MetadataNode};

impl Writer<'_> {
    pub fn node_number(&self, id: MetadataId) -> u32 {
        self.module.metadata_numbers[id].unwrap_or(self.module.free_metadata_number + id.as_u32())
    }

    pub fn node_reference(&mut self, id: MetadataId) {
        let node = &self.module.metadata[id];
        let is_flat = node.operands.iter().all(|(_, operand)| !matches!(operand, Metadata::Node(_)));
        // A listing has no table in which to look up a node that the source did not number.
        let is_unlisted = self.tables.is_none() && self.module.metadata_numbers[id].is_none();
        if is_flat && (is_unlisted || node.kind.is_some_and(|kind| self.module.text(kind) == "DIExpression")) {
            return self.node(node);
        }
        if let Some(tables) = &mut self.tables
            && !std::mem::replace(&mut tables.is_listed[id], true)
        {
            tables.nodes.push(id);
        }
        let number = self.node_number(id);
        put!(self.out, "!{number}");
    }

    pub fn node(&mut self, node: &MetadataNode) {
        self.push_if(node.distinct, "distinct ");
        match node.kind {
            Some(kind) => put!(self.out, "!{}(", self.module.text(kind)),
            None => self.push("!{"),
        }
        self.commas(&node.operands, |writer, (key, operand)| {
            if let Some(key) = key {
                writer.verbatim(*key);
                writer.push(": ");
            }
            writer.metadata(*operand);
        });
        self.push(if node.kind.is_some() { ")" } else { "}" });
    }

    pub fn metadata(&mut self, metadata: Metadata) {
        match metadata {
            Metadata::Null | Metadata::Value(_) | Metadata::ArgList(_) => self.push("null"),
            Metadata::Node(id) => self.node_reference(id),
            Metadata::String(text) => {
                self.push("!");
                self.quoted(self.module.text(text));
            }
            Metadata::Const(constant) => self.typed_constant(constant),
            Metadata::Verbatim(text) => self.verbatim(text),
        }
    }

    pub fn attachments(&mut self, before: &str, attachments: &[(Name, MetadataId)]) {
        for &(kind, node) in if self.detailed { attachments } else { &[] } {
            put!(self.out, "{before}!{} ", self.module.text(kind));
            self.node_reference(node);
        }
    }

    pub fn debug_record(&mut self, record: &DebugRecord) {
        put!(self.out, "#{}(", self.module.text(record.kind));
        self.commas(&record.operands, |writer, operand| match *operand {
            Metadata::Value(index) => writer.debug_value(record.values[index as usize]),
            Metadata::ArgList(len) => {
                writer.push("!DIArgList(");
                writer.commas(record.values.iter().copied().take(len as usize), Self::debug_value);
                writer.push(")");
            }
            other => writer.metadata(other),
        });
        self.push(")");
    }

    fn debug_value(&mut self, value: Value) {
        match (value, self.body) {
            (Value::Inst(inst), Some((function, _))) if !function.has_inst(inst) => {
                self.ty(function[inst].ty);
                self.push(" poison");
            }
            _ => self.typed_value(value),
        }
    }
}
