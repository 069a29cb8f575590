//! How far a search may go, and how it tells how far it is.

/// Why a search gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stop {
    /// It had stored as many markings as it may.
    #[error("the limit on markings was reached")]
    States,
    /// It had used as much memory as it may.
    #[error("the memory limit was reached")]
    Memory,
    /// A place would hold more than `u32::MAX` tokens.
    #[error("a place would hold more than 4294967295 tokens")]
    Tokens,
    /// The net is unbounded, so the search would never end.
    #[error("the net has infinitely many markings")]
    Unbounded,
    /// An LTL formula leaves too many alternatives open in one step.
    #[error("a formula's automaton is too large")]
    Automaton,
}

/// How far the present search is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The markings stored.
    pub states: usize,
    /// The memory that they take.
    pub bytes: usize,
}

/// The limits of one search.
#[derive(Clone, Copy)]
pub(in crate::net) struct Budget<'a> {
    pub states: usize,
    pub bytes: usize,
    pub progress: &'a dyn Fn(Progress),
}

impl Budget<'_> {
    pub fn at_most(self, states: usize) -> Self {
        Self { states: self.states.min(states), ..self }
    }

    pub(super) fn afford(&self, bytes: usize) -> Result<(), Stop> {
        if bytes <= self.bytes { Ok(()) } else { Err(Stop::Memory) }
    }
}
