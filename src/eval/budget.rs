//! Fuel, and the two ways of stopping a call from outside.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::value::{Fault, Limit};

/// Fuel comes in rations. The clock and the flag are looked at between two, so that burning stays one subtraction.
const RATION: u64 = 1 << 16;

#[derive(Debug, Default)]
pub(crate) struct Budget {
    ration: u64,
    reserve: u64,
    limit: u64,
    pub(crate) deadline: Option<Instant>,
    pub(crate) cancelled: Option<Arc<AtomicBool>>,
    /// Whether the last ration was handed out although the call should stop, in the hope that it does so between two
    /// firings, where that harms nothing.
    overdue: bool,
}

impl Budget {
    #[inline]
    pub(super) fn refill(&mut self, fuel: u64) {
        (self.ration, self.reserve, self.limit, self.overdue) =
            (fuel.min(RATION), fuel.saturating_sub(RATION), fuel, false);
    }

    #[inline]
    pub(super) fn fuel(&self) -> u64 {
        self.ration + self.reserve
    }

    /// A debt is collected between two rations.
    #[inline]
    pub(super) fn burn(&mut self, fuel: u64, debt: impl FnOnce() -> u64) -> Result<(), Fault> {
        match self.ration.checked_sub(fuel) {
            Some(left) => self.ration = left,
            None => return self.next_ration(fuel + debt()),
        }
        Ok(())
    }

    #[cold]
    fn next_ration(&mut self, fuel: u64) -> Result<(), Fault> {
        let left = self.fuel().checked_sub(fuel);
        self.ration = left.unwrap_or(0).min(RATION);
        self.reserve = left.unwrap_or(0) - self.ration;
        if left.is_none() {
            return Err(Fault::limit(Limit::Fuel, format!("the work took more than {} steps", self.limit)));
        }
        let was_overdue = std::mem::replace(
            &mut self.overdue,
            self.cancelled.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)),
        );
        self.overdue |= self.is_late();
        if was_overdue { self.check_interruption() } else { Ok(()) }
    }

    /// Whether anything may interrupt the call.
    #[inline(always)]
    pub(crate) fn is_watched(&self) -> bool {
        self.cancelled.is_some() || self.deadline.is_some()
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Fails if the deadline has passed, or once if the call has been cancelled.
    #[inline]
    pub(crate) fn check_interruption(&self) -> Result<(), Fault> {
        if self
            .cancelled
            .as_ref()
            .is_some_and(|flag| flag.load(Ordering::Relaxed) && flag.swap(false, Ordering::Relaxed))
        {
            Err(Fault::limit(Limit::Cancelled, "the call was cancelled"))
        } else if self.is_late() {
            Err(Fault::limit(Limit::Deadline, "the deadline has passed"))
        } else {
            Ok(())
        }
    }
}
