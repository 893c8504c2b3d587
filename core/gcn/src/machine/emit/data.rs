//! Global variables and aliases.

use wavelens_ir::address_space::{LOCAL, PRIVATE, REGION};
use wavelens_ir::{
    BinaryOp, CastOp, Const, ConstKind, Global, GlobalId, GlobalKind, Linkage, Module, Op, TypeKind, Variable,
};

use super::symbols;
use crate::asm::quoted_symbol;

pub fn globals(out: &mut String, module: &Module) {
    let is_defined_function = |global: &Global| global.as_function().is_some_and(|header| header.body.is_some());
    for (id, global) in module.globals.iter().filter(|(_, global)| !is_defined_function(global)) {
        if global.removed
            || module.global_name(id).starts_with("llvm.")
            || matches!(global.address_space, LOCAL | REGION)
        {
            continue;
        }
        let name = symbols::name(module, id);
        match &global.kind {
            _ if global.linkage == Linkage::AvailableExternally => {}
            GlobalKind::Variable(variable @ Variable { initializer: Some(value), .. }) => {
                define(out, module, id, variable, *value);
            }
            GlobalKind::Alias { target, .. } => {
                symbols::declare(out, module, id);
                line!(out, "\t.set {name}, {}", expression(module, *target));
            }
            _ => {
                symbols::declare_visibility(out, module, id);
                if global.linkage == Linkage::ExternWeak {
                    line!(out, "\t.weak {name}");
                }
            }
        }
    }
}

fn define(out: &mut String, module: &Module, id: GlobalId, variable: &Variable, value: Const) {
    let (name, size) = (symbols::name(module, id), module.types.alloc_size(variable.ty));
    let natural = module.types.alignment(variable.ty).max(if size > 16 { 16 } else { 1 });
    let alignment = module.globals[id].align.unwrap_or(natural).trailing_zeros();
    let mut contents = Contents::default();
    contents.add(module, value);
    let section = match (variable.constant, contents.has_symbols) {
        (true, false) => ".rodata,\"a\",@progbits",
        (true, true) => ".data.rel.ro,\"aw\",@progbits",
        _ if contents.text.is_empty() => ".bss,\"aw\",@nobits",
        _ => ".data,\"aw\",@progbits",
    };
    contents.pad_to(size);
    line!(out, "\t.type {name},@object\n\t.section {section}");
    symbols::declare(out, module, id);
    line!(out, "\t.p2align {alignment}, 0x0\n{name}:\n{}\t.size {name}, {size}", contents.text);
}

/// The directives for the bytes of a variable so far.
#[derive(Default)]
struct Contents {
    text: String,
    bytes: u64,
    has_symbols: bool,
}

impl Contents {
    fn pad_to(&mut self, offset: u64) {
        if offset > self.bytes {
            line!(&mut self.text, "\t.zero {}", offset - self.bytes);
            self.bytes = offset;
        }
    }

    fn put(&mut self, offset: u64, size: u64, value: impl std::fmt::Display) {
        self.pad_to(offset);
        let directive = ["byte", "short", "long", "quad"][size.ilog2().min(3) as usize];
        line!(&mut self.text, "\t.{directive} {value}");
        self.bytes += 1 << size.ilog2().min(3);
    }

