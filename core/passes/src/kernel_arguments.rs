//! `amdgpu-lower-kernel-arguments`: turns a kernel's arguments into loads from the argument segment, which other passes
//! can then move and merge.

use wavelens_ir::address_space::CONSTANT;
use wavelens_ir::{Access, BinaryOp, Builder, CastOp, Function, Inst, InstId, Intrinsic, Op, Position, Type, Value};
use wavelens_target::{KernelArgument, KernelArguments};

use crate::{PassContext, PassResult, edit};

const SEGMENT_ALIGNMENT: u64 = 16;

pub fn run(function: &mut Function, context: &mut PassContext) -> PassResult {
    let header = context.module.header(function);
    if !header.convention.is_kernel() {
        return Ok(false);
    }
    let attributes = header.attributes.clone();
    let layout = KernelArguments::new(context.module, header, context.subtarget.os());
    let first = function.insts(function.entry()).find(|&inst| !edit::is_static_alloca(function, inst));
    let position = first.map_or(Position::End(function.entry()), Position::Before);
    let mut builder = Builder::at(context.module, function, position, None);
    let mut segment = None;
    for (index, param) in builder.function.params().to_vec().into_iter().enumerate() {
        let (module, attributes, argument) = (&*builder.module, attributes.param(index), Value::Param(index as u32));
        let KernelArgument { offset, by_reference, .. } = layout.explicit[index];
        let Some(&user) = builder.function.users(argument).first() else { continue };
        let kept_for = ["noalias", "inreg", "range"].into_iter().find(|key| module.has_attribute(attributes, key));
        if let (Some(attribute), false) = (kept_for, by_reference) {
            context.remarks.refused("attribute", &[user], || {
                format!("Argument {index} is left to the back end, since a load could not say that it is {attribute}.")
            });
            continue;
        }

        let known = builder.function.inst_id_limit();
        let segment = *segment.get_or_insert_with(|| {
            let pointer = builder.module.types.pointer(CONSTANT);
            let segment = builder.intrinsic(Intrinsic::KernargSegmentPtr, &[], pointer, &[]);
            builder.named(segment, "kernarg.segment")
        });
        let value = if by_reference { refer } else { fetch }(&mut builder, segment, offset, param.ty);
        let made = builder.function.inst_id_limit();
        for inst in (known as u32..made as u32).map(InstId::from_u32) {
            builder.function[inst].span = param.span;
            if let Op::GetElementPtr { .. } = builder.function[inst].op {
                edit::name_like(builder.module, builder.function, inst, argument, ".kernarg.offset");
            }
        }
        builder.function.replace_all_uses(argument, value);
        if let Some(inst) = value.inst().filter(|_| value != segment) {
            edit::name_like(builder.module, builder.function, inst, argument, ".load");
            context
                .remarks
                .applied("argument", &[inst], || format!("Argument {index} lies at byte {offset} of the segment."));
        }
    }
    Ok(segment.is_some())
}

fn refer(builder: &mut Builder, segment: Value, offset: u64, ty: Type) -> Value {
    let address = edit::offset_pointer(builder, segment, offset);
    if builder.type_of(address) == ty { address } else { builder.cast(CastOp::AddrSpaceCast, address, ty) }
}

/// The scalar unit loads whole words, so a smaller argument is cut out of the word that holds it.
fn fetch(builder: &mut Builder, segment: Value, offset: u64, ty: Type) -> Value {
    let bits = builder.module.types.bits(ty);
    if !(1..32).contains(&bits) || builder.module.types.is_aggregate(ty) {
        return load(builder, segment, offset, ty);
    }
    let mut value = load(builder, segment, offset & !3, Type::I32);
    if offset & 3 != 0 {
        let shift = builder.module.int(Type::I32, i128::from(offset & 3) * 8);
        value = builder.binary(BinaryOp::LShr, value, shift);
    }
    let narrow = builder.module.types.int(bits as u32);
    value = builder.cast(CastOp::Trunc, value, narrow);
    if narrow == ty { value } else { builder.cast(CastOp::Bitcast, value, ty) }
}

fn load(builder: &mut Builder, segment: Value, offset: u64, ty: Type) -> Value {
    let address = edit::offset_pointer(builder, segment, offset);
    let access = Access { align: Some(edit::alignment_at(SEGMENT_ALIGNMENT, offset)), ..Access::default() };
    let load = builder.insert(Inst::new(Op::Load(access), ty, &[address]));
    edit::set_mark(builder.module, &mut builder.function[load], "invariant.load", true);
    load.into()
}
