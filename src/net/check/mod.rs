//! Model checking: the questions that a user asks, the searches that answer them, and the replay of every trail.

mod confirm;
mod report;
mod run;

pub use report::{PropertyResult, Report, Verdict};

use std::fmt;

use super::property::{Formula, Property, Quantifier, Question, contest, typed};
use super::read::{Parsed, parse, xml};
use super::{Net, Progress};
use crate::diag::{InputError, Source, SourceId};

/// The questions to ask of a net, and the limits of the search.
///
/// With no property it looks for a deadlock, and for a proof that the net is unbounded. Properties are checked in place
/// of that. Formulas name places and transitions by id, or by a name that only one of them has.
#[must_use]
pub struct Check<'a> {
    net: &'a Net,
    properties: Vec<Property>,
    proper_ends: Vec<Formula>,
    full: bool,
    liveness: bool,
    cover: bool,
    max_states: usize,
    max_memory: usize,
    progress: Box<dyn Fn(Progress) + 'a>,
}

impl<'a> Check<'a> {
    /// The memory that a search may use unless it is told otherwise: 4 GiB.
    #[doc(hidden)]
    pub const DEFAULT_MEMORY: u64 = 4 << 30;

    /// A check for deadlocks, with reduction.
    pub fn new(net: &'a Net) -> Self {
        Self {
            net,
            properties: Vec::new(),
            proper_ends: Vec::new(),
            full: false,
            liveness: false,
            cover: false,
            max_states: usize::MAX,
            max_memory: usize::try_from(Self::DEFAULT_MEMORY).unwrap_or(usize::MAX),
            progress: Box::new(|_| {}),
        }
    }

    /// Visits every reachable marking, with no reduction and no early stop, which settles all the report's figures.
    /// Liveness needs the edges too, so it is settled only for small nets unless it is asked for.
    pub fn full(mut self) -> Self {
        self.full = true;
        self
    }

    /// Requires that every transition can always fire again. Implies [`Self::full`].
    pub fn liveness(mut self) -> Self {
        self.liveness = true;
        self.full()
    }

    /// Also finds runs that together fire every transition that can fire.
    pub fn cover(mut self) -> Self {
        self.cover = true;
        self
    }

    /// Gives up a search that would store more markings than this.
    pub fn max_states(mut self, states: usize) -> Self {
        self.max_states = states;
        self
    }

    /// Gives up a search whose markings, edges and stacks would take more bytes than this. The default is 4 GiB.
    pub fn max_memory(mut self, bytes: usize) -> Self {
        self.max_memory = bytes;
        self
    }

    /// Hears from each search, about every 65,000 markings.
    pub fn on_progress(mut self, listener: impl Fn(Progress) + 'a) -> Self {
        self.progress = Box::new(listener);
        self
    }

    /// Asks whether every reachable marking satisfies a condition, such as `C1 <= W1`.
    ///
    /// # Errors
    /// Here and in the methods below: if the text is malformed, or names something that the net does not have.
    pub fn invariant(self, condition: &str) -> Result<Self, InputError> {
        let formula = self.typed("invariant", condition, typed::condition)?;
        Ok(self.asking(condition, Question::Markings(Quantifier::All, formula)))
    }

    /// Asks whether some reachable marking satisfies a condition.
    pub fn reachable(self, condition: &str) -> Result<Self, InputError> {
        let formula = self.typed("reachable", condition, typed::condition)?;
        Ok(self.asking(&format!("reachable: {condition}"), Question::Markings(Quantifier::Some, formula)))
    }

    /// Asks for the largest value of a sum, such as `M1 + M2`.
    pub fn bound(self, sum: &str) -> Result<Self, InputError> {
        let parsed = self.typed("bound", sum, typed::sum)?;
        Ok(self.asking(&format!("bound: {sum}"), Question::Bound(parsed)))
    }

    /// Asks whether every run satisfies a formula, such as `G (W1 -> F E1)`. A dead marking repeats for ever.
    pub fn ltl(self, formula: &str) -> Result<Self, InputError> {
        let parsed = self.typed("ltl", formula, typed::temporal)?;
        Ok(self.asking(formula, Question::Runs(Quantifier::All, parsed)))
    }

    /// Asks the questions in a file of the Model Checking Contest. Messages call the file `name`.
    pub fn contest_properties(mut self, name: &str, bytes: &[u8]) -> Result<Self, InputError> {
        let (properties, _) = parse(xml::decode(name, bytes), |text, id| contest::properties(self.net, text, id))?;
        self.properties.extend(properties);
        Ok(self)
    }

    /// Names markings that are a proper end, and so no deadlock: one marking, such as `done, idle=2`, in which every
    /// other place is empty, or a condition, such as `done >= 1`.
    pub fn final_marking(mut self, markings: &str) -> Result<Self, InputError> {
        self.proper_ends.push(self.typed("final", markings, typed::markings)?);
        Ok(self)
    }

    /// Searches. Time and memory grow with the number of markings that are visited.
    ///
    /// # Panics
    /// If the rule network does not confirm a trail, which would be a fault in this crate.
    #[must_use]
    pub fn run(&self) -> Report {
        run::run(self)
    }

    fn typed<T>(&self, name: &str, text: &str, read: fn(&Net, &str, SourceId) -> Parsed<T>) -> Result<T, InputError> {
        parse(Source::new(name, text), |text, source| read(self.net, text, source)).map(|(parsed, _)| parsed)
    }

    fn asking(mut self, id: &str, question: Question) -> Self {
        self.properties.push(Property { id: id.trim().to_owned(), question });
        self
    }
}

impl fmt::Debug for Check<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Check")
            .field("net", &self.net.id)
            .field("properties", &self.properties.len())
            .finish_non_exhaustive()
    }
}
