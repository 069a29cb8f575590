//! The state of the branches that are matched directly.
//!
//! No partial match is kept. A change makes a *version* of its fact, which goes into the *stores* of the patterns that
//! it passes. When the agenda reaches a branch, each version that has come or gone since is followed along its route
//! to the matches that it brings about.
//!
//! Finding a partial match again can cost far more than remembering it would have. So a branch keeps an account, and
//! is handed over to its nodes when it has gone too deep into debt.

mod batch;
mod changes;
mod compaction;
mod gates;
mod index;
mod lagging;
mod list;
mod matches;
mod muster;
mod reach;
mod scatter;
mod search;
mod sowing;
mod store;
mod support;
mod table;
mod totals;
mod versions;
mod waiting;

pub(super) use versions::{NONE, VersionId};

use hashbrown::HashMap;

use super::arena::{Arena, ids};
use super::graph::Turn;
use crate::network::direct::{DirectPlan, Frame, GateId, MOST_SLOTS, Slots, StoreId};
use crate::network::{BranchId, Network};
use crate::value::FactKey;
use store::{Shelf, Store};
use versions::Versions;
use waiting::Waiting;

ids! {
    /// Names a match that logical facts rest on.
    SupportRef;
}

/// Names a session's state of a branch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct BranchRef(u32);

/// In a table of places, for what has no state yet or has it no more.
const ABSENT: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Direct {
    versions: Versions,
    stores: Vec<Store>,
    branches: Vec<Branch>,
    /// By the ids of their plans. These are made with the first fact.
    store_places: Vec<u32>,
    branch_places: Vec<u32>,
    gate_places: Vec<u32>,
    supports: Arena<SupportRef, support::Support>,
    /// The sleeping branches and the gates that the changes at hand have given a fact.
    stirred: Vec<BranchRef>,
    /// The versions that the changes at hand have replaced. Kept only under `no-loop`.
    replaced: Vec<changes::Replacement>,
    /// The versions of the match that is in the slots.
    frame: Frame,
    scratch: search::Scratch,
    lag: lagging::Lag,
    muster: muster::Muster,
    /// The versions that the gate at work lets through, each with its place.
    passing: Vec<(VersionId, u32)>,
    /// Rises with each version and support that is made, and falls further with each that dies.
    tidiness: isize,
    /// Roughly how many versions the stores hold.
    mentions: usize,
    queue_bytes: usize,
    /// Over the matches that were queued last.
    pub(super) versions_queued: usize,
    /// The branches that are matched by their nodes, and whether all are.
    handed_over: Vec<BranchId>,
    pub(super) has_handed_over: bool,
    pub(super) is_retired: bool,
}

/// The state of a branch, or of a gate.
struct Branch {
    /// For a gate, some branch behind it.
    plan: BranchId,
    /// If it is a gate, which, and whether it lets everything through.
    gate: Option<GateId>,
    stands_open: bool,
    /// For each place that has a gate before it, the store of what is let through. Filled when it first wakes.
    past_gate: Box<[u32]>,
    /// The places that are among the listeners of those.
    listening_past_gate: Slots,
    turn: Turn,
    /// By place.
    stores: [u32; MOST_SLOTS],
    /// The places that are among their stores' listeners, and among their mourners.
    listening: Slots,
    mourning: Slots,
    /// The places that have had a new fact, although they are listening.
    missed: Slots,
    /// One that has been handed over stays dirty, so that nothing puts it on the agenda.
    dirty: bool,
    /// Whether its logical facts go at once with their matches.
    is_eager: bool,
    /// The newest version when it was last reached. It is `NONE` while the branch sleeps.
    seen: VersionId,
    /// The count of deaths then.
    deaths: u64,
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

#[inline(always)]
pub(super) fn plan_of(network: &Network, branch: BranchId) -> &DirectPlan {
    network[branch].direct.as_ref().expect("only a branch with a direct plan has this state")
}

impl Direct {
    pub(super) fn retired() -> Self {
        Self { has_handed_over: true, is_retired: true, ..Self::default() }
    }

    /// Must come before the first fact.
    pub(super) fn open(&mut self, network: &Network) {
        if self.store_places.is_empty() && !self.is_retired && !network.stores.plans.is_empty() {
            self.store_places = vec![ABSENT; network.stores.plans.len()];
            self.branch_places = vec![ABSENT; network.branches.len()];
            self.gate_places = vec![ABSENT; network.stores.gates.len()];
            self.versions.open();
        }
    }

    /// The state of a branch that is matched directly, if it has needed any.
    #[inline(always)]
    pub(super) fn find(&self, branch: BranchId) -> Option<BranchRef> {
        self.branch_places.get(branch.0 as usize).copied().filter(|&place| place != ABSENT).map(BranchRef)
    }

    #[inline(always)]
    pub(super) fn is_dirty(&self, branch: BranchRef) -> bool {
        self.branches[branch.0 as usize].dirty
    }

    /// The place of a store's state, which is made on first use.
    #[inline(never)]
    fn store_place(&mut self, network: &Network, plan: StoreId) -> u32 {
        let place = &mut self.store_places[plan.0 as usize];
        if *place == ABSENT {
            *place = self.stores.len() as u32;
            self.stores.push(Store::new(plan, &network.stores.plans[plan.0 as usize]));
        }
        *place
    }

    /// Makes the state of a branch that sleeps, and has it listen to the store that it watches.
    #[cold]
    fn make_branch(&mut self, network: &Network, id: BranchId) {
        let plan = plan_of(network, id);
        let branch = self.add_branch(network, id, plan);
        self.branches[branch.0 as usize].sleep(branch, &mut self.stores, plan.by_rarity[0].0.into());
        self.branch_places[id.0 as usize] = branch.0;
    }

    fn add_branch(&mut self, network: &Network, id: BranchId, plan: &DirectPlan) -> BranchRef {
        let mut stores = [ABSENT; MOST_SLOTS];
        for (store, place) in stores.iter_mut().zip(&plan.places) {
            *store = self.store_place(network, place.store);
        }
        self.branches.push(Branch {
            plan: id,
            turn: Turn::of(&network[id]),
            stores,
            gate: None,
            stands_open: false,
            past_gate: Box::default(),
            listening_past_gate: 0,
            listening: 0,
            mourning: 0,
            missed: 0,
            dirty: false,
            is_eager: network[id].eager,
            seen: NONE,
            deaths: 0,
            departed: (plan.facts..plan.places.len()).map(|_| Shelf::default()).collect(),
            has_departures: false,
            waiting: Waiting::default(),
            debt: 0,
            doubtful: Vec::new(),
            renewed: HashMap::new(),
            lost: Vec::new(),
        });
        BranchRef(self.branches.len() as u32 - 1)
    }

    /// Prepares for a session that is growing.
    pub(super) fn make_room(&mut self) {
        self.versions.make_room();
    }

    /// Whether it is small, and every branch with a direct plan still follows it.
    pub(super) fn is_worth_keeping(&self) -> bool {
        const MOST_BYTES: usize = 4 << 20;
        !self.has_handed_over && self.versions.capacity() + self.queue_bytes <= MOST_BYTES
    }

    /// Roughly the memory in use. Each mention stands for its share of the indexes too.
    #[inline]
    pub(super) fn bytes(&self) -> usize {
        self.versions.bytes() + 16 * self.mentions + self.queue_bytes + self.supports.bytes()
    }
}
