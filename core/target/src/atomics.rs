//! Which atomic operations are single instructions.

use wavelens_ir::address_space::{FLAT, GLOBAL, LOCAL};
use wavelens_ir::{AtomicOp, Inst, Module, Op, Type};
use wavelens_protocol::Feature;

use crate::Subtarget;

/// Whether an `atomicrmw` or `cmpxchg` on a value of type `ty` is one instruction. Any other needs a loop.
pub fn is_native_atomic(module: &Module, subtarget: &Subtarget, inst: &Inst, ty: Type, space: u32) -> bool {
    let bits = module.types.bits(ty);
    if !matches!(bits, 32 | 64) || !matches!(space, FLAT | GLOBAL | LOCAL) {
        return false;
    }
    let Op::AtomicRmw(op, _) = inst.op else { return true };
    let says = |kind| module.attachment(&inst.metadata, kind).is_some();
    // Float atomics do not work on fine-grained host memory.
    let device_memory = says("amdgpu.no.fine.grained.memory");
    match (op, ty, space) {
        (AtomicOp::FAdd, Type::FLOAT, LOCAL) | (AtomicOp::FMin | AtomicOp::FMax, Type::FLOAT | Type::DOUBLE, LOCAL) => {
            true
        }
        (AtomicOp::FAdd, Type::FLOAT, GLOBAL) => {
            device_memory && says("amdgpu.ignore.denormal.mode") && subtarget.has(Feature::AtomicFaddRtnInsts)
        }
        (AtomicOp::FMin | AtomicOp::FMax, Type::FLOAT, GLOBAL) => {
            device_memory && subtarget.has(Feature::AtomicFminFmaxGlobalF32)
        }
        (AtomicOp::FMin | AtomicOp::FMax, Type::DOUBLE, GLOBAL) => {
            device_memory && subtarget.has(Feature::AtomicFminFmaxGlobalF64)
        }
        _ => {
            use AtomicOp::*;
            matches!(op, Xchg | Add | Sub | And | Or | Xor | Max | Min | UMax | UMin | UIncWrap | UDecWrap)
        }
    }
}
