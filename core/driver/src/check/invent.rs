//! Inputs for a kernel that came without any.

use wavelens_analysis::underlying_object;
use wavelens_exec::{Budget, Fault, FaultKind, ParameterKind, signature};
use wavelens_ir::{FloatKind, Function, Intrinsic, Module, Op, Type, TypeKind, Value};
use wavelens_protocol::{Argument, ArgumentKind, ElementType, Launch, TargetFlags};
use wavelens_target::Subtarget;

use super::Code;

/// The kind of numbers in a launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Numbers {
    /// They make good indices and trip counts.
    Small,
    /// Buffers use every bit, and scalars exceed the size of a wave.
    Large,
    /// For a kernel that the others drive out of bounds.
    Tiny,
}

impl Numbers {
    pub const ALL: [Numbers; 3] = [Self::Small, Self::Large, Self::Tiny];
}

/// The lengths of buffer to try, in elements.
const LENGTHS: [usize; 3] = [512, 1 << 13, 1 << 17];
/// Beyond this many elements in all, buffers stop growing.
const MAX_ELEMENTS: usize = 1 << 21;

/// Invents a launch, with the shortest buffers on which `attempt` stays in bounds.
pub fn fitted<T>(
    (module, kernel, flags): (&Module, &Function, &TargetFlags),
    numbers: Numbers,
    mut attempt: impl FnMut(&Launch) -> Result<T, Fault>,
) -> (Launch, Result<T, Fault>) {
    let mut lengths = LENGTHS.into_iter().map(|length| length.min(MAX_ELEMENTS / kernel.params().len().max(1)));
    let launch = invent(module, kernel, flags, numbers, lengths.next().unwrap_or_default());
    let result = attempt(&launch);
    let overruns = |fault: &Fault| fault.kind == FaultKind::OutOfBounds && fault.message.contains("of argument");
    if result.as_ref().is_err_and(overruns) {
        for length in lengths {
            let longer = invent(module, kernel, flags, numbers, length);
            match attempt(&longer) {
                Err(fault) if overruns(&fault) => {}
                result => return (longer, result),
            }
        }
    }
    (launch, result)
}

/// The first invented launch that runs to its end, or else the first of all.
pub fn first_runnable(code: &Code, module: &Module, kernel: &Function, flags: &TargetFlags, budget: Budget) -> Launch {
    let attempt = |numbers| fitted((module, kernel, flags), numbers, |launch| code.run(flags, launch, budget, None));
    let runnable = Numbers::ALL.into_iter().map(attempt).find(|(_, result)| result.is_ok());
    runnable.map_or_else(|| invent(module, kernel, flags, Numbers::Small, LENGTHS[0]), |(launch, _)| launch)
}

fn invent(module: &Module, kernel: &Function, flags: &TargetFlags, numbers: Numbers, length: usize) -> Launch {
    let subtarget = Subtarget::new(module, kernel, flags);
    let parameters = signature(module, kernel, &subtarget).parameters;
    let args = (0..).zip(kernel.params().iter().zip(parameters)).map(|(index, (param, parameter))| {
        let noise = |position: usize| scramble(u64::from(index) << 32 | position as u64);
        if parameter.kind == ParameterKind::Pointer {
            let element = accessed_type(module, kernel, index)
                .and_then(|ty| element_type(module, ty))
                .unwrap_or(ElementType::U32);
            let data = (0..length).map(|position| buffer_element(element, numbers, noise(position))).collect();
            return Argument { kind: ArgumentKind::Buffer, element, data };
        }
        let words = if parameter.size.is_multiple_of(4) { ElementType::U32 } else { ElementType::U8 };
        let element = element_type(module, param.ty)
            .filter(|element| parameter.size.is_multiple_of(element.size() as u64))
            .unwrap_or(words);
        let bits = match module.types[module.types.scalar(param.ty)] {
            TypeKind::Pointer(_) => 0,
            TypeKind::Int(bits) => bits.min(8),
            _ => 8,
        };
        let count = (parameter.size as usize / element.size()).min(MAX_ELEMENTS);
        let data = (0..count).map(|position| scalar(element, numbers, noise(position), bits)).collect();
        Argument { kind: ArgumentKind::Value, element, data }
    });
    let workgroup = workgroup(module, kernel, &subtarget);
    let grid = [2 * workgroup[0], workgroup[1], workgroup[2]];
    Launch { kernel: module.global_name(kernel.id).to_owned(), grid, workgroup, args: args.collect() }
}

/// Several waves if the kernel allows it, so that every scope of uniformity is put to the test.
fn workgroup(module: &Module, kernel: &Function, subtarget: &Subtarget) -> [u32; 3] {
    let range = module.attribute_text(module.header(kernel).attributes.function, "amdgpu-flat-work-group-size");
    let least = range.and_then(|range| range.split(',').next()?.trim().parse().ok()).unwrap_or(1);
    let size = (2 * subtarget.wave_size()).max(least).min(subtarget.max_workgroup_size());
    let has_rows = kernel.all_insts().any(|inst| module.intrinsic(&kernel[inst]) == Some(Intrinsic::WorkitemIdY));
    subtarget.required_workgroup_size().unwrap_or(if has_rows && size.is_multiple_of(16) {
        [16, size / 16, 1]
    } else {
        [size, 1, 1]
    })
}

/// The type of the first access through a parameter.
fn accessed_type(module: &Module, kernel: &Function, index: u32) -> Option<Type> {
    let through = |pointer| underlying_object(module, kernel, pointer) == Value::Param(index);
    let access = kernel.all_insts().map(|inst| &kernel[inst]).find(|inst| inst.pointer().is_some_and(through))?;
    Some(if matches!(access.op, Op::Store(_)) { kernel.type_of(module, access.operand(0)) } else { access.ty })
}

fn element_type(module: &Module, ty: Type) -> Option<ElementType> {
    Some(match module.types[module.types.scalar(ty)] {
        TypeKind::Int(..=8) => ElementType::U8,
        TypeKind::Int(..=16) => ElementType::U16,
        TypeKind::Int(..=32) => ElementType::U32,
        TypeKind::Int(_) => ElementType::U64,
        TypeKind::Float(FloatKind::Half) => ElementType::F16,
        TypeKind::Float(FloatKind::Float) => ElementType::F32,
        TypeKind::Float(FloatKind::Double) => ElementType::F64,
        _ => return None,
    })
}

/// SplitMix64's output for a position in its stream.
fn scramble(position: u64) -> u64 {
    let word = position.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

fn buffer_element(element: ElementType, numbers: Numbers, noise: u64) -> u64 {
    match (numbers, element.is_float()) {
        (Numbers::Large, true) => element.float_bits((noise % 400_000) as f64 / 999.0 - 200.0),
        (_, true) => element.float_bits((noise % 64) as f64 / 4.0 - 5.0),
        (Numbers::Small, _) => noise % 64,
        (Numbers::Large, _) => noise >> (64 - 8 * element.size()),
        (Numbers::Tiny, _) => noise % 2,
    }
}

/// A scalar argument of at most `bits` bits.
fn scalar(element: ElementType, numbers: Numbers, noise: u64, bits: u32) -> u64 {
    let value = match numbers {
        Numbers::Small => 5 + 2 * (noise % 4),
        Numbers::Large => 70 + 2 * (noise % 16),
        Numbers::Tiny => 1,
    };
    if element.is_float() { element.float_bits(value as f64 / 4.0) } else { value % (1 << bits) }
}
