//! Steering and stopping a session's firing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::Session;
use crate::library::Generator;
use crate::runtime::{Firing, Outcome, RunError};
use crate::value::DateTime;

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

    /// Stops the session's clock at this time, or with `None` gives it back the system's, in UTC.
    ///
    /// The clock decides which rules are in effect by `date-effective` and `date-expires`, and what `now()` and
    /// `new Date()` give. Setting it tests no condition again, and brings back no match that was passed over.
    ///
    /// ```
    /// let sale = r#"rule sale date-effective "01-Mar-2026" date-expires "08-Mar-2026" when then end"#;
    /// let mut session = verete::RuleBase::builder().source("sale.drl", sale).build()?.session();
    /// session.set_clock(Some("2026-03-07T23:59:59".parse()?));
    /// assert_eq!(session.fire_all()?.fired, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_clock(&mut self, time: Option<DateTime>) {
        self.engine.state.machine.surroundings.time = time;
    }

    /// Makes `Math.random()` repeat from run to run: it then gives what Java's `new Random(seed)` would.
    pub fn set_seed(&mut self, seed: i64) {
        self.engine.state.machine.surroundings.chance = Some(Generator::new(seed));
    }

    /// Something to stop this session with, in the same way as a deadline does.
    pub fn canceller(&mut self) -> Canceller {
        Canceller(Arc::clone(self.engine.state.machine.budget.cancelled.get_or_insert_default()))
    }
}
