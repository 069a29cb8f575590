//! Why a fact is there, and why it is as it is.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::listed;
use crate::network::Network;
use crate::runtime::{Engine, History};
use crate::value::{FactKey, Record, Value, sketch_fact};

/// How a fact came to be, from [`Session::explain`](crate::Session::explain).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The fact as it is now.
    pub fact: Record,
    /// Its insertion and its changes, those of the facts that their rules had matched, and so on. The oldest is first.
    pub steps: Vec<Step>,
    /// Whether the steps go back to the application in every case. They do not if recording began later, or if more
    /// than 100,000 changes have been made since.
    pub complete: bool,
    /// The matches that it rests on, if it is a logical fact. There is none if the last has just died, and the
    /// agenda has yet to reach its rule.
    pub support: Vec<Match>,
}

/// One change to one fact.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Step {
    /// The firing that made it, unless the application did.
    pub by: Option<Match>,
    /// What was done.
    pub action: Action,
    /// The fact, just afterwards.
    pub fact: Record,
    /// Whether that is the fact that is being explained, and not one that led to it.
    pub direct: bool,
}

/// What was done to a fact.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case", tag = "kind", content = "fields")]
#[non_exhaustive]
pub enum Action {
    /// It was inserted.
    Inserted,
    /// These fields were modified.
    Modified(Vec<String>),
}

/// A rule, and facts that it matched.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Match {
    /// The rule's name.
    pub rule: String,
    /// Where the rule is, as `file:line:column`.
    pub place: String,
    /// The facts of its patterns, outside `not`, `exists` and `accumulate`.
    pub facts: Vec<Record>,
}

impl Match {
    fn new(network: &Network, rule: usize, facts: Vec<Record>) -> Self {
        let rule = &network.program.rules[rule];
        Self { rule: rule.name.clone(), place: network.sources.locate(rule.span), facts }
    }
}

impl Explanation {
    pub(crate) fn new(engine: &Engine, key: FactKey, fact: Value) -> Self {
        let (network, heap) = (&*engine.network, &engine.state.machine.heap);
        let (steps, complete) = engine.history().map(|history| trace(network, history, key)).unwrap_or_default();
        let support = engine.support(key).into_iter().map(|(rule, facts)| {
            Match::new(network, rule, facts.into_iter().map(|fact| sketch_fact(heap, fact)).collect())
        });
        Self { fact: sketch_fact(heap, fact), steps, complete, support: support.collect() }
    }
}

/// The steps that led to a fact, and whether none is missing.
fn trace(network: &Network, history: &History, key: FactKey) -> (Vec<Step>, bool) {
    let (mut reached, mut wanted, mut complete) = (BTreeSet::new(), vec![history.latest(key)], true);
    while let Some(serial) = wanted.pop() {
        let Some((serial, change)) = serial.and_then(|serial| Some((serial, history.change(serial)?))) else {
            complete = false;
            continue;
        };
        if reached.insert(serial) {
            wanted.extend(change.fields.is_some().then_some(change.previous));
            wanted.extend(change.cause.iter().flat_map(|cause| &cause.matched).map(|&(_, serial)| serial));
        }
    }
    let steps = reached.into_iter().filter_map(|serial| history.change(serial)).map(|change| Step {
        by: change
            .cause
            .as_ref()
            .map(|cause| Match::new(network, cause.rule, cause.matched.iter().map(|(fact, _)| fact.clone()).collect())),
        action: change.fields.clone().map_or(Action::Inserted, Action::Modified),
        fact: change.after.clone(),
        direct: change.key == key,
    });
    (steps.collect(), complete)
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Of a longer story, the start and the end are told.
        const MOST_STEPS: usize = 40;
        write!(f, "{} is here because", self.fact)?;
        if !self.complete {
            write!(f, "\n  of steps that are not on record{}", if self.steps.is_empty() { "" } else { ", and" })?;
        }
        let skipped = MOST_STEPS / 2..self.steps.len().saturating_sub(MOST_STEPS / 2);
        for (index, step) in self.steps.iter().enumerate() {
            if !skipped.contains(&index) {
                write!(f, "\n  {}. {step}", index + 1)?;
            } else if index == skipped.start {
                write!(f, "\n  ... {} more", skipped.len())?;
            }
        }
        self.support.iter().take(MOST_STEPS).try_for_each(|support| write!(f, "\n  it stays while {support}"))?;
        match self.support.len().saturating_sub(MOST_STEPS) {
            0 => Ok(()),
            more => write!(f, "\n  ... {more} more"),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.by {
            Some(by) if by.facts.is_empty() => write!(f, "{:?} ({}) ", by.rule, by.place)?,
            Some(by) => write!(f, "{:?} ({}) matched {}\n     and ", by.rule, by.place, listed(&by.facts))?,
            None => f.write_str("the application ")?,
        }
        match &self.action {
            Action::Inserted => write!(f, "inserted {}", self.fact),
            Action::Modified(fields) if fields.is_empty() => write!(f, "modified {}", self.fact),
            Action::Modified(fields) => write!(f, "modified {}, giving {}", listed(fields), self.fact),
        }
    }
}

impl fmt::Display for Match {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} ({}) matches", self.rule, self.place)?;
        if self.facts.is_empty() { Ok(()) } else { write!(f, " {}", listed(&self.facts)) }
    }
}
