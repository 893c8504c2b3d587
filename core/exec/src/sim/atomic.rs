//! What each atomic instruction leaves in memory.

use wavelens_gcn::isa::Format;
use wavelens_gcn::isa::Op;

use super::lane::{Mnemonic, Operation, Suffix};
use super::{float, integer};

/// The operation's first source is the old value, and the others are the data. `None` if it is not modelled.
pub fn decode(op: Op) -> Option<(Mnemonic, Operation)> {
    let mut name = Mnemonic::of(op);
    if op.format() != Format::Ds {
        let stem = name.stem.strip_prefix("atomic_")?;
        let (stem, bits) = stem.strip_suffix("_x2").map_or((stem, 32), |stem| (stem, 64));
        let (stem, letter) = match stem {
            "smin" | "smax" => (&stem[1..], b'i'),
            "umin" | "umax" | "fmin" | "fmax" => (&stem[1..], stem.as_bytes()[0]),
            _ => (stem, name.operand.letter),
        };
        name = Mnemonic { stem, result: Suffix { letter, bits }, operand: Suffix { letter, bits } };
    }
    name.stem = name.stem.trim_end_matches("_rtn");
    let operation: Operation = match name.stem {
        _ if name.operand.is_float() => float::operation(name)?,
        "swap" | "wrxchg" => |x| x.b,
        "cmpswap" | "cmpstore" => |x| if x.a == x.c { x.b } else { x.a },
        "cmpst" => |x| if x.a == x.b { x.c } else { x.a },
        "rsub" => |x| x.b.wrapping_sub(x.a),
        "csub" => |x| x.a.saturating_sub(x.b),
        "inc" => |x| if x.a >= x.b { 0 } else { x.a + 1 },
        "dec" => |x| if x.a == 0 || x.a > x.b { x.b } else { x.a - 1 },
        "mskor" => |x| x.a & !x.b | x.c,
        _ => integer::operation(op, name)?,
    };
    Some((name, operation))
}
