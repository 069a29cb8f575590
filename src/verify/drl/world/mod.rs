//! One question about rules, as a formula over a few facts whose fields are variables.
//!
//! A condition that must hold gets new facts to hold on; one that must fail is tried on every fact there is. Whatever
//! lies outside the decided fragment is a *guess*: an unknown, but the same wherever the same thing is computed. So
//! every real memory gives a model, and "no model" is a proof. A model proves something only if nothing was guessed,
//! or once the real matcher has confirmed it.

mod change;
mod conditions;
mod expressions;
mod memory;
mod numbers;
mod objects;
mod symbols;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

pub(super) use change::Done;
pub(super) use conditions::{Aim, Scope};
pub(super) use memory::Memory;
pub(super) use symbols::Symbol;

use super::Base;
use crate::diag::Span;
use crate::model::GlobalId;
use crate::solve::{Formula, Problem, Rational, Term};
use crate::value::Schema;

/// The values of a branch's slots.
pub(super) type Slots = Vec<Symbol>;

/// A memory at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct State(usize);

impl State {
    /// The memory that the question is about, before any action has run.
    pub(super) const START: Self = Self(0);
}

/// Why a model may not be a real memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Doubt {
    /// The value of this expression is guessed.
    Guess(Span),
    Rounding,
    /// Not every fact that the conditions call for was made, or tried.
    Size,
}

pub(super) struct World<'a> {
    base: &'a Base<'a>,
    schema: &'a Schema,
    pub(super) problem: Problem,
    pub(super) doubt: Option<Doubt>,
    /// Whether there is no hope that the real matcher will confirm a model.
    pub(super) is_beyond_matcher: bool,
    /// True of every real memory.
    laws: Vec<Formula>,
    /// No field is NaN or infinite.
    finite: Vec<Formula>,
    /// What makes a model likelier to be real and fit to show.
    wishes: Vec<Formula>,
    /// Values that may pass guessed tests.
    hunches: Vec<Formula>,
    /// How many times a guess has been used.
    guessed: usize,
    guesses: HashMap<expressions::Guess, (Symbol, Formula)>,
    terms: IndexSet<Term, RandomState>,
    roundings: HashMap<(symbols::TermId, bool), symbols::TermId>,
    /// The strings that have been mentioned, as numbers in the same order.
    texts: BTreeMap<Arc<str>, Rational>,
    globals: BTreeMap<GlobalId, Symbol>,
    objects: Vec<objects::Object>,
    states: Vec<change::Moment>,
    relations: IndexMap<conditions::Relation, Vec<conditions::Row>, RandomState>,
    quantifiers: conditions::Quantifiers<'a>,
}

/// What a finished world adds to the claims of its question.
pub(super) struct Preferences {
    pub(super) finite: Formula,
    pub(super) wishes: Formula,
    pub(super) hunches: Formula,
}

impl<'a> World<'a> {
    /// `budget` is the solver's, of which trying a fact on a pattern takes a share.
    pub(super) fn new(base: &'a Base<'a>, budget: u64) -> Self {
        const STEPS_PER_TRIAL: u64 = 20;
        const FEWEST_TRIALS: u64 = 1000;
        Self {
            base,
            schema: base.schema,
            problem: Problem::default(),
            doubt: None,
            is_beyond_matcher: false,
            laws: Vec::new(),
            finite: Vec::new(),
            wishes: Vec::new(),
            hunches: Vec::new(),
            guessed: 0,
            guesses: HashMap::default(),
            terms: IndexSet::default(),
            roundings: HashMap::default(),
            texts: BTreeMap::from([("".into(), Rational::ZERO)]),
            globals: BTreeMap::new(),
            objects: Vec::new(),
            states: vec![change::Moment::default()],
            relations: IndexMap::default(),
            quantifiers: conditions::Quantifiers::new((budget / STEPS_PER_TRIAL).max(FEWEST_TRIALS)),
        }
    }

    /// Makes a formula part of the question.
    pub(super) fn require(&mut self, name: impl Into<String>, formula: Formula) {
        self.problem.assert(name, formula);
    }

    /// Asks for a model in which the formula holds, if there is one.
    pub(super) fn wish(&mut self, formula: Formula) {
        self.wishes.push(formula);
    }

    pub(super) fn suspect(&mut self, doubt: Doubt) {
        self.doubt.get_or_insert(doubt);
    }

    fn law(&mut self, premise: Formula, conclusion: Formula) {
        let law = self.problem.implies(premise, conclusion);
        self.laws.push(law);
    }

    /// Ties up what was left open while the question was built. Call it once, last.
    pub(super) fn finish(&mut self) -> Preferences {
        self.settle_quantifiers();
        self.settle_identities();
        let [laws, finite, wishes, hunches] = [&mut self.laws, &mut self.finite, &mut self.wishes, &mut self.hunches]
            .map(|parts| self.problem.and(std::mem::take(parts)));
        self.require("the meaning of facts and values", laws);
        Preferences { finite, wishes, hunches }
    }
}
