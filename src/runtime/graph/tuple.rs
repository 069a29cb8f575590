//! The life of a tuple.
//!
//! 1. It is made *staged* at a node, which is thereby dirty.
//! 2. When the node is brought up to date the tuple is taken off the stage, gets its children, and is filed.
//! 3. If something that it rests on changes it is staged again, and keeps those children that still hold.
//! 4. It is removed with its parent or its entry, at once. So a tuple that comes and goes between two evaluations of
//!    its node leaves no trace.

use smallvec::SmallVec;

use super::{BucketId, EntryId, Graph, GroupRef, NodeRef, Role, RowId, SupportId, TupleId};
use crate::model::VarId;
use crate::runtime::arena::{Id, Link};
use crate::value::{RecordId, Value};

/// What a tuple adds to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::runtime) enum Source {
    Nothing,
    Entry(EntryId),
    Row(RowId),
}

/// Values that are no facts: an element of `from`, results, the arguments or answers of a query, or what a match gives
/// to `accumulate`.
#[derive(Debug, Default)]
pub(in crate::runtime) struct Row {
    pub(in crate::runtime) values: SmallVec<[Value; 3]>,
    /// Its place among its siblings.
    pub(in crate::runtime) order: u64,
    /// For an answer, the call that it extends. For a contribution, the tuple that holds the verdict.
    pub(in crate::runtime) owner: Option<TupleId>,
    /// Whether it starts a frame, so that no earlier slot is in reach.
    pub(in crate::runtime) starts_frame: bool,
}

/// The one list that a tuple is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::runtime) enum Place {
    Staged,
    /// In its node's side of a bucket, where new facts find it.
    Bucket,
    /// Among the dependents of the entry that blocks it.
    Blocked,
    /// At a fork, among the rows of a query, or waiting to fire.
    Resting,
    Loose,
    Freed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SourceKind {
    Nothing,
    Entry,
    Row,
}

/// There are millions of these, so the source and the note are stored without their types.
#[derive(Debug)]
pub(in crate::runtime) struct Tuple {
    pub(in crate::runtime) node: NodeRef,
    pub(in crate::runtime) parent: Option<TupleId>,
    pub(in crate::runtime) first_child: Option<TupleId>,
    pub(in crate::runtime) siblings: Link<TupleId>,
    /// Among the dependents of its entry.
    pub(in crate::runtime) of_entry: Link<TupleId>,
    /// In the list of its place.
    pub(in crate::runtime) list: Link<TupleId>,
    /// Its entry's fact, unless that may be in a wrapper. Having it here spares the joins a trip to the entry.
    pub(in crate::runtime) record: Option<RecordId>,
    /// The first slot that its source fills.
    pub(in crate::runtime) slot: VarId,
    source: u32,
    /// One id or count, whose meaning goes with the node: see [`Tuple::note`].
    note: u32,
    source_kind: SourceKind,
    pub(in crate::runtime) place: Place,
    /// Whether it is new or its values have changed, as opposed to being staged only to be judged again.
    pub(in crate::runtime) changed: bool,
    /// At a node that passes tuples or not, whether it did. At the end of a branch, whether it waits to fire.
    pub(in crate::runtime) passing: bool,
}

const _: () = assert!(size_of::<Tuple>() == 56);

impl Tuple {
    #[inline(always)]
    pub(in crate::runtime) fn source(&self) -> Source {
        match self.source_kind {
            SourceKind::Nothing => Source::Nothing,
            SourceKind::Entry => Source::Entry(Id::at(self.source as usize)),
            SourceKind::Row => Source::Row(Id::at(self.source as usize)),
        }
    }

    /// At a join or a quantifier, its bucket or its blocker. At `Open`, and at a sink of `not` or `exists`, the tuple
    /// that holds the verdict. For `accumulate`, the contribution at a sink and the group at `Close`. At the end of a
    /// branch, the facts that it supports.
    #[inline(always)]
    pub(in crate::runtime) fn note<I: Id>(&self) -> Option<I> {
        self.note.checked_sub(1).map(|place| I::at(place as usize))
    }

    #[inline(always)]
    pub(in crate::runtime) fn set_note<I: Id>(&mut self, id: Option<I>) {
        self.note = id.map_or(0, |id| id.place() as u32 + 1);
    }

    /// At the `Close` of `not` or `exists`, how many matches the subnetwork has.
    pub(in crate::runtime) fn count(&mut self) -> &mut u32 {
        &mut self.note
    }
}

