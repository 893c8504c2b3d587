//! The GCN back end of wavelens: instructions, selection, register allocation and assembly.

pub mod abi;
pub mod asm;
pub mod isa;
mod lir;
mod lower;
pub mod machine;
pub mod mir;
mod select;
mod selection;
mod steps;
pub mod verify;

pub use selection::select_function;
pub use steps::{Line, Observer, Refusal, Steps, Unit};
