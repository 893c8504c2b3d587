//! Constants.

use super::writer::Writer;
use crate::constants::{Const, ConstKind, InlineAsm};
use crate::instruction::{Flags, Op};
use crate::literal::{float_text, push_escaped_byte, wide_int_text};
use crate::types::{FloatKind, Type, TypeKind};

impl Writer<'_> {
    pub fn typed_constant(&mut self, constant: Const) {
        self.ty(self.module.const_type(constant));
        self.push(" ");
        self.constant(constant);
    }

    pub fn constant(&mut self, constant: Const) {
        let module = self.module;
        let ty = module.const_type(constant);
        match module.const_kind(constant) {
            ConstKind::Int(value) => match module.types.int_bits(ty) {
                Some(1) => self.push(if *value == 0 { "false" } else { "true" }),
                Some(bits @ ..=128) => put!(self.out, "{}", (value << (128 - bits)) as i128 >> (128 - bits)),
                _ => put!(self.out, "{value}"),
            },
            ConstKind::WideInt(words) => self.push(&wide_int_text(words, module.types.bits(ty) as u32)),
            ConstKind::Float(bits) => {
                self.push(&float_text(*bits, module.types.float_kind(ty).unwrap_or(FloatKind::Double)));
            }
            ConstKind::Zero => self.push(match module.types[ty] {
                TypeKind::Pointer(_) => "null",
                TypeKind::Token => "none",
                _ => "zeroinitializer",
            }),
            ConstKind::Undef => self.push("undef"),
            ConstKind::Poison => self.push("poison"),
            ConstKind::Aggregate(members) => self.aggregate(ty, members),
            ConstKind::Bytes(bytes) => {
                self.push("c\"");
                bytes.iter().for_each(|&byte| push_escaped_byte(&mut self.out, byte));
                self.push("\"");
            }
            // A snapshot still shows the name of a function that a later pass deleted; a module cannot.
            ConstKind::Global(global) if self.tables.is_some() && module.globals[*global].removed => self.push("null"),
            ConstKind::Global(global) => self.global_name(*global),
            ConstKind::Expr { op, flags, operands } => self.expression(constant, op, *flags, operands),
            ConstKind::InlineAsm(asm) => self.inline_asm(asm),
            ConstKind::BlockAddress { function, block } => {
                self.push("blockaddress(");
                self.global_name(*function);
                self.symbol(", %", *block);
                self.push(")");
            }
            ConstKind::Metadata(metadata) => self.metadata(*metadata),
        }
    }

    fn aggregate(&mut self, ty: Type, members: &[Const]) {
        let is_splat = |scalable: bool| {
            let is_number = |kind: &ConstKind| matches!(kind, ConstKind::Int(_) | ConstKind::Float(_));
            members.first().is_some_and(|first| {
                (scalable || is_number(self.module.const_kind(*first))) && members.iter().all(|member| member == first)
            })
        };
        let (open, members, close) = match self.module.types[ty] {
            TypeKind::Vector { scalable, .. } if is_splat(scalable) => ("splat (", &members[..1], ")"),
            TypeKind::Vector { .. } => ("<", members, ">"),
            TypeKind::Array { .. } => ("[", members, "]"),
            _ => {
                let packed = self.module.types.fields(ty).is_some_and(|(_, packed)| packed);
                return self.braces(members, packed, Self::typed_constant);
            }
        };
        self.push(open);
        self.commas(members.iter().copied(), Self::typed_constant);
        self.push(close);
    }

    fn expression(&mut self, constant: Const, op: &Op, flags: Flags, operands: &[Const]) {
        let ty = self.module.const_type(constant);
        self.opcode(op, flags);
        if let Some(&bounds) = self.module.inranges.get(&constant) {
            put!(self.out, " inrange({})", self.module.text(bounds));
        }
        self.push(" (");
        if let Op::GetElementPtr { source } = op {
            self.ty(*source);
            self.push(", ");
        }
        self.commas(operands.iter().copied(), Self::typed_constant);
        self.suffix(op, ty);
        self.push(")");
    }

    fn inline_asm(&mut self, asm: &InlineAsm) {
        self.push("asm ");
        self.push_if(asm.side_effects, "sideeffect ");
        self.push_if(asm.align_stack, "alignstack ");
        self.push_if(asm.intel_dialect, "inteldialect ");
        self.push_if(asm.unwind, "unwind ");
        self.quoted(&asm.text);
        self.push(", ");
        self.quoted(&asm.constraints);
    }
}
