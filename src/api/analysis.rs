//! Verifying rules that may not be able to run.

use std::cell::{LazyCell, RefCell};
use std::fmt;
use std::sync::Arc;

use foldhash::HashSet;

use crate::diag::{Diagnostic, Sources};
use crate::model::{Bindings, Findings, Reading, Sketch, Unknowns};
use crate::network::{Network, Tuning};
use crate::verify::{Kind, Options, Report, Review, inventory, verify_reviewed};

/// What [`Builder::check`](super::Builder::check) has found out about some rules. It cannot run them.
pub struct Analysis {
    network: Arc<Network>,
    warnings: Vec<Diagnostic>,
    report: Report,
}

/// What an analysis is made from.
pub(super) struct Request<'a> {
    pub(super) sources: &'a Sources,
    pub(super) bindings: &'a Bindings,
    pub(super) options: Option<&'a Options>,
}

impl Analysis {
    /// Of rules that load as they are.
    pub(super) fn exact(network: Arc<Network>, warnings: Vec<Diagnostic>, options: Option<&Options>) -> Self {
        let unknowns = Unknowns::default();
        Self::reviewed(network, warnings, options, &Review::new(&unknowns, &|_, _| true))
    }

    /// Of rules that do not. Findings are made with the fewest values that inferred types may have, so that witnesses
    /// are real. One that claims something of all values must also be made with the most.
    pub(super) fn inferred(request: &Request<'_>) -> Result<Self, Vec<Diagnostic>> {
        let findings = RefCell::new(Findings::gather(request.sources, request.bindings));
        let load = |reading| {
            let Sketch { program, unknowns, warnings } =
                findings.borrow_mut().sketch(request.sources, request.bindings, reading)?;
            let network = Network::new(request.sources.clone(), program, Tuning::default())?;
            Ok::<_, Vec<Diagnostic>>((Arc::new(network), unknowns, warnings))
        };
        let (network, unknowns, warnings) = load(Reading::Narrow)?;
        let wide = LazyCell::new(|| {
            let (Ok((network, ..)), Some(options)) = (load(Reading::Wide), request.options) else {
                return HashSet::default();
            };
            let report = verify_reviewed(&network, &options.clone().export_smt(false), None);
            let found = report.findings().iter();
            found.map(|finding| (finding.kind, Vec::from_iter(finding.rules.iter().map(|rule| rule.index)))).collect()
        });
        let holds_widely = |kind: Kind, rules: &[usize]| wide.contains(&(kind, rules.to_vec()));
        Ok(Self::reviewed(network, warnings, request.options, &Review::new(&unknowns, &holds_widely)))
    }

    fn reviewed(
        network: Arc<Network>,
        warnings: Vec<Diagnostic>,
        options: Option<&Options>,
        review: &Review<'_>,
    ) -> Self {
        let report = match options {
            Some(options) => verify_reviewed(&network, options, Some(review)),
            None => inventory(&network, review),
        };
        Self { network, warnings, report }
    }

    /// What the verifier found, what it assumed, and what it could not analyse.
    pub fn report(&self) -> &Report {
        &self.report
    }

    /// What the reader and the type checker had to say. Where classes are missing, a likely mistake is a warning.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The sources that warnings point into.
    pub fn sources(&self) -> &Sources {
        &self.network.sources
    }

    pub(crate) fn network(&self) -> &Arc<Network> {
        &self.network
    }
}

impl fmt::Debug for Analysis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Analysis").field("report", &self.report).finish_non_exhaustive()
    }
}
