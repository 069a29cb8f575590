//! Places, transitions and markings, with the firing rule as a range of tokens on each place.
//!
//! A [`Net`] is valid by construction and never changes. It knows nothing of files or of the rule engine.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use foldhash::HashMap;

use super::Builder;

/// The end of a range of tokens that nothing limits.
pub(super) const UNLIMITED: u64 = u64::MAX;

/// A place/transition net with weights, capacities, test arcs and inhibitor arcs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Net {
    pub(super) id: String,
    pub(super) places: Vec<Place>,
    pub(super) transitions: Vec<Transition>,
    pub(super) place_index: HashMap<String, usize>,
    pub(super) transition_index: HashMap<String, usize>,
    /// The markings that the net's file calls final.
    pub(super) ends: Vec<Marking>,
}

/// Where tokens lie.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// Unique among the places.
    pub id: String,
    /// What the author calls it, if that is not its id.
    pub name: Option<String>,
    /// The tokens at the start.
    pub initial: u32,
    /// The most tokens that a firing may leave here.
    pub capacity: Option<u32>,
}

/// What moves tokens.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Transition {
    /// Unique among the transitions.
    pub id: String,
    /// What the author calls it, if that is not its id.
    pub name: Option<String>,
    /// In the order of the places.
    pub(super) links: Vec<Link>,
}

/// All the arcs between one transition and one place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Link {
    pub place: usize,
    pub take: u32,
    pub give: u32,
    pub test: u32,
    pub inhibit: Option<u32>,
}

/// How an arc joins a place and a transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ArcKind {
    /// The transition takes the weight from the place.
    Input,
    /// The transition adds the weight to the place.
    Output,
    /// The transition needs the weight in the place, and takes none.
    Test,
    /// The transition needs fewer tokens than the weight in the place.
    Inhibitor,
}

impl Link {
    pub fn change(&self) -> i64 {
        i64::from(self.give) - i64::from(self.take)
    }

    /// The arcs that the link stands for, with their weights.
    pub fn arcs(&self) -> impl Iterator<Item = (ArcKind, u32)> + use<> {
        [(ArcKind::Input, self.take), (ArcKind::Test, self.test), (ArcKind::Output, self.give)]
            .into_iter()
            .filter(|&(_, weight)| weight > 0)
            .chain(self.inhibit.map(|weight| (ArcKind::Inhibitor, weight)))
    }
}

impl Net {
    /// Starts a net.
    pub fn builder(id: impl Into<String>) -> Builder {
        Builder::new(id.into())
    }

    /// The net's own id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The places, in the order of their declaration.
    pub fn places(&self) -> &[Place] {
        &self.places
    }

    /// The transitions, in the order of their declaration.
    pub fn transitions(&self) -> &[Transition] {
        &self.transitions
    }

    /// The transition with this id.
    pub fn transition(&self, id: &str) -> Option<&Transition> {
        self.transition_index.get(id).map(|&index| &self.transitions[index])
    }

    /// The markings in which the net is meant to stop: those that its file declares or, for a workflow net, one token
    /// in the sink. They count as deadlocks unless they are given to [`Check::final_marking`](super::Check).
    pub fn intended_ends(&self) -> Vec<Marking> {
        if !self.ends.is_empty() {
            return self.ends.clone();
        }
        let (mut fed, mut drained) = (vec![false; self.places.len()], vec![false; self.places.len()]);
        for link in self.transitions.iter().flat_map(|transition| &transition.links) {
            fed[link.place] |= link.give > 0;
            drained[link.place] |= link.take > 0;
        }
        let lacking = |arcs: &[bool]| (0..arcs.len()).filter(|&place| !arcs[place]).collect::<Vec<_>>();
        match (&lacking(&fed)[..], &lacking(&drained)[..]) {
            ([source], [sink]) if source != sink => vec![Marking::from_iter([(self.places[*sink].id.as_str(), 1)])],
            _ => Vec::new(),
        }
    }

    /// The firing rule: the tokens that the link's place may hold for its transition to be enabled.
    ///
    /// A capacity limits the marking after the firing, so it binds only a transition that adds tokens.
    pub(super) fn allowed(&self, link: &Link) -> Range<u64> {
        let capacity = self.places[link.place].capacity.filter(|_| link.change() > 0);
        let room =
            capacity.map_or(UNLIMITED, |most| (u64::from(most) + 1).saturating_sub(link.change().unsigned_abs()));
        u64::from(link.take.max(link.test))..room.min(link.inhibit.map_or(UNLIMITED, u64::from))
    }

    pub(super) fn initial_tokens(&self) -> Vec<u32> {
        self.places.iter().map(|place| place.initial).collect()
    }

    pub(super) fn marking(&self, tokens: &[u32]) -> Marking {
        self.places.iter().zip(tokens).map(|(place, &count)| (place.id.as_str(), count)).collect()
    }

    pub(super) fn transition_ids(&self, indices: impl IntoIterator<Item = usize>) -> Vec<String> {
        indices.into_iter().map(|index| self.transitions[index].id.clone()).collect()
    }
}

/// The tokens in each place that has any. It prints as `A1, buffer=3`.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub struct Marking(BTreeMap<String, u32>);

impl Marking {
    /// The tokens in a place.
    pub fn tokens(&self, place: &str) -> u32 {
        self.0.get(place).copied().unwrap_or(0)
    }

    /// The marked places with their tokens, in the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u32)> {
        self.0.iter().map(|(place, &tokens)| (place.as_str(), tokens))
    }
}

impl<'a> FromIterator<(&'a str, u32)> for Marking {
    fn from_iter<I: IntoIterator<Item = (&'a str, u32)>>(places: I) -> Self {
        let marked = places.into_iter().filter(|&(_, tokens)| tokens > 0);
        Self(marked.map(|(place, tokens)| (place.to_owned(), tokens)).collect())
    }
}

impl fmt::Display for Marking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("(empty)");
        }
        for (index, (place, tokens)) in self.iter().enumerate() {
            write!(f, "{}{}", if index == 0 { "" } else { ", " }, Quoted(place))?;
            if tokens != 1 {
                write!(f, "={tokens}")?;
            }
        }
        Ok(())
    }
}

/// Prints an id as a formula would spell it: bare if it is a word, and otherwise in double quotes with escapes.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let starts_as_word = self.0.starts_with(|c: char| c.is_alphabetic() || c == '_');
        if starts_as_word && self.0.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '.') {
            f.pad(self.0)
        } else {
            f.pad(&format!("{:?}", self.0))
        }
    }
}
