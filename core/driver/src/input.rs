//! A text that has been read.

use wavelens_ir::Module;
use wavelens_protocol::{Diagnostic, InputKind, ReadySetting};

/// Whatever a user handed over, read once. It can then be compiled under any number of configurations.
pub struct Input {
    text: String,
    module: Option<Module>,
    diagnostics: Vec<Diagnostic>,
}

impl Input {
    /// Reads IR. It never fails: what is wrong is in [`Self::diagnostics`].
    pub fn read(bytes: &[u8]) -> Input {
        let text = String::from_utf8_lossy(bytes).into_owned();
        match wavelens_ir::parse(&text) {
            Ok(parsed) => Input { text, module: Some(parsed.module), diagnostics: parsed.notes },
            Err(diagnostics) => Input { text, module: None, diagnostics },
        }
    }

    /// The text that every span points into.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The errors in it, and notes on what was assumed.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn kind(&self) -> InputKind {
        InputKind::Ir
    }

    pub(crate) fn settings(&self) -> &[ReadySetting] {
        &[]
    }

    pub(crate) fn module(&self) -> Result<&Module, Diagnostic> {
        let first_error = || self.diagnostics.iter().find(|diagnostic| diagnostic.is_error()).cloned();
        self.module.as_ref().ok_or_else(|| first_error().unwrap_or(Diagnostic::error("the input is not IR")))
    }
}
