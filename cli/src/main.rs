//! An AMDGPU compiler that explains itself.

fn main() {}
