//! Steering and stopping a session's firing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::Session;
use crate::runtime::{Firing, Outcome, RunError};

/// Stops a session's firing from another thread.
#[derive(Clone, Debug)]
pub struct Canceller(Arc<AtomicBool>);

impl Canceller {
    /// Ends the call that is firing, or else the next one that has something to fire, with
    /// [`Limit::Cancelled`](crate::Limit::Cancelled).
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Session {
    /// Fires as [`Session::fire_all`] does, but only the matches that the filter accepts. As in Drools, the others are
    /// used up without firing.
    ///
    /// # Errors
    /// As for [`Session::fire_all`].
    pub fn fire_if(&mut self, mut filter: impl FnMut(&Firing<'_>) -> bool) -> Result<Outcome, RunError> {
        self.engine.begin()?;
        self.engine.fire_filtered(u64::MAX, &mut self.firings, Some(&mut filter))
    }

    /// Sets or clears the time after which firing ends with [`Limit::Deadline`](crate::Limit::Deadline).
    ///
    /// It stops between two firings, and the session can go on. Only an action or a join that is still running some
    /// milliseconds later is cut short, as by any other limit.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.engine.state.machine.budget.deadline = deadline;
    }

    /// Something to stop this session with, in the same way as a deadline does.
    pub fn canceller(&mut self) -> Canceller {
        Canceller(Arc::clone(self.engine.state.machine.budget.cancelled.get_or_insert_default()))
    }
}
