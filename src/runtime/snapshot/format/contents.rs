//! A session, apart from its rule base.

use std::collections::BTreeMap;
use std::fmt;

use super::objects::{Item, Objects};

/// A saved session: its facts, globals and focus, the matches that wait, and the support of logical facts.
///
/// It names types, fields and rules, so it can be restored on other rules than those it was taken on.
///
/// ```
/// use verete::{Record, RuleBase, Snapshot};
///
/// let rules = RuleBase::builder()
///     .source("greet.drl", "declare Guest  name : String  end  rule greet when Guest() then end")
///     .build()?;
/// let mut session = rules.session();
/// session.insert(&Record::new("Guest").with("name", "first"))?;
/// session.fire_all()?;
/// session.insert(&Record::new("Guest").with("name", "second"))?;
/// let bytes = session.snapshot()?.to_bytes();
///
/// let mut resumed = rules.restore(&Snapshot::from_bytes(&bytes)?)?;
/// assert_eq!(resumed.fire_all()?.fired, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) objects: Objects,
    /// In the order of their insertion.
    pub(crate) facts: Vec<SavedFact>,
    /// Those that are not null.
    pub(crate) globals: Vec<(String, Item)>,
    /// Counts the insertions and modifications so far. A fact's number is the time of its insertion.
    pub(crate) clock: u64,
    /// The agenda groups above `MAIN`, with the top one last.
    pub(crate) focus: Vec<String>,
    /// When the group with the focus became active, for `lock-on-active`.
    pub(crate) active_since: Option<u64>,
    /// Every rule that was enabled, since one that is not among them has seen no fact yet.
    pub(crate) rules: Vec<SavedRule>,
    pub(crate) labels: BTreeMap<String, u64>,
}

#[derive(Clone)]
pub(crate) struct SavedFact {
    pub(crate) number: u64,
    pub(crate) value: Item,
    pub(crate) logical: bool,
    /// The modifications that still decide how recent it is to some pattern, oldest first.
    pub(crate) changes: Vec<SavedChange>,
}

#[derive(Clone)]
pub(crate) struct SavedChange {
    pub(crate) time: u64,
    /// Members of the fact's type. Absent if every pattern heard of the change.
    pub(crate) fields: Option<Vec<usize>>,
}

#[derive(Clone)]
pub(crate) struct SavedRule {
    pub(crate) name: String,
    /// Those that have anything to save.
    pub(crate) branches: Vec<SavedBranch>,
}

/// One way through a rule's `or`s.
#[derive(Clone)]
pub(crate) struct SavedBranch {
    pub(crate) place: usize,
    /// What its matches are made of, such as `Customer` and `Order`.
    pub(crate) outline: Vec<String>,
    /// Those that wait come first, in the order of their turns.
    pub(crate) matches: Vec<SavedMatch>,
    /// The numbers of the logical facts that its dead matches support, until the agenda reaches it.
    pub(crate) lingering: Vec<u64>,
}

#[derive(Clone)]
pub(crate) struct SavedMatch {
    pub(crate) parts: Vec<Part>,
    pub(crate) waiting: bool,
    /// The numbers of the logical facts that rest on it.
    pub(crate) supports: Vec<u64>,
}

/// What tells a match from the others of its branch, one step at a time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Part {
    /// By its number.
    Fact(u64),
    /// A record that came from `from` or from a query, by its place among the objects.
    Node(usize),
    /// Any other element of `from`, or a branch of a query, by its place among its fellows.
    Place(u64),
}

impl Snapshot {
    /// How many facts it holds.
    pub fn fact_count(&self) -> usize {
        self.facts.len()
    }

    /// Stores a name for a fact, given by its [number](crate::Session::fact_number), instead of any earlier one of
    /// that name. The engine makes no use of it.
    pub fn add_label(&mut self, name: impl Into<String>, fact_number: u64) {
        self.labels.insert(name.into(), fact_number);
    }

    /// The names that have been stored, in order, each with its fact's number.
    pub fn labels(&self) -> impl Iterator<Item = (&str, u64)> {
        self.labels.iter().map(|(name, &number)| (name.as_str(), number))
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("facts", &self.fact_count()).finish_non_exhaustive()
    }
}
