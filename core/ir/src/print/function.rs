//! Function headers and bodies.

use super::names::Label;
use super::writer::Writer;
use crate::function::{Block, Function, Value};
use crate::module::{Global, GlobalId, Linkage};
use crate::types::TypeKind;

/// The column at which LLVM lists a block's predecessors.
const COMMENT_COLUMN: usize = 50;

impl Writer<'_> {
    /// Those of a global's qualifiers that `belongs` picks, each after a space.
    pub fn qualifiers(&mut self, global: &Global, belongs: impl Fn(&str) -> bool) {
        for qualifier in global.qualifiers.iter().map(|&qualifier| self.module.text(qualifier)) {
            if self.detailed && belongs(qualifier) {
                put!(self.out, " {qualifier}");
            }
        }
    }

    /// A `define` line without its brace if a body is being printed, else a `declare` line.
    pub fn header(&mut self, id: GlobalId) {
        let global = &self.module.globals[id];
        let Some(header) = global.as_function() else { return };
        let TypeKind::Function { result, params, variadic } = &self.module.types[header.ty] else { return };
        let is_definition = self.body.is_some();
        self.push(if is_definition { "define" } else { "declare" });
        self.attachments(" ", if is_definition { &[] } else { &global.metadata });
        if global.linkage != Linkage::External {
            put!(self.out, " {}", global.linkage.keyword());
        }
        self.qualifiers(global, |word| !word.ends_with("unnamed_addr"));
        self.convention(header.convention);
        self.attributes(header.attributes.result);
        self.push(" ");
        self.ty(*result);
        self.push(" ");
        self.global_name(id);
        self.push("(");
        self.commas(params.iter().enumerate(), |writer, (index, &ty)| {
            writer.ty(ty);
            writer.attributes(header.attributes.param(index));
            if is_definition {
                writer.push(" ");
                writer.value(Value::Param(index as u32));
            }
        });
        self.end_parameters(params.len(), *variadic);
        self.qualifiers(global, |word| word.ends_with("unnamed_addr"));
        self.address_space(" ", global.address_space);
        if self.detailed {
            self.function_attributes(header.attributes.function);
            self.function_trailer(global);
            self.attachments(" ", if is_definition { &global.metadata } else { &[] });
        }
    }

    fn function_trailer(&mut self, global: &Global) {
        let clauses = global.trailer.clauses.iter().map(|&clause| self.module.text(clause));
        let (collector, placement): (Vec<&str>, Vec<&str>) = clauses.partition(|clause| clause.starts_with("gc"));
        placement.iter().for_each(|clause| put!(self.out, " {clause}"));
        self.alignment(" ", global.align);
        collector.iter().for_each(|clause| put!(self.out, " {clause}"));
        for &(key, constant) in &global.trailer.constants {
            put!(self.out, " {key} ");
            self.typed_constant(constant);
        }
    }

    pub fn definition(&mut self, function: &Function) {
        self.header(function.id);
        self.push(" {\n");
        for (index, block) in function.blocks().enumerate() {
            self.push_if(index > 0, "\n");
            let is_numbered = self.body.is_some_and(|(_, names)| matches!(names.blocks[block], Label::Number(_)));
            if index > 0 || !is_numbered {
                self.block_heading(function, block);
            }
            for inst in function.insts(block) {
                let detailed = self.detailed;
                for record in function.debug_records.get(&inst).filter(|_| detailed).into_iter().flatten() {
                    self.push("    ");
                    self.debug_record(record);
                    self.push("\n");
                }
                self.push("  ");
                self.inst(inst, &function[inst], "\n  ");
                self.push("\n");
            }
        }
        self.push("}\n");
    }

    fn block_heading(&mut self, function: &Function, block: Block) {
        let start = self.out.len();
        self.label(block);
        self.push(":");
        let predecessors = function.predecessors(block);
        if self.detailed && !predecessors.is_empty() {
            let padding = COMMENT_COLUMN.saturating_sub(self.out.len() - start).max(1);
            put!(self.out, "{:padding$}; preds = ", "");
            self.commas(predecessors.iter().rev().copied(), Self::block);
        }
        self.push("\n");
    }
}
