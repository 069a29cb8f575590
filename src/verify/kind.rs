//! The kinds of finding, and what each means.

use std::fmt;
use std::str::FromStr;

use crate::diag::nearest;

/// What a finding says of its rules. `verete explain` defines each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// A rule can never match.
    Unsatisfiable,
    /// Rules contradict each other, and nothing says which prevails.
    Conflict,
    /// Two rules say the same.
    Duplicate,
    /// A rule adds nothing.
    Redundant,
    /// Whenever one rule applies, a more general one does too.
    Subsumption,
    /// Two rules apply to the same fact.
    Overlap,
    /// Rules that outrank a rule always win over it.
    Shadowed,
    /// The rules that set a field leave a case out.
    Gap,
    /// Rules can trigger each other in a circle.
    Cycle,
    /// The other rules never bring about what a rule needs.
    Unreachable,
    /// A chain of other rules already does what a rule does.
    ChainRedundant,
    /// A rule breaks one of the user's own [house rules](crate::house).
    Policy,
}

impl Kind {
    /// Every kind, in the order in which reports list them.
    pub const ALL: &[Self] = &[
        Self::Unsatisfiable,
        Self::Conflict,
        Self::Duplicate,
        Self::Redundant,
        Self::Subsumption,
        Self::Overlap,
        Self::Shadowed,
        Self::Gap,
        Self::Cycle,
        Self::Unreachable,
        Self::ChainRedundant,
        Self::Policy,
    ];

    /// The name in reports, in `@allow` and on the command line.
    pub fn name(self) -> &'static str {
        self.texts().0
    }

    /// The meaning in one sentence.
    pub fn summary(self) -> &'static str {
        self.texts().1
    }

    fn texts(self) -> (&'static str, &'static str) {
        match self {
            Self::Unsatisfiable => ("unsatisfiable", "A rule can never match."),
            Self::Conflict => ("conflict", "Rules contradict each other, and nothing says which prevails."),
            Self::Duplicate => ("duplicate", "Two rules say the same."),
            Self::Redundant => ("redundant", "A rule adds nothing."),
            Self::Subsumption => ("subsumption", "Whenever one rule applies, a more general one does too."),
            Self::Overlap => ("overlap", "Two rules apply to the same fact."),
            Self::Shadowed => ("shadowed", "Rules that outrank a rule always win over it."),
            Self::Gap => ("gap", "The rules that set a field leave a case out."),
            Self::Cycle => ("cycle", "Rules can trigger each other in a circle."),
            Self::Unreachable => ("unreachable", "The other rules never bring about what a rule needs."),
            Self::ChainRedundant => ("chain-redundant", "A chain of other rules already does what a rule does."),
            Self::Policy => ("policy", "A rule breaks a house rule."),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name is not that of a [`Kind`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{}` is not a kind of finding; {}", .0.escape_debug(), advice(.0))]
pub struct UnknownKind(String);

fn advice(name: &str) -> String {
    let names = || Kind::ALL.iter().map(|kind| kind.name());
    match nearest(name, names()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the kinds are {}", names().collect::<Vec<_>>().join(", ")),
    }
}

/// Ignores case, and takes `_` for `-`.
impl FromStr for Kind {
    type Err = UnknownKind;

    fn from_str(name: &str) -> Result<Self, UnknownKind> {
        let spelt = name.to_ascii_lowercase().replace('_', "-");
        Self::ALL.iter().copied().find(|kind| kind.name() == spelt).ok_or_else(|| UnknownKind(name.into()))
    }
}
