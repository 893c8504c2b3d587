//! The one test binary of the whole compiler.

mod command;
mod files;
