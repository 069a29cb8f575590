//! What a case consists of: one variable for each thing, fact and value that the rules speak of.

use std::ops::Index;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::vocabulary::{TermId, VerbId, Vocabulary};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct VariableId(pub(super) usize);

/// What a variable stands for. Subjects and owners are root terms, since a subterm names the same thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Meaning {
    /// The case has such a thing or, for a subterm, its thing is of this kind.
    Present(TermId),
    Holds {
        subject: TermId,
        verb: VerbId,
    },
    Count {
        subject: TermId,
        verb: VerbId,
        object: TermId,
        reversed: bool,
    },
    Value {
        term: TermId,
        owner: Option<TermId>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    /// The presence of a root term. Nearly every rule mentions one, so it relates no two rules.
    Thing,
    Flag,
    Count,
    Integer,
    Decimal,
    /// One more than a name's place in the vocabulary, or 0 for anything else.
    Name,
}

impl Sort {
    pub(super) fn is_boolean(self) -> bool {
        matches!(self, Self::Thing | Self::Flag)
    }
}

#[derive(Debug)]
pub(super) struct Variable {
    /// What witnesses, cases and SMT-LIB scripts call it.
    pub(super) label: String,
    pub(super) sort: Sort,
    /// Counts that are at least this one, and Booleans that hold if this is true or positive.
    pub(super) implies: Vec<VariableId>,
}

#[derive(Debug, Default)]
pub(super) struct Variables(IndexMap<Meaning, Variable, RandomState>);

impl Variables {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (VariableId, &Variable)> {
        (0..).map(VariableId).zip(self.0.values())
    }

    pub(super) fn find(&self, meaning: Meaning) -> Option<VariableId> {
        self.0.get_index_of(&meaning).map(VariableId)
    }

    pub(super) fn meaning(&self, id: VariableId) -> Meaning {
        *self.0.get_index(id.0).expect("ids come from this table").0
    }

    pub(super) fn intern(&mut self, meaning: Meaning, sort: Sort, label: impl FnOnce() -> String) -> VariableId {
        let entry = self.0.entry(meaning);
        let id = VariableId(entry.index());
        entry.or_insert_with(|| Variable { label: label(), sort, implies: Vec::new() });
        id
    }

    pub(super) fn presence(&mut self, vocabulary: &Vocabulary, term: TermId) -> VariableId {
        let sort = if vocabulary.term(term).general.is_some() { Sort::Flag } else { Sort::Thing };
        self.intern(Meaning::Present(term), sort, || vocabulary.term(term).text.clone())
    }

    pub(super) fn link(&mut self, from: VariableId, to: VariableId) {
        if !self[from].implies.contains(&to) {
            self.0[from.0].implies.push(to);
        }
    }

    /// Adds what the vocabulary says of the variables. Call it once all rules are read.
    pub(super) fn relate(&mut self, vocabulary: &Vocabulary) {
        for (term, general) in vocabulary.terms.iter().enumerate().filter_map(|(id, term)| Some((id, term.general?))) {
            let (narrow, wide) = (self.presence(vocabulary, TermId(term)), self.presence(vocabulary, general));
            self.link(narrow, wide);
        }
        for count in (0..self.len()).map(VariableId) {
            let Meaning::Count { subject, verb, object, reversed } = self.meaning(count) else { continue };
            let present = self.presence(vocabulary, object);
            self.link(count, present);
            let mut wider = vocabulary.lineage(object).skip(1);
            if let Some(wider) = wider.find_map(|object| self.find(Meaning::Count { subject, verb, object, reversed }))
            {
                self.link(count, wider);
            }
        }
    }

    /// The variables and all that they imply, in order.
    pub(super) fn closure(&self, variables: impl IntoIterator<Item = VariableId>) -> Vec<VariableId> {
        let mut closure: indexmap::IndexSet<VariableId, RandomState> = variables.into_iter().collect();
        let mut next = 0;
        while let Some(&variable) = closure.get_index(next) {
            closure.extend(&self[variable].implies);
            next += 1;
        }
        closure.sort_unstable();
        closure.into_iter().collect()
    }
}

impl Index<VariableId> for Variables {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.0[id.0]
    }
}
