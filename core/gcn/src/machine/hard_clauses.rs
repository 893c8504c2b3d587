//! `si-insert-hard-clauses`: from gfx10, puts `s_clause` before each run of like accesses from one base. No other wave's
//! access then comes between them, so they are more likely to share lines of the cache.

use wavelens_analysis::underlying_object;
use wavelens_ir::{RemarkKind, Value};
use wavelens_target::{Family, Subtarget};

use super::Context;
use super::rewrite::insert_hints;
use crate::isa::{Flags, Format, Op};
use crate::mir::{Function, Inst, Operand};

/// The most instructions of a clause, or `None` if the processor has no clauses.
pub fn longest(subtarget: &Subtarget) -> Option<usize> {
    match subtarget.family() {
        Family::Gfx9 | Family::Gfx908 | Family::Gfx90a | Family::Gfx942 => None,
        Family::Gfx10 => Some(63),
        Family::Gfx11 | Family::Gfx12 => Some(32),
    }
}

pub fn insert(function: &mut Function, context: &mut Context) {
    let attributes = context.module.header(context.source).attributes.function;
    let asked = context.module.attribute_text(attributes, "amdgpu-hard-clause-length-limit");
    let longest = longest(context.subtarget).unwrap_or(1);
    let longest = asked.and_then(|text| text.parse().ok()).map_or(longest, |asked: usize| asked.clamp(1, longest));
    let mut count = 0;
    for block in function.blocks.keys() {
        let mut clauses = Vec::new();
        let mut position = 0;
        for run in function.blocks[block].insts.chunk_by(|a, b| go_together(a, b, context)) {
            for clause in run.chunks(longest) {
                if clause.len() > 1 {
                    clauses.push((position, clause.len() as u64 - 1));
                }
                position += clause.len();
            }
        }
        count += clauses.len();
        insert_hints(function, block, Op::s_clause, clauses.into_iter());
    }
    if count > 0 {
        context.remark(RemarkKind::Note, "hard-clause", None, || {
            format!("Runs of like accesses from one base, which no other wave's access interrupts: {count}.")
        });
    }
}

/// A clause holds accesses of one kind: the way that they take to memory, and whether they load, store or do both.
fn kind(inst: &Inst, family: Family) -> Option<(Format, Flags)> {
    let flags = inst.op.info().flags;
    let direction = flags & (Flags::LOADS | Flags::STORES);
    let way = match inst.op.format() {
        format @ (Format::Smem | Format::Flat) => format,
        format if format.is_vector_memory() => Format::Global,
        _ => return None,
    };
    // gfx10 gains nothing from a clause of stores.
    let is_worth_it = direction.contains(Flags::LOADS) || direction == Flags::STORES && family != Family::Gfx10;
    (is_worth_it && !flags.contains(Flags::TO_LDS) && !inst.uses.is_empty()).then_some((way, direction))
}

fn go_together(a: &Inst, b: &Inst, context: &Context) -> bool {
    let family = context.subtarget.family();
    let is_alike = kind(a, family).is_some_and(|own| Some(own) == kind(b, family));
    is_alike && (base(a) == base(b) || object(a, context).is_some_and(|own| Some(own) == object(b, context)))
}

/// The operand that an access's address starts from.
fn base(inst: &Inst) -> Option<Operand> {
    let mut operands = inst.uses.iter().copied();
    match inst.op.format() {
        format if format.is_buffer() => operands.find(|operand| operand.reg().is_some() && !operand.is_vector()),
        Format::Scratch if inst.uses[0] == Operand::Off => operands.next_back(),
        _ => operands.next(),
    }
}

/// The address space of an access, and the object that its IR instruction points into.
fn object(inst: &Inst, context: &Context) -> Option<(u32, Value)> {
    let pointer = context.source[inst.origin?].pointer()?;
    Some((inst.memory?.address_space, underlying_object(context.module, context.source, pointer)))
}
