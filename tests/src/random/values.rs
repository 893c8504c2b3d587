//! Expressions of any type: leaves, conversions, selections and vectors.

use wavelens_driver::protocol::Scope;

use super::kernel::{Expr, Type};
use super::{Generator, Ingredient};

impl Generator {
    pub(super) fn any_scope(&mut self) -> Scope {
        use Scope::*;
        self.pick(&[Grid, Grid, Workgroup, Wave, Divergent, Divergent, Divergent, Divergent])
    }

    pub(super) fn int_width(&mut self) -> u32 {
        match self.rng.u32(..10) {
            0..3 if self.has(Ingredient::OddWidths) => self.rng.u32(2..64),
            3..5 if self.has(Ingredient::Wide) => self.pick(&[65, 96, 128, 128]),
            _ => self.pick(&[1, 8, 16, 16, 32, 32, 32, 32, 64, 64]),
        }
    }

    /// A type in a given shape.
    fn element_type(&mut self, len: u32) -> Type {
        if self.has(Ingredient::Floats) && self.rng.bool() {
            Type { float: true, bits: self.pick(&[16, 32, 32, 64]), len }
        } else {
            Type { float: false, bits: self.int_width().min(if len > 1 { 64 } else { u32::MAX }), len }
        }
    }

    pub(super) fn any_type(&mut self) -> Type {
        let len = if self.has(Ingredient::Vectors) && self.chance(40) { self.pick(&[2, 2, 3, 4]) } else { 1 };
        self.element_type(len)
    }

    /// A bit pattern, most often one at which some instruction or encoding changes its behaviour.
    pub(super) fn bits(&mut self, width: u32) -> u128 {
        let power = 1u128 << self.rng.u32(..width);
        let pattern = match self.rng.u32(..10) {
            0..3 => self.rng.u128(..9),
            3 => self.rng.i128(-18..68) as u128,
            4 => power,
            5 => power - 1,
            6 => self.pick(&[
                u128::MAX,
                1 << (width - 1),
                (1 << (width - 1)) - 1,
                power.wrapping_neg(),
                0x3f80_0000,
                0x3c00,
            ]),
            _ => self.rng.u128(..),
        };
        pattern & u128::MAX >> (128 - width)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Expr {
        let scalar = |this: &mut Self| match ty.float {
            true => this.float_constant(ty.bits),
            false => ((this.bits(ty.bits) << (128 - ty.bits)) as i128 >> (128 - ty.bits)).to_string(),
        };
        if ty.len == 1 || self.rng.bool() {
            return Expr::leaf(ty, ty.splat(scalar(self)));
        }
        let elements: Vec<String> = (0..ty.len).map(|_| format!("{} {}", ty.element(), scalar(self))).collect();
        Expr::leaf(ty, format!("<{}>", elements.join(", ")))
    }

    /// A variable or an input, converted if need be.
    fn existing(&mut self, ty: Type, scope: Scope) -> Expr {
        let allowed = |exact: bool| {
            self.values
                .iter()
                .filter(move |(value, own)| *own <= scope && (!exact || value.ty == ty))
                .cloned()
                .collect::<Vec<_>>()
        };
        let (exact, any) = (allowed(true), allowed(false));
        let (value, _) = if !exact.is_empty() && self.chance(70) { self.pick(&exact) } else { self.pick(&any) };
        self.convert(value, ty)
    }

    /// An expression whose inputs are uniform over `scope`, nested at most `depth` deep.
    pub(super) fn value(&mut self, ty: Type, scope: Scope, depth: u32) -> Expr {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.chance(85)) else { return self.existing(ty, scope) };
        match self.rng.u32(..20) {
            0 => self.constant(ty),
            1 | 2 => {
                let test = if self.rng.bool() { Type::BOOL } else { ty.ints(1) };
                let operands = [
                    self.value(test, scope, depth + 1),
                    self.operand(ty, scope, depth),
                    self.operand(ty, scope, depth),
                ];
                Expr::code(ty, format!("select {test} $0, {ty} $1, {ty} $2"), operands)
            }
            3 | 4 => {
                let source = if self.chance(70) { self.element_type(ty.len) } else { self.any_type() };
                let value = self.value(source, scope, depth + 1);
                self.convert(value, ty)
            }
            5 | 6 => self.load(ty, scope, depth),
            7..10 if self.convergent && self.has(Ingredient::Lanes) => {
                let value = self.across_lanes(scope, depth);
                self.convert(value, ty)
            }
            14..17 if self.has(Ingredient::Indexing) => {
                let element = self.indexed(scope, depth);
                self.convert(element, ty)
            }
            10..14 if ty.len > 1 => self.rearranged(ty, scope, depth),
            _ if ty.bits == 1 && self.chance(65) => self.comparison(ty, scope, depth),
            _ if ty.float => self.float(ty, scope, depth),
            _ => self.integer(ty, scope, depth),
        }
    }

    /// As [`Self::value`], but often a constant, or more uniform than it need be.
    pub(super) fn operand(&mut self, ty: Type, scope: Scope, depth: u32) -> Expr {
        match self.rng.u32(..10) {
            0..3 => self.constant(ty),
            3 => self.value(ty, Scope::Grid, depth),
            _ => self.value(ty, scope, depth),
        }
    }

