//! The state of the branches that are matched directly.
//!
//! No partial match is kept. A change makes a *version* of its fact, which goes into the *stores* of the patterns that
//! it passes. When the agenda reaches a branch, each version that has come or gone since is followed along its route
//! to the matches that it brings about.
//!
//! Finding a partial match again can cost far more than remembering it would have. So a branch keeps an account, and
//! is handed over to its nodes when it has gone too deep into debt.

mod changes;
mod compaction;
mod index;
mod list;
mod matches;
mod reach;
mod search;
mod store;
mod support;
mod totals;
mod versions;
mod waiting;

pub(super) use versions::{NONE, VersionId};

use hashbrown::HashMap;

use super::arena::{Arena, Sparse, ids};
use super::graph::{Agenda, Turn};
use crate::network::direct::{DirectPlan, Frame, MOST_SLOTS, Slots, StoreId};
use crate::network::{BranchId, Network};
use crate::value::FactKey;
use store::{Shelf, Store};
use versions::Versions;
use waiting::Waiting;

ids! {
    /// Names a session's state of a store.
    StoreRef;
    /// Names a session's state of a branch.
    BranchRef;
    /// Names a match that logical facts rest on.
    SupportRef;
}

#[derive(Default)]
pub(super) struct Direct {
    versions: Versions,
    stores: Stores,
    branches: Arena<BranchRef, Branch>,
    branch_refs: Sparse<BranchRef>,
    supports: Arena<SupportRef, support::Support>,
    /// The versions that the changes at hand have replaced, by their successors. Kept only under `no-loop`.
    replaced: Vec<changes::Replacement>,
    candidates: Vec<VersionId>,
    seeds: Vec<VersionId>,
    /// The bytes that have gone into logs and waiting matches since the last compaction, or have survived it.
    mentions: usize,
    compact_at: usize,
    /// The most versions that the waiting matches of one branch have had.
    longest_queue: usize,
    /// Whether some branch has been handed over, and whether all have.
    pub(super) has_handed_over: bool,
    pub(super) is_retired: bool,
}

#[derive(Default)]
struct Stores {
    states: Arena<StoreRef, Store>,
    refs: Sparse<StoreRef>,
}

struct Branch {
    plan: BranchId,
    turn: Turn,
    /// By place.
    stores: [Option<StoreRef>; MOST_SLOTS],
    /// The places that are among their stores' listeners, and among their mourners.
    listening: Slots,
    mourning: Slots,
    dirty: bool,
    handed_over: bool,
    /// The newest version when it was last reached. It is `NONE` while the branch sleeps.
    seen: VersionId,
    /// The versions that it had seen and that have died since, by place from the first that does not fill a match.
    departed: Box<[Shelf]>,
    has_departures: bool,
    waiting: Waiting,
    /// The visits that its changes and matches have not made up for.
    debt: usize,
    /// The matches with logical facts that have had a fact modified, and may not hold any more.
    doubtful: Vec<SupportRef>,
    /// Those that have turned out to hold, and wait to fire again.
    renewed: HashMap<Frame, SupportRef>,
    /// What its dead matches supported. They do until the agenda reaches it.
    lost: Vec<FactKey>,
}

impl Stores {
    /// The store's state, which is made on first use.
    #[inline(always)]
    fn get(&mut self, network: &Network, plan: StoreId) -> StoreRef {
        self.refs.get(plan.0).unwrap_or_else(|| self.make(network, plan))
    }

    #[cold]
    fn make(&mut self, network: &Network, plan: StoreId) -> StoreRef {
        let store = self.states.add(Store::new(plan, !network.stores.plans[plan.0 as usize].watchers.is_empty()));
        self.refs.set(plan.0, store);
        store
    }

    /// The store of one of a branch's places.
    #[inline(always)]
    fn of(&mut self, stores: &[Option<StoreRef>; MOST_SLOTS], place: usize) -> &mut Store {
        &mut self.states[stores[place % MOST_SLOTS].expect("each place has a store")]
    }
}

#[inline(always)]
fn plan_of(network: &Network, branch: BranchId) -> &DirectPlan {
    network[branch].direct.as_ref().expect("only a branch with a direct plan has this state")
}

impl Branch {
    #[inline(always)]
    fn summon(&mut self, agenda: &mut Agenda) {
        if !self.dirty && !self.handed_over {
            self.dirty = true;
            agenda.enqueue(self.turn);
        }
    }
}

impl Direct {
    pub(super) fn retired() -> Self {
        Self { has_handed_over: true, is_retired: true, ..Self::default() }
    }

    /// The state of a branch that is matched directly, if it has needed any.
    #[inline(always)]
    pub(super) fn find(&self, branch: BranchId) -> Option<BranchRef> {
        self.branch_refs.get(branch.0).filter(|&branch| !self.branches[branch].handed_over)
    }

    #[inline(always)]
    pub(super) fn is_dirty(&self, branch: BranchRef) -> bool {
        self.branches[branch].dirty
    }

    /// Makes the state of a branch that sleeps, and has it listen to the store that it watches.
    #[cold]
    fn make_branch(&mut self, network: &Network, id: BranchId) {
        let (plan, mut stores) = (plan_of(network, id), [None; MOST_SLOTS]);
        for (store, place) in stores.iter_mut().zip(&plan.places) {
            *store = Some(self.stores.get(network, place.store));
        }
        let branch = self.branches.add(Branch {
            plan: id,
            turn: Turn::of(&network[id]),
            stores,
            listening: 1 << plan.watched,
            mourning: 0,
            dirty: false,
            handed_over: false,
            seen: NONE,
            departed: (plan.facts..plan.places.len()).map(|_| Shelf::default()).collect(),
            has_departures: false,
            waiting: Waiting::default(),
            debt: 0,
            doubtful: Vec::new(),
            renewed: HashMap::new(),
            lost: Vec::new(),
        });
        self.stores.of(&stores, plan.watched).listeners.push((branch, plan.watched as u8));
        self.branch_refs.set(id.0, branch);
    }

    /// Whether it is small, and every branch with a direct plan still follows it.
    pub(super) fn is_worth_keeping(&self) -> bool {
        const MOST_BYTES: usize = 1 << 20;
        !self.has_handed_over && self.versions.capacity() + self.longest_queue * size_of::<VersionId>() <= MOST_BYTES
    }

    /// Roughly the memory in use. The factor stands for the indexes, which grow in step with the logs.
    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.versions.bytes() + 4 * self.mentions + self.supports.bytes()
    }
}
