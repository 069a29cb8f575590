//! Puts a net together and checks that it is one. Every reader goes through it.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::model::{ArcKind, Link, Marking, Net, Place, Transition};
use crate::diag::{Diagnostic, Span};

/// A transition's rule has a pattern for each place, an exported one has one more, and the engine takes a thousand.
const MOST_LINKS: usize = 999;

/// Builds a [`Net`]. Places, transitions and arcs may come in any order; parallel arcs add up.
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    pub(super) id: String,
    pub(super) places: Vec<(Place, Span)>,
    pub(super) transitions: Vec<(Transition, Span)>,
    pub(super) ends: Vec<Marking>,
    arcs: Vec<Arc>,
    capacities: Vec<(String, u32)>,
}

#[derive(Clone, Debug)]
struct Arc {
    kind: ArcKind,
    place: String,
    transition: String,
    weight: u32,
    span: Span,
}

/// Why the parts given to a [`Builder`] are not a net.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BuildError(String);

impl Builder {
    pub(super) fn new(id: String) -> Self {
        let (places, transitions, ends, arcs, capacities) = Default::default();
        Self { id, places, transitions, ends, arcs, capacities }
    }

    /// Adds a place with its initial tokens.
    pub fn place(mut self, id: impl Into<String>, initial: u32) -> Self {
        self.places.push((Place { id: id.into(), name: None, initial, capacity: None }, Span::default()));
        self
    }

    /// Limits the tokens that a firing may leave in a place. Zero is no limit.
    pub fn capacity(mut self, place: impl Into<String>, capacity: u32) -> Self {
        self.capacities.push((place.into(), capacity));
        self
    }

    /// Adds a transition that takes a token from each input and gives one to each output.
    pub fn transition(mut self, id: impl Into<String>, inputs: &[&str], outputs: &[&str]) -> Self {
        let id = id.into();
        for (kind, places) in [(ArcKind::Input, inputs), (ArcKind::Output, outputs)] {
            for place in places {
                self.add_arc(kind, place, &id, 1, Span::default());
            }
        }
        self.add_transition(id, None, Span::default());
        self
    }

    /// Adds an arc of any kind and weight.
    pub fn arc(mut self, kind: ArcKind, place: &str, transition: &str, weight: u32) -> Self {
        self.add_arc(kind, place, transition, weight, Span::default());
        self
    }

    /// Gives the transition added last a [name](Transition::name) beside its id. Trails show it.
    pub fn named(mut self, name: impl Into<String>) -> Self {
        if let Some((transition, _)) = self.transitions.last_mut() {
            transition.name = Some(name.into());
        }
        self
    }

    /// The net.
    ///
    /// # Errors
    /// If an id is used twice or is unknown, a place starts above its capacity, or a transition has arcs at more than
    /// 999 places.
    pub fn build(self) -> Result<Net, BuildError> {
        self.finish().map_err(|problem| BuildError(problem.message))
    }

    pub(super) fn add_transition(&mut self, id: String, name: Option<String>, span: Span) {
        self.transitions.push((Transition { id, name, links: Vec::new() }, span));
    }

    pub(super) fn add_arc(&mut self, kind: ArcKind, place: &str, transition: &str, weight: u32, span: Span) {
        self.arcs.push(Arc { kind, place: place.to_owned(), transition: transition.to_owned(), weight, span });
    }

    pub(super) fn finish(mut self) -> Result<Net, Box<Diagnostic>> {
        let place_index = index("place", self.places.iter().map(|(place, span)| (&place.id, *span)))?;
        let transition_index = index("transition", self.transitions.iter().map(|(it, span)| (&it.id, *span)))?;
        for (place, capacity) in &self.capacities {
            let place = find("place", &place_index, place, Span::default())?;
            self.places[place].0.capacity = Some(*capacity).filter(|&capacity| capacity > 0);
        }
        let mut links = BTreeMap::new();
        for arc in &self.arcs {
            let place = find("place", &place_index, &arc.place, arc.span)?;
            let transition = find("transition", &transition_index, &arc.transition, arc.span)?;
            arc.add_to(links.entry((transition, place)).or_insert(Link { place, ..Link::default() }))?;
        }
        for ((transition, _), link) in links.into_iter().filter(|(_, link)| link.arcs().next().is_some()) {
            self.transitions[transition].0.links.push(link);
        }
        for (place, span) in &mut self.places {
            place.name.take_if(|name| *name == place.id);
            if let Some(capacity) = place.capacity.filter(|&capacity| place.initial > capacity) {
                let message = format!(
                    "place `{}` starts with {} tokens, but its capacity is {capacity}",
                    place.id, place.initial
                );
                return Err(Diagnostic::error("over-capacity", *span, message).into());
            }
        }
        for (transition, span) in &mut self.transitions {
            transition.name.take_if(|name| *name == transition.id);
            if transition.links.len() > MOST_LINKS {
                let message = format!("transition `{}` has arcs at more than {MOST_LINKS} places", transition.id);
                return Err(Diagnostic::error("too-large", *span, message).into());
            }
        }
        let places = self.places.into_iter().map(|(place, _)| place).collect();
        let transitions = self.transitions.into_iter().map(|(transition, _)| transition).collect();
        Ok(Net { id: self.id, places, transitions, place_index, transition_index, ends: self.ends })
    }
}

impl Arc {
    fn add_to(&self, link: &mut Link) -> Result<(), Box<Diagnostic>> {
        let sum = |weight: u32| {
            weight.checked_add(self.weight).ok_or_else(|| {
                let message = format!("the arcs of `{}` at `{}` weigh over {}", self.transition, self.place, u32::MAX);
                Box::new(Diagnostic::error("bad-number", self.span, message))
            })
        };
        match self.kind {
            ArcKind::Input => link.take = sum(link.take)?,
            ArcKind::Output => link.give = sum(link.give)?,
            ArcKind::Test => link.test = link.test.max(self.weight),
            ArcKind::Inhibitor => link.inhibit = Some(link.inhibit.map_or(self.weight, |it| it.min(self.weight))),
        }
        Ok(())
    }
}

fn index<'a>(
    noun: &str,
    ids: impl Iterator<Item = (&'a String, Span)>,
) -> Result<HashMap<String, usize>, Box<Diagnostic>> {
    let mut index = HashMap::default();
    for (position, (id, span)) in ids.enumerate() {
        if id.is_empty() {
            return Err(Diagnostic::error("missing-id", span, format!("a {noun} has an empty id")).into());
        }
        if index.insert(id.clone(), position).is_some() {
            return Err(Diagnostic::error("duplicate-id", span, format!("two {noun}s have the id `{id}`")).into());
        }
    }
    Ok(index)
}

fn find(noun: &str, index: &HashMap<String, usize>, id: &str, span: Span) -> Result<usize, Box<Diagnostic>> {
    let unknown = || Box::new(Diagnostic::error("dangling-arc", span, format!("no {noun} has the id `{id}`")));
    index.get(id).copied().ok_or_else(unknown)
}
