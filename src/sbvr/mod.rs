//! Business rules in SBVR Structured English: read, verified and enforced.
//!
//! Rules speak of one *case*, such as a rental, in which each term names at most one thing. `docs/sbvr.md` lists every
//! construct with its logic.
//!
//! ```
//! use verete::Source;
//! use verete::sbvr::Policy;
//! use verete::verify::{Kind, Options};
//!
//! let text = "
//!     Term: rental
//!     Term: driver
//!     Fact type: rental has driver
//!     Fact type: rental is shared
//!     few: It is obligatory that each rental has at most two drivers.
//!     many: It is obligatory that if rental is shared then rental has at least 3 drivers.";
//! let policy = Policy::read([Source::new("rentals.sbvr", text)])?;
//!
//! let report = policy.verify(&Options::default());
//! assert_eq!(report.findings()[0].kind, Kind::Conflict);
//! assert!(report.findings()[0].names().eq(["few", "many"]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
mod draft;
mod enforce;
mod lexicon;
mod read;
mod rule;
mod variables;
mod vocabulary;

use std::sync::Arc;

use crate::verify::{Options, Report};
use crate::{Diagnostic, InputError, Remarks, Source, Sources};
pub(crate) use draft::Draft;
#[cfg(feature = "sheets")]
pub use enforce::JudgedRow;
pub use enforce::{Enforcer, JudgeError, Unjudged, Verdict};
use read::Document;

/// A vocabulary and the rules that use it. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Policy {
    sources: Sources,
    document: Arc<Document>,
}

impl Policy {
    /// Reads `.sbvr` texts, which share one vocabulary.
    ///
    /// # Errors
    ///
    /// Every unknown word, undeclared or repeated fact type, and sentence outside the grammar, each with its place.
    pub fn read(texts: impl IntoIterator<Item = Source>) -> Result<Self, InputError> {
        let sources = Sources::from_iter(texts);
        let document = read::read(&sources);
        let Remarks { sources, .. } = Remarks { sources, diagnostics: document.diagnostics.clone() }.into_result()?;
        Ok(Self { sources, document: Arc::new(document) })
    }

    /// The texts that spans point into.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Warnings and notes from reading, such as that a definition is not analysed.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.document.diagnostics
    }

    /// Looks for conflicts, redundancies, rules that can never apply, and cycles.
    ///
    /// A rule costs a few small questions about the rules that it can disturb, however many others there are.
    pub fn verify(&self, options: &Options) -> Report {
        check::verify(&self.document, &self.sources, options)
    }

    /// Compiles the binding rules onto the engine's network, to judge cases. It does not verify them.
    ///
    /// # Errors
    ///
    /// If a rule is past a limit of the engine.
    pub fn enforcer(&self) -> Result<Enforcer, JudgeError> {
        Enforcer::new(self)
    }
}
