//! The GCN back end of wavelens: instructions, selection, register allocation and assembly.

pub mod abi;
pub mod asm;
pub mod isa;
pub mod mir;
mod steps;
pub mod verify;

pub use steps::{Line, Observer, Refusal, Steps, Unit};
