//! A listener for the `tracing` crate.

use crate::runtime::Event;

/// A listener that reports to `tracing` under the target `verete`: firings at `DEBUG`, and facts at `TRACE`.
///
/// Only the lower level shows what facts hold, which may be personal.
///
/// ```
/// let mut session = verete::RuleBase::builder().build()?.session();
/// session.listen(verete::trace);
/// # Ok::<(), verete::LoadError>(())
/// ```
pub fn trace(event: &Event<'_>) {
    match event {
        Event::Firing(firing) => tracing::debug!(target: "verete", rule = firing.rule(), "firing"),
        Event::Inserted(fact) => tracing::trace!(target: "verete", %fact, "inserted"),
        Event::Modified(fact) => tracing::trace!(target: "verete", %fact, "modified"),
        Event::Deleted(fact) => tracing::trace!(target: "verete", %fact, "deleted"),
    }
}
