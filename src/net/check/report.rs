//! What a check found.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::net::{Stop, Trail};

/// The outcome of a [`Check`](super::Check). A figure that the search did not settle is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The markings that the largest search stored: all that are reachable, if it is `complete`.
    pub states: u64,
    /// The firings that it followed.
    pub edges: u64,
    /// Whether every reachable marking was visited, with no reduction and no early stop.
    pub complete: bool,
    /// The limit that left a question open.
    pub stopped: Option<Stop>,
    /// The most tokens in any one place.
    pub max_tokens_in_place: Option<u32>,
    /// The most tokens in any one marking.
    pub max_tokens_in_marking: Option<u64>,
    /// The most tokens in each place.
    pub bounds: Option<BTreeMap<String, u32>>,
    /// Whether the net has finitely many markings. If not, the trail [`Trail::UNBOUNDED`] pumps.
    pub bounded: Option<bool>,
    /// Whether a marking that enables nothing, and is not final, can be reached.
    pub deadlock: Option<bool>,
    /// How many such markings there are.
    pub dead_markings: Option<u64>,
    /// The transitions that can never fire.
    pub dead_transitions: Option<Vec<String>>,
    /// Whether every transition can always fire again.
    pub live: Option<bool>,
    /// The transitions that some run disables for good.
    pub not_live: Option<Vec<String>>,
    /// The properties, in the order in which they were given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub properties: Vec<PropertyResult>,
    /// The runs that show violations, and the witnesses of properties that ask whether something is possible.
    pub trails: Vec<Trail>,
    /// If asked for, runs that together fire every transition that can fire.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cover: Vec<Trail>,
    #[serde(skip)]
    pub(super) violated: bool,
}

impl Report {
    /// Whether something that was checked is violated: a property or, if none was given, freedom from deadlock and
    /// boundedness; and liveness, if it was asked for.
    pub fn is_violated(&self) -> bool {
        self.violated
    }

    /// The trail of a property, or one of those that [`Trail`]'s constants name.
    pub fn trail(&self, property: &str) -> Option<&Trail> {
        self.trails.iter().find(|trail| trail.property == property)
    }
}

/// A property with its verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PropertyResult {
    /// The id in its file, or the text as it was typed.
    pub id: String,
    /// What the search found.
    pub verdict: Verdict,
}

/// The answer to a property. In JSON it is a boolean, a number, `"unbounded"` or null.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// Proved, or refuted.
    Holds(bool),
    /// The largest value of a sum of tokens.
    Bound(i128),
    /// The sum grows without end.
    Unbounded,
    /// A limit came first.
    Undecided(Stop),
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Holds(truth) => serializer.serialize_bool(truth),
            Self::Bound(bound) => serializer.serialize_i128(bound),
            Self::Unbounded => serializer.serialize_str("unbounded"),
            Self::Undecided(_) => serializer.serialize_none(),
        }
    }
}
