//! What a search needs to know of a net.

use std::ops::Range;

use crate::net::model::UNLIMITED;

/// The initial marking, and a row for each transition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::net) struct Table {
    pub initial: Vec<u32>,
    pub rows: Vec<Row>,
}

/// A transition. Each place has at most one guard and one change, and a guard covers what its change takes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::net) struct Row {
    pub guards: Vec<Guard>,
    pub changes: Vec<Change>,
}

/// The tokens that a place may hold for a transition to be enabled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::net) struct Guard {
    pub place: usize,
    pub allowed: Range<u64>,
}

/// What a firing adds to a place. Never zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::net) struct Change {
    pub place: usize,
    pub by: i64,
}

impl Guard {
    pub fn admits(&self, tokens: u32) -> bool {
        self.allowed.contains(&u64::from(tokens))
    }

    /// Whether more tokens can make the guard fail.
    pub fn has_ceiling(&self) -> bool {
        self.allowed.end != UNLIMITED
    }
}

impl Row {
    pub fn is_enabled(&self, tokens: &[u32]) -> bool {
        self.guards.iter().all(|guard| guard.admits(tokens[guard.place]))
    }

    /// Fires the transition, which must be enabled. `None` if a count overflows, which leaves the marking spoilt.
    pub fn fire(&self, tokens: &mut [u32]) -> Option<()> {
        for change in &self.changes {
            tokens[change.place] = u32::try_from(i64::from(tokens[change.place]) + change.by).ok()?;
        }
        Some(())
    }

    /// Whether a firing leaves more tokens in the net than it found.
    pub fn grows(&self) -> bool {
        self.changes.iter().map(|change| change.by).sum::<i64>() > 0
    }
}
