//! What a pass did or refused, as data that points at instructions.

use crate::function::InstId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    Applied,
    Refused,
    Note,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    pub kind: RemarkKind,
    /// The rule that decided, in kebab case.
    pub rule: &'static str,
    /// The instruction that it is about, then any others that it mentions. Empty if it is about the function.
    pub insts: Vec<InstId>,
    /// One plain sentence.
    pub message: String,
}
