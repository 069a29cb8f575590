//! The agenda: a stack of groups, each a queue of the branches that are dirty or have a match waiting.
//!
//! The next rule is the one of highest salience, and then the one declared first. A branch queues its own matches,
//! unless its salience is computed: then each match has a rank of its own in the group.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use hashbrown::HashMap;

use super::{SegmentRef, Stamp, TupleId};
use crate::network::{BranchId, GroupId, Network};

/// The lowest goes first. Holds the salience, reversed, above the branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Rank(u64);

impl Rank {
    fn new(salience: i32, branch: BranchId) -> Self {
        Self(u64::from(i32::MAX.abs_diff(salience)) << u32::BITS | u64::from(branch.0))
    }
}

/// What the agenda knows of a branch.
#[derive(Clone, Copy, Debug)]
pub(in crate::runtime) struct Seat {
    pub(in crate::runtime) branch: BranchId,
    group: GroupId,
    rank: Rank,
    pub(super) eager: bool,
    /// Whether each match has a rank of its own.
    pub(in crate::runtime) ranked: bool,
    queued: bool,
    /// Whether it is among its activation group's contenders.
    pub(in crate::runtime) contending: bool,
}

impl Seat {
    pub(super) fn new(network: &Network, branch: BranchId) -> Self {
        let rule = &network.rules[network[branch].rule];
        Self {
            branch,
            group: rule.group,
            rank: Rank::new(rule.salience, branch),
            eager: network[branch].eager,
            ranked: rule.computed_salience.is_some(),
            queued: false,
            contending: false,
        }
    }
}

#[derive(Default)]
struct Queue {
    branches: BinaryHeap<Reverse<(Rank, SegmentRef)>>,
    /// Matches of equal rank go in the order of their tickets.
    matches: BTreeMap<(Rank, u64), TupleId>,
}

/// The best of a group.
pub(in crate::runtime) enum Choice {
    /// A branch, which may turn out to have no match.
    Branch(SegmentRef),
    Match(TupleId),
}

#[derive(Default)]
pub(in crate::runtime) struct Agenda {
    /// By group, as far as they have been used.
    queues: Vec<Queue>,
    /// The groups above `MAIN`.
    pub(in crate::runtime) focus: Vec<GroupId>,
    /// When the group with the focus became active. `lock-on-active` keeps out the changes since.
    pub(in crate::runtime) active_since: Option<Stamp>,
    /// The eager branches that are dirty.
    pub(in crate::runtime) eager: Vec<SegmentRef>,
    /// By activation group, the branches that have queued a match since it last cancelled.
    contenders: Vec<Vec<SegmentRef>>,
    ranks: HashMap<TupleId, (GroupId, (Rank, u64))>,
    tickets: u64,
}

fn grown<T: Default>(items: &mut Vec<T>, place: u32) -> &mut T {
    if items.len() <= place as usize {
        items.resize_with(place as usize + 1, T::default);
    }
    &mut items[place as usize]
}

impl Agenda {
    /// Notes that a clean branch has become dirty.
    #[inline]
    pub(super) fn summon(&mut self, seat: &mut Seat, leaf: SegmentRef) {
        if seat.eager { self.eager.push(leaf) } else { self.enqueue(seat, leaf) }
    }

    #[inline]
    pub(in crate::runtime) fn enqueue(&mut self, seat: &mut Seat, leaf: SegmentRef) {
        if !std::mem::replace(&mut seat.queued, true) {
            grown(&mut self.queues, seat.group.0).branches.push(Reverse((seat.rank, leaf)));
        }
    }

    /// Takes the best branch of its group off the queue.
    #[inline]
    pub(in crate::runtime) fn dequeue(&mut self, seat: &mut Seat) {
        self.queues[seat.group.0 as usize].branches.pop();
        seat.queued = false;
    }

    /// Queues a match whose salience is computed.
    pub(in crate::runtime) fn rank(&mut self, seat: &Seat, id: TupleId, salience: i32) {
        self.tickets += 1;
        let key = (Rank::new(salience, seat.branch), self.tickets);
        grown(&mut self.queues, seat.group.0).matches.insert(key, id);
        self.ranks.insert(id, (seat.group, key));
    }

    pub(super) fn unrank(&mut self, id: TupleId) {
        if let Some((group, key)) = self.ranks.remove(&id) {
            self.queues[group.0 as usize].matches.remove(&key);
        }
    }

    /// The best in the group that has the focus.
    #[inline]
    pub(in crate::runtime) fn best(&self) -> Option<Choice> {
        let queue = self.queues.get(self.focused().0 as usize)?;
        match (queue.branches.peek(), queue.matches.first_key_value()) {
            (Some(&Reverse((rank, leaf))), best) if best.is_none_or(|(key, _)| rank < key.0) => {
                Some(Choice::Branch(leaf))
            }
            (_, best) => best.map(|(_, &id)| Choice::Match(id)),
        }
    }

    #[cfg(feature = "net")]
    pub(in crate::runtime) fn best_branch(&self, group: GroupId) -> Option<SegmentRef> {
        self.queues.get(group.0 as usize)?.branches.peek().map(|&Reverse((_, leaf))| leaf)
    }

    #[inline]
    pub(in crate::runtime) fn focused(&self) -> GroupId {
        self.focus.last().copied().unwrap_or(GroupId::MAIN)
    }

    /// Gives a group the focus, and says whether it did not have it.
    pub(in crate::runtime) fn push_focus(&mut self, group: GroupId) -> bool {
        let is_new = self.focused() != group;
        if is_new {
            self.focus.push(group);
        }
        is_new
    }

    /// Takes the focus from a group that has run dry, and says whether there is another.
    pub(in crate::runtime) fn pop_focus(&mut self) -> bool {
        self.active_since = None;
        self.focus.pop().is_some()
    }

    pub(in crate::runtime) fn contenders(&mut self, activation_group: u32) -> &mut Vec<SegmentRef> {
        grown(&mut self.contenders, activation_group)
    }
}