impl Graph {
    /// Makes a tuple, and stages it.
    pub(in crate::runtime) fn create(&mut self, node: NodeRef, parent: Option<TupleId>, source: Source) -> TupleId {
        let id = self.tuples.vacancy();
        let sibling = parent.and_then(|parent| self.tuples[parent].first_child.replace(id));
        let state = &mut self.nodes[node];
        let (staged, was_dirty, slot) = (state.staged.replace(id), state.dirty, VarId(state.slot));
        let (source_kind, place, fellow, record) = match source {
            Source::Nothing => (SourceKind::Nothing, 0, None, None),
            Source::Row(row) => (SourceKind::Row, row.place(), None, None),
            Source::Entry(place) => {
                let entry = &mut self.entries[place];
                (
                    SourceKind::Entry,
                    place.place(),
                    entry.dependents.replace(id),
                    (!state.may_wrap).then_some(entry.record),
                )
            }
        };
        let tuple = Tuple {
            node,
            parent,
            first_child: None,
            siblings: self.tuples.precede(sibling, id, |tuple| &mut tuple.siblings),
            of_entry: self.tuples.precede(fellow, id, |tuple| &mut tuple.of_entry),
            list: self.tuples.precede(staged, id, |tuple| &mut tuple.list),
            record,
            slot,
            source: place as u32,
            note: 0,
            source_kind,
            place: Place::Staged,
            changed: true,
            passing: false,
        };
        self.tuples.add(tuple);
        if !was_dirty {
            self.touch(node);
        }
        id
    }

    /// Has the tuple's node judge it again.
    pub(in crate::runtime) fn stage(&mut self, id: TupleId) {
        if self.tuples[id].place != Place::Staged {
            self.unfile(id);
            let tuple = &mut self.tuples[id];
            tuple.place = Place::Staged;
            let node = tuple.node;
            let staged = &mut self.nodes[node].staged;
            *staged = self.tuples.push_front(*staged, id, |tuple| &mut tuple.list);
            self.touch(node);
        }
    }

    /// Tells the tuple's node that its values have changed.
    #[inline]
    pub(in crate::runtime) fn update(&mut self, id: TupleId) {
        self.tuples[id].changed = true;
        self.stage(id);
    }

    /// Passes a change on to all the children of a tuple, and returns how many there are.
    pub(in crate::runtime) fn update_children(&mut self, id: TupleId) -> u64 {
        let (mut next, mut count) = (self.tuples[id].first_child, 0);
        while let Some(child) = next {
            (next, count) = (self.tuples[child].siblings.next, count + 1);
            self.update(child);
        }
        count
    }

    /// Takes a tuple off the node's stage.
    #[inline(always)]
    pub(in crate::runtime) fn unstage(&mut self, node: NodeRef) -> Option<TupleId> {
        let staged = &mut self.nodes[node].staged;
        let id = (*staged)?;
        let tuple = &mut self.tuples[id];
        (tuple.place, *staged) = (Place::Loose, tuple.list.next);
        if let Some(next) = *staged {
            self.tuples[next].list.previous = None;
        }
        Some(id)
    }

    /// Files a loose tuple as its node's newest resting one.
    #[inline]
    pub(in crate::runtime) fn rest(&mut self, id: TupleId) {
        let node = &mut self.nodes[self.tuples[id].node];
        node.newest = self.tuples.push_front(node.newest, id, |tuple| &mut tuple.list);
        node.oldest.get_or_insert(id);
        self.tuples[id].place = Place::Resting;
    }

    /// The node's resting tuples, oldest first.
    pub(in crate::runtime) fn resting(&self, node: NodeRef) -> impl Iterator<Item = TupleId> {
        std::iter::successors(self.nodes[node].oldest, |&id| self.tuples[id].list.previous)
    }

    pub(in crate::runtime) fn staged(&self, node: NodeRef) -> impl Iterator<Item = TupleId> {
        std::iter::successors(self.nodes[node].staged, |&id| self.tuples[id].list.next)
    }

    #[inline]
    pub(in crate::runtime) fn children(&self, id: TupleId) -> impl Iterator<Item = TupleId> {
        std::iter::successors(self.tuples[id].first_child, |&id| self.tuples[id].siblings.next)
    }

    /// Files a loose tuple under the entry that blocks it.
    #[inline]
    pub(in crate::runtime) fn block(&mut self, id: TupleId, blocker: EntryId) {
        let dependents = &mut self.entries[blocker].dependents;
        *dependents = self.tuples.push_front(*dependents, id, |tuple| &mut tuple.list);
        self.tuples[id].place = Place::Blocked;
        self.tuples[id].set_note(Some(blocker));
    }

