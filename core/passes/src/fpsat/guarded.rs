//! A conversion under selects that, for every input, give what a saturating conversion would.
//!
//! Between two neighbouring constants that the guards compare with, the selects pick the same arm, and saturation is
//! monotonic. So it is enough to try each constant, the floats on either side of it, the infinities and NaN.

use wavelens_ir::{CastOp, ConstKind, Function, InstId, Module, Op, Type, Value};

/// NaN and the two bounds need three.
const MAX_DEPTH: usize = 4;

/// The input, and whether the conversion is signed, if `root` is such a select.
pub fn find(module: &Module, function: &Function, root: InstId) -> Option<(Value, bool)> {
    let bits =
        module.types.int_bits(function[root].ty).filter(|&bits| bits <= 64 && function[root].op == Op::Select)?;
    let mut guards = Guards { module, function, conversion: None, constants: Vec::new() };
    guards.collect(root.into(), MAX_DEPTH)?;
    let conversion = &function[guards.conversion?];
    let (source, signed) = (conversion.operand(0), conversion.op == Op::Cast(CastOp::FpToSi));
    let range = if signed { -(1 << (bits - 1))..=(1 << (bits - 1)) - 1 } else { 0..=(1i128 << bits) - 1 };

    let neighbours = |&at: &f64| match function.type_of(module, source) {
        Type::FLOAT => [(at as f32).next_down().into(), at, (at as f32).next_up().into()],
        _ => [at.next_down(), at, at.next_up()],
    };
    let mut inputs = guards.constants.iter().flat_map(neighbours).chain([f64::NEG_INFINITY, f64::INFINITY, f64::NAN]);
    let is_exact = inputs.all(|input| {
        let truncated = input as i128;
        let Some(arm) = guards.arm(root.into(), source, input) else { return false };
        match if signed { module.as_int(arm) } else { module.as_uint(arm).map(|value| value as i128) } {
            Some(constant) => constant == truncated.clamp(*range.start(), *range.end()),
            None => !input.is_nan() && range.contains(&truncated),
        }
    });
    is_exact.then_some((source, signed))
}

struct Guards<'a> {
    module: &'a Module,
    function: &'a Function,
    conversion: Option<InstId>,
    constants: Vec<f64>,
}

impl Guards<'_> {
    fn float(&self, value: Value) -> Option<f64> {
        match (self.module.as_const(value)?, self.function.type_of(self.module, value)) {
            (ConstKind::Float(bits), Type::FLOAT) => Some(f32::from_bits(*bits as u32).into()),
            (ConstKind::Float(bits), Type::DOUBLE) => Some(f64::from_bits(*bits as u64)),
            _ => None,
        }
    }

    /// Succeeds if the value is made only of selects on comparisons, integers and one conversion.
    fn collect(&mut self, value: Value, depth: usize) -> Option<()> {
        let Some(id) = value.inst() else { return self.module.as_uint(value).map(drop) };
        let inst = &self.function[id];
        match inst.op {
            Op::Cast(CastOp::FpToSi | CastOp::FpToUi) => (*self.conversion.get_or_insert(id) == id).then_some(()),
            Op::Select => {
                let test = self.function.definition(inst.operand(0)).filter(|test| matches!(test.op, Op::FCmp(_)))?;
                for &operand in test.operands() {
                    self.constants.extend(self.float(operand));
                }
                inst.operands()[1..].iter().try_for_each(|&arm| self.collect(arm, depth.checked_sub(1)?))
            }
            _ => None,
        }
    }

    /// What the selects pick when `source` is `input`; `None` if a guard tests something else.
    fn arm(&self, mut value: Value, source: Value, input: f64) -> Option<Value> {
        while let Some(select) = self.function.definition(value).filter(|inst| inst.op == Op::Select) {
            let test = self.function.definition(select.operand(0))?;
            let Op::FCmp(predicate) = test.op else { return None };
            let [left, right] =
                [0, 1].map(|side| test.operand(side)).map(|it| if it == source { Some(input) } else { self.float(it) });
            value = select.operand(if predicate.holds(left?.partial_cmp(&right?)) { 1 } else { 2 });
        }
        Some(value)
    }
}
