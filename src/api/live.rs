//! Swapping a rule base while it is in use.

use std::sync::{Arc, PoisonError, RwLock};

use super::{Builder, LoadError, RuleBase, Session};

/// The current version of a rule base, which any thread may replace. Clones share it.
///
/// A session keeps the version that it was opened on, and a version is freed with its last session.
///
/// ```
/// use verete::{LiveRules, RuleBase};
///
/// let version = |text: &str| RuleBase::builder().source("greeting.drl", text);
/// let live = LiveRules::new(version("rule hello when then end").build()?);
/// let mut open = live.session();
///
/// assert!(live.reload(version("rule broken when")).is_err());
/// live.reload(version("rule hello when then end  rule again when then end"))?;
/// assert_eq!(open.fire_all()?.fired, 1);
/// assert_eq!(live.session().fire_all()?.fired, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct LiveRules(Arc<RwLock<RuleBase>>);

impl LiveRules {
    /// Starts with this version.
    pub fn new(rules: RuleBase) -> Self {
        Self(Arc::new(RwLock::new(rules)))
    }

    /// The current version. This waits for no load, since the lock is only ever held to copy a pointer.
    pub fn current(&self) -> RuleBase {
        self.0.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Opens a session on the current version.
    pub fn session(&self) -> Session {
        self.current().session()
    }

    /// Makes this the current version, and returns the one before.
    pub fn replace(&self, rules: RuleBase) -> RuleBase {
        std::mem::replace(&mut self.0.write().unwrap_or_else(PoisonError::into_inner), rules)
    }

    /// Builds a version on this thread, makes it the current one, and returns it.
    ///
    /// # Errors
    /// As for [`Builder::build`]. The current version stays.
    pub fn reload(&self, builder: Builder) -> Result<RuleBase, LoadError> {
        builder.build().inspect(|rules| drop(self.replace(rules.clone())))
    }
}
