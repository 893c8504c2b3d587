//! What wavelens knows of AMD GPUs: subtargets, intrinsics, costs and occupancy.

mod occupancy;
mod subtarget;

pub use subtarget::{DEFAULT_TRIPLE, Os, Subtarget, is_amdgcn_triple};
