//! The properties of intrinsics. LLVM ignores the attributes declared on one and uses its own, and so do we.

mod memory;
mod table;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use self::memory::{MemoryEffects, ModRef};

/// What is known of an intrinsic's result across the lanes of a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneResult {
    /// Lanes that agree on the operands agree on the result.
    OfOperands,
    /// Each lane may get its own, whatever the operands.
    PerLane,
    /// One for the whole wave, whatever the operands.
    PerWave,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntrinsicInfo {
    pub memory: MemoryEffects,
    pub convergent: bool,
    pub speculatable: bool,
    pub may_not_return: bool,
    pub result: LaneResult,
}

static BY_NAME: LazyLock<FxHashMap<String, IntrinsicInfo>> = LazyLock::new(|| {
    let mut by_name = FxHashMap::default();
    for (prefix, rows) in [("llvm.", table::GENERIC), ("llvm.amdgcn.", table::AMDGCN)] {
        for (info, names) in rows {
            by_name.extend(names.split_whitespace().map(|name| ([prefix, name].concat(), *info)));
        }
    }
    by_name
});

impl IntrinsicInfo {
    /// Looks up a full name, with any type suffixes. `None` means an opaque call.
    pub fn named(name: &str) -> Option<Self> {
        name.strip_prefix("llvm.")?;
        let mut stem = name;
        let mut info = loop {
            match BY_NAME.get(stem) {
                Some(info) => break *info,
                None => stem = stem.rsplit_once('.')?.0,
            }
        };
        if let Some(variant) = name.strip_prefix("llvm.amdgcn.image.sample.") {
            // A sample takes derivatives from the neighbouring lanes, unless it is given them or the level of detail.
            info.convergent = !variant.split('.').any(|part| matches!(part, "d" | "cd" | "l" | "lz"));
            if variant.contains(".nortn") {
                info.memory = MemoryEffects::ANY;
            }
        }
        Some(info)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn info(name: &str) -> IntrinsicInfo {
        IntrinsicInfo::named(name).unwrap()
    }

    #[test]
    fn the_longest_listed_prefix_decides() {
        assert_eq!(info("llvm.amdgcn.raw.buffer.load.v4f32").memory, MemoryEffects::everywhere(ModRef::READ));
        assert_eq!(info("llvm.amdgcn.raw.buffer.load.lds").memory, MemoryEffects::ANY);
        assert_eq!(info("llvm.amdgcn.if.i64").result, LaneResult::PerLane);
        assert_eq!(info("llvm.amdgcn.if.break.i64").result, LaneResult::PerWave);
        assert_eq!(IntrinsicInfo::named("llvm.amdgcn.invented"), None);
    }

    #[test]
    fn only_samples_with_implicit_derivatives_are_convergent() {
        assert!(info("llvm.amdgcn.image.sample.c.b.2d.v4f32.f32.f32").convergent);
        assert!(!info("llvm.amdgcn.image.sample.c.lz.2d.v4f32.f32").convergent);
    }
}