    fn put_bytes(&mut self, mut offset: u64, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let (chunk, rest) = bytes.split_at(1 << bytes.len().ilog2().min(3));
            self.put(offset, chunk.len() as u64, chunk.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)));
            (offset, bytes) = (offset + chunk.len() as u64, rest);
        }
    }

    fn add(&mut self, module: &Module, value: Const) {
        let types = &module.types;
        let mut pending = vec![(0u64, value)];
        while let Some((offset, value)) = pending.pop() {
            let ty = module.const_type(value);
            let size = types.store_size(ty);
            match module.const_kind(value) {
                ConstKind::Zero | ConstKind::Undef | ConstKind::Poison | ConstKind::Int(0) | ConstKind::Float(0) => {}
                ConstKind::Bytes(bytes) => self.put_bytes(offset, bytes),
                ConstKind::Int(_) | ConstKind::Float(_) | ConstKind::WideInt(_) => {
                    self.put_bytes(offset, &packed(module, &[value], size));
                }
                ConstKind::Aggregate(members) => {
                    let stride = match types[ty] {
                        TypeKind::Vector { element, .. } if !types.bits(element).is_multiple_of(8) => {
                            self.put_bytes(offset, &packed(module, members, size));
                            continue;
                        }
                        TypeKind::Vector { element, .. } => Some(types.store_size(element)),
                        TypeKind::Array { element, .. } => Some(types.alloc_size(element)),
                        _ => None,
                    };
                    let place =
                        |index| stride.map_or_else(|| types.field_offset(ty, index), |stride| stride * index as u64);
                    let members = members.iter().enumerate().rev();
                    pending.extend(members.map(|(index, &member)| (offset.saturating_add(place(index)), member)));
                }
                _ => {
                    self.has_symbols = true;
                    self.put(offset, size.max(1), expression(module, value));
                }
            }
        }
    }
}

/// Numbers laid bit after bit.
fn packed(module: &Module, numbers: &[Const], size: u64) -> Vec<u8> {
    let (mut bytes, mut position) = (vec![0; size as usize], 0);
    for &number in numbers {
        let bit = |index: usize| match module.const_kind(number) {
            ConstKind::Int(bits) | ConstKind::Float(bits) => bits.unbounded_shr(index as u32) & 1 != 0,
            ConstKind::WideInt(words) => words.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 != 0),
            _ => false,
        };
        for index in 0..module.types.bits(module.const_type(number)) as usize {
            bytes[position / 8] |= u8::from(bit(index)) << (position % 8);
            position += 1;
        }
    }
    bytes
}

/// An address or a number for the assembler to work out. What it cannot is left to fail there, by name.
fn expression(module: &Module, value: Const) -> String {
    let bits = |value| module.types.bits(module.const_type(value));
    let unknown = || quoted_symbol(&module.const_text(value));
    match module.const_kind(value) {
        ConstKind::Global(global) => symbols::name(module, *global),
        ConstKind::Zero | ConstKind::Undef | ConstKind::Poison => "0".to_owned(),
        ConstKind::Expr { op, operands, .. } => {
            let operand = |index: usize| expression(module, operands[index]);
            match op {
                Op::Cast(CastOp::AddrSpaceCast) if *module.const_kind(operands[0]) == ConstKind::Zero => {
                    let space = module.types.address_space(module.const_type(value));
                    (if matches!(space, Some(LOCAL | PRIVATE | REGION)) { "-1" } else { "0" }).to_owned()
                }
                Op::Cast(CastOp::IntToPtr) if let Some(number) = module.as_uint(operands[0].into()) => {
                    number.to_string()
                }
                Op::Cast(CastOp::AddrSpaceCast) if bits(operands[0]) != bits(value) => unknown(),
                Op::Cast(_) => operand(0),
                Op::Binary(BinaryOp::Add) => format!("({}+{})", operand(0), operand(1)),
                Op::Binary(BinaryOp::Sub) => format!("({}-{})", operand(0), operand(1)),
                Op::GetElementPtr { source } => element_offset(module, *source, &operands[1..])
                    .map_or_else(unknown, |bytes| format!("{}{bytes:+}", operand(0))),
                _ => unknown(),
            }
        }
        _ => module.as_int(value.into()).map_or_else(unknown, |number| number.to_string()),
    }
}

fn element_offset(module: &Module, mut ty: wavelens_ir::Type, indices: &[Const]) -> Option<i64> {
    let (types, mut offset) = (&module.types, 0i64);
    for (position, &index) in indices.iter().enumerate() {
        let index = module.as_int(index.into())? as i64;
        let step = if position > 0 && types.fields(ty).is_some() {
            let field = types.field_offset(ty, index as usize) as i64;
            ty = types.member(ty, index as u64)?;
            field
        } else {
            ty = if position > 0 { types.member(ty, 0)? } else { ty };
            index.wrapping_mul(types.alloc_size(ty) as i64)
        };
        offset = offset.wrapping_add(step);
    }
    Some(offset)
}
