//! Reads rules without the classes that they import, for the verifier alone.
//!
//! The ordinary checker goes over the rules several times, and calls in here where it would give up. At first each value
//! of an unknown type is a record of its own, and its uses are noted as [`evidence`]. The last pass gives it the type
//! that they suggest. Code that is not there becomes a function that fails if it is run, so the verifier can neither
//! assume its value nor confirm a witness with it. What still makes no sense is left out, and listed in [`Unknowns`].
//!
//! A program from here must never be run.

mod classes;
mod code;
mod evidence;
mod excuses;
mod losses;
mod operators;
mod types;

use foldhash::{HashMap, HashSet};

use self::evidence::{Evidence, Node};
pub(super) use self::losses::Callable;
use self::losses::Ledger;
use super::Checker;
use crate::diag::{Diagnostic, Severity, SourceId, Sources};
use crate::model::{Bindings, FunctionId, Program, Reading, Unknowns};
use crate::value::{Type, TypeId};

/// The second sees the results of library methods on the values whose types the first has found.
const GATHERING_PASSES: usize = 2;

/// What the rules show of the classes that they use.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    evidence: Evidence,
    /// The files that refer to something which is not among the sources. In any other, a mistake is surely one.
    open_sources: HashSet<SourceId>,
}

/// Rules as far as they can be read.
pub(crate) struct Sketch {
    pub(crate) program: Program,
    pub(crate) unknowns: Unknowns,
    pub(crate) warnings: Vec<Diagnostic>,
}

/// The state of one pass.
#[derive(Default)]
pub(super) struct Inference {
    is_on: bool,
    /// Absent while evidence is gathered.
    reading: Option<Reading>,
    found: Findings,
    /// The record types that take any field.
    open_types: HashMap<TypeId, Node>,
    records: HashMap<Node, TypeId>,
    /// The functions that stand for unknown code: by key, arity, result and whether they are pure.
    stand_ins: HashMap<(String, usize, Type, bool), FunctionId>,
    ledger: Ledger,
}

impl Findings {
    pub(crate) fn gather(sources: &Sources, bindings: &Bindings) -> Self {
        (0..GATHERING_PASSES).fold(Self::default(), |found, _| {
            let mut found = pass(sources, bindings, found, None).2.found;
            found.evidence.settle();
            found
        })
    }

    /// Reads the rules with the types that have been found, or fails with the mistakes that no class could explain.
    pub(crate) fn sketch(
        &mut self,
        sources: &Sources,
        bindings: &Bindings,
        reading: Reading,
    ) -> Result<Sketch, Vec<Diagnostic>> {
        let (mut program, rest, inference) = pass(sources, bindings, std::mem::take(self), Some(reading));
        *self = inference.found;
        let (unknowns, mut diagnostics) = inference.ledger.close(&mut program, rest, &self.open_sources);
        super::put_in_order(&mut diagnostics);
        sources.drop_repeats(&mut diagnostics);
        if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            return Err(diagnostics);
        }
        Ok(Sketch { program, unknowns, warnings: diagnostics })
    }
}

fn pass(
    sources: &Sources,
    bindings: &Bindings,
    found: Findings,
    reading: Option<Reading>,
) -> (Program, Vec<Diagnostic>, Inference) {
    super::read(sources, bindings, Inference { is_on: true, reading, found, ..Inference::default() })
}

impl Checker<'_> {
    /// Whether the rules are being read for the verifier alone. Nothing in Java source is inferred.
    #[inline]
    pub(super) fn infers(&self) -> bool {
        self.inference.is_on && self.java.current.is_none()
    }

    fn evidence(&mut self) -> &mut Evidence {
        &mut self.inference.found.evidence
    }
}
