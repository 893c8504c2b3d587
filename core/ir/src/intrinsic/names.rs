//! From a name to its intrinsic, which happens once for each declaration, and back.

use std::fmt::Write;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Intrinsic, OtherIntrinsic};
use crate::module::Module;
use crate::types::{FloatKind, Type, TypeKind};

static BY_NAME: LazyLock<FxHashMap<String, Intrinsic>> = LazyLock::new(|| {
    let rows = Intrinsic::all().map(|intrinsic| (intrinsic.name().to_owned(), intrinsic));
    let others = OtherIntrinsic::all().map(|(prefix, name, group)| ([prefix, name].concat(), Intrinsic::Other(group)));
    rows.chain(others).collect()
});

impl Intrinsic {
    /// Recognises a full name, with or without its type suffixes. `None` means an opaque call.
    pub fn from_name(name: &str) -> Option<Self> {
        name.strip_prefix("llvm.")?;
        let mut stem = name;
        let mut only_types_follow = true;
        loop {
            match BY_NAME.get(stem) {
                Some(Self::Other(group)) => return Some(Self::Other(group.in_variant(name))),
                // To LLVM, types after the name of an intrinsic that takes none make it another, unknown one.
                Some(&row) if stem.len() == name.len() || only_types_follow && row.is_overloaded() => return Some(row),
                _ => {}
            }
            let suffix;
            (stem, suffix) = stem.rsplit_once('.')?;
            only_types_follow &= is_type_suffix(suffix);
        }
    }
}

/// LLVM takes any suffix. We ask for the look of a type, so that a newer intrinsic is not taken for a shorter one.
fn is_type_suffix(suffix: &str) -> bool {
    let sized =
        |prefix| suffix.strip_prefix(prefix).is_some_and(|rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()));
    ["i", "u", "f", "bf", "p", "v", "a", "nxv", "ppcf"].into_iter().any(sized)
        || matches!(suffix, "half" | "bfloat" | "float" | "double" | "ptr")
        || suffix.starts_with("sl_")
        || suffix.starts_with("s_")
}

impl Module {
    /// An intrinsic's name with a suffix for each overloaded type, as in `llvm.smax.v2i32`.
    pub fn overloaded_name(&self, intrinsic: Intrinsic, overloads: &[Type]) -> String {
        let mut name = String::with_capacity(64) + intrinsic.name();
        for &ty in overloads {
            name.push('.');
            self.mangle(ty, &mut name);
        }
        name
    }

    fn mangle(&self, ty: Type, name: &mut String) {
        // Writing to a string cannot fail.
        let _ = match self.types[ty] {
            TypeKind::Array { element, len } => write!(name, "a{len}").map(|()| self.mangle(element, name)),
            TypeKind::NamedStruct(struct_name) => write!(name, "s_{}s", self.text(struct_name)),
            TypeKind::Struct { ref fields, .. } => {
                name.push_str("sl_");
                fields.iter().for_each(|&field| self.mangle(field, name));
                write!(name, "s")
            }
            TypeKind::Float(FloatKind::PpcFp128) => write!(name, "ppcf128"),
            TypeKind::Int(bits) => write!(name, "i{bits}"),
            TypeKind::Float(FloatKind::BFloat) => write!(name, "bf16"),
            TypeKind::Float(kind) => write!(name, "f{}", kind.bits()),
            TypeKind::Pointer(space) => write!(name, "p{space}"),
            TypeKind::Vector { element, len, scalable } => {
                write!(name, "{}v{len}", if scalable { "nx" } else { "" }).map(|()| self.mangle(element, name))
            }
            _ => Ok(()),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{IntrinsicInfo, LaneResult, MemoryEffects, ModRef};

    fn info(name: &str) -> IntrinsicInfo {
        Intrinsic::from_name(name).unwrap().info()
    }

    #[test]
    fn no_name_is_listed_twice() {
        assert_eq!(BY_NAME.len(), Intrinsic::all().count() + OtherIntrinsic::all().count());
    }

    #[test]
    fn the_longest_listed_prefix_decides() {
        assert_eq!(info("llvm.amdgcn.raw.buffer.load.v4f32").memory, MemoryEffects::everywhere(ModRef::READ));
        assert_eq!(info("llvm.amdgcn.raw.buffer.load.lds").memory, MemoryEffects::ANY);
        assert_eq!(info("llvm.amdgcn.if.i64").result, LaneResult::PerLane);
        assert_eq!(info("llvm.amdgcn.if.break.i64").result, LaneResult::PerWave);
        assert_eq!(Intrinsic::from_name("llvm.amdgcn.invented"), None);
    }

    #[test]
    fn a_row_is_not_taken_for_a_longer_name() {
        assert_eq!(Intrinsic::from_name("llvm.amdgcn.rcp.invented.f32"), None);
        assert_eq!(Intrinsic::from_name("llvm.amdgcn.mbcnt.lo.i32"), None);
        assert!(matches!(Intrinsic::from_name("llvm.amdgcn.cvt.pk.fp8.f32.e5m3"), Some(Intrinsic::Other(_))));
    }

    #[test]
    fn only_samples_with_implicit_derivatives_are_convergent() {
        assert!(info("llvm.amdgcn.image.sample.c.b.2d.v4f32.f32.f32").convergent);
        assert!(!info("llvm.amdgcn.image.sample.c.lz.2d.v4f32.f32").convergent);
    }

    #[test]
    fn a_sample_that_returns_nothing_is_kept() {
        for (name, convergent) in [("2d.nortn.f32", true), ("lz.2d.nortn.f32", false)] {
            let info = info(&format!("llvm.amdgcn.image.sample.{name}"));
            assert_eq!((info.memory, info.convergent), (MemoryEffects::ANY, convergent));
        }
    }
}
