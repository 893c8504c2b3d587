//! How a value of any type is cut into rows: one for each scalar in it, and one more for each further 64 bits.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use wavelens_ir::{Type, TypeKind, Types};

/// The most rows that one value may have.
const MAX_ROWS: usize = 1 << 14;

/// Where a row lies in the value's image in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    /// In bits.
    pub offset: u64,
    pub bits: u32,
}

#[derive(Default)]
pub struct Shapes(FxHashMap<Type, Rc<[Part]>>);

impl Shapes {
    pub fn parts(&mut self, types: &Types, ty: Type) -> Result<Rc<[Part]>, String> {
        if let Some(parts) = self.0.get(&ty) {
            return Ok(parts.clone());
        }
        let too_large = || format!("a value with more than {MAX_ROWS} members");
        let mut parts = Vec::new();
        match types[ty] {
            TypeKind::Void | TypeKind::Label | TypeKind::Metadata => {}
            TypeKind::Token => parts.push(Part { offset: 0, bits: 64 }),
            TypeKind::Vector { scalable: true, .. } => return Err("a scalable vector".into()),
            TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Pointer(_) => {
                let bits = types.bits(ty);
                parts.extend((0..bits).step_by(64).map(|offset| Part { offset, bits: (bits - offset).min(64) as u32 }));
            }
            _ => {
                let count = types.member_count(ty).ok_or("a value of an opaque type")?;
                if count > MAX_ROWS as u64 {
                    return Err(too_large());
                }
                for (member, start) in members(types, ty) {
                    let inner = self.parts(types, member)?;
                    parts.extend(inner.iter().map(|part| Part { offset: start + part.offset, ..*part }));
                    if parts.len() > MAX_ROWS {
                        break;
                    }
                }
            }
        }
        if parts.len() > MAX_ROWS {
            return Err(too_large());
        }
        Ok(self.0.entry(ty).or_insert(parts.into()).clone())
    }

    pub fn rows(&mut self, types: &Types, ty: Type) -> Result<u32, String> {
        Ok(self.parts(types, ty)?.len() as u32)
    }

    /// The first row of the member that a path of indices names.
    pub fn member_row(&mut self, types: &Types, mut ty: Type, path: &[u32]) -> Result<u32, String> {
        let mut row = 0;
        for &index in path {
            let member = types.member(ty, index.into()).ok_or("an index that names no member")?;
            row += match types.fields(ty) {
                Some((fields, _)) => fields[..index as usize].iter().map(|&field| self.rows(types, field)).sum(),
                None => self.rows(types, member).map(|rows| rows * index),
            }?;
            ty = member;
        }
        Ok(row)
    }
}

/// The members of a vector, array or struct, each with its offset in bits.
pub fn members(types: &Types, ty: Type) -> impl Iterator<Item = (Type, u64)> {
    (0..types.member_count(ty).unwrap_or(0)).map_while(move |index| {
        let member = types.member(ty, index)?;
        let offset = match types[ty] {
            TypeKind::Vector { .. } => types.bits(member) * index,
            TypeKind::Array { .. } => types.alloc_size(member).saturating_mul(8 * index),
            _ => types.field_offset(ty, index as usize).saturating_mul(8),
        };
        Some((member, offset))
    })
}
