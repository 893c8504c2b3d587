//! The one test binary of the whole compiler.

mod arithmetic;
mod command;
mod command_line;
mod configurations;
mod files;
mod findings;
mod links;
mod machine;
mod random;
mod logs;
mod pasted;
mod session;
mod sinking;
