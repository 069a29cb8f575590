//! Diagnostics together with the texts that they point into.

use std::fmt;

use super::{Diagnostic, Severity, Sources};

/// What a reader has to say about a file of facts or cases. It prints as one line for each diagnostic.
#[derive(Clone, Debug, Default, thiserror::Error)]
pub struct Remarks {
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) sources: Sources,
}

impl Remarks {
    /// The errors and warnings.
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
}

impl fmt::Display for Remarks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.diagnostics.iter().map(|diagnostic| diagnostic.to_line(&self.sources)).collect();
        f.write_str(&lines.join("\n"))
    }
}
