//! Sizes, alignments and offsets in the amdgcn data layout, which LLVM imposes on every module for that triple.

use crate::types::{Type, TypeKind, Types};

pub mod address_space {
    pub const FLAT: u32 = 0;
    pub const GLOBAL: u32 = 1;
    pub const REGION: u32 = 2;
    pub const LOCAL: u32 = 3;
    pub const CONSTANT: u32 = 4;
    pub const PRIVATE: u32 = 5;
    pub const CONSTANT_32BIT: u32 = 6;
    pub const BUFFER_FAT_POINTER: u32 = 7;
    pub const BUFFER_RESOURCE: u32 = 8;
    pub const BUFFER_STRIDED_POINTER: u32 = 9;

    pub fn pointer_bits(space: u32) -> u32 {
        match space {
            REGION | LOCAL | PRIVATE | CONSTANT_32BIT => 32,
            BUFFER_FAT_POINTER => 160,
            BUFFER_RESOURCE => 128,
            BUFFER_STRIDED_POINTER => 192,
            _ => 64,
        }
    }
}

/// The size of `target("amdgcn.named.barrier", 0)`, the only target type that amdgcn has.
const TARGET_TYPE_BITS: u64 = 128;

/// What is known about an aggregate without walking it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Measure {
    pub(crate) bits: u64,
    pub(crate) alignment: u64,
    pub(crate) is_sized: bool,
    pub(crate) depth: u32,
    /// Its members at every level, with each array's element counted once.
    pub(crate) members: u64,
    /// Its members at every level, with every element counted.
    pub(crate) elements: u64,
}

impl Types {
    /// Whether values of the type can be held in memory.
    pub fn is_sized(&self, ty: Type) -> bool {
        match self[ty] {
            TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_) | TypeKind::Vector { .. } => true,
            TypeKind::Target { .. } => true,
            _ if let Some(measure) = self.measures[ty] => measure.is_sized,
            TypeKind::Array { element, .. } => self.is_sized(element),
            _ => self.fields(ty).is_some_and(|(fields, _)| fields.iter().all(|&field| self.is_sized(field))),
        }
    }

    /// The bits that a value occupies, without tail padding for scalars and vectors. Zero for an unsized type.
    pub fn bits(&self, ty: Type) -> u64 {
        match self[ty] {
            TypeKind::Int(bits) => bits.into(),
            TypeKind::Float(kind) => kind.bits().into(),
            TypeKind::Pointer(space) => address_space::pointer_bits(space).into(),
            TypeKind::Vector { element, len, .. } => self.bits(element).saturating_mul(len.into()),
            TypeKind::Target { .. } => TARGET_TYPE_BITS,
            _ if let Some(measure) = self.measures[ty] => measure.bits,
            TypeKind::Array { element, len } => self.alloc_size(element).saturating_mul(len).saturating_mul(8),
            _ => self.fields(ty).map_or(0, |(fields, _)| self.field_offset(ty, fields.len()).saturating_mul(8)),
        }
    }

    /// The bytes that a store writes.
    pub fn store_size(&self, ty: Type) -> u64 {
        self.bits(ty).div_ceil(8)
    }

    /// The distance in bytes between neighbours in an array.
    pub fn alloc_size(&self, ty: Type) -> u64 {
        round_up(self.store_size(ty), self.alignment(ty))
    }

    /// The ABI alignment in bytes.
    pub fn alignment(&self, ty: Type) -> u64 {
        match self[ty] {
            TypeKind::Int(_) => self.store_size(ty).next_power_of_two().min(8),
            TypeKind::Float(_) | TypeKind::Pointer(_) | TypeKind::Vector { .. } | TypeKind::Target { .. } => {
                self.store_size(ty).checked_next_power_of_two().unwrap_or(1)
            }
            _ if let Some(measure) = self.measures[ty] => measure.alignment,
            TypeKind::Array { element, .. } => self.alignment(element),
            _ => match self.fields(ty) {
                Some((fields, false)) => fields.iter().map(|&field| self.alignment(field)).max().unwrap_or(1),
                _ => 1,
            },
        }
    }

    /// The byte offset of a struct's field; one past the last field gives the struct's size.
    pub fn field_offset(&self, ty: Type, index: usize) -> u64 {
        let Some((fields, packed)) = self.fields(ty) else { return 0 };
        let align = |field: Type| if packed { 1 } else { self.alignment(field) };
        let end = fields
            .iter()
            .take(index)
            .fold(0, |offset, &field| round_up(offset, align(field)).saturating_add(self.alloc_size(field)));
        round_up(end, align(fields.get(index).copied().unwrap_or(ty)))
    }
}

fn round_up(size: u64, alignment: u64) -> u64 {
    size.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}
