//! Random kernels, and the property that the compiler must have on each.

pub mod random;
pub mod soak;
