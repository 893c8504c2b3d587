//! What wavelens knows of AMD GPUs: subtargets, intrinsics, costs and occupancy.

mod intrinsics;
mod occupancy;
mod subtarget;

pub use intrinsics::{IntrinsicInfo, LaneResult, MemoryEffects, ModRef};
pub use subtarget::{DEFAULT_TRIPLE, Os, Subtarget, is_amdgcn_triple};
