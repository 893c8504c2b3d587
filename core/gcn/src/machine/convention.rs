//! Which registers survive a call, and which the allocator must leave alone.

use wavelens_ir::{CallingConvention, Module};
use wavelens_target::Subtarget;

use super::registers::RegisterSet;
use crate::abi::{self, FRAME_POINTER, RETURN_ADDRESS, SCRATCH_RESOURCE, STACK_POINTER};
use crate::mir::{File, Function, Inst, Kind, Physical};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    C,
    /// `amdgpu_gfx`
    Graphics,
}

impl Convention {
    pub fn of(function: &Function, module: &Module) -> Self {
        let header = module.globals[function.source].as_function();
        if header.is_some_and(|header| header.convention == CallingConvention::Gfx) { Self::Graphics } else { Self::C }
    }

    pub fn of_call(call: &Inst) -> Self {
        if call.modifiers.offset == 1 { Self::Graphics } else { Self::C }
    }

    /// Whether a callee gives this register back as it found it. The preserved ones come in stripes of eight.
    pub fn preserves(self, file: File, index: u16) -> bool {
        match (file, self) {
            (File::Vector, _) => index >= 40 && index % 16 >= 8,
            (File::Scalar, Self::C) => matches!(index, 32..40 | 48..56 | 64..72 | 80..88 | 96..106),
            (File::Scalar, Self::Graphics) => matches!(index, 4..30 | 32..34 | 64..106),
        }
    }
}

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
    Physical::scalar((subtarget.max_sgprs().min(100) as u16 & !3).saturating_sub(4), 4)
}
