//! Assembly text, out and in.

mod names;
mod print;

pub use names::physical_name;
pub use print::InstPrinter;
