//! Which lane each lane reads under the hardware's fixed permutations.

/// The source under a DPP control, or `None` where it falls outside the row or the wave.
pub fn dpp_source(control: u32, lane: usize, wave_size: usize) -> Option<usize> {
    let (row, column, amount) = (lane & !15, lane & 15, control as usize & 15);
    match control {
        0..=0xff => Some(lane & !3 | (control as usize >> (2 * (lane & 3))) & 3),
        0x101..=0x10f => (column + amount < 16).then_some(lane + amount),
        0x111..=0x11f => column.checked_sub(amount).map(|column| row + column),
        0x121..=0x12f => Some(row + (column + 16 - amount) % 16),
        0x130 => (lane + 1 < wave_size).then_some(lane + 1),
        0x134 => Some((lane + 1) % wave_size),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + wave_size - 1) % wave_size),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 => row.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        0x150..=0x15f => Some(row + amount),
        0x160..=0x16f => Some(lane ^ amount),
        _ => None,
    }
}

/// The source of `ds_swizzle_b32`.
pub fn swizzle_source(pattern: u32, lane: usize) -> usize {
    let (pattern, half, index) = (pattern as usize & 0xffff, lane & 32, lane & 31);
    let mask = pattern & 31;
    half | match pattern {
        0xe000.. => ((index as u32).reverse_bits() >> 27 >> mask.count_ones()) as usize | index & mask,
        0xc000.. => {
            let rotation = pattern >> 5 & 31;
            let rotated = if pattern & 0x400 == 0 { index + rotation } else { index + 32 - rotation };
            index & mask | rotated & !mask & 31
        }
        0x8000.. => index & !3 | pattern >> (2 * (index & 3)) & 3,
        _ => (index & mask | pattern >> 5 & 31) ^ pattern >> 10 & 31,
    }
}
