//! Verifying rules that may not be able to run.

use std::fmt;
use std::sync::Arc;

use crate::diag::{Diagnostic, Sources};
use crate::model::{Bindings, Findings, Reading, Sketch, Unknowns};
use crate::network::{Network, Tuning};
use crate::verify::{Kind, Options, Report, Review, inventory, verify_reviewed, with_second_reading};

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
    pub(super) equal_facts_merge: bool,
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
        let Request { sources, bindings, options, equal_facts_merge } = *request;
        let mut evidence = Findings::gather(sources, bindings);
        let mut load = |reading| {
            let Sketch { mut program, unknowns, mut warnings } = evidence.sketch(sources, bindings, reading)?;
            program.equal_facts_merge = equal_facts_merge;
            sources.drop_repeats(&mut warnings);
            let network = Network::new(sources.clone(), program, Tuning::default())?;
            Ok::<_, Vec<Diagnostic>>((Arc::new(network), unknowns, warnings))
        };
        let (network, unknowns, warnings) = load(Reading::Narrow)?;
        let review = |holds_widely: &dyn Fn(Kind, &[usize]) -> bool| {
            Self::reviewed(network, warnings, options, &Review::new(&unknowns, holds_widely))
        };
        Ok(match options.and_then(|options| Some((options, load(Reading::Wide).ok()?.0))) {
            Some((options, wide)) => with_second_reading(&wide, options, review),
            None => review(&|_, _| false),
        })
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
