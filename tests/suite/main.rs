//! The one test binary of the whole compiler.

mod arithmetic;
mod command;
mod command_line;
mod configurations;
mod files;
mod findings;
mod fixtures;
mod links;
mod logs;
mod machine;
mod pasted;
mod random;
mod session;
mod sinking;
mod strategies;
