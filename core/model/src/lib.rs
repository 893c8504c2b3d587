//! The plain data that the compiler's crates share.
//!
//! They depend on this crate and not on the released `wavelens-protocol`, so none can name a reply type. A released
//! type is passed on for as long as its shape serves. One that must grow is defined here instead, and
//! `wavelens-driver` converts it.

mod diagnostic;
mod finding;
mod hint;
mod occupancy;
mod resources;
mod sorting;

pub use diagnostic::{Code, Diagnostic};
pub use finding::{Finding, FindingKind};
pub use hint::{Hint, naming_controls};
pub use occupancy::OccupancyLimits;
pub use resources::{RegisterCounts, ResourceUsage};
pub use sorting::{insert_all, sort, sort_by_key, sort_by_number};
pub use wavelens_launch::{Argument, ArgumentKind, Buffer, Buffers, ElementType, Launch, Pointer, ReadError};
pub use wavelens_protocol::{
    CombineReassociate, Config, Feature, FeatureGroup, FeatureSet, FpsatFold, FpsatPosition, Generation,
    IselConstantBus, IselPredicates, Need, OPTIONS, OptLevel, Options, PASSES, PassInfo, PipelineOptimise, Processor,
    RULES, Scope, Severity, SinkConvergent, SinkPolicy, SinkPosition, Span, Stage, Standing, TargetFlags,
    UniformityPrecision, UnknownName, absent_pass_advice, registry, shell_words, split_sign,
};
