//! Operations whose first operand is a float.

use std::cmp::Ordering;

use wavelens_ir::{BinaryOp, Flags, Intrinsic};

use super::{Function, Operation, sign_extend, target};
use crate::float::Format;

#[inline(always)]
pub fn apply(function: Function, format: Format, operation: &Operation, operands: [u64; 3]) -> Option<u64> {
    let [a, b, _] = operands;
    let result = match function {
        Function::Binary(op) => {
            let (x, y) = (format.decode(a), format.decode(b));
            let value = match op {
                BinaryOp::FAdd => x + y,
                BinaryOp::FSub => x - y,
                BinaryOp::FMul => x * y,
                BinaryOp::FDiv => x / y,
                _ => libm::fmod(x, y),
            };
            format.result(value, &[a, b])
        }
        Function::FNeg => a ^ format.sign(),
        Function::FCmp(predicate) => {
            let outcome = match format.decode(a).partial_cmp(&format.decode(b)) {
                Some(Ordering::Equal) => 1,
                Some(Ordering::Greater) => 2,
                Some(Ordering::Less) => 4,
                None => 8,
            };
            (predicate as u8 & outcome != 0).into()
        }
        Function::Intrinsic(which) | Function::Second(which) => intrinsic(which, format, operation, operands)?,
        _ => format.convert(a, operation.result.float?),
    };
    let promised = operation.flags.intersects(Flags::NNAN | Flags::NINF);
    (!promised || keeps_promises(operation, [a, b, result])).then_some(result)
}

fn keeps_promises(operation: &Operation, values: [u64; 3]) -> bool {
    let types = [operation.first, operation.second, operation.result];
    types.iter().zip(values).filter_map(|(number, bits)| Some((number.float?, bits))).all(|(format, bits)| match format
        .magnitude(bits)
        .cmp(&format.infinity())
    {
        Ordering::Less => true,
        Ordering::Equal => !operation.flags.contains(Flags::NINF),
        Ordering::Greater => !operation.flags.contains(Flags::NNAN),
    })
}

/// The lesser of two numbers, with -0 below +0, or the one that is not NaN.
pub fn lesser(x: f64, y: f64) -> f64 {
    if x.is_nan() || !y.is_nan() && y.total_cmp(&x).is_lt() { y } else { x }
}

pub fn greater(x: f64, y: f64) -> f64 {
    -lesser(-x, -y)
}

/// `None` is for an intrinsic that is not one of these.
pub fn intrinsic(which: Intrinsic, format: Format, operation: &Operation, operands: [u64; 3]) -> Option<u64> {
    use Intrinsic::*;
    let [a, b, c] = operands;
    let (x, y) = (format.decode(a), format.decode(b));
    let second = operation.function == Function::Second(which);
    let power = || sign_extend(b, operation.second.bits.min(64)).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    let value = match which {
        FAbs => return Some(format.magnitude(a)),
        CopySign => return Some(format.magnitude(a) | b & format.sign()),
        IsFpClass | Class => return Some((format.class(a) & b != 0).into()),
        ConvertToFp16 => return Some(format.convert(a, Format::HALF)),
        Frexp | FrexpExp if second || which == FrexpExp => {
            return Some(if x.is_finite() { libm::frexp(x).1 as u64 } else { 0 });
        }
        Frexp | FrexpMant => libm::frexp(x).0,
        Modf if second => libm::trunc(x),
        Modf => libm::modf(x).0,
        Canonicalize => x,
        Sqrt => libm::sqrt(x),
        Fma | FMulAdd => format.fma(x, y, format.decode(c)),
        Minimum | Maximum if x.is_nan() || y.is_nan() => f64::NAN,
        MinNum | MinimumNum | Minimum => lesser(x, y),
        MaxNum | MaximumNum | Maximum => greater(x, y),
        Floor => libm::floor(x),
        Ceil => libm::ceil(x),
        Trunc => libm::trunc(x),
        Rint | NearbyInt | RoundEven => libm::rint(x),
        Round => libm::round(x),
        Sin => libm::sin(x),
        Cos => libm::cos(x),
        Exp => libm::exp(x),
        Exp2 => libm::exp2(x),
        Exp10 => libm::exp10(x),
        Log => libm::log(x),
        Log2 => libm::log2(x),
        Log10 => libm::log10(x),
        Pow => libm::pow(x, y),
        Powi => libm::pow(x, power().into()),
        Ldexp | NativeLdexp => libm::ldexp(x, power().clamp(-4096, 4096)),
        _ => return target::float(which, format, second, operands),
    };
    Some(format.result(value, &operands[..if operation.second.float.is_some() { 3 } else { 1 }]))
}
