//! Firing matches.

use super::direct::plan_of;
use super::engine::State;
use super::event::{Event, Firing};
use super::graph::{Supported, TupleId};
use super::propagate::Culprit;
use super::selection::{Match, Next};
use super::{Engine, RunError};
use crate::network::{BranchId, Network};
use crate::value::{Fault, Limit};

/// How a call that fires rules ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// How many matches fired.
    pub fired: u64,
    /// Why no more did.
    pub stop: Stop,
}

/// Why firing stopped without an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// No match is waiting in any group that has had the focus.
    Exhausted,
    /// As many matches have fired as were asked for.
    Count,
    /// An action called `drools.halt()`.
    Halted,
}

/// Whether a match that fires is used up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Refraction {
    On,
    #[cfg(feature = "net")]
    Off,
}

type Filter<'a> = &'a mut dyn FnMut(&Firing<'_>) -> bool;

impl Engine {
    /// Fires at most `most` matches. `fired` counts them, also if the call fails.
    pub(crate) fn fire(&mut self, most: u64, fired: &mut u64) -> Result<Outcome, RunError> {
        self.fire_filtered(most, fired, None)
    }

    /// The matches that the filter rejects are used up without firing.
    pub(crate) fn fire_filtered(
        &mut self,
        most: u64,
        fired: &mut u64,
        mut filter: Option<Filter<'_>>,
    ) -> Result<Outcome, RunError> {
        let (network, state, before) = (&*self.network, &mut self.state, *fired);
        state.halted = false;
        state.settle(network, None)?;
        let is_observed =
            filter.is_some() || state.listener.is_some() || state.profile.is_some() || state.history.is_some();
        let mut next_check = before;
        let stop = loop {
            state.report_mishap(network)?;
            if state.halted {
                break Stop::Halted;
            } else if *fired - before == most {
                break Stop::Count;
            }
            state.collect_garbage(network);
            let next = state.guarded(network, |state| state.next_match(network))?;
            state.report_mishap(network)?;
            let (chosen, branch) = match next {
                Next::Match(chosen, branch) => (chosen, branch),
                Next::Retractions => {
                    state.settle(network, None)?;
                    continue;
                }
                Next::Nothing => break Stop::Exhausted,
            };
            let is_due = *fired >= next_check;
            next_check = if is_due { (*fired + 1).next_multiple_of(State::FIRINGS_BETWEEN_CHECKS) } else { next_check };
            state.check_limits(*fired - before, is_due).map_err(|fault| state.blame(network, &fault, branch))?;
            let period = network.rules[network[branch].rule].period.as_ref();
            if let (Match::First(first), false, None) = (chosen, is_observed, period) {
                let allowed = most.min(state.limits.firings) - (*fired - before);
                state.fire_run(network, branch, first, fired.saturating_add(allowed), fired)?;
                continue;
            } else if period.is_some_and(|period| !period.contains(state.machine.surroundings.now()))
                || filter.as_mut().is_some_and(|accepts| !accepts(&state.firing(network, branch)))
            {
                state.dismiss(network, chosen, branch);
                state.settle(network, None)?;
                continue;
            }
            *fired += 1;
            state.fire_match(network, chosen, branch, Refraction::On)?;
        };
        Ok(Outcome { fired: *fired - before, stop })
    }
}

impl State {
    pub(super) const FIRINGS_BETWEEN_CHECKS: u64 = 8;

    /// Stops a little short of the fuel and memory limits. A steady runaway then ends here, between two firings, and
    /// not in the middle of matching, after which the session could not go on.
    #[inline(always)]
    fn check_limits(&mut self, fired: u64, with_margins: bool) -> Result<(), Fault> {
        if fired >= self.limits.firings {
            return Err(Fault::limit(
                Limit::Firings,
                format!("rules are still firing after {} firings", self.limits.firings),
            ));
        }
        self.machine.budget.check_interruption()?;
        if with_margins { self.check_margins() } else { Ok(()) }
    }

    pub(super) fn check_margins(&mut self) -> Result<(), Fault> {
        let limits = self.limits;
        let outside_heap = self.graph.bytes() + self.direct.bytes() + self.facts.bytes();
        self.machine.heap.leave_room(outside_heap);
        if self.machine.fuel() < limits.fuel / 32 {
            Err(Fault::limit(Limit::Fuel, format!("rules are still firing after nearly {} steps", limits.fuel)))
        } else if outside_heap + self.machine.heap.bytes() > limits.memory - limits.memory / 32 {
            Err(Fault::limit(Limit::Memory, format!("the session holds nearly {} bytes", limits.memory)))
        } else {
            Ok(())
        }
    }

    /// The match that is in the slots.
    fn firing<'a>(&'a self, network: &'a Network, branch: BranchId) -> Firing<'a> {
        Firing { network, branch: &network[branch], machine: &self.machine }
    }

    /// The error for a fault of the match that is in the slots.
    #[cold]
    fn blame(&self, network: &Network, fault: &Fault, branch: BranchId) -> RunError {
        let facts: Vec<_> = network[branch].fact_slots.iter().map(|&slot| self.machine.slot(slot)).collect();
        self.error(network, fault, Culprit::Branch(branch), &facts)
    }

    /// Fires the match that is in the slots, and settles what its action has changed, even if that failed halfway.
    #[inline(never)]
    pub(super) fn fire_match(
        &mut self,
        network: &Network,
        chosen: Match,
        branch: BranchId,
        refraction: Refraction,
    ) -> Result<(), RunError> {
        let (plan, rule) = (&network[branch], &network.rules[network[branch].rule]);
        if let Some(listener) = &mut self.listener {
            listener(&Event::Firing(Firing { network, branch: plan, machine: &self.machine }));
        }
        if self.history.is_some() {
            self.note_firing(network, branch);
        }
        self.poisoned = true;
        if let (Some(group), Match::Tuple(tuple)) = (rule.activation_group, chosen) {
            self.cancel_waiting(group, tuple);
        }
        let acted = self.profiled(
            network,
            branch,
            |state| state.act(network, plan, rule),
            |cost, _, time| {
                cost.firings += 1;
                cost.acting += time;
            },
        );
        if let Some(history) = &mut self.history {
            history.acting = None;
        }
        if rule.logical {
            let supported = std::mem::take(&mut self.supported);
            match chosen {
                Match::First(state) => self.direct.support(&mut self.graph, state, plan.fact_slots.len(), supported),
                Match::Tuple(tuple) => self.replace_support(tuple, supported),
            }
        }
        if refraction == Refraction::On {
            self.dismiss(network, chosen, branch);
        }
        match acted {
            Ok(()) => self.settle(network, rule.no_loop.then_some(branch)),
            Err(fault) => Err(self.recover(network, &fault, branch)),
        }
    }

    /// Settles what a failed action has changed, and returns the error.
    #[cold]
    pub(super) fn recover(&mut self, network: &Network, fault: &Fault, branch: BranchId) -> RunError {
        let error = self.blame(network, fault, branch);
        // The action may have burnt all the fuel.
        self.machine.refuel(self.limits.fuel, self.limits.depth);
        self.settle(network, network.rules[network[branch].rule].no_loop.then_some(branch)).err().unwrap_or(error)
    }

    /// Takes a match off the agenda.
    fn dismiss(&mut self, network: &Network, chosen: Match, branch: BranchId) {
        match chosen {
            Match::First(state) => self.direct.dismiss_first(state, plan_of(network, branch)),
            Match::Tuple(tuple) => self.graph.dismiss(tuple),
        }
    }

    /// Cancels every match that waits in an activation group, but for the one that fires.
    fn cancel_waiting(&mut self, activation_group: u32, firing: TupleId) {
        while let Some(leaf) = self.graph.agenda.contenders(activation_group).pop() {
            let segment = &mut self.graph.segments[leaf];
            let last = segment.last;
            if let Some(seat) = &mut segment.seat {
                seat.contending = false;
            }
            let waiting: Vec<_> = self.graph.resting(last).filter(|&tuple| tuple != firing).collect();
            waiting.into_iter().for_each(|tuple| self.graph.dismiss(tuple));
        }
    }

    /// A match that fires again keeps only the facts that it has supported again.
    #[inline]
    pub(super) fn replace_support(&mut self, tuple: TupleId, supported: Supported) {
        let graph = &mut self.graph;
        if let Some(former) = graph.tuples[tuple].note() {
            graph.unsupported.extend_from_slice(&graph.supports[former]);
            graph.supports.free(former);
        }
        let support = (!supported.is_empty()).then(|| graph.supports.add(supported));
        graph.tuples[tuple].set_note(support);
    }
}
