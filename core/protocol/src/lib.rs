//! Plain data of wavelens: options, processors, queries, replies and permalinks.

mod diagnostic;
mod launch;
mod options;
mod passes;
mod scope;
mod span;
mod target;
mod unknown;

pub use diagnostic::{Diagnostic, Severity};
pub use launch::{Argument, ArgumentKind, Buffer, Buffers, ElementType, Launch};
pub use options::*;
pub use passes::{Need, PASSES, PassInfo, RULES, RuleInfo, Stage, switchable_names};
pub use scope::Scope;
pub use span::Span;
pub use target::{Feature, FeatureGroup, FeatureSet, Generation, Processor, TargetFlags, check_feature, split_sign};
pub use unknown::UnknownName;
