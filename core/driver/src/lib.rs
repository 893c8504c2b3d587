//! The wavelens compiler as a library.

mod input;
mod isolation;
mod pipeline;
mod references;
mod report;

pub use input::Input;
pub use isolation::running_pass;
pub use report::{FunctionReport, Report, Request};
pub use wavelens_protocol as protocol;
