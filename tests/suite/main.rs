//! The one test binary of the whole compiler.

mod arithmetic;
mod command;
mod command_line;
mod configurations;
mod files;
mod links;
mod random;
mod session;
