//! The names of globals, and who may see them.

use wavelens_ir::{GlobalId, Linkage, Module};

use crate::asm::quoted_symbol;

pub fn name(module: &Module, global: GlobalId) -> String {
    quoted_symbol(module.global_name(global))
}

pub fn declare_visibility(out: &mut String, module: &Module, global: GlobalId) {
    let qualifiers = module.globals[global].qualifiers.iter().map(|&qualifier| module.text(qualifier));
    for visibility in qualifiers.filter(|qualifier| matches!(*qualifier, "hidden" | "protected")) {
        line!(out, "\t.{visibility} {}", name(module, global));
    }
}

/// The visibility and the linkage of a definition.
pub fn declare(out: &mut String, module: &Module, global: GlobalId) {
    declare_visibility(out, module, global);
    match module.globals[global].linkage {
        Linkage::Private | Linkage::Internal => {}
        Linkage::External | Linkage::Appending => line!(out, "\t.globl {}", name(module, global)),
        _ => line!(out, "\t.weak {}", name(module, global)),
    }
}
