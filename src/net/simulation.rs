//! The token game, played in a session of the rule engine.
//!
//! The engine says which transitions are enabled and carries out each firing. The caller, or a seeded chooser, takes
//! the place of its conflict resolution. Watching rules run after each step, until none is left.

use std::fmt;

use foldhash::HashMap;

use super::model::Link;
use super::rules::Game;
use super::{Marking, Net, Quoted, Rules, Trail, Transition};

/// Why a simulation or a replay could not go on.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RunError {
    /// The net has no transition with this id.
    #[error("the net has no transition {}", Quoted(.0))]
    Unknown(String),
    /// The transition with this id is not enabled, or not together with the others of its step.
    #[error("{} is not enabled", Quoted(.0))]
    Disabled(String),
    /// A watching rule threw an error.
    #[error("rule {rule:?} raised an error: {message}")]
    #[non_exhaustive]
    Raised {
        /// The rule's name.
        rule: String,
        /// What it threw.
        message: String,
    },
    /// A limit of the engine was reached, or a count left its range.
    #[error("{0}")]
    Stopped(String),
    /// A trail could be fired, but does not show what it was recorded for.
    #[error("the trail does not end as it was recorded: {0}")]
    Diverged(String),
}

/// A run of a net, from its initial marking. [`Rules::simulate`] starts one.
pub struct Simulation<'a> {
    net: &'a Net,
    game: Game,
    fired: Vec<usize>,
    random: fastrand::Rng,
}

impl<'a> Rules<'a> {
    /// Opens a session that holds the initial marking, and lets the watching rules see that.
    ///
    /// # Errors
    /// If one of them raises an error.
    pub fn simulate(&self) -> Result<Simulation<'a>, RunError> {
        let mut game = self.start()?;
        game.watch()?;
        Ok(Simulation { net: self.net(), game, fired: Vec::new(), random: fastrand::Rng::with_seed(0) })
    }
}

impl<'a> Simulation<'a> {
    /// Restarts the chooser. One seed always gives one run.
    pub fn seed(&mut self, seed: u64) {
        self.random.seed(seed);
    }

    /// The present marking, as working memory has it.
    pub fn marking(&self) -> Marking {
        self.net.marking(&self.tokens())
    }

    /// How many transitions have fired.
    pub fn firings(&self) -> usize {
        self.fired.len()
    }

    /// The run so far, as the trail of a property.
    pub fn trail(&self, property: impl Into<String>) -> Trail {
        let trail = Trail::new(property, self.net.transition_ids(self.fired.iter().copied()));
        Trail { marking: Some(self.marking()), ..trail }
    }

    /// The lines that watching rules have printed since this was last called.
    pub fn take_output(&mut self) -> Vec<String> {
        self.game.take_output()
    }

