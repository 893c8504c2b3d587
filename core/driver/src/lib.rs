//! The wavelens compiler as a library.

mod diff;
mod explain;
mod export;
mod frame;
mod input;
mod isolation;
mod listing;
mod pipeline;
mod places;
mod references;
mod report;
mod session;

pub use explain::{Cause, Explanation};
pub use input::Input;
pub use isolation::running_pass;
pub use report::{FunctionReport, Report, Request};
pub use session::Session;
pub use wavelens_protocol as protocol;
