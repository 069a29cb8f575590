//! Loading: reading, checking, compiling and verifying.

use std::fmt;
use std::sync::Arc;

use super::analysis::Request;
use super::{Analysis, RuleBase};
use crate::diag::{Diagnostic, Severity, Source, Sources, Span};
use crate::host::{self, Registry};
use crate::model::{self, Bindings};
use crate::network::{Network, Tuning};
use crate::verify::{Options, Report, verify};

/// Gathers what a [`RuleBase`] is made from.
#[must_use]
pub struct Builder {
    sources: Sources,
    verification: Option<Options>,
    denied: Option<Severity>,
    equal_facts_merge: bool,
    pub(super) registry: Registry,
    pub(crate) tuning: Tuning,
}

impl Builder {
    pub(super) fn new() -> Self {
        Self {
            sources: Sources::default(),
            verification: Some(Options::default()),
            denied: None,
            equal_facts_merge: false,
            registry: Registry::default(),
            tuning: Tuning::default(),
        }
    }

    /// Adds DRL text, which messages will call by this name. Rules of equal salience fire in the order added.
    pub fn source(self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.sources([Source::new(name, text)])
    }

    /// Adds DRL sources, such as files read with [`Source::from_bytes`].
    pub fn sources(mut self, sources: impl IntoIterator<Item = Source>) -> Self {
        sources.into_iter().for_each(|source| _ = self.sources.add(source));
        self
    }

    /// Verifies with these options instead of the default ones.
    pub fn verify(self, options: Options) -> Self {
        Self { verification: Some(options), ..self }
    }

    /// Skips verification. The report is then empty, so [`Builder::deny`] finds nothing to refuse.
    pub fn unverified(self) -> Self {
        Self { verification: None, ..self }
    }

    /// Refuses the rules if a finding is this severe, or worse. By default no finding stops them from loading.
    pub fn deny(self, severity: Severity) -> Self {
        Self { denied: Some(severity), ..self }
    }

    /// Makes equal objects one fact, as `equalsBehavior="equality"` does in Drools: inserting one that equals a fact gives
    /// that fact's handle and changes nothing. Records are equal if they have `@key` fields, and those are.
    pub fn equality(self, equal_facts_merge: bool) -> Self {
        Self { equal_facts_merge, ..self }
    }

    /// Reads, checks, compiles and verifies the sources.
    ///
    /// # Errors
    /// With every syntax and type error at once, or with the report if it has a denied finding.
    pub fn build(mut self) -> Result<RuleBase, LoadError> {
        let bindings = self.bindings()?;
        let (network, warnings) = self.load(&bindings).map_err(|errors| self.refusal(errors, None))?;
        let report = self.verification.as_ref().map(|options| verify(&network, options)).unwrap_or_default();
        if self.denied.is_some_and(|denied| report.worst() >= Some(denied)) {
            return Err(self.refusal(warnings, Some(report)));
        }
        Ok(RuleBase::new(network, warnings, report))
    }

    /// Verifies the sources, even if they use classes and code that have not been bound, or constructs that cannot run.
    ///
    /// Types are then inferred from their use, and an unknown call is an unknown value. The report says what each finding
    /// assumes, what was not analysed, and which names must be bound.
    ///
    /// ```
    /// use verete::RuleBase;
    /// use verete::verify::Kind;
    ///
    /// let text = "import shop.Order  rule never when Order( total > 100, total < 50 ) then end";
    /// let analysis = RuleBase::builder().source("orders.drl", text).check()?;
    /// assert_eq!(analysis.report().findings()[0].kind, Kind::Unsatisfiable);
    /// assert_eq!(analysis.report().host_names()[0].name, "shop.Order");
    /// # Ok::<(), verete::LoadError>(())
    /// ```
    ///
    /// # Errors
    /// With the mistakes that no missing class could explain, or with the report if it has a denied finding.
    pub fn check(mut self) -> Result<Analysis, LoadError> {
        let (bindings, options) = (self.bindings()?, self.verification.as_ref());
        let request =
            Request { sources: &self.sources, bindings: &bindings, options, equal_facts_merge: self.equal_facts_merge };
        let analysis = match self.load(&bindings) {
            Ok((network, warnings)) => Analysis::exact(network, warnings, options),
            Err(_) => Analysis::inferred(&request).map_err(|mut errors| {
                self.sources.drop_repeats(&mut errors);
                self.refusal(errors, None)
            })?,
        };
        if self.denied.is_some_and(|denied| analysis.report().worst() >= Some(denied)) {
            return Err(self.refusal(analysis.warnings().into(), Some(analysis.report().clone())));
        }
        Ok(analysis)
    }

    fn bindings(&mut self) -> Result<Bindings, LoadError> {
        std::mem::take(&mut self.registry).describe(&mut self.sources).map_err(LoadError::of_bindings)
    }

    /// The network with the warnings, or all the diagnostics.
    fn load(&self, bindings: &Bindings) -> Result<(Arc<Network>, Vec<Diagnostic>), Vec<Diagnostic>> {
        let (program, mut warnings) = model::check(&self.sources, bindings);
        self.sources.drop_repeats(&mut warnings);
        let Some(mut program) = program else { return Err(warnings) };
        program.equal_facts_merge = self.equal_facts_merge;
        match Network::new(self.sources.clone(), program, self.tuning) {
            Ok(network) => Ok((Arc::new(network), warnings)),
            Err(errors) => Err([warnings, errors].concat()),
        }
    }

    fn refusal(&self, diagnostics: Vec<Diagnostic>, report: Option<Report>) -> LoadError {
        LoadError(Box::new(Refusal { sources: self.sources.clone(), diagnostics, report }))
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder").field("sources", &self.sources.iter().count()).finish_non_exhaustive()
    }
}

/// Why rules did not load. It prints as one line for each error.
#[derive(Debug, thiserror::Error)]
pub struct LoadError(Box<Refusal>);

#[derive(Debug)]
struct Refusal {
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
    report: Option<Report>,
}

impl LoadError {
    /// A binding has no place in the rules, so each gets a source of its own that holds its name.
    fn of_bindings(refusals: Vec<host::Refusal>) -> Self {
        let mut sources = Sources::default();
        let diagnose = |(name, reason): host::Refusal| {
            let span = Span::new(sources.add(Source::new("<application>", &name)), 0..name.len());
            Diagnostic::error("bad-binding", span, format!("`{name}` cannot be bound: {reason}"))
        };
        let diagnostics = refusals.into_iter().map(diagnose).collect();
        Self(Box::new(Refusal { sources, diagnostics, report: None }))
    }

    /// The errors and warnings of reading and checking, in source order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    /// The sources that the diagnostics point into.
    pub fn sources(&self) -> &Sources {
        &self.0.sources
    }

    /// The verifier's report, if the rules were well formed and a finding was denied.
    pub fn report(&self) -> Option<&Report> {
        self.0.report.as_ref()
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors = self.diagnostics().iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
        let mut lines: Vec<_> = errors.map(|error| error.to_line(self.sources())).collect();
        if let Some(report) = self.report() {
            let worst = report.findings().iter().filter(|finding| Some(finding.severity) == report.worst());
            lines.extend(worst.map(|finding| format!("{}: {}", finding.severity, finding.message)));
        }
        f.write_str(&lines.join("\n"))
    }
}
