//! The agenda: a stack of groups, each a queue of the branches that are dirty or have a match waiting.
//!
//! The next rule is the one of highest salience, and then the one declared first. A branch queues its own matches,
//! unless its salience is computed: then each match has a rank of its own in the group.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::{SegmentRef, Stamp, TupleId};
use crate::network::{BranchId, BranchPlan, GroupId, Network};

/// The lowest goes first.
type Rank = (Reverse<i32>, BranchId);

/// Where a branch stands on the agenda.
#[derive(Clone, Copy, Debug)]
pub(in crate::runtime) struct Turn {
    group: GroupId,
    place: u32,
}

impl Turn {
    #[inline]
    pub(in crate::runtime) fn of(branch: &BranchPlan) -> Self {
        Self { group: branch.group, place: branch.turn }
    }
}

/// What the agenda knows of a branch that is matched by its nodes.
#[derive(Clone, Copy, Debug)]
pub(in crate::runtime) struct Seat {
    pub(in crate::runtime) branch: BranchId,
    pub(in crate::runtime) turn: Turn,
    pub(super) eager: bool,
    /// Whether each match has a rank of its own.
    pub(in crate::runtime) ranked: bool,
    /// Whether it is among its activation group's contenders.
    pub(in crate::runtime) contending: bool,
}

impl Seat {
    pub(super) fn new(network: &Network, branch: BranchId) -> Self {
        let plan = &network[branch];
        let ranked = network.rules[plan.rule].computed_salience.is_some();
        Self { branch, turn: Turn::of(plan), eager: plan.eager, ranked, contending: false }
    }
}

/// The branches of a group, as a bit for each turn.
#[derive(Default)]
struct Queue {
    turns: Vec<u64>,
    /// A bit for each word of turns that is not zero.
    summary: Vec<u64>,
    /// Matches of equal rank go in the order of their tickets.
    matches: BTreeMap<(Rank, u64), TupleId>,
}

fn bit(place: usize) -> u64 {
    1 << (place % 64)
}

impl Queue {
    #[inline(always)]
    fn first(&self) -> Option<usize> {
        let (place, summary) = self.summary.iter().enumerate().find(|(_, summary)| **summary != 0)?;
        let word = place * 64 + summary.trailing_zeros() as usize;
        Some(word * 64 + self.turns[word].trailing_zeros() as usize)
    }
}

/// The best of a group.
pub(in crate::runtime) enum Choice {
    /// A branch, which may turn out to have no match.
    Branch(BranchId),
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
    /// The turn of the branch that is firing, and whether it may have stopped being the best.
    running: u32,
    pub(in crate::runtime) is_upset: bool,
}

#[inline(always)]
fn grown<T: Default>(items: &mut Vec<T>, place: usize) -> &mut T {
    #[cold]
    fn grow<T: Default>(items: &mut Vec<T>, length: usize) {
        items.resize_with(length, T::default);
    }
    if items.len() <= place {
        grow(items, place + 1);
    }
    &mut items[place]
}

impl Agenda {
    /// Notes that a clean branch has become dirty.
    #[inline]
    pub(super) fn summon(&mut self, seat: &Seat, leaf: SegmentRef) {
        if seat.eager { self.eager.push(leaf) } else { self.enqueue(seat.turn) }
    }

    #[inline(always)]
    pub(in crate::runtime) fn enqueue(&mut self, turn: Turn) {
        let (queue, word) = (grown(&mut self.queues, turn.group.0 as usize), turn.place as usize / 64);
        let turns = grown(&mut queue.turns, word);
        if std::mem::replace(turns, *turns | bit(turn.place as usize)) == 0 {
            *grown(&mut queue.summary, word / 64) |= bit(word);
        }
        self.is_upset |= turn.place < self.running;
    }

    /// Notes that this is the best branch. It stays so until the agenda is upset.
    #[inline(always)]
    pub(in crate::runtime) fn run(&mut self, turn: Turn) {
        (self.running, self.is_upset) = (turn.place, false);
    }

    /// The branch must be in its queue.
    #[inline(always)]
    pub(in crate::runtime) fn dequeue(&mut self, turn: Turn) {
        let (queue, word) = (&mut self.queues[turn.group.0 as usize], turn.place as usize / 64);
        queue.turns[word] &= !bit(turn.place as usize);
        if queue.turns[word] == 0 {
            queue.summary[word / 64] &= !bit(word);
        }
    }

    /// Queues a match whose salience is computed.
    pub(in crate::runtime) fn rank(&mut self, seat: &Seat, id: TupleId, salience: i32) {
        (self.tickets, self.is_upset) = (self.tickets + 1, true);
        let key = ((Reverse(salience), seat.branch), self.tickets);
        grown(&mut self.queues, seat.turn.group.0 as usize).matches.insert(key, id);
        self.ranks.insert(id, (seat.turn.group, key));
    }

    pub(super) fn unrank(&mut self, id: TupleId) {
        if let Some((group, key)) = self.ranks.remove(&id) {
            self.queues[group.0 as usize].matches.remove(&key);
        }
    }

    /// The best in the group that has the focus.
    #[inline(always)]
    pub(in crate::runtime) fn best(&self, network: &Network) -> Option<Choice> {
        let branch = self.best_branch(network, self.focused());
        if self.ranks.is_empty() { branch.map(Choice::Branch) } else { self.best_of_all(network, branch) }
    }

    fn best_of_all(&self, network: &Network, branch: Option<BranchId>) -> Option<Choice> {
        let rank = |branch: BranchId| (Reverse(network.rules[network[branch].rule].salience), branch);
        match (branch, self.queues.get(self.focused().0 as usize)?.matches.first_key_value()) {
            (Some(branch), best) if best.is_none_or(|(key, _)| rank(branch) < key.0) => Some(Choice::Branch(branch)),
            (_, best) => best.map(|(_, &id)| Choice::Match(id)),
        }
    }

    #[inline(always)]
    pub(in crate::runtime) fn best_branch(&self, network: &Network, group: GroupId) -> Option<BranchId> {
        let turn = self.queues.get(group.0 as usize)?.first()?;
        Some(network.turns[group.0 as usize][turn])
    }

    #[inline(always)]
    pub(in crate::runtime) fn focused(&self) -> GroupId {
        self.focus.last().copied().unwrap_or(GroupId::MAIN)
    }

    /// Gives a group the focus, and says whether it did not have it.
    pub(in crate::runtime) fn push_focus(&mut self, group: GroupId) -> bool {
        let is_new = self.focused() != group;
        if is_new {
            self.focus.push(group);
            self.is_upset = true;
        }
        is_new
    }

    /// Takes the focus from a group that has run dry, and says whether there is another.
    pub(in crate::runtime) fn pop_focus(&mut self) -> bool {
        self.active_since = None;
        self.focus.pop().is_some()
    }

    pub(in crate::runtime) fn contenders(&mut self, activation_group: u32) -> &mut Vec<SegmentRef> {
        grown(&mut self.contenders, activation_group as usize)
    }

    /// Forgets the focus, and all that names a part of the graph. The branches stay, and will turn out to have no match.
    pub(super) fn forget_graph(&mut self) {
        self.focus.clear();
        self.eager.clear();
        self.contenders.clear();
        self.active_since = None;
        if !self.ranks.is_empty() {
            self.ranks.clear();
            self.queues.iter_mut().for_each(|queue| queue.matches.clear());
        }
    }
}
