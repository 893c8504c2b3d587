//! The floating-point mode that a function's attributes ask for.

use wavelens_ir::{DenormalMode, FunctionHeader, Module};

#[derive(Clone, Copy)]
pub struct FloatMode {
    /// Bit 0 keeps denormal operands, and bit 1 denormal results.
    pub denormals_32: u32,
    pub denormals_16_64: u32,
    /// Minimum and maximum take notice of a signalling NaN.
    pub ieee: bool,
    /// Clamping makes 0 of a NaN.
    pub dx10_clamp: bool,
}

/// The denormal mode that flushes neither operands nor results.
const KEEP_BOTH: u32 = 3;

impl FloatMode {
    /// Whether denormal floats are flushed both as operands and as results.
    pub fn flushes_singles(self) -> bool {
        self.denormals_32 == 0
    }

    /// Whether they are flushed as neither.
    pub fn keeps_singles(self) -> bool {
        self.denormals_32 == KEEP_BOTH
    }

    pub fn keeps_halves_and_doubles(self) -> bool {
        self.denormals_16_64 == KEEP_BOTH
    }

    pub fn of(module: &Module, header: &FunctionHeader) -> Self {
        let attribute = |key| module.attribute_text(header.attributes.function, key);
        let modes = module.denormal_modes(header.attributes.function);
        let kept =
            |mode: DenormalMode| u32::from(!mode.operands.are_flushed()) | u32::from(!mode.results.are_flushed()) << 1;
        let flag = |key, usual| attribute(key).map_or(usual, |value| value == "true");
        Self {
            denormals_32: kept(modes.float),
            denormals_16_64: kept(modes.other),
            ieee: flag("amdgpu-ieee", !header.convention.is_shader()),
            dx10_clamp: flag("amdgpu-dx10-clamp", true),
        }
    }
}
