//! LLVM's conventions: what hardware gives a kernel, where its arguments lie, and how functions call each other.

mod inputs;

pub use inputs::{FRAME_POINTER, Inputs, RETURN_ADDRESS, SCRATCH_RESOURCE, STACK_POINTER, uses_flat_scratch};
