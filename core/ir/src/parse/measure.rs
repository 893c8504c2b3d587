//! Checks that every aggregate type is defined, finite and within the limits, and records its layout.

use cranelift_entity::SecondaryMap;

use super::Parser;
use crate::layout::Measure;
use crate::limits;
use crate::types::{Type, TypeKind, Types};

fn members_of(types: &Types, ty: Type) -> &[Type] {
    match &types[ty] {
        TypeKind::Array { element, .. } => std::slice::from_ref(element),
        _ => types.fields(ty).map_or(&[], |(fields, _)| fields),
    }
}

/// The members must have been measured already.
fn measure(types: &Types, ty: Type) -> Measure {
    let (mut depth, mut members, mut elements) = (0, 0u64, 0u64);
    for &member in members_of(types, ty) {
        let inner = types.measures[member];
        depth = depth.max(inner.map_or(0, |inner| inner.depth));
        members = members.saturating_add(inner.map_or(0, |inner| inner.members)).saturating_add(1);
        elements = elements.saturating_add(inner.map_or(0, |inner| inner.elements)).saturating_add(1);
    }
    if let TypeKind::Array { len, .. } = types[ty] {
        elements = elements.saturating_mul(len);
    }
    let (bits, alignment, is_sized) = (types.bits(ty), types.alignment(ty), types.is_sized(ty));
    Measure { bits, alignment, is_sized, depth: depth + 1, members, elements }
}

fn excess(measure: Measure) -> Option<String> {
    if measure.depth > limits::NESTING {
        Some(format!("this type is nested deeper than the limit of {}", limits::NESTING))
    } else if measure.members > limits::TYPE_MEMBERS {
        Some(format!("this type has more than the limit of {} members", limits::TYPE_MEMBERS))
    } else if measure.bits / 8 > limits::TYPE_BYTES {
        Some(format!("this type is larger than the limit of {} TiB", limits::TYPE_BYTES >> 40))
    } else {
        None
    }
}

impl Parser<'_> {
    pub(super) fn measure_types(&mut self) {
        let types = &self.module.types;
        let mut work: Vec<(Type, bool)> =
            types.all().filter(|&ty| types.is_aggregate(ty)).map(|ty| (ty, false)).collect();
        let mut is_open: SecondaryMap<Type, bool> = SecondaryMap::new();
        while let Some((ty, members_done)) = work.pop() {
            let types = &mut self.module.types;
            let fault = if members_done {
                let measure = measure(types, ty);
                types.measures[ty] = Some(measure);
                excess(measure)
            } else if types.measures[ty].is_some() || !types.is_aggregate(ty) {
                None
            } else if std::mem::replace(&mut is_open[ty], true) {
                Some("this type contains itself".to_owned())
            } else {
                work.push((ty, true));
                work.extend(members_of(types, ty).iter().map(|&member| (member, false)));
                // What a typed pointer points to has no span, and need not be defined.
                let is_undefined = matches!(types[ty], TypeKind::NamedStruct(_)) && !types.named.contains_key(&ty);
                (is_undefined && self.type_spans[ty].is_some())
                    .then(|| format!("the type {} is never defined", self.module.type_text(ty)))
            };
            if let Some(message) = fault {
                return self.error(self.type_spans[ty].unwrap_or_default(), message);
            }
        }
    }
}
