//! Sets of memories.

use std::fmt;
use std::sync::Arc;

use super::PatternSet;
use crate::value::Schema;

/// A set of working memories: those in which some conditions hold.
///
/// It says whether a rule has a match, and not on which facts. A complement or a difference may take time exponential
/// in the number of alternatives. `==` compares members, not spelling.
///
/// # Panics
/// As for [`PatternSet`].
#[derive(Clone)]
pub struct RuleSet {
    schema: Arc<Schema>,
    cases: Vec<Case>,
}

/// The memories that have a fact in each of some sets, and none in another. Some memory is such.
#[derive(Clone)]
struct Case {
    /// None meets `barred`, and none holds another.
    needed: Vec<PatternSet>,
    barred: PatternSet,
}

impl Case {
    /// One fact from each needed set makes a member, so only a needed set that is wholly barred leaves none.
    fn new<'a>(sets: impl IntoIterator<Item = &'a PatternSet>, barred: PatternSet) -> Option<Self> {
        let mut needed: Vec<PatternSet> = Vec::new();
        for set in sets {
            let set = Some(set.difference(&barred)).filter(|set| !set.is_empty())?;
            if !needed.iter().any(|narrower| narrower.is_subset(&set)) {
                needed.retain(|wider| !set.is_subset(wider));
                needed.push(set);
            }
        }
        Some(Self { needed, barred })
    }

    fn is_subset(&self, other: &Self) -> bool {
        other.barred.is_subset(&self.barred)
            && other.needed.iter().all(|wider| self.needed.iter().any(|own| own.is_subset(wider)))
    }

    fn conditions(&self) -> Vec<String> {
        let needed =
            self.needed.iter().map(|set| if set.patterns().len() > 1 { format!("( {set} )") } else { set.to_string() });
        needed.chain(self.barred.patterns().into_iter().map(|pattern| format!("not {pattern}"))).collect()
    }
}

impl RuleSet {
    pub(super) fn constant(schema: &Arc<Schema>, holds: bool) -> Self {
        Self {
            schema: Arc::clone(schema),
            cases: Vec::from_iter(Case::new([], PatternSet::empty(schema)).filter(|_| holds)),
        }
    }

    pub(super) fn having(schema: &Arc<Schema>, facts: &PatternSet) -> Self {
        Self { schema: Arc::clone(schema), cases: Vec::from_iter(Case::new([facts], PatternSet::empty(schema))) }
    }

    /// Leaves out each case that lies within another.
    fn with(&self, cases: impl IntoIterator<Item = Case>) -> Self {
        let mut kept: Vec<Case> = Vec::new();
        for case in cases {
            if !kept.iter().any(|wider| case.is_subset(wider)) {
                kept.retain(|narrower| !narrower.is_subset(&case));
                kept.push(case);
            }
        }
        Self { schema: Arc::clone(&self.schema), cases: kept }
    }

    /// The memories in both sets.
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        let pairs = self.cases.iter().flat_map(|a| other.cases.iter().map(move |b| (a, b)));
        self.with(pairs.filter_map(|(a, b)| Case::new(a.needed.iter().chain(&b.needed), a.barred.union(&b.barred))))
    }

    /// The memories in either set.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        self.with(self.cases.iter().chain(&other.cases).cloned())
    }

    /// The memories in this set and not in the other.
    #[must_use]
    pub fn difference(&self, other: &Self) -> Self {
        other.cases.iter().fold(self.clone(), |rest, case| {
            let lacking = case.needed.iter().map(|set| Case::new([], set.clone()));
            let intruded = Case::new([&case.barred], PatternSet::empty(&self.schema));
            rest.intersection(&self.with(lacking.chain([intruded]).flatten()))
        })
    }

    /// The memories that are not in this set.
    #[must_use]
    pub fn complement(&self) -> Self {
        Self::constant(&self.schema, true).difference(self)
    }

    /// Whether the conditions hold in no memory.
    pub fn is_empty(&self) -> bool {
        self.cases.is_empty()
    }

    /// Whether the other conditions hold wherever these do.
    pub fn is_subset(&self, other: &Self) -> bool {
        self.difference(other).is_empty()
    }

    /// The same set in a simplest form: no alternative and no condition can be left out, and each pattern is simplified.
    #[must_use]
    pub fn simplified(&self) -> Self {
        let mut cases = self.cases.clone();
        for place in 0..cases.len() {
            while let Some(wider) =
                self.wider_cases(&cases[place], &cases).find(|wider| self.with([wider.clone()]).is_subset(self))
            {
                cases[place] = wider;
            }
        }
        for place in (0..cases.len()).rev() {
            let case = cases.remove(place);
            if !self.with([case.clone()]).is_subset(&self.with(cases.clone())) {
                cases.insert(place, case);
            }
        }
        let tidy = |case: Case| Case {
            needed: case.needed.iter().map(PatternSet::simplified).collect(),
            barred: case.barred.simplified(),
        };
        self.with(cases.into_iter().map(tidy))
    }

    /// A case with one condition fewer, or with a needed set joined to one of another case.
    fn wider_cases(&self, case: &Case, all: &[Case]) -> impl Iterator<Item = Case> + use<> {
        let mut wider = vec![Case::new(&case.needed, PatternSet::empty(&self.schema))];
        for (place, own) in case.needed.iter().enumerate() {
            let others = || case.needed[..place].iter().chain(&case.needed[place + 1..]);
            wider.push(Case::new(others(), case.barred.clone()));
            for theirs in all.iter().flat_map(|other| &other.needed) {
                wider.push(Case::new(others().chain([&own.union(theirs)]), case.barred.clone()));
            }
        }
        let case = case.clone();
        wider.into_iter().flatten().filter(move |wider| !wider.is_subset(&case))
    }
}

impl PartialEq for RuleSet {
    fn eq(&self, other: &Self) -> bool {
        self.is_subset(other) && other.is_subset(self)
    }
}

impl Eq for RuleSet {}

/// Prints DRL conditions that hold in just these memories.
impl fmt::Display for RuleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let case = |case: &Case| match &case.conditions()[..] {
            [] => "eval( true )".into(),
            parts if parts.len() == 1 || self.cases.len() == 1 => parts.join(" and "),
            parts => format!("( {} )", parts.join(" and ")),
        };
        let cases: Vec<_> = self.cases.iter().map(case).collect();
        if cases.is_empty() { f.write_str("eval( false )") } else { f.write_str(&cases.join(" or ")) }
    }
}

impl fmt::Debug for RuleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RuleSet({self})")
    }
}
