//! Verifies a policy: the stages, in their order.
//!
//! 1. Rules that are impossible or empty by themselves are reported and set aside.
//! 2. The rest are clustered, and each is tried against its pool: can it be applied, and can it alone be broken?
//! 3. Rules with opposite conclusions are paired.
//! 4. The graph gives cycles, and rules that their ancestors cannot reach.
//!
//! Nothing is reported on the strength of an index or of the graph alone: the solver proves each finding.

mod cluster;
mod conflict;
mod graph;
mod implied;
mod logic;
mod overlap;
mod ranges;
mod search;
mod wording;

use std::collections::BTreeSet;

use super::read::Document;
use super::rule::Clause;
use super::variables::{Sort, VariableId};
use crate::Sources;
use crate::verify::{Kind, Options, Recorder, Report};
use cluster::Pools;
use conflict::Conflicts;
use logic::{Decided, Logic};

struct Checker<'a> {
    logic: Logic<'a>,
    recorder: Recorder<'a>,
    conflicts: Conflicts,
    /// The rules whose premise others forbid.
    forbidden: BTreeSet<usize>,
}

pub(super) fn verify(document: &Document, sources: &Sources, options: &Options) -> Report {
    let mut checker = Checker {
        logic: Logic::new(document, &options.solver),
        recorder: Recorder::new(options, sources.clone(), document.rule_refs()),
        conflicts: Conflicts::default(),
        forbidden: BTreeSet::new(),
    };
    checker.run();
    checker.recorder.decided(checker.logic.solver.decided());
    checker.recorder.finish(&mut checker.logic.solver)
}

