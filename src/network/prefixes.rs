//! Finding the first elements that branches have in common.

use indexmap::IndexMap;

use crate::model::Expr;
use crate::pattern::{Branch, Element, FieldMask, Join, PatternId};

/// The end of a prefix that several branches share.
#[derive(Clone, Copy)]
pub(super) struct Fork {
    /// The same for all of them.
    pub(super) node: usize,
    pub(super) elements: usize,
    pub(super) users: usize,
}

/// What two elements must agree on to share a node.
///
/// Sharing stops at the first quantifier, `accumulate` or call. Their results depend on when they are asked, so a
/// shared one would let one rule change how often another fires.
#[derive(PartialEq, Eq, Hash)]
enum Step<'a> {
    Match(Option<(&'a Expr, bool)>, PatternId, &'a [Join], &'a [Expr], &'a FieldMask),
    Test(&'a Expr),
}

impl<'a> Step<'a> {
    fn of(element: &'a Element) -> Option<Self> {
        let (source, matcher) = match element {
            Element::Fact(matcher) => (None, matcher),
            Element::From { source, each, matcher } => (Some((source, *each)), matcher),
            Element::Test(test) => return Some(Self::Test(test)),
            _ => return None,
        };
        Some(Self::Match(source, matcher.pattern, &matcher.joins, &matcher.residue, &matcher.listens))
    }
}

/// A trie of the branches' first elements, with how many branches pass through each node.
#[derive(Default)]
pub(super) struct Prefixes<'a>(IndexMap<(Option<usize>, Step<'a>), usize, foldhash::fast::RandomState>);

impl<'a> Prefixes<'a> {
    pub(super) fn add(&mut self, branch: &'a Branch) {
        let mut parent = None;
        for step in branch.elements.iter().map_while(Step::of) {
            let entry = self.0.entry((parent, step));
            parent = Some(entry.index());
            *entry.or_default() += 1;
        }
    }

    /// Where the branch parts from others.
    pub(super) fn forks(&self, branch: &'a Branch) -> Vec<Fork> {
        let mut path: Vec<(usize, usize)> = Vec::new();
        for step in branch.elements.iter().map_while(Step::of) {
            match self.0.get_full(&(path.last().map(|&(node, _)| node), step)) {
                Some((node, _, &users)) if users > 1 => path.push((node, users)),
                _ => break,
            }
        }
        let parts = |place: &usize| path.get(place + 1).is_none_or(|next| next.1 < path[*place].1);
        // A first pattern has its memory in common anyway. A fork after it costs each fact one more tuple, which only
        // pays where it spares many branches from telling their own tuples among the fact's.
        let pays = |place: &usize| *place > 0 || path[0].1 > 8;
        (0..path.len())
            .filter(parts)
            .filter(pays)
            .map(|place| Fork { elements: place + 1, node: path[place].0, users: path[place].1 })
            .collect()
    }
}
