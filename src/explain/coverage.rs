//! The rules that never fired, and the facts that no rule matched.

use std::collections::BTreeSet;
use std::fmt;

use hashbrown::HashSet;
use serde::Serialize;

use crate::pattern::{Element, Form, PatternId, QueryFormId};
use crate::runtime::{Engine, History};
use crate::value::{self, Record, sketch_fact};

/// What has played no part since recording began, from [`Session::coverage`](crate::Session::coverage).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The rules that have not fired, in load order.
    pub idle_rules: Vec<String>,
    /// The facts that are there now, have been in no match that fired, and cannot have counted in a `not` of any rule,
    /// or in an `exists`, an `accumulate` or a query call of one that fired.
    pub unmatched_facts: Vec<Record>,
}

impl Coverage {
    pub(crate) fn new(engine: &Engine, history: &History) -> Self {
        let (program, form, heap) = (&engine.network.program, &engine.network.form, &engine.state.machine.heap);
        let mut indirect = Indirect { form, patterns: BTreeSet::new(), queries: HashSet::new(), inner: Vec::new() };
        for (index, rule) in form.rules.iter().enumerate().filter(|&(index, _)| program.rules[index].attributes.enabled)
        {
            let counts = |element: &&Element| match element {
                Element::Fact(_) => false,
                Element::Not(_) => true,
                _ => history.firings.contains_key(&index),
            };
            indirect.inner.extend(rule.branches.iter().flat_map(|branch| &branch.elements).filter(counts));
        }
        let patterns = indirect.gather();
        let may_count = |fact| {
            patterns
                .iter()
                .any(|&id| value::is_instance(heap, fact, &form[id].ty) && form[id].region.contains(heap, fact))
        };
        let idle = program.rules.iter().enumerate().filter(|(index, _)| !history.firings.contains_key(index));
        let unmatched =
            engine.facts().filter(|(key, fact)| !history.matched.contains_key(*key) && !may_count(fact.value));
        Self {
            idle_rules: idle.map(|(_, rule)| rule.name.clone()).collect(),
            unmatched_facts: unmatched.map(|(_, fact)| sketch_fact(heap, fact.value)).collect(),
        }
    }
}

/// Finds the patterns whose facts bear on a match without being in it.
struct Indirect<'a> {
    form: &'a Form,
    patterns: BTreeSet<PatternId>,
    queries: HashSet<QueryFormId>,
    inner: Vec<&'a Element>,
}

impl Indirect<'_> {
    fn gather(mut self) -> BTreeSet<PatternId> {
        while let Some(element) = self.inner.pop() {
            match element {
                Element::Fact(matcher) => _ = self.patterns.insert(matcher.pattern),
                Element::Not(branches) | Element::Exists(branches) => self.inner.extend(branches.iter().flatten()),
                Element::Accumulate { contributors, .. } => {
                    self.inner.extend(contributors.iter().flat_map(|contributor| &contributor.elements));
                }
                Element::Call { query, .. } if self.queries.insert(*query) => {
                    self.inner.extend(self.form[*query].branches.iter().flat_map(|branch| &branch.elements));
                }
                _ => {}
            }
        }
        self.patterns
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_FACTS: usize = 50;
        write!(f, "rules that never fired: {}", self.idle_rules.len())?;
        self.idle_rules.iter().try_for_each(|rule| write!(f, "\n  {rule:?}"))?;
        write!(f, "\nfacts that no rule matched: {}", self.unmatched_facts.len())?;
        self.unmatched_facts.iter().take(MOST_FACTS).try_for_each(|fact| write!(f, "\n  {fact}"))?;
        match self.unmatched_facts.len().saturating_sub(MOST_FACTS) {
            0 => Ok(()),
            more => write!(f, "\n  ... {more} more"),
        }
    }
}
