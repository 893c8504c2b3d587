//! The instruction table, and the rules of encoding that follow from it.

mod availability;
mod bus;
mod cache;
mod constants;
mod delay;
mod families;
mod info;
mod legality;
mod matrices;
mod matrix_rows;
mod offsets;
mod slot;
mod table;
mod waits;

pub use availability::hardware_obstacle;
pub use bus::{BusAccount, BusUse, Charge, constant_bus, constant_bus_limit};
pub use cache::{CacheBits, CacheIntent, CachePolicy, cache_bits};
pub use constants::{INLINE_FLOATS, fits_literal, is_inline_constant};
pub use delay::{AluDelay, Dependence};
pub use info::{Flags, Format, Info};
pub use legality::{Illegal, check_operands, operands_are_legal};
pub use matrices::matrix_dwords;
pub use offsets::{offset_is_legal, offset_range};
pub use slot::{Class, Slot, Type};
pub use table::Op;
pub use waits::{Counter, Depctr, Waits};