    /// A truth value that is likely to be neither always true nor always false.
    pub(super) fn condition(&mut self, scope: Scope) -> Expr {
        match self.rng.u32(..10) {
            0..4 => Expr::code(
                Type::BOOL,
                format!("and i32 $0, {}; icmp ne i32 $a, 0", self.pick(&[1, 2, 4, 3])),
                [self.value(Type::WORD, scope, 1)],
            ),
            4 | 5 if scope.is_divergent() => {
                let limit = if self.rng.bool() { self.hardware.wave_size } else { self.rng.u32(..=self.workgroup) };
                Expr::code(
                    Type::BOOL,
                    format!("icmp {} i32 %id, {limit}", self.pick(&["ult", "uge", "ule", "sgt", "eq"])),
                    [],
                )
            }
            6 => self.value(Type::BOOL, scope, 2),
            _ => self.comparison(Type::BOOL, scope, 1),
        }
    }

    fn comparison(&mut self, ty: Type, scope: Scope, depth: u32) -> Expr {
        let of = self.element_type(ty.len);
        let test = match of.float {
            true => format!(
                "fcmp {}",
                self.pick(&[
                    "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"
                ])
            ),
            false => {
                format!("icmp {}", self.pick(&["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]))
            }
        };
        Expr::code(ty, format!("{test} {of} $0, $1"), [self.value(of, scope, depth), self.operand(of, scope, depth)])
    }

    /// The number of an element, known at compile time or not.
    fn index(&mut self, len: u32) -> Expr {
        let scope = self.any_scope();
        match self.chance(70) {
            true => Expr::leaf(Type::WORD, self.rng.u32(..len).to_string()),
            false => {
                Expr::code(Type::WORD, format!("and i32 $0, {}", (1 << len.ilog2()) - 1), [self.existing_word(scope)])
            }
        }
    }

    fn existing_word(&mut self, scope: Scope) -> Expr {
        let words = self.values.iter().filter(|(value, own)| *own <= scope && value.ty == Type::WORD);
        let words: Vec<Expr> = words.map(|(value, _)| value.clone()).collect();
        self.pick(&words)
    }

    /// An element of a long vector from the input, after two of its elements have been replaced.
    fn indexed(&mut self, scope: Scope, depth: u32) -> Expr {
        let element = Type::int(self.pick(&[16, 32, 32, 32, 64]));
        let len = self.pick(&[8, 9, 15, 16, 32]);
        let vector = Type { len, ..element };
        let code = format!(
            "load {vector}, ptr addrspace(1) %in, align 4; urem i32 $2, {len}; urem i32 $3, {len}; urem i32 $4, {len}; \
             insertelement {vector} $a, {element} $0, i32 $b; insertelement {vector} $e, {element} $1, i32 $c; \
             extractelement {vector} $f, i32 $d"
        );
        let elements = [(); 2].map(|()| self.operand(element, scope, depth));
        let indices = [(); 3].map(|()| {
            let own = if self.chance(80) { scope.min(Scope::Wave) } else { scope };
            self.value(Type::WORD, own, 0)
        });
        Expr::code(element, code, [&elements[..], &indices[..]].concat())
    }

    fn rearranged(&mut self, ty: Type, scope: Scope, depth: u32) -> Expr {
        let element = ty.element();
        if self.rng.bool() {
            let operands = [self.operand(ty, scope, depth), self.value(element, scope, depth), self.index(ty.len)];
            return Expr::code(ty, format!("insertelement {ty} $0, {element} $1, i32 $2"), operands);
        }
        let operands = [self.value(ty, scope, depth), self.operand(ty, scope, depth)];
        self.shuffle(operands, ty.len)
    }

    fn shuffle(&mut self, operands: [Expr; 2], len: u32) -> Expr {
        let from = operands[0].ty;
        let mask: Vec<String> = (0..len).map(|_| format!("i32 {}", self.rng.u32(..2 * from.len))).collect();
        Expr::code(
            Type { len, ..from },
            format!("shufflevector {from} $0, {from} $1, <{len} x i32> <{}>", mask.join(", ")),
            operands,
        )
    }

    pub(super) fn convert(&mut self, value: Expr, to: Type) -> Expr {
        let from = value.ty;
        let step = match (from.len, to.len) {
            _ if from == to => return value,
            _ if !from.float && !to.float && from.len != to.len && from.bits * from.len == to.bits * to.len => {
                Expr::code(to, format!("bitcast {from} $0 to {to}"), [value])
            }
            (1, 2..) => {
                let (element, scalar) = (to.element(), self.convert(value, to.element()));
                Expr::code(
                    to,
                    format!("insertelement {to} $0, {element} $1, i32 {}", self.rng.u32(..to.len)),
                    [self.constant(to), scalar],
                )
            }
            (2.., 1) if !from.float && self.chance(25) => {
                let (op, element) = (self.pick(&["add", "mul", "and", "or", "xor", "smax", "umin"]), from.element());
                Expr::code(
                    element,
                    format!("call {element} @llvm.vector.reduce.{op}.{}({from} $0)", from.suffix()),
                    [value],
                )
            }
            (2.., 1) => {
                Expr::code(from.element(), format!("extractelement {from} $0, i32 $1"), [value, self.index(from.len)])
            }
            _ if from.len != to.len => {
                let other = self.constant(from);
                self.shuffle([value, other], to.len)
            }
            _ if from.float || to.float => self.convert_float(value, to),
            _ => {
                let op = if to.bits < from.bits { "trunc" } else { self.pick(&["zext", "sext"]) };
                Expr::code(to, format!("{op} {from} $0 to {to}"), [value])
            }
        };
        self.convert(step, to)
    }
}
