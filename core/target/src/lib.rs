//! What wavelens knows of AMD GPUs: subtargets, intrinsics, costs and occupancy.
