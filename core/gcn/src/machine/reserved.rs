//! The registers that the allocator must leave alone.

use wavelens_target::Subtarget;

use super::registers::RegisterSet;
use crate::abi::{self, FRAME_POINTER, RETURN_ADDRESS, SCRATCH_RESOURCE, STACK_POINTER};
use crate::mir::{Function, Kind, Physical};

/// The registers that hold the stack and the way back for the whole of a function.
pub fn reserved(function: &Function, subtarget: &Subtarget) -> RegisterSet {
    let (callable, calls) = (function.kind == Kind::Callable, !function.frame.calls.is_empty());
    let mut reserved = RegisterSet::default();
    if callable || calls {
        reserved.extend([RETURN_ADDRESS, STACK_POINTER, FRAME_POINTER]);
    }
    if !abi::uses_flat_scratch(subtarget) && (callable || calls || function.frame.uses_scratch) {
        reserved.insert(scratch_resource(function, subtarget));
        reserved.extend(calls.then_some(SCRATCH_RESOURCE));
    }
    reserved
}

/// Where the buffer resource of the stack is kept. A shader's arguments may take the usual place.
pub fn scratch_resource(function: &Function, subtarget: &Subtarget) -> Physical {
    if function.kind == Kind::Callable || function.inputs.contains(abi::Inputs::SCRATCH_RESOURCE) {
        return SCRATCH_RESOURCE;
    }
    let top = (subtarget.max_sgprs().min(100) as u16 & !3).saturating_sub(4);
    // A very small budget is exceeded sooner than a live register is taken.
    let index = match function.kind {
        // Callees of both conventions preserve these.
        _ if !function.frame.calls.is_empty() => [96, 84, 80, 68].into_iter().find(|&it| it <= top).unwrap_or(64),
        // Above the arguments and the wave's offset.
        Kind::Shader => top.max(48),
        _ => top.max(20),
    };
    Physical::scalar(index, 4)
}
