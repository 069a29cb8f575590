//! Finding the first elements that branches have in common.

use indexmap::IndexMap;
use smallvec::SmallVec;

use super::BranchId;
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

/// A trie of the branches' first elements.
pub(super) struct Prefixes<'a> {
    /// Each node by its parent and its step, with how many branches pass through it.
    nodes: IndexMap<(Option<usize>, Step<'a>), usize, foldhash::fast::RandomState>,
    /// By branch, its last node.
    ends: Vec<Option<usize>>,
}

impl<'a> Prefixes<'a> {
    /// Takes the branches in the order of their ids, and none for one that must not share.
    pub(super) fn new(branches: impl Iterator<Item = Option<&'a Branch>>, room: usize) -> Self {
        let mut nodes = IndexMap::with_capacity_and_hasher(room, Default::default());
        let mut add = |branch: &'a Branch| {
            branch.elements.iter().map_while(Step::of).fold(None, |parent, step| {
                let entry = nodes.entry((parent, step));
                let node = entry.index();
                *entry.or_default() += 1;
                Some(node)
            })
        };
        let ends = branches.map(|branch| add(branch?)).collect();
        Self { nodes, ends }
    }

    /// Where the branch parts from others.
    pub(super) fn forks(&self, branch: BranchId) -> Vec<Fork> {
        let parent = |&node: &usize| self.nodes.get_index(node).and_then(|((parent, _), _)| *parent);
        let backwards = std::iter::successors(self.ends[branch.0 as usize], parent);
        let mut path: SmallVec<[_; 8]> =
            backwards.map(|node| (node, self.nodes[node])).filter(|&(_, users)| users > 1).collect();
        path.reverse();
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
