//! Firing one direct branch again and again, for as long as there is nothing else to see to.
//!
//! That spares asking the agenda, and all that only observers need. Moreover, the agenda would reach the branch after
//! each firing, and any better one that the firing has grazed. Where nothing can tell, a run only *marks* that moment,
//! and catches up on all its marks at once.

use std::hint::black_box;

use super::RunError;
use super::direct::{BranchRef, plan_of};
use super::engine::State;
use super::graph::{Choice, Turn};
use super::propagate::{Admission, Culprit};
use crate::network::direct::DirectPlan;
use crate::network::{BranchId, Conduct, Network};
use crate::value::Fault;

/// What a run is of.
#[derive(Clone, Copy)]
struct Runner<'a> {
    branch: BranchId,
    state: BranchRef,
    plan: &'a DirectPlan,
    conduct: Conduct,
}

impl State {
    /// For so many firings at a time, large indexes are read ahead.
    const WARMED_UP: u64 = 8 * Self::FIRINGS_BETWEEN_CHECKS;
    /// Roughly the bytes that a processor has close at hand.
    const CACHE: usize = 2 << 20;

    /// Fires the first match of the best branch, and those after it, until at the latest the count of firings is `last`.
    #[inline(never)]
    pub(super) fn fire_run(
        &mut self,
        network: &Network,
        branch: BranchId,
        state: BranchRef,
        last: u64,
        fired: &mut u64,
    ) -> Result<(), RunError> {
        let (plan, rule) = (&network[branch], &network.rules[network[branch].rule]);
        let runner = Runner { branch, state, plan: plan_of(network, branch), conduct: plan.conduct };
        let (deaf, last) = (rule.no_loop.then_some(branch), if self.machine.budget.is_watched() { 0 } else { last });
        self.graph.agenda.run(Turn::of(plan));
        self.poisoned = true;
        let result = loop {
            *fired += 1;
            let acted = self.act(network, plan, rule);
            if rule.logical {
                self.direct.support(&mut self.graph, state, runner.plan.facts, std::mem::take(&mut self.supported));
            }
            self.direct.dismiss_first(state, runner.plan);
            if let Err(fault) = acted {
                return Err(self.end_failed_run(network, &fault, branch));
            }
            let next = self.settle_unguarded(network, deaf).and_then(|()| {
                Ok(*fired < last && self.may_run_on(network, runner, *fired) && self.next_of_run(network, runner)?)
            });
            if !matches!(next, Ok(true)) {
                break next;
            }
        };
        self.guarded(network, |this| result.and_then(|_| this.end_run(network)))
    }

    #[inline(always)]
    fn may_run_on(&mut self, network: &Network, runner: Runner<'_>, fired: u64) -> bool {
        let is_due = fired.is_multiple_of(Self::FIRINGS_BETWEEN_CHECKS);
        !(self.halted || self.workspace.mishap.is_some() || (is_due && self.needs_a_break(runner, fired)))
            && (!self.graph.agenda.is_upset
                || (runner.conduct.only_inserts && self.pass_grazed(network, runner.branch)))
    }

    #[inline(never)]
    fn needs_a_break(&mut self, runner: Runner<'_>, fired: u64) -> bool {
        let (heap, facts) = (&self.machine.heap, &self.facts.table);
        let ahead = Self::FIRINGS_BETWEEN_CHECKS as usize * runner.plan.facts;
        if runner.conduct.modifies {
            let read = |record| _ = black_box(heap.fact_of(record).and_then(|key| facts.get(key)).is_some());
            self.direct.warm_up(runner.state, ahead, read);
        } else if heap.bytes() > Self::CACHE && self.direct.lie_far_apart(runner.state, ahead) {
            self.direct.warm_up(runner.state, ahead, |record| heap.touch(record));
        }
        if runner.conduct.only_inserts && fired.is_multiple_of(Self::WARMED_UP) {
            self.direct.warm_up_screen(runner.state, runner.plan, Self::WARMED_UP as usize * 3 / 2);
        }
        self.machine.heap.wants_collection() || self.direct.wants_compaction() || self.check_margins().is_err()
    }

    /// Takes the better branches off the agenda, if they have only been given blockers. Says whether it got to the runner.
    #[inline(never)]
    fn pass_grazed(&mut self, network: &Network, runner: BranchId) -> bool {
        let agenda = &mut self.graph.agenda;
        loop {
            match agenda.best(network) {
                Some(Choice::Branch(best)) if best == runner => break,
                Some(Choice::Branch(best)) if self.direct.pass_if_grazed(network, best) => {
                    agenda.dequeue(Turn::of(&network[best]));
                }
                _ => return false,
            }
        }
        agenda.is_upset = false;
        self.direct.find(runner).is_some()
    }

    /// Puts the next match into the slots, and says whether there is one that may fire straight away.
    #[inline(always)]
    fn next_of_run(
        &mut self,
        network: &Network,
        Runner { branch, state, plan, conduct }: Runner<'_>,
    ) -> Result<bool, Fault> {
        self.workspace.culprit = Culprit::Branch(branch);
        if !self.direct.lost(state).is_empty() {
            return Ok(false);
        }
        if conduct.may_lag {
            if self.direct.mark(state, plan) && self.direct.fill_first(&mut self.machine, state, plan)? {
                return Ok(true);
            }
            if self.direct.catch_up(network, &mut self.graph, &mut self.machine, state)? {
                return self.hand_over(network, branch).map(|()| false);
            }
        } else if self.direct.is_dirty(state) && !self.reach_direct(network, branch, (state, plan), Admission::Open)? {
            return Ok(false);
        }
        Ok(self.direct.lost(state).is_empty() && self.direct.fill_first(&mut self.machine, state, plan)?)
    }

    #[inline(always)]
    fn end_run(&mut self, network: &Network) -> Result<(), Fault> {
        if self.direct.is_lagging() { self.direct.end_run(network, &mut self.graph, &mut self.machine) } else { Ok(()) }
    }

    #[cold]
    fn end_failed_run(&mut self, network: &Network, fault: &Fault, branch: BranchId) -> RunError {
        self.machine.refuel(self.limits.fuel, self.limits.depth);
        self.guarded(network, |this| this.end_run(network))
            .err()
            .unwrap_or_else(|| self.recover(network, fault, branch))
    }
}