    /// The transitions whose rules have a match, in the net's order.
    ///
    /// # Errors
    /// If the engine reaches a limit.
    pub fn enabled(&mut self) -> Result<Vec<&'a Transition>, RunError> {
        Ok(self.game.enabled()?.iter().map(|&index| &self.net.transitions[index]).collect())
    }

    /// Fires one transition.
    ///
    /// # Errors
    /// If it is unknown or not enabled, which changes nothing; or if a watching rule raises an error afterwards.
    pub fn fire(&mut self, transition: &str) -> Result<(), RunError> {
        self.fire_together(&[transition])
    }

    /// Fires transitions as one concurrent step: they must have tokens and room enough side by side. Watching rules see
    /// only the marking after the step.
    ///
    /// # Errors
    /// As [`Self::fire`].
    pub fn fire_together(&mut self, transitions: &[&str]) -> Result<(), RunError> {
        let mut step = ConcurrentStep::default();
        for &id in transitions {
            let &index = self.net.transition_index.get(id).ok_or_else(|| RunError::Unknown(id.to_owned()))?;
            if !self.is_enabled(index)? || !step.admit(self, index) {
                return Err(RunError::Disabled(id.to_owned()));
            }
        }
        self.fire_step(&step.members)
    }

    /// Draws one of the enabled transitions, if there are any, without firing it.
    ///
    /// # Errors
    /// If the engine reaches a limit.
    pub fn choose(&mut self) -> Result<Option<&'a Transition>, RunError> {
        let enabled = self.enabled()?;
        Ok((!enabled.is_empty()).then(|| enabled[self.draw(enabled.len())]))
    }

    /// Draws a concurrent step to which no further transition can be added, without firing it. Each occurs once in it.
    ///
    /// # Errors
    /// If the engine reaches a limit.
    pub fn choose_maximal(&mut self) -> Result<Vec<&'a Transition>, RunError> {
        let mut candidates = self.game.enabled()?.to_vec();
        let mut step = ConcurrentStep::default();
        while !candidates.is_empty() {
            let candidate = candidates.swap_remove(self.draw(candidates.len()));
            step.admit(self, candidate);
        }
        step.members.sort_unstable();
        Ok(step.members.into_iter().map(|index| &self.net.transitions[index]).collect())
    }

    /// Draws 64 bits on every platform, so that a seed means the same everywhere.
    fn draw(&mut self, choices: usize) -> usize {
        self.random.u64(..choices as u64) as usize
    }

    pub(super) fn tokens_in(&self, place: usize) -> u32 {
        self.game.tokens(place)
    }

    pub(super) fn tokens(&self) -> Vec<u32> {
        (0..self.net.places.len()).map(|place| self.tokens_in(place)).collect()
    }

    pub(super) fn is_enabled(&mut self, transition: usize) -> Result<bool, RunError> {
        Ok(self.game.enabled()?.binary_search(&transition).is_ok())
    }

    pub(super) fn fire_index(&mut self, transition: usize) -> Result<(), RunError> {
        self.fire_step(&[transition])
    }

    fn fire_step(&mut self, transitions: &[usize]) -> Result<(), RunError> {
        for &index in transitions {
            let transition = &self.net.transitions[index];
            let overflows = |link: &Link| i64::from(self.tokens_in(link.place)) + link.change() > i64::from(u32::MAX);
            if transition.links.iter().any(overflows) {
                return Err(RunError::Stopped(super::Stop::Tokens.to_string()));
            }
            if !self.game.fire(index)? {
                return Err(RunError::Disabled(transition.id.clone()));
            }
            self.fired.push(index);
        }
        self.game.watch()
    }
}

/// Transitions that can fire side by side: each stays enabled if all the others take their tokens first, and also if
/// they all add theirs first. So they can fire in any order.
#[derive(Default)]
struct ConcurrentStep {
    members: Vec<usize>,
    places: HashMap<usize, Share>,
}

/// What the members of a step have claimed of one place.
#[derive(Clone, Copy)]
struct Share {
    taken: u64,
    added: u64,
    /// How many more tokens may be taken, and added, before a member is disabled.
    may_take: u64,
    may_add: u64,
}

impl ConcurrentStep {
    /// Adds a transition if it fits.
    fn admit(&mut self, simulation: &Simulation<'_>, transition: usize) -> bool {
        let claim = |link: &Link| {
            let untouched = Share { taken: 0, added: 0, may_take: u64::MAX, may_add: u64::MAX };
            let share = self.places.get(&link.place).copied().unwrap_or(untouched);
            let (tokens, allowed) = (u64::from(simulation.tokens_in(link.place)), simulation.net.allowed(link));
            let (take, add) = (u64::from(link.take), u64::from(link.give.saturating_sub(link.take)));
            let may_take = share.may_take.checked_sub(take)?.min(tokens.checked_sub(share.taken + allowed.start)?);
            let may_add = share.may_add.checked_sub(add)?.min(allowed.end.checked_sub(tokens + share.added + 1)?);
            Some((link.place, Share { taken: share.taken + take, added: share.added + add, may_take, may_add }))
        };
        let claims: Option<Vec<_>> = simulation.net.transitions[transition].links.iter().map(claim).collect();
        let Some(claims) = claims else { return false };
        self.places.extend(claims);
        self.members.push(transition);
        true
    }
}

impl fmt::Debug for Simulation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulation")
            .field("net", &self.net.id)
            .field("firings", &self.firings())
            .finish_non_exhaustive()
    }
}