impl Checker<'_> {
    fn run(&mut self) {
        let rules = &self.logic.document.rules;
        let live: Vec<usize> = (0..rules.len()).filter(|&rule| self.is_live(rule)).collect();
        for (number, cluster) in (1..).zip(cluster::clusters(&self.logic, &live)) {
            self.check_cluster(number, &cluster);
        }

        let effective: Vec<usize> = live.iter().copied().filter(|&rule| self.has_effect(rule)).collect();
        self.find_overlaps(&effective);
        for conflict in self.conflicts.known.clone().into_iter().filter(|conflict| conflict.reported) {
            self.attempt(Kind::Conflict, &conflict.rules, |this| {
                this.report_conflict(&conflict.rules, conflict.trigger)
            });
        }

        let mut graph = self.build_graph(&live, &effective);
        self.find_cycles(&mut graph);
        let undecided = (0..rules.len()).filter(|&rule| rules[rule].obstacle.is_some());
        self.close_world(&mut graph, &live.iter().copied().chain(undecided).collect::<Vec<_>>());
        for rule in live {
            if !self.forbidden.contains(&rule)
                && let Some(Some(ancestors)) =
                    self.attempt(Kind::Unreachable, &[rule], |this| this.contradictory_ancestors(&graph, rule))
            {
                self.report_unreached(&ancestors, rule);
            }
        }
    }

    /// Runs a step, and lists it as undecided if it gets no answer.
    fn attempt<T>(&mut self, kind: Kind, rules: &[usize], step: impl FnOnce(&mut Self) -> Decided<T>) -> Option<T> {
        step(self).map_err(|stop| self.recorder.undecided(kind, rules, stop)).ok()
    }

    /// Whether the rule can be broken. If not, it is reported and takes no further part.
    fn is_live(&mut self, rule: usize) -> bool {
        if let Some(obstacle) = self.logic.document.rules[rule].obstacle {
            self.recorder.undecided(
                Kind::Conflict,
                &[rule],
                format_args!("{}, so it was not verified", obstacle.reason()),
            );
            return false;
        }
        let (name, parts) = (self.logic.name(rule), self.logic.parts[rule]);
        let is_live = self.attempt(Kind::Unsatisfiable, &[rule], |this| {
            if this.logic.is_possible(
                format_args!("redundant: can {name} be broken?"),
                &[parts.premise, parts.denial],
                &[],
            )? {
                return Ok(true);
            } else if this.logic.is_possible(format_args!("unsatisfiable: can {name} apply?"), &[parts.premise], &[])? {
                this.report_redundant(rule);
            } else {
                this.report_unsatisfiable(rule);
            }
            Ok(false)
        });
        is_live == Some(true)
    }

    /// Whether the rule is binding, with a conclusion that can hold. One that cannot would contradict and imply anything.
    fn has_effect(&mut self, rule: usize) -> bool {
        let (name, conclusion) = (self.logic.name(rule), self.logic.parts[rule].conclusion);
        let can_hold = |this: &mut Self| {
            this.logic.is_possible(format_args!("can the conclusion of {name} hold?"), &[conclusion], &[])
        };
        self.logic.document.rules[rule].binding
            && (!self.conflicts.is_self_contradictory(rule)
                || self.attempt(Kind::Overlap, &[rule], can_hold) == Some(true))
    }

    fn check_cluster(&mut self, number: usize, cluster: &[usize]) {
        let rules = &self.logic.document.rules;
        let (binding, permissions): (Vec<usize>, Vec<usize>) = cluster.iter().partition(|&&rule| rules[rule].binding);
        let binding = Pools::new(&mut self.logic, format_args!("cluster {number}"), &binding);
        let permissions = Pools::new(&mut self.logic, format_args!("permissions of cluster {number}"), &permissions);

        let mut implied = Vec::new();
        for &rule in cluster {
            self.attempt(Kind::Conflict, &[rule], |this| {
                this.logic.spend(0)?;
                let pool = binding.of(&this.logic, rule);
                this.conflicts.screen(&mut this.logic, rule, &pool)?;
                implied.extend(implied::is_implied(&mut this.logic, rule, &pool)?.then_some((rule, pool)));
                Ok(())
            });
        }
        for &rule in cluster {
            self.attempt(Kind::Conflict, &[rule], |this| this.conflicts.explain(&mut this.logic, rule));
        }

        let mut subsumptions = BTreeSet::new();
        for &rule in cluster.iter().filter(|&&rule| !rules[rule].binding) {
            self.subsume(&mut subsumptions, rule, &permissions.of(&self.logic, rule));
        }
        for (rule, pool) in implied {
            self.subsume(&mut subsumptions, rule, &pool);
            let is_subsumed = subsumptions.range((rule, 0)..(rule + 1, 0)).next().is_some();
            self.explain_implied(rule, &pool, is_subsumed);
        }
        for &(specific, general) in &subsumptions {
            if !subsumptions.contains(&(general, specific)) {
                self.report_subsumption(general, specific);
            } else if general < specific {
                self.report_duplicate([general, specific]);
            }
        }
    }

    /// Adds a pair of the rule and each of the pool that subsumes it.
    fn subsume(&mut self, pairs: &mut BTreeSet<(usize, usize)>, rule: usize, pool: &[usize]) {
        let generals = self.attempt(Kind::Subsumption, &[rule], |this| implied::subsumers(&mut this.logic, rule, pool));
        pairs.extend(generals.into_iter().flatten().map(|general| (rule, general)));
    }

    fn explain_implied(&mut self, rule: usize, pool: &[usize], is_subsumed: bool) {
        let forbid = |this: &mut Self| implied::forbidders(&mut this.logic, &mut this.conflicts, rule, pool);
        if let Some(Some(others)) = self.attempt(Kind::Unreachable, &[rule], forbid) {
            self.forbidden.insert(rule);
            self.report_forbidden(&others, rule);
        }
        let chain = |this: &mut Self| implied::chain(&mut this.logic, &mut this.conflicts, rule, pool);
        if !is_subsumed && let Some(Some(chain)) = self.attempt(Kind::ChainRedundant, &[rule], chain) {
            self.report_chain(&chain, rule);
        }
    }

    /// The variables through which clauses can bear on other clauses.
    fn topics<'c>(&self, clauses: impl IntoIterator<Item = &'c Clause>) -> Vec<VariableId> {
        let variables = &self.logic.document.variables;
        let mut topics = variables.closure(clauses.into_iter().flat_map(Clause::variables));
        topics.retain(|&variable| variables[variable].sort != Sort::Thing);
        topics
    }
}