    /// Takes a tuple out of the list that it is in.
    #[inline(always)]
    pub(in crate::runtime) fn unfile(&mut self, id: TupleId) {
        let tuple = &mut self.tuples[id];
        let (place, node) = (std::mem::replace(&mut tuple.place, Place::Loose), tuple.node);
        if place == Place::Loose {
            return;
        }
        let link = self.tuples.unlink(id, |tuple| &mut tuple.list);
        match place {
            Place::Staged => link.mend(&mut self.nodes[node].staged),
            Place::Bucket => {
                let bucket: BucketId = self.tuples[id].note().expect("a filed tuple knows its bucket");
                self.leave_side(node, bucket, id, link);
            }
            Place::Blocked => {
                let blocker: EntryId = self.tuples[id].note().expect("a blocked tuple knows its blocker");
                link.mend(&mut self.entries[blocker].dependents);
            }
            Place::Resting => {
                let node = &mut self.nodes[node];
                link.mend(&mut node.newest);
                if link.next.is_none() {
                    node.oldest = link.previous;
                }
                if node.role == Role::RankedMatch {
                    self.agenda.unrank(id);
                }
            }
            Place::Loose | Place::Freed => unreachable!("a freed tuple is in no list"),
        }
    }

    /// Removes a tuple and all that extend it. Uses a work list, since recursive queries make chains of any length.
    pub(in crate::runtime) fn remove(&mut self, id: TupleId) {
        if let Some(parent) = self.tuples[id].parent {
            self.tuples.unlink(id, |tuple| &mut tuple.siblings).mend(&mut self.tuples[parent].first_child);
        }
        let mut next = Some(id);
        while let Some(id) = next {
            let first = self.tuples[id].first_child;
            let mut other = first.and_then(|child| self.tuples[child].siblings.next);
            while let Some(child) = other {
                self.doomed.push(child);
                other = self.tuples[child].siblings.next;
            }
            self.release(id);
            next = first.or_else(|| self.doomed.pop());
        }
    }

    #[inline]
    pub(in crate::runtime) fn remove_children(&mut self, id: TupleId) {
        while let Some(child) = self.tuples[id].first_child {
            self.remove(child);
        }
    }

    #[inline(always)]
    fn release(&mut self, id: TupleId) {
        self.unfile(id);
        let tuple = &mut self.tuples[id];
        tuple.place = Place::Freed;
        let (node, source, has_note) = (tuple.node, tuple.source(), tuple.note != 0);
        self.tuples.free(id);
        match source {
            Source::Nothing => {}
            Source::Entry(entry) => {
                self.tuples.unlink(id, |tuple| &mut tuple.of_entry).mend(&mut self.entries[entry].dependents);
            }
            Source::Row(row) => self.free_row(row),
        }
        if has_note && self.nodes[node].role != Role::Plain {
            self.release_note(id, self.nodes[node].role);
        }
    }

    fn release_note(&mut self, id: TupleId, role: Role) {
        let tuple = &self.tuples[id];
        match (
            role,
            tuple.note::<TupleId>(),
            tuple.note::<RowId>(),
            tuple.note::<GroupRef>(),
            tuple.note::<SupportId>(),
        ) {
            (Role::Witness, Some(verdict), ..) if self.tuples[verdict].place != Place::Freed => {
                *self.tuples[verdict].count() -= 1;
                self.stage(verdict);
            }
            (Role::Contributor, _, Some(contribution), ..) => self.withdraw(contribution),
            (Role::Totals, _, _, Some(group), _) => {
                std::mem::take(&mut self.groups[group]).withdrawn.into_iter().for_each(|row| self.free_row(row));
                self.groups.free(group);
            }
            (Role::Match | Role::RankedMatch, .., Some(support)) => {
                let leaf = self.nodes[tuple.node].segment;
                while let Some(fact) = self.supports[support].pop() {
                    self.park_support(leaf, fact);
                }
                self.supports.free(support);
            }
            _ => {}
        }
    }

    /// Queues a contribution to be taken back out of its totals, which needs the heap.
    pub(in crate::runtime) fn withdraw(&mut self, contribution: RowId) {
        let verdict = self.rows[contribution].owner.filter(|&verdict| self.tuples[verdict].place != Place::Freed);
        match verdict.and_then(|verdict| Some((verdict, self.tuples[verdict].note::<GroupRef>()?))) {
            Some((verdict, group)) => {
                self.groups[group].withdrawn.push(contribution);
                self.update(verdict);
            }
            None => self.free_row(contribution),
        }
    }

    #[inline]
    pub(in crate::runtime) fn free_row(&mut self, row: RowId) {
        self.rows[row].values.clear();
        self.rows.free(row);
    }

    /// The tuple whose slots this one adds to: its parent, but for an answer its call.
    #[inline]
    pub(in crate::runtime) fn extended(&self, id: TupleId) -> Option<TupleId> {
        match self.tuples[id].source() {
            Source::Row(row) => self.rows[row].owner.or(self.tuples[id].parent),
            _ => self.tuples[id].parent,
        }
    }
}
