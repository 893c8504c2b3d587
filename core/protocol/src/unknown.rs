//! The error for a name that no registry holds.

use std::fmt;

/// An unknown flag, pass, processor, feature or the like, with the nearest name that exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownName {
    pub kind: String,
    pub name: String,
    pub nearest: Option<String>,
}

impl UnknownName {
    pub fn new<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> UnknownName {
        // Nobody mistypes a name by this much, and the distance is quadratic.
        let typed: String = name.chars().take(100).collect();
        let nearest = known.into_iter().min_by_key(|known| {
            let related = known.contains(&typed) || typed.contains(known);
            let distance = strsim::osa_distance(&typed, known);
            (distance > 2 && !related, distance)
        });
        UnknownName { kind: kind.to_owned(), name: typed, nearest: nearest.map(str::to_owned) }
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown {} '{}'", self.kind, self.name)?;
        self.nearest.as_ref().map_or(Ok(()), |nearest| write!(f, "; did you mean '{nearest}'?"))
    }
}

impl std::error::Error for UnknownName {}
