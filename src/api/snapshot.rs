//! Saving a session, and taking it up again.

use super::{FactHandle, RuleBase, Session};
use crate::runtime::snapshot::format::{Snapshot, SnapshotError};
use crate::runtime::{Limits, RunError};

impl Session {
    /// Saves the facts, the globals, the focus, the matches that wait and the support of logical facts. The limits, the
    /// listener, the output, the count of firings and the record of provenance are not saved.
    ///
    /// Every rule first catches up with the changes so far, as if the agenda had reached it. From there on this session
    /// and a restored one do the same, unless a field was changed without `modify`: a restored one sees that change.
    ///
    /// # Errors
    /// If a fact or a global holds something that has no bytes, or matching fails as it may in [`Session::fire_all`].
    pub fn snapshot(&mut self) -> Result<Snapshot, SnapshotError> {
        self.engine.begin()?;
        self.engine.snapshot()
    }

    /// A number that names a fact in this session, and in any that is restored from it. No later fact gets the same.
    ///
    /// # Errors
    /// If the fact is gone.
    pub fn fact_number(&self, fact: FactHandle) -> Result<u64, RunError> {
        self.record(fact).map(|_| self.engine.fact_number(fact.key))
    }

    /// The fact that has this [number](Session::fact_number), unless it is gone. It looks through all the facts; to
    /// find many, go through [`Session::facts`] once.
    pub fn numbered_fact(&self, number: u64) -> Option<FactHandle> {
        self.engine.numbered_fact(number).map(|key| self.handle(key))
    }
}

impl RuleBase {
    /// Opens a session that goes on where a snapshot was taken. No match that has fired does so again.
    ///
    /// The snapshot may come from other rules. A new field gets its default, a new rule matches the facts afresh, and a
    /// rule that is gone takes its waiting matches and its logical facts with it.
    ///
    /// # Errors
    /// With every type, field, constant, global and match that these rules have no place for; if a condition fails
    /// where a rule is new or a saved match is lost; or if matching reaches one of the default limits.
    pub fn restore(&self, snapshot: &Snapshot) -> Result<Session, SnapshotError> {
        self.restore_within(snapshot, Limits::default())
    }

    /// As [`RuleBase::restore`], with other limits for the work and for the new session.
    ///
    /// # Errors
    /// As for [`RuleBase::restore`].
    pub fn restore_within(&self, snapshot: &Snapshot, limits: Limits) -> Result<Session, SnapshotError> {
        let mut session = self.session();
        session.set_limits(limits);
        session.engine.restore(snapshot)?;
        Ok(session)
    }
}
