//! What can be asked of any net: deadlock, bounds, unboundedness, and which transitions ever fire.

use std::ops::ControlFlow;

use super::bits::Bits;
use super::explore::{End, Search, Visitor};
use super::goal::Goal;
use super::pump::PumpFinder;
use super::store::State;
use super::stubborn::Stubborn;
use super::walk::{head_start, walk};
use super::{Budget, Effort, Run, Stop, Table};
use crate::net::property::Formula;

/// How many markings of an unbounded net are searched for a deadlock.
const UNBOUNDED_STATES: State = 100_000;

/// How much of the net a survey visits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::net) enum Extent {
    /// What stubborn sets leave, up to the first deadlock. If that takes long, random walks have a try.
    Deadlock,
    /// Every marking, up to the first proof of unboundedness.
    Pump,
    /// Every marking, until each transition has been enabled.
    Cover,
    Everything,
}

/// What a survey saw. Unless it is `complete`, that is not all there is.
#[derive(Debug)]
pub(in crate::net) struct Survey {
    pub effort: Effort,
    /// Whether every reachable marking was visited.
    pub complete: bool,
    /// Why it ended before it had its answer.
    pub stop: Option<Stop>,
    pub deadlock: Option<Run>,
    pub dead_markings: u64,
    pub pump: Option<Run>,
    pub bounds: Vec<u32>,
    pub largest_total: u64,
    pub never_enabled: Vec<usize>,
    /// For [`Extent::Cover`], runs that together fire every transition that was enabled.
    pub cover: Vec<Run>,
}

struct Surveyor<'a> {
    extent: Extent,
    proper_end: Goal,
    stubborn: Option<Stubborn<'a>>,
    pruned: bool,
    deadlock: Option<State>,
    dead_markings: u64,
    pumps: PumpFinder,
    bounds: Vec<u32>,
    largest_total: u64,
    /// For each transition, the places that it adds to, and whether it raises the total.
    gains: Vec<(Vec<usize>, bool)>,
    ever_enabled: Bits,
    first_enabled: Vec<(State, usize)>,
}

/// Surveys a net. A dead marking that satisfies `proper_end` is no deadlock.
pub(in crate::net) fn survey(table: &Table, proper_end: &Formula, extent: Extent, budget: Budget<'_>) -> Survey {
    if extent == Extent::Deadlock && head_start(table) < budget.states {
        let mut first = search_once(table, proper_end, extent, budget.at_most(head_start(table)));
        if first.stop.is_some() {
            let stuck = Goal::new(table, &Formula::stuck(table.rows.len(), proper_end), true);
            first.deadlock = walk(table, &stuck, head_start(table) / 4);
            first.stop.take_if(|_| first.deadlock.is_some());
        }
        if first.stop != Some(Stop::States) {
            return first;
        }
    }
    search_once(table, proper_end, extent, budget)
}

fn search_once(table: &Table, proper_end: &Formula, extent: Extent, budget: Budget<'_>) -> Survey {
    let mut search = Search::new(table, budget);
    let gains = table.rows.iter().map(|row| {
        (row.changes.iter().filter(|change| change.by > 0).map(|change| change.place).collect(), row.grows())
    });
    let mut surveyor = Surveyor {
        extent,
        proper_end: Goal::new(table, proper_end, true),
        stubborn: (extent == Extent::Deadlock).then(|| Stubborn::new(table)),
        pruned: false,
        deadlock: None,
        dead_markings: 0,
        pumps: PumpFinder::default(),
        bounds: table.initial.clone(),
        largest_total: search.space.marking(0).total(),
        gains: gains.collect(),
        ever_enabled: Bits::empty(table.rows.len()),
        first_enabled: Vec::new(),
    };
    let (end, effort) = search.run(&mut surveyor);
    let stop = match end {
        _ if end == End::Exhausted || surveyor.has_answer() => None,
        End::Stopped(stop) if surveyor.pumps.found.is_none() => Some(stop),
        _ => Some(Stop::Unbounded),
    };
    Survey {
        effort,
        complete: end == End::Exhausted && !surveyor.pruned,
        stop,
        deadlock: surveyor.deadlock.map(|state| Run::shortest(search.path_to(state))),
        dead_markings: surveyor.dead_markings,
        never_enabled: (0..table.rows.len()).filter(|&it| !surveyor.ever_enabled.contains(it)).collect(),
        cover: cover(&search, &surveyor.first_enabled),
        pump: surveyor.pumps.found,
        bounds: surveyor.bounds,
        largest_total: surveyor.largest_total,
    }
}

impl Surveyor<'_> {
    fn has_answer(&self) -> bool {
        match self.extent {
            Extent::Deadlock => self.deadlock.is_some(),
            Extent::Pump => self.pumps.found.is_some(),
            Extent::Cover => self.first_enabled.len() == self.gains.len(),
            Extent::Everything => false,
        }
    }
}

impl Visitor for Surveyor<'_> {
    #[inline]
    fn visit(&mut self, search: &Search<'_>, state: State, enabled: &mut Bits) -> ControlFlow<()> {
        let marking = search.space.marking(state);
        if enabled.is_empty() && !self.proper_end.holds(&|place| marking.tokens(place), enabled) {
            self.deadlock.get_or_insert(state);
            self.dead_markings += 1;
        }
        if self.extent == Extent::Cover {
            let fresh = enabled.iter().filter(|&transition| !self.ever_enabled.contains(transition));
            self.first_enabled.extend(fresh.map(|transition| (state, transition)));
        }
        self.ever_enabled.add_all(enabled);
        if let Some(stubborn) = &mut self.stubborn {
            let before = enabled.len();
            stubborn.keep_persistent(None, marking, enabled);
            self.pruned |= enabled.len() < before;
        }
        // A reduced search may be finite although the net is not, so it too goes on for a while.
        let endless = self.pumps.found.is_some() && state >= UNBOUNDED_STATES;
        if endless || self.has_answer() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// A maximum is first reached by a firing that raises it, so only those are looked at.
    #[inline]
    fn discover(&mut self, search: &Search<'_>, state: State, transition: usize) {
        let marking = search.space.marking(state);
        let (places, grows) = &self.gains[transition];
        let mut is_record = false;
        for &place in places {
            if marking.tokens(place) > self.bounds[place] {
                self.bounds[place] = marking.tokens(place);
                is_record = true;
            }
        }
        if *grows {
            self.largest_total = self.largest_total.max(marking.total());
        }
        self.pumps.consider(search, state, is_record);
    }
}

/// The deepest transitions come first, since the ways to them fire many of the others.
fn cover(search: &Search<'_>, first_enabled: &[(State, usize)]) -> Vec<Run> {
    let mut fired = Bits::empty(search.space.table.rows.len());
    let mut runs = Vec::new();
    for &(state, transition) in first_enabled.iter().rev() {
        if !fired.contains(transition) {
            let mut path = search.path_to(state);
            path.push(transition);
            path.iter().for_each(|&transition| fired.insert(transition));
            runs.push(Run::shortest(path));
        }
    }
    runs
}
