//! The normal form, as data.

use std::ops::Index;

use indexmap::IndexSet;

use super::FieldMask;
use crate::diag::Span;
use crate::model::{AggregateKind, Expr, QueryId, VarId};
use crate::sets::Region;
use crate::value::{Comparison, Type};

/// Names a [`Pattern`]. Equal patterns have one id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PatternId(pub(super) u32);

impl PatternId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct QueryFormId(pub(super) u32);

/// The conditions of a whole rule base.
#[derive(Debug, Default)]
pub(crate) struct Form {
    pub(crate) patterns: IndexSet<Pattern, foldhash::fast::RandomState>,
    /// In the order of the program's rules.
    pub(crate) rules: Vec<RuleForm>,
    /// First the program's queries, in order, with every argument given; then the other ways in which they are called.
    pub(crate) queries: Vec<QueryForm>,
}

impl Form {
    pub(crate) fn patterns(&self) -> impl Iterator<Item = (PatternId, &Pattern)> {
        (0..).map(PatternId).zip(&self.patterns)
    }

    pub(crate) fn queries(&self) -> impl Iterator<Item = QueryFormId> + use<> {
        (0..self.queries.len() as u32).map(QueryFormId)
    }
}

impl Index<PatternId> for Form {
    type Output = Pattern;

    fn index(&self, id: PatternId) -> &Pattern {
        &self.patterns[id.index()]
    }
}

impl Index<QueryFormId> for Form {
    type Output = QueryForm;

    fn index(&self, id: QueryFormId) -> &QueryForm {
        &self.queries[id.0 as usize]
    }
}

/// What can be tested of one value alone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pattern {
    pub(crate) ty: Type,
    pub(crate) region: Region,
    /// The tests that are no sets, in source order. They run after the region's, with the value in slot 0.
    pub(crate) residue: Vec<Expr>,
}

/// A pattern at its place in a branch.
#[derive(Clone, Debug)]
pub(crate) struct Matcher {
    pub(crate) slot: VarId,
    pub(crate) pattern: PatternId,
    pub(crate) joins: Vec<Join>,
    /// The other tests that need earlier slots, in source order. They run after the joins.
    pub(crate) residue: Vec<Expr>,
    pub(crate) listens: FieldMask,
    /// The fields that its own constraints test, including those that end up accepting every value.
    pub(crate) tested: FieldMask,
    pub(crate) span: Span,
}

/// `own comparison other`, where `own` reads only the matcher's slot, and `other` only earlier ones.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Join {
    pub(crate) own: Expr,
    pub(crate) comparison: Comparison,
    pub(crate) other: Expr,
}

/// One step of a branch.
#[derive(Clone, Debug)]
pub(crate) enum Element {
    /// A fact of working memory.
    Fact(Matcher),
    /// The source's value, or with `each` its elements if it has any.
    From {
        source: Expr,
        each: bool,
        matcher: Matcher,
    },
    Test(Expr),
    /// None of the branches has a match.
    Not(Vec<Vec<Element>>),
    Exists(Vec<Vec<Element>>),
    /// Puts one result for each kind into the slots from `slot` on.
    Accumulate {
        contributors: Vec<Contributor>,
        kinds: Vec<(AggregateKind, Type)>,
        slot: VarId,
    },
    /// Puts the values of the parameters that are not given into the slots from `slot` on.
    Call {
        query: QueryFormId,
        arguments: Vec<Expr>,
        slot: VarId,
    },
}

/// A branch of the source of an `accumulate`, with what each of its matches gives to each function.
#[derive(Clone, Debug)]
pub(crate) struct Contributor {
    pub(crate) elements: Vec<Element>,
    pub(crate) inputs: Vec<Expr>,
}

/// One way through the `or`s of a rule or a query.
#[derive(Clone, Debug)]
pub(crate) struct Branch {
    pub(crate) elements: Vec<Element>,
    /// By variable of the rule or query, what it stands for at the end of the branch.
    pub(crate) bindings: Vec<Option<Expr>>,
}

#[derive(Clone, Debug)]
pub(crate) struct RuleForm {
    pub(crate) branches: Vec<Branch>,
}

/// A query for one choice of given parameters. Their values fill the first slots.
#[derive(Clone, Debug)]
pub(crate) struct QueryForm {
    pub(crate) query: QueryId,
    pub(crate) given: Vec<bool>,
    pub(crate) branches: Vec<Branch>,
}
