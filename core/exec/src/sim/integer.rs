//! Integer arithmetic, scalar and vector, after the pseudo-code of AMD's ISA manuals.

use wavelens_gcn::isa::Op;

use super::lane::{Lane, Mnemonic, Operation};
use super::registers::{extend_sign, low_bits};

impl Lane {
    /// A source as a number of the operands' type.
    #[inline]
    fn int(&self, bits: u64) -> i128 {
        self.operand.number(bits)
    }

    /// Wraps an exact result, or saturates it under `clamp`. The flag says whether it did not fit.
    #[inline]
    fn fit(&mut self, value: i128) -> u64 {
        let saturated = self.result.saturate(value);
        self.flag = Some(self.result.number(value as u64) != value);
        if self.clamp { saturated } else { value as u64 }
    }

    #[inline]
    fn product(&self) -> i128 {
        // Factors have 32 bits at most.
        i128::from(self.int(self.a) as i64) * i128::from(self.int(self.b) as i64)
    }

    #[inline]
    fn amount(&self, bits: u64) -> u32 {
        bits as u32 & (self.operand.bits - 1)
    }

    #[inline]
    fn shift_right(&self, value: u64, by: u64) -> u64 {
        (self.int(value) >> self.amount(by)) as u64
    }

    #[inline]
    fn least(&self, a: u64, b: u64) -> u64 {
        if self.int(a) < self.int(b) { a } else { b }
    }

    #[inline]
    fn greatest(&self, a: u64, b: u64) -> u64 {
        if self.int(a) > self.int(b) { a } else { b }
    }

    fn field(&self, offset: u64, width: u32) -> u64 {
        let field = self.shift_right(self.a, offset) & low_bits(width);
        if self.operand.is_signed() && (1..64).contains(&width) { extend_sign(field, width) } else { field }
    }

    /// Each of the two first sources as so many elements.
    fn elements(&self, bits: u32) -> impl Iterator<Item = (u64, u64)> + use<> {
        let (a, b) = (self.a, self.b);
        (0..32).step_by(bits as usize).map(move |shift| (a >> shift & low_bits(bits), b >> shift & low_bits(bits)))
    }

    fn differences(&self) -> u64 {
        self.elements(self.operand.bits).map(|(a, b)| a.abs_diff(b)).sum()
    }

    /// Adds the third source, as an unsigned dword whatever the elements are.
    fn accumulate(&self, sum: u64) -> u64 {
        if self.clamp { (sum + self.c).min(u32::MAX.into()) } else { sum + self.c }
    }

    fn dot(&mut self, bits: u32, signed: u8) -> u64 {
        let number =
            |element, is_signed| i128::from(if is_signed { extend_sign(element, bits) } else { element } as i64);
        let products = self.elements(bits).map(|(a, b)| number(a, signed & 1 != 0) * number(b, signed & 2 != 0));
        self.fit(products.sum::<i128>() + self.result.number(self.c))
    }

    fn flagged(&mut self, value: u64, flag: bool) -> u64 {
        self.flag = Some(flag);
        value
    }
}

/// The bits of [`Lane::detail`] for a condition: less 1, equal 2, greater 4 and unordered 8.
pub fn condition(stem: &str) -> Option<u8> {
    const NAMES: [&str; 16] =
        ["f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"];
    let (_, name) = stem.strip_prefix("cmp")?.split_once('_')?;
    NAMES.iter().position(|&each| each == if name == "ne" { "lg" } else { name }).map(|bits| bits as u8)
}

fn lowest_set(bits: u64) -> u64 {
    if bits == 0 { u64::MAX } else { bits.trailing_zeros().into() }
}

fn leading(x: &mut Lane) -> u64 {
    let value = x.int(x.a);
    let bits = if value < 0 { !value } else { value } as u64;
    if bits == 0 { u64::MAX } else { (bits.leading_zeros() + x.operand.bits - 64).into() }
}

fn permute_bytes(x: &mut Lane) -> u64 {
    let bytes = (x.a << 32 | x.b).to_le_bytes();
    let chosen = (x.c as u32).to_le_bytes().map(|selector| match usize::from(selector) {
        index @ 0..8 => bytes[index],
        index @ 8..12 => (bytes[2 * (index - 8) + 1] as i8 >> 7) as u8,
        12 => 0,
        _ => 0xff,
    });
    u32::from_le_bytes(chosen).into()
}

