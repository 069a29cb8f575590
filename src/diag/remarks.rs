//! Diagnostics together with the texts that they point into.

use std::fmt;

use super::{Diagnostic, Severity, Sources};

/// What a reader has to say about some input. It prints as one line for each diagnostic.
#[derive(Clone, Debug, Default)]
pub struct Remarks {
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) sources: Sources,
}

/// Why a policy, a net, a formula, a script or a file of facts was refused. It prints as one line for each diagnostic.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct InputError(pub(crate) Remarks);

impl Remarks {
    /// The diagnostics, in file order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The sources that they point into.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// An error if any of them is.
    pub(crate) fn into_result(self) -> Result<Self, InputError> {
        if self.has_errors() { Err(InputError(self)) } else { Ok(self) }
    }
}

impl InputError {
    /// The errors, and any warnings among them.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.0.diagnostics()
    }

    /// The sources that they point into.
    pub fn sources(&self) -> &Sources {
        self.0.sources()
    }
}

impl fmt::Display for Remarks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.diagnostics.iter().map(|diagnostic| diagnostic.to_line(&self.sources)).collect();
        f.write_str(&lines.join("\n"))
    }
}
