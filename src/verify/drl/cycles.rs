//! The trigger graph, and the rules that can keep each other firing.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::Verifier;
use super::action::Deed;
use super::hierarchy::root;
use super::index::{Budget, OVER_BUDGET, Patterns, cost};
use super::judge::Verdict;
use super::outline::{Base, Role, Use, Way};
use super::plain::literal;
use crate::diag::Severity;
use crate::model::ExprKind;
use crate::pattern::FieldMask;
use crate::value::Type;
use crate::verify::{Finding, Kind};

/// A way of one rule may trigger a way of another.
#[derive(Clone, Copy)]
struct Edge<'a> {
    from: (usize, &'a Way<'a>),
    to: (usize, &'a Way<'a>),
}

impl Edge<'_> {
    fn rules(&self) -> (usize, usize) {
        (self.from.0, self.to.0)
    }
}

/// The sets of nodes that lie on a cycle together, each in order.
pub(super) fn cycles(edges: impl Iterator<Item = (usize, usize)>) -> Vec<Vec<usize>> {
    let graph = DiGraph::<(), ()>::from_edges(edges.map(|(from, to)| (from as u32, to as u32)));
    let components =
        kosaraju_scc(&graph).into_iter().filter(|nodes| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]));
    let sorted = |nodes: Vec<NodeIndex>| Vec::from_iter(BTreeSet::from_iter(nodes.into_iter().map(NodeIndex::index)));
    BTreeSet::from_iter(components.map(sorted)).into_iter().collect()
}

impl<'a> Verifier<'a> {
    pub(super) fn find_cycles(&mut self) {
        if !self.recorder.wants(Kind::Cycle) {
            return;
        }
        let proposed = self.propose_edges();
        let suspects = cycles(proposed.iter().map(Edge::rules));
        let places =
            suspects.iter().enumerate().flat_map(|(place, rules)| rules.iter().map(move |&rule| (rule, place)));
        let suspect: HashMap<_, _> = places.collect();
        let reads_objects =
            |rules: &Vec<usize>| rules.iter().flat_map(|&rule| self.base.ways(rule)).any(Way::reads_library_objects);
        let reads_objects: Vec<_> = suspects.iter().map(reads_objects).collect();
        let (mut budget, mut doubts, mut confirmed) = (Budget::new(self.judge.steps), HashMap::default(), Vec::new());
        for edges in proposed.chunk_by(|a, b| a.from.0 == b.from.0) {
            budget.next_rule();
            let (place, is_plain) = (suspect.get(&edges[0].from.0), self.judge.writes_constants(edges[0].from.0));
            for &edge in edges {
                // An edge that is on no cycle is only drawn, and is not worth a question.
                let Some(place) = place.filter(|&place| suspect.get(&edge.to.0) == Some(place)) else {
                    self.recorder.trigger(edge.from.0, edge.to.0);
                    continue;
                };
                let verdict = match is_plain && self.judge.plain_pattern(edge.to.0).is_some() {
                    true => Verdict::Yes(()),
                    false if budget.spend(cost::BY_SOLVER).is_break() => Verdict::Unknown(OVER_BUDGET.into()),
                    false => self.judge.triggers(edge.from, edge.to),
                };
                match verdict {
                    Verdict::Yes(()) if let Some(reason) = self.base.unseen_end(edge, reads_objects[*place]) => {
                        doubts.entry(*place).or_insert_with(|| reason.into());
                    }
                    Verdict::Yes(()) => confirmed.push(edge),
                    Verdict::No => {}
                    Verdict::Unknown(reason) => _ = doubts.entry(*place).or_insert(reason),
                }
            }
        }
        let edges = self.base.without_guarded_loops(&confirmed);
        edges.iter().for_each(|&(from, to)| self.recorder.trigger(from, to));
        for (place, rules) in suspects.iter().enumerate() {
            match doubts.remove(&place) {
                Some(reason) => self.recorder.undecided(Kind::Cycle, rules, reason),
                None => self.recorder.decided(1),
            }
        }
        cycles(edges.into_iter()).into_iter().for_each(|rules| self.report_cycle(&rules));
    }

