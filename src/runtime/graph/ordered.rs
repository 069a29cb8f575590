//! Large buckets, kept in order for inequalities.
//!
//! Members are points in a plane, and a search finds those at or below a position on both axes. Each bucket is a treap
//! on the first axis whose nodes know the least second coordinate below them: an interval tree in general form.

use std::hash::{BuildHasher, Hash};

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::BucketId;
use crate::network::Position;
use crate::runtime::arena::{Arena, Id, ids};

ids! { PointId; }

struct Point<M> {
    member: M,
    at: Position,
    /// The least second coordinate in this subtree.
    lowest: i64,
    priority: u32,
    /// Lesser, then greater.
    children: [Option<PointId>; 2],
}

struct Trees<M> {
    points: Arena<PointId, Point<M>>,
    roots: HashMap<BucketId, PointId>,
    by_member: HashMap<M, PointId>,
}

/// The buckets of one index that are in order. Most indexes have none, and pay one pointer.
pub(in crate::runtime) struct Ordered<M>(Option<Box<Trees<M>>>);

impl<M> Default for Ordered<M> {
    fn default() -> Self {
        Self(None)
    }
}

/// A search in progress. The bucket must not change meanwhile.
pub(in crate::runtime) struct Search {
    bound: Position,
    /// Points within the bound on the first axis whose lesser subtrees are still to come, nearest last.
    path: SmallVec<[PointId; 16]>,
}

impl<M: Id + Hash> Ordered<M> {
    #[inline]
    pub(in crate::runtime) fn has(&self, bucket: BucketId) -> bool {
        self.0.as_ref().is_some_and(|trees| trees.roots.contains_key(&bucket))
    }

    pub(in crate::runtime) fn insert(&mut self, bucket: BucketId, member: M, at: Position) {
        let trees = self.0.get_or_insert_with(|| {
            Box::new(Trees { points: Arena::default(), roots: HashMap::new(), by_member: HashMap::new() })
        });
        let priority = trees.by_member.hasher().hash_one((member, at)) as u32;
        let point = trees.points.add(Point { member, at, lowest: at[1], priority, children: [None; 2] });
        trees.by_member.insert(member, point);
        let root = trees.with(trees.roots.get(&bucket).copied(), point);
        trees.roots.insert(bucket, root);
    }

    /// Does nothing if the member is not there. A bucket stays in order until its last member has gone.
    #[inline(always)]
    pub(in crate::runtime) fn remove(&mut self, bucket: BucketId, member: M) {
        if let Some(trees) = &mut self.0 {
            trees.remove(bucket, member);
        }
    }

    /// Starts a search, if the bucket is in order.
    #[inline]
    pub(in crate::runtime) fn search(&self, bucket: BucketId, bound: Position) -> Option<Search> {
        let trees = self.0.as_ref()?;
        let root = *trees.roots.get(&bucket)?;
        let mut search = Search { bound, path: SmallVec::new() };
        trees.descend(Some(root), &mut search);
        Some(search)
    }

    /// Gives the nearest on the first axis first. As a blocker that one blocks few others, so that taking facts away
    /// in order does not unblock everything each time.
    pub(in crate::runtime) fn next(&self, search: &mut Search) -> Option<M> {
        let trees = self.0.as_ref()?;
        loop {
            let point = &trees.points[search.path.pop()?];
            trees.descend(point.children[0], search);
            if point.at[1] <= search.bound[1] {
                return Some(point.member);
            }
        }
    }
}

impl<M: Id + Hash> Trees<M> {
    fn descend(&self, mut from: Option<PointId>, search: &mut Search) {
        while let Some(id) = from.filter(|&id| self.points[id].lowest <= search.bound[1]) {
            let within = self.points[id].at[0] <= search.bound[0];
            if within {
                search.path.push(id);
            }
            from = self.points[id].children[usize::from(within)];
        }
    }

    fn remove(&mut self, bucket: BucketId, member: M) {
        let Some(point) = self.by_member.remove(&member) else { return };
        match self.without(self.roots[&bucket], point) {
            Some(root) => self.roots.insert(bucket, root),
            None => self.roots.remove(&bucket),
        };
        self.points.free(point);
    }

    /// Which child of `root` the point belongs under.
    fn side(&self, root: PointId, point: PointId) -> usize {
        usize::from((self.points[point].at[0], point) > (self.points[root].at[0], root))
    }

    fn set_child(&mut self, id: PointId, side: usize, child: Option<PointId>) -> PointId {
        self.points[id].children[side] = child;
        let below = self.points[id].children.into_iter().flatten().map(|child| self.points[child].lowest);
        self.points[id].lowest = below.fold(self.points[id].at[1], i64::min);
        id
    }

    fn with(&mut self, root: Option<PointId>, point: PointId) -> PointId {
        let Some(root) = root else { return point };
        let side = self.side(root, point);
        let child = self.with(self.points[root].children[side], point);
        if self.points[child].priority <= self.points[root].priority {
            let root_point = &mut self.points[root];
            root_point.children[side] = Some(child);
            self.points[root].lowest = self.points[root].lowest.min(self.points[point].at[1]);
            return root;
        }
        self.set_child(root, side, self.points[child].children[1 - side]);
        self.set_child(child, 1 - side, Some(root))
    }

    fn without(&mut self, root: PointId, point: PointId) -> Option<PointId> {
        if root == point {
            return self.merged(self.points[root].children);
        }
        let side = self.side(root, point);
        let child = self.points[root].children[side].and_then(|child| self.without(child, point));
        Some(self.set_child(root, side, child))
    }

    fn merged(&mut self, trees: [Option<PointId>; 2]) -> Option<PointId> {
        let [Some(lesser), Some(greater)] = trees else { return trees[0].or(trees[1]) };
        Some(if self.points[lesser].priority > self.points[greater].priority {
            let rest = self.merged([self.points[lesser].children[1], Some(greater)]);
            self.set_child(lesser, 1, rest)
        } else {
            let rest = self.merged([Some(lesser), self.points[greater].children[0]]);
            self.set_child(greater, 0, rest)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::graph::EntryId;

    #[test]
    fn searches_agree_with_a_scan() {
        let mut random = fastrand::Rng::with_seed(7);
        let (bucket, mut ordered, mut plain) = (BucketId::at(0), Ordered::default(), HashMap::new());
        for _ in 0..3000 {
            let (member, at) = (EntryId::at(random.usize(..200)), [random.i64(-20..20), random.i64(-20..20)]);
            ordered.remove(bucket, member);
            if plain.remove(&member).is_none() {
                ordered.insert(bucket, member, at);
                plain.insert(member, at);
            }
            let mut search = ordered.search(bucket, at);
            let mut found: Vec<_> = std::iter::from_fn(|| ordered.next(search.as_mut()?)).collect();
            assert!(found.is_sorted_by_key(|member| -plain[member][0]));
            found.sort_unstable();
            let mut below: Vec<_> =
                plain.iter().filter(|(_, p)| p[0] <= at[0] && p[1] <= at[1]).map(|(&m, _)| m).collect();
            below.sort_unstable();
            assert_eq!(found, below);
        }
    }
}
