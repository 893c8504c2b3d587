//! The verdict of the uniformity analysis.

use serde::{Deserialize, Serialize};

/// The widest set of work-items that agree on a value. Ordered from the widest, so the join of two is their `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    #[default]
    Grid,
    Workgroup,
    Wave,
    Divergent,
}

impl Scope {
    pub const ALL: [Scope; 4] = [Self::Grid, Self::Workgroup, Self::Wave, Self::Divergent];

    pub fn name(self) -> &'static str {
        match self {
            Self::Grid => "grid",
            Self::Workgroup => "workgroup",
            Self::Wave => "wave",
            Self::Divergent => "divergent",
        }
    }

    /// The verdict as it stands in a sentence: "wave-uniform", "divergent".
    pub fn adjective(self) -> &'static str {
        match self {
            Self::Grid => "grid-uniform",
            Self::Workgroup => "workgroup-uniform",
            Self::Wave => "wave-uniform",
            Self::Divergent => "divergent",
        }
    }

    /// LLVM's verdict: whether the lanes of one wave can disagree.
    pub fn is_divergent(self) -> bool {
        self == Self::Divergent
    }
}

impl std::fmt::Display for Scope {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
