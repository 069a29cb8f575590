//! A loaded rule base.

use std::fmt;
use std::sync::Arc;

use super::{Builder, Session};
use crate::diag::{Diagnostic, Sources};
use crate::network::Network;
use crate::runtime::Spares;
use crate::verify::Report;

/// Rules that are compiled and verified. It never changes, so threads can share it, and cloning is cheap.
///
/// ```
/// use verete::{Record, RuleBase};
///
/// let rules = RuleBase::builder()
///     .source("stock.drl", r#"
///         declare Item  stock : int  reorder : boolean  end
///         rule "running low" when $item : Item(stock < 5) then modify($item) { setReorder(true) } end
///     "#)
///     .build()?;
///
/// let mut session = rules.session();
/// let item = session.insert(&Record::new("Item").with("stock", 2))?;
/// session.fire_all()?;
/// assert_eq!(session.fact(item)?.get("reorder")?, true.into());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct RuleBase(Arc<Loaded>);

struct Loaded {
    network: Arc<Network>,
    warnings: Vec<Diagnostic>,
    report: Report,
    spares: Spares,
}

impl RuleBase {
    /// Starts on a rule base.
    pub fn builder() -> Builder {
        Builder::new()
    }

    pub(super) fn new(network: Arc<Network>, warnings: Vec<Diagnostic>, report: Report) -> Self {
        Self(Arc::new(Loaded { network, warnings, report, spares: Spares::default() }))
    }

    /// Opens an empty session. The cost does not depend on the number of rules.
    pub fn session(&self) -> Session {
        Session::new(self.network(), &self.0.spares)
    }

    /// What the verifier found.
    pub fn report(&self) -> &Report {
        &self.0.report
    }

    /// What the reader and the type checker had to say, short of an error.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// The sources that warnings and failures point into.
    pub fn sources(&self) -> &Sources {
        &self.network().sources
    }

    /// The names of the rules, in load order.
    pub fn rule_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.network().program.rules.iter().map(|rule| rule.name.as_str())
    }

    pub(crate) fn network(&self) -> &Arc<Network> {
        &self.0.network
    }
}

impl fmt::Debug for RuleBase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RuleBase").field("rules", &self.rule_names().len()).finish_non_exhaustive()
    }
}