fn quads(bits: u64, spread: impl Fn(u32) -> u64) -> u64 {
    (0..16).filter(|quad| bits >> (4 * quad) & 15 != 0).map(spread).sum()
}

pub fn operation(op: Op, name: Mnemonic) -> Option<Operation> {
    by_instruction(op).or_else(|| by_stem(name.stem.trim_end_matches("_saveexec").trim_end_matches("_wrexec")))
}

/// Those that differ from others of their stem.
fn by_instruction(op: Op) -> Option<Operation> {
    Some(match op {
        Op::s_bfe_u32 | Op::s_bfe_i32 | Op::s_bfe_u64 | Op::s_bfe_i64 => |x| x.field(x.b, (x.b >> 16) as u32 & 127),
        Op::v_mad_u64_u32 | Op::v_mad_i64_i32 => |x| {
            let sum = x.product() + x.result.number(x.c);
            let value = x.fit(sum);
            x.flagged(value, sum >> 64 & 1 != 0)
        },
        Op::v_dot4_i32_iu8 | Op::v_dot8_i32_iu4 => |x| x.dot(x.operand.bits, x.detail),
        _ => return None,
    })
}

fn by_stem(stem: &str) -> Option<Operation> {
    Some(match stem {
        _ if condition(stem).is_some() => |x| u64::from(x.detail >> (x.int(x.a).cmp(&x.int(x.b)) as i8 + 1) & 1),
        "mov" | "movk" | "movrels" | "movreld" | "swap" => |x| x.a,
        "cmov" | "cmovk" | "cselect" => |x| if x.carry { x.a } else { x.b },
        "cndmask" => |x| if x.carry { x.b } else { x.a },
        "sext" | "cvt" => |x| x.int(x.a) as u64,
        "cvt_pk" => |x| x.result.saturate(x.int(x.a)) & 0xffff | x.result.saturate(x.int(x.b)) << 16,

        "add" | "addk" | "add_co" | "addc" | "addc_co" => |x| x.fit(x.int(x.a) + x.int(x.b) + i128::from(x.carry)),
        "sub" | "sub_co" | "subb" | "subb_co" => |x| x.fit(x.int(x.a) - x.int(x.b) - i128::from(x.carry)),
        "subrev" | "subrev_co" | "subbrev_co" => |x| x.fit(x.int(x.b) - x.int(x.a) - i128::from(x.carry)),
        "add3" => |x| x.a + x.b + x.c,
        "abs" => |x| x.int(x.a).unsigned_abs() as u64,
        "absdiff" => |x| x.int(x.a.wrapping_sub(x.b)).unsigned_abs() as u64,
        "mul" | "mulk" | "mul_lo" => |x| x.fit(x.product()),
        "mul_hi" => |x| (x.product() >> 32) as u64,
        "mad" | "mad_legacy" => |x| x.fit(x.product() + x.result.number(x.c)),
        "dot2" | "dot4" | "dot4c" | "dot8" => |x| x.dot(x.operand.bits, if x.operand.is_signed() { 3 } else { 0 }),
        "sad" => |x| x.accumulate(x.differences()),
        "sad_hi" => |x| x.accumulate(x.differences() << 16),
        "msad" => |x| x.accumulate(x.elements(8).filter(|&(_, b)| b != 0).map(|(a, b)| a.abs_diff(b)).sum()),
        "lerp" => {
            |x| (0..).step_by(8).zip(x.elements(8)).map(|(at, (a, b))| (a + b + (x.c >> at & 1)) >> 1 << at).sum()
        }

        "min" => |x| x.flagged(x.least(x.a, x.b), x.int(x.a) < x.int(x.b)),
        "max" => |x| x.flagged(x.greatest(x.a, x.b), x.int(x.a) > x.int(x.b)),
        "min3" => |x| x.least(x.least(x.a, x.b), x.c),
        "max3" => |x| x.greatest(x.greatest(x.a, x.b), x.c),
        "minmax" => |x| x.greatest(x.least(x.a, x.b), x.c),
        "maxmin" => |x| x.least(x.greatest(x.a, x.b), x.c),
        "med3" => |x| x.greatest(x.least(x.a, x.b), x.least(x.greatest(x.a, x.b), x.c)),

        "not" => |x| !x.a,
        "and" => |x| x.a & x.b,
        "or" => |x| x.a | x.b,
        "xor" => |x| x.a ^ x.b,
        "nand" => |x| !(x.a & x.b),
        "nor" => |x| !(x.a | x.b),
        "xnor" => |x| !(x.a ^ x.b),
        "andn1" => |x| !x.a & x.b,
        "andn2" => |x| x.a & !x.b,
        "orn1" => |x| !x.a | x.b,
        "orn2" => |x| x.a | !x.b,
        "and_or" => |x| x.a & x.b | x.c,
        "or3" => |x| x.a | x.b | x.c,
        "xor3" => |x| x.a ^ x.b ^ x.c,
        "xad" => |x| (x.a ^ x.b) + x.c,
        "bfi" => |x| x.a & x.b | !x.a & x.c,

        "lshl" => |x| x.a << x.amount(x.b),
        "lshlrev" => |x| x.b << x.amount(x.a),
        "lshr" | "ashr" => |x| x.shift_right(x.a, x.b),
        "lshrrev" | "ashrrev" => |x| x.shift_right(x.b, x.a),
        "lshl_add" => |x| (x.a << x.amount(x.b)) + x.c,
        "add_lshl" => |x| (x.a + x.b) << x.amount(x.c),
        "lshl_or" => |x| x.a << x.amount(x.b) | x.c,
        "lshl1_add" => |x| x.fit(((x.a << 1) + x.b).into()),
        "lshl2_add" => |x| x.fit(((x.a << 2) + x.b).into()),
        "lshl3_add" => |x| x.fit(((x.a << 3) + x.b).into()),
        "lshl4_add" => |x| x.fit(((x.a << 4) + x.b).into()),
        "alignbit" => |x| (x.a << 32 | x.b) >> (x.c & 31),
        "alignbyte" => |x| (x.a << 32 | x.b) >> (8 * (x.c & 3)),
        "bfe" => |x| x.field(x.b, x.c as u32 & 31),
        "bfm" => |x| low_bits(x.amount(x.a)) << x.amount(x.b),
        "perm" => permute_bytes,
        "pack_ll" => |x| x.a & 0xffff | x.b << 16,
        "pack_lh" => |x| x.a & 0xffff | x.b & 0xffff_0000,
        "pack_hl" => |x| x.a >> 16 | x.b << 16,
        "pack_hh" => |x| x.a >> 16 | x.b & 0xffff_0000,

        "brev" | "bfrev" => |x| x.a.reverse_bits() >> (64 - x.operand.bits),
        "bcnt" | "bcnt1" => |x| u64::from(x.a.count_ones()) + x.b,
        "bcnt0" => |x| (x.operand.bits - x.a.count_ones()).into(),
        "mbcnt_lo" => |x| u64::from((x.a & low_bits(x.index)).count_ones()) + x.b,
        "mbcnt_hi" => |x| u64::from((x.a & low_bits(x.index) >> 32).count_ones()) + x.b,
        "ff1" | "ffbl" => |x| lowest_set(x.a),
        "ff0" => |x| lowest_set(!x.a & low_bits(x.operand.bits)),
        "flbit" | "ffbh" => leading,
        "bitcmp0" => |x| !x.a >> x.amount(x.b) & 1,
        "bitcmp1" => |x| x.a >> x.amount(x.b) & 1,
        "bitset0" => |x| x.b & !(1 << x.amount(x.a)),
        "bitset1" => |x| x.b | 1 << x.amount(x.a),
        "wqm" => |x| quads(x.a, |quad| 15 << (4 * quad)),
        "quadmask" => |x| quads(x.a, |quad| 1 << quad),
        "bitreplicate" => |x| (0..32).map(|bit| ((x.a >> bit & 1) * 3) << (2 * bit)).sum(),
        _ => return None,
    })
}