    /// In the order of the rules that they start from.
    fn propose_edges(&mut self) -> Vec<Edge<'a>> {
        let base = self.base;
        let rules: Vec<_> = base.live_rules().collect();
        let steps = |rule| base.ways(rule).flat_map(|way| way.action.steps.iter().map(move |step| (way, step)));
        let mut changes = HashMap::<Type, HashSet<Option<&FieldMask>>>::default();
        for (_, step) in
            rules.iter().flat_map(|&rule| steps(rule)).filter(|(_, step)| !matches!(step.deed, Deed::Write(..)))
        {
            let mask = if let Deed::Announce(mask) = &step.deed { Some(mask) } else { None };
            changes.entry(root(base.schema, &step.target.ty)).or_default().insert(mask);
        }
        let may_hear = |usage: &Use<'_>| {
            let mut masks = changes.get(&root(base.schema, &usage.pattern.ty)).into_iter().flatten();
            masks.any(|mask| mask.is_none_or(|mask| mask.meets(&usage.matcher.listens)))
        };
        let listeners = Patterns::new(base, &rules, may_hear);
        let (mut budget, mut edges) = (Budget::new(self.judge.steps), Vec::new());
        for &rule in &rules {
            budget.next_rule();
            let mut seen = HashSet::default();
            let flow =
                steps(rule).filter(|(_, step)| !matches!(step.deed, Deed::Write(..))).try_for_each(|(way, step)| {
                    base.propose((way, step), &listeners, &mut budget, |entry| {
                        let edge = Edge { from: (rule, way), to: (entry.rule, entry.way) };
                        if !base.is_guarded(edge) && seen.insert([way, entry.way].map(std::ptr::from_ref)) {
                            edges.push(edge);
                        }
                    })
                });
            let is_untyped = |ty: &Type| matches!(ty, Type::Library(..));
            let matches_anything = base
                .ways(rule)
                .flat_map(|way| &way.uses)
                .any(|usage| usage.pattern.ty == Type::OBJECT && usage.role != Role::Hinders);
            if flow.is_break() {
                self.recorder.undecided(Kind::Cycle, &[rule], OVER_BUDGET);
            } else if steps(rule).any(|(_, step)| is_untyped(&step.target.ty) || matches_anything) {
                self.recorder.undecided(Kind::Cycle, &[rule], "it matches or changes a fact whose class is not known");
            }
        }
        edges
    }

    fn report_cycle(&mut self, rules: &[usize]) {
        let base = self.base;
        let mut steps = rules.iter().flat_map(|&rule| base.ways(rule)).flat_map(|way| &way.action.steps);
        let is_computed = steps.any(|step| match (&step.deed, &step.target.kind) {
            (Deed::Write(_, value), _) => literal(value).is_none(),
            (Deed::Insert, ExprKind::New(_, fields)) => fields.iter().any(|(_, value)| literal(value).is_none()),
            (deed, _) => matches!(deed, Deed::Insert),
        });
        let severity = if is_computed { Severity::Note } else { Severity::Warning };
        self.recorder.found(Kind::Cycle, severity, rules, |finding| {
            let (whom, help) = match rules {
                [_] => ("itself", "add a test that the action makes false, or `no-loop`"),
                _ => ("each other", "add a test that one of the actions makes false for good, or `lock-on-active`"),
            };
            let assumption =
                if is_computed { "a value that is computed may yet end the cycle" } else { "the cycle may still end" };
            let message = format!("{} can trigger {whom} again and again, though {assumption}", base.names(rules));
            Finding { message, ..finding }.with_help(help)
        });
    }
}

impl Base<'_> {
    /// Whether `no-loop` or `lock-on-active` keeps the new match from firing.
    fn is_guarded(&self, Edge { from, to }: Edge<'_>) -> bool {
        let attributes = self.attributes(to.0);
        !self.are_contemporary(from.0, to.0)
            || (attributes.no_loop && std::ptr::eq(from.1, to.1))
            || (attributes.lock_on_active && attributes.agenda_group == self.attributes(from.0).agenda_group)
    }

    /// What the decision procedure does not model, and may end a cycle through this edge.
    fn unseen_end(&self, edge: Edge<'_>, cycle_reads_objects: bool) -> Option<&'static str> {
        let action = &edge.from.1.action;
        if action.mutates && cycle_reads_objects {
            Some("an action changes a collection or another object that the conditions may read")
        } else if self.program.equal_facts_merge && action.inserts().next().is_some() {
            Some("an action inserts a fact, which changes nothing if an equal one is there")
        } else {
            None
        }
    }

    /// The edges between rules. `no-loop` guards each way by itself, so such a rule loops only if its ways form a cycle.
    fn without_guarded_loops(&self, edges: &[Edge<'_>]) -> Vec<(usize, usize)> {
        let mut kept = Vec::new();
        for edges in edges.chunk_by(|a, b| a.from.0 == b.from.0) {
            let rule = edges[0].from.0;
            let place = |way: &Way<'_>| self.ways(rule).take_while(|own| !std::ptr::eq(own.branch, way.branch)).count();
            let inner =
                edges.iter().filter(|edge| edge.to.0 == rule).map(|edge| (place(edge.from.1), place(edge.to.1)));
            let loops = !self.attributes(rule).no_loop || !cycles(inner).is_empty();
            kept.extend(edges.iter().map(Edge::rules).filter(|&(_, to)| to != rule || loops));
        }
        kept
    }
}
