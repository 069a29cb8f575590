//! Why a rule does not fire, as data and as text.

use std::fmt;

use serde::Serialize;

use super::listed;
use super::obstacles::obstacles;
use crate::runtime::{Engine, RunError};
use crate::value::{Data, Record};

/// Why a rule is not firing on the facts as they are now, from [`Session::why_not`](crate::Session::why_not).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WhyNot {
    /// The rule's name.
    pub rule: String,
    /// How often it has fired since recording began, if provenance is being recorded.
    pub firings: Option<u64>,
    /// What keeps it from firing.
    pub reason: Reason,
}

/// What keeps a rule from firing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case", tag = "kind", content = "detail")]
#[non_exhaustive]
pub enum Reason {
    /// It is marked `enabled false`.
    Disabled,
    /// Its conditions do not hold. There is an obstacle for each way through its `or`s, up to 16.
    NoMatch(Vec<Obstacle>),
    /// Its conditions hold, but its agenda group, of this name, does not have the focus.
    OutOfFocus(String),
    /// Its conditions hold, and it has a match waiting, or has yet to look at the latest changes.
    Waiting,
    /// Its conditions hold, but no match is waiting. Each has fired, or was dropped by one of these attributes of the
    /// rule, or rests on a change that the rule was not told of.
    Spent(Vec<String>),
}

/// The first condition that nothing gets through.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Obstacle {
    /// The condition as it is written, on one line.
    pub condition: String,
    /// Where it is, as `file:line:column`.
    pub place: String,
    /// Its line, from 1.
    pub line: usize,
    /// How it fails.
    pub kind: ObstacleKind,
    /// How many matches the conditions before it have, if there are any such conditions.
    pub partial_matches: usize,
    /// Up to three cases. Those that fail the fewest tests, by the least, come first.
    pub nearest: Vec<NearMiss>,
}

/// How a condition fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ObstacleKind {
    /// Nothing fits the pattern. If there is no near miss, nothing has its type.
    NothingFits,
    /// What a `not` forbids is there, a `forall` has an exception, or a `break` takes every match.
    Blocked,
    /// A test is false.
    False,
    /// A group, an `accumulate` or a query has no result.
    NoResult,
}

/// One case in which a condition fails.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NearMiss {
    /// The fact that nearly fits, or those that block.
    pub facts: Vec<Record>,
    /// What the conditions before had matched.
    pub after: Vec<Record>,
    /// The tests that do not hold.
    pub failed: Vec<FailedTest>,
}

/// A test that does not hold.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FailedTest {
    /// The test as it is written.
    pub test: String,
    /// What it reads, as that is written, with the values.
    pub values: Vec<(String, Data)>,
    /// Why it could not be computed, if it could not.
    pub error: Option<String>,
}

impl WhyNot {
    pub(crate) fn new(engine: &Engine, index: usize) -> Result<Self, RunError> {
        let rule = &engine.network.program.rules[index];
        let attributes = &rule.attributes;
        let obstacles = attributes.enabled.then(|| obstacles(engine, rule)).transpose()?;
        let reason = match (obstacles, &attributes.agenda_group) {
            (None, _) => Reason::Disabled,
            (Some(obstacles), _) if !obstacles.is_empty() => Reason::NoMatch(obstacles),
            _ if !engine.awaits_its_turn(index) => {
                let dropping = [
                    attributes.no_loop.then(|| "no-loop".to_owned()),
                    attributes.lock_on_active.then(|| "lock-on-active".to_owned()),
                    attributes.activation_group.as_ref().map(|group| format!("activation-group {group:?}")),
                    attributes.period.effective.map(|time| format!("date-effective {time}")),
                    attributes.period.expires.map(|time| format!("date-expires {time}")),
                ];
                Reason::Spent(dropping.into_iter().flatten().collect())
            }
            (_, Some(group)) if !engine.is_in_focus(index) && !attributes.auto_focus => {
                Reason::OutOfFocus(group.clone())
            }
            _ => Reason::Waiting,
        };
        let firings = engine.history().map(|history| history.firings.get(&index).copied().unwrap_or(0));
        Ok(Self { rule: rule.name.clone(), firings, reason })
    }
}

impl fmt::Display for WhyNot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} ", self.rule)?;
        match self.firings {
            None => f.write_str("is not firing: ")?,
            Some(0) => f.write_str("has not fired: ")?,
            Some(1) => f.write_str("has fired once, and now ")?,
            Some(times) => write!(f, "has fired {times} times, and now ")?,
        }
        match &self.reason {
            Reason::Disabled => f.write_str("it is disabled"),
            Reason::NoMatch(obstacles) => {
                f.write_str("it has no match")?;
                obstacles.iter().try_for_each(|obstacle| write!(f, "\n  {obstacle}"))
            }
            Reason::OutOfFocus(group) => write!(f, "it matches, but its agenda group {group:?} does not have the focus"),
            Reason::Waiting => f.write_str("it matches, and is waiting for its turn"),
            Reason::Spent(attributes) => match (self.firings, attributes.join(" or ")) {
                (Some(0), by) if by.is_empty() => f.write_str(
                    "it matches, but either fired before recording began, or was not told of the change that made it match",
                ),
                (Some(0), by) => write!(f, "it matches, but {by} held it back"),
                (_, by) if by.is_empty() => f.write_str("it has no new match"),
                (_, by) => write!(f, "it has no new match that {by} lets through"),
            },
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: `{}` ", self.place, self.condition)?;
        f.write_str(match self.kind {
            ObstacleKind::NothingFits if self.nearest.is_empty() => "finds nothing of that type",
            ObstacleKind::NothingFits => "finds nothing that fits",
            ObstacleKind::Blocked => "is blocked",
            ObstacleKind::False => "is false",
            ObstacleKind::NoResult => "has no result",
        })?;
        for miss in &self.nearest {
            let lead = if self.kind == ObstacleKind::Blocked { "by" } else { "nearest:" };
            let parts = [(lead, &miss.facts), ("with", &miss.after)].into_iter().filter(|(_, facts)| !facts.is_empty());
            let parts: Vec<_> = parts.map(|(lead, facts)| format!("{lead} {}", listed(facts))).collect();
            if !parts.is_empty() {
                write!(f, "\n    {}", parts.join(" "))?;
            }
            miss.failed.iter().try_for_each(|failed| write!(f, "\n      {failed}"))?;
        }
        Ok(())
    }
}

impl fmt::Display for FailedTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "fails `{}`", self.test)?;
        for (index, (name, value)) in self.values.iter().enumerate() {
            write!(f, "{} {name} is {value}", if index == 0 { ", where" } else { " and" })?;
        }
        self.error.iter().try_for_each(|error| write!(f, ": {error}"))
    }
}
