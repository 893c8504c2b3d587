//! The bounds on input, set well above real use. Past one, reading stops with an error that names it.

/// Bytes of IR text.
pub const INPUT_BYTES: usize = 16 << 20;
/// Levels of types within types, constants within constants, or metadata within metadata.
pub const NESTING: u32 = 256;
pub const INTEGER_BITS: u32 = 1 << 16;
pub const VECTOR_LANES: u32 = 1 << 16;
/// Lanes of all the `splat` constants and shuffle masks of a module, and words of its integers wider than 128 bits,
/// which take far more room than their text.
pub const EXPANDED_LANES: u64 = 1 << 22;
/// Bytes of all the attribute lists that are made by joining groups.
pub const JOINED_ATTRIBUTE_BYTES: usize = 64 << 20;
/// Members of a type once every struct in it is written out; an array counts as one element.
pub const TYPE_MEMBERS: u64 = 1 << 20;
/// Bytes of a type in memory.
pub const TYPE_BYTES: u64 = 1 << 48;
/// Bytes of one value that an instruction makes or uses.
pub const VALUE_BYTES: u64 = 1 << 20;
pub const ALIGNMENT: u64 = 1 << 32;
/// Errors reported at once.
pub const ERRORS: usize = 20;
