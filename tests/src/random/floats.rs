//! Float arithmetic whose result is exactly specified.

use wavelens_driver::protocol::{ElementType, Scope};

use super::kernel::{Expr, Type};
use super::{Generator, Ingredient};

/// A float's bits, with zero for any NaN.
pub fn to_bits(value: Expr) -> Expr {
    let (from, to) = (value.ty, value.ty.ints(value.ty.bits));
    let code = format!(
        "fcmp uno {from} $0, $0; bitcast {from} $0 to {to}; select {} $a, {to} {}, {to} $b",
        from.ints(1),
        to.zero()
    );
    Expr::code(to, code, [value])
}

/// The float with these bits, but no signalling NaN, whose handling is left open.
pub fn from_bits(value: Expr) -> Expr {
    let (from, to) = (value.ty, Type { float: true, ..value.ty });
    let nan = to.splat(if to.bits == 16 { "0xH7E00" } else { "0x7FF8000000000000" });
    Expr::code(
        to,
        format!("bitcast {from} $0 to {to}; fcmp uno {to} $a, $a; select {} $b, {to} {nan}, {to} $a", to.ints(1)),
        [value],
    )
}

impl Generator {
    pub(super) fn float_constant(&mut self, bits: u32) -> String {
        let special = [
            0.0,
            0.5,
            1.0,
            2.0,
            4.0,
            std::f64::consts::FRAC_1_PI / 2.0,
            65504.0,
            1e-6,
            1e-40,
            2147483648.0,
            f64::INFINITY,
        ];
        let magnitude = if self.rng.bool() { self.pick(&special) } else { self.rng.f64() * 20.0 };
        let value = if self.chance(30) { -magnitude } else { magnitude };
        match bits {
            16 => format!("0xH{:04X}", ElementType::F16.float_bits(value)),
            32 => format!("0x{:016X}", f64::from(value as f32).to_bits()),
            _ => format!("0x{:016X}", value.to_bits()),
        }
    }

    pub(super) fn float(&mut self, ty: Type, scope: Scope, depth: u32) -> Expr {
        let call = |name: &str, arguments: &[&str]| {
            let arguments: Vec<String> = arguments.iter().map(|argument| format!("{ty} {argument}")).collect();
            format!("call {ty} @llvm.{name}.{}({})", ty.suffix(), arguments.join(", "))
        };
        let (code, count) = match self.rng.u32(..16) {
            0 | 1 if self.has(Ingredient::Division) => {
                self.pick(&[(format!("fdiv {ty} $0, $1"), 2), (call("sqrt", &["$0"]), 1)])
            }
            2 | 3 => {
                (call(self.pick(&["fabs", "floor", "ceil", "trunc", "rint", "round", "canonicalize"]), &["$0"]), 1)
            }
            4 | 5 => (format!("fneg {ty} $0"), 1),
            6 | 7 => {
                (call(self.pick(&["minnum", "maxnum", "minnum", "maxnum", "minimum", "maximum"]), &["$0", "$1"]), 2)
            }
            8 => (call("fma", &["$0", "$1", "$2"]), 3),
            9 => {
                let sign = format!("fcmp uno {ty} $1, $1; select {} $a, {ty} {}, {ty} $1", ty.ints(1), ty.zero());
                (format!("{sign}; {}", call("copysign", &["$0", "$b"])), 2)
            }
            10 => (format!("fmul {ty} $0, $1; {} {ty} $a, $2", self.pick(&["fadd", "fsub"])), 3),
            11 => {
                let (words, power) = (ty.ints(32), self.rng.i32(-30..30));
                (
                    format!(
                        "call {ty} @llvm.ldexp.{}.{}({ty} $0, {words} {})",
                        ty.suffix(),
                        words.suffix(),
                        words.splat(power)
                    ),
                    1,
                )
            }
            _ => (format!("{} {ty} $0, $1", self.pick(&["fadd", "fsub", "fmul"])), 2),
        };
        let mut operands = vec![self.value(ty, scope, depth)];
        operands.extend((1..count).map(|_| self.operand(ty, scope, depth)));
        Expr::code(ty, code, operands)
    }

    /// One step towards a type of the same shape, where either is a float.
    pub(super) fn convert_float(&mut self, value: Expr, to: Type) -> Expr {
        let from = value.ty;
        let (to, code) = match (from.float, to.float) {
            (true, true) => {
                (to, format!("{} {from} $0 to {to}", if to.bits < from.bits { "fptrunc" } else { "fpext" }))
            }
            (true, false) if self.chance(40) => return to_bits(value),
            (true, false) if to.bits == 1 => {
                // Both kinds of NaN, or neither.
                let classes = self.rng.u32(..256) << 2 | self.pick(&[0, 3]);
                (to, format!("call {to} @llvm.is.fpclass.{}({from} $0, i32 {classes})", from.suffix()))
            }
            (true, false) => {
                let (to, sign) = (to.ints(to.bits.min(64)), self.pick(&["si", "ui"]));
                if self.rng.bool() {
                    (to, format!("call {to} @llvm.fpto{sign}.sat.{}.{}({from} $0)", to.suffix(), from.suffix()))
                } else {
                    let (test, size) = (from.ints(1), 1u64 << (to.bits - 1).min(if from.bits == 16 { 15 } else { 62 }));
                    let least = from.splat(if sign == "si" { format!("-{size}.0") } else { "-1.0".to_owned() });
                    let inside = format!(
                        "fcmp ogt {from} $0, {least}; fcmp olt {from} $0, {}; and {test} $a, $b",
                        from.splat(format!("{size}.0"))
                    );
                    (
                        to,
                        format!(
                            "{inside}; fpto{sign} {from} $0 to {to}; select {test} $c, {to} $d, {to} {}",
                            to.splat(1)
                        ),
                    )
                }
            }
            _ if from.bits == to.bits && self.chance(40) => return from_bits(value),
            _ if from.bits > 64 => (from.ints(64), format!("trunc {from} $0 to {}", from.ints(64))),
            _ => (to, format!("{} {from} $0 to {to}", self.pick(&["sitofp", "uitofp"]))),
        };
        Expr::code(to, code, [value])
    }
}
