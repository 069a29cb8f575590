//! The directed graph of rules and clauses, and what follows from its shape.
//!
//! An edge runs from each written clause of a premise to its rule, and from a rule to each such clause that its
//! conclusion implies. Shared variables propose the second kind of edge, and the solver confirms it with its numbers.
//! A rule's *ancestors* are the rules that reach it. A clause's support holds its sources' whole conclusions, so the
//! *siblings* that are concluded with it count too.

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use petgraph::graph::DiGraph;

use super::Checker;
use super::logic::Decided;
use super::ranges::Ranges;
use super::search::with;
use crate::sbvr::rule::{Clause, Rule, Statement};
use crate::sbvr::variables::VariableId;
use crate::solve::{Claim, Formula};
use crate::verify::Kind;

/// How many edges between rules a report holds.
const MOST_EDGES: usize = 200_000;

struct Node<'a> {
    clause: &'a Clause,
    ranges: Ranges,
    /// The rules whose conclusion implies it.
    sources: Vec<usize>,
    /// The rules whose premise has it.
    readers: Vec<usize>,
    /// That it fails.
    denial: Option<Claim>,
    /// That it holds only if one of its sources is applied; none for an input, or a clause on a cycle.
    support: Option<Claim>,
}

#[derive(Default)]
pub(super) struct Graph<'a> {
    nodes: IndexMap<Formula, Node<'a>, foldhash::fast::RandomState>,
    by_topic: HashMap<VariableId, Vec<usize>>,
    /// For each rule, the nodes of its premise's positive clauses without a number.
    needs: HashMap<usize, Vec<usize>>,
    /// The nodes that each conclusion implies.
    implied: HashMap<Formula, Vec<usize>>,
    on_cycle: HashSet<usize>,
}

impl<'a> Checker<'a> {
    /// `rules` may be led to; `sources`, which are among them, may also lead to others.
    pub(super) fn build_graph(&mut self, rules: &[usize], sources: &[usize]) -> Graph<'a> {
        let mut graph = Graph::default();
        rules.iter().for_each(|&rule| self.add_premise(&mut graph, rule));
        for &rule in sources {
            self.attempt(Kind::Cycle, &[rule], |this| this.add_conclusion(&mut graph, rule));
        }
        let edges = graph
            .nodes
            .values()
            .flat_map(|node| node.sources.iter().flat_map(|&a| node.readers.iter().map(move |&b| (a, b))));
        let mut edges = edges.filter(|(from, to)| from != to);
        edges.by_ref().take(MOST_EDGES).for_each(|(from, to)| self.recorder.trigger(from, to));
        if edges.next().is_some() {
            self.recorder
                .notice(format!("the rule graph is drawn from its first {MOST_EDGES} edges; all were checked"));
        }
        graph
    }

    fn add_premise(&mut self, graph: &mut Graph<'a>, rule: usize) {
        let document = self.logic.document;
        for clause in document.rules[rule].written_premise() {
            let entry = graph.nodes.entry(self.logic.clause(clause));
            let place = entry.index();
            let node = entry.or_insert_with(|| {
                self.topics([clause])
                    .into_iter()
                    .for_each(|topic| graph.by_topic.entry(topic).or_default().push(place));
                let ranges = Ranges::of(&document.variables, [clause]);
                Node { clause, ranges, sources: Vec::new(), readers: Vec::new(), denial: None, support: None }
            });
            node.readers.push(rule);
            if clause.holds && !clause.numbered {
                graph.needs.entry(rule).or_default().push(place);
            }
        }
    }

    fn add_conclusion(&mut self, graph: &mut Graph<'a>, rule: usize) -> Decided {
        let conclusion = self.logic.problem.formula(self.logic.parts[rule].conclusion);
        if !graph.implied.contains_key(&conclusion) {
            let implied = self.implied_nodes(graph, rule)?;
            graph.implied.insert(conclusion, implied);
        }
        self.logic.spend(graph.implied[&conclusion].len())?;
        graph.implied[&conclusion].iter().for_each(|&place| graph.nodes[place].sources.push(rule));
        Ok(())
    }

    fn implied_nodes(&mut self, graph: &mut Graph<'a>, index: usize) -> Decided<Vec<usize>> {
        let (document, rule) = (self.logic.document, &self.logic.document.rules[index]);
        let topics = self.topics(rule.conclusion.clauses());
        let proposed = topics.iter().filter_map(|topic| graph.by_topic.get(topic));
        self.logic.spend(proposed.clone().map(Vec::len).sum())?;
        let proposed: IndexSet<usize> = proposed.flatten().copied().collect();
        let (effects, _) = rule.effects();
        let stated: Vec<Formula> = effects.iter().map(|effect| self.logic.clause(effect)).collect();
        let ranges = Ranges::of(&document.variables, &effects);

        let mut implied = Vec::new();
        for place in proposed {
            let (&formula, node) = graph.nodes.get_index_mut(place).expect("topics list nodes");
            if formula == Formula::TRUE || ranges.meet(&node.ranges) == Some(false) {
                continue;
            } else if !stated.contains(&formula) {
                let reader = self.logic.name(node.readers[0]);
                let denial = *node.denial.get_or_insert_with(|| {
                    let scope = document.variables.closure(node.clause.variables());
                    self.logic.claim(format!("denied clause of {reader}"), !formula, &scope)
                });
                let title = format_args!("graph: does {} lead to {reader}?", rule.name);
                if self.logic.is_possible(title, &[self.logic.parts[index].conclusion, denial], &[])? {
                    continue;
                }
            }
            implied.push(place);
        }
        Ok(implied)
    }

    pub(super) fn find_cycles(&mut self, graph: &mut Graph<'_>) {
        let rules = self.logic.document.rules.len();
        let edges = graph.nodes.values().zip(rules..).flat_map(|(node, id)| {
            node.sources
                .iter()
                .map(move |&source| (source, id))
                .chain(node.readers.iter().map(move |&reader| (id, reader)))
        });
        let digraph = DiGraph::<(), (), usize>::from_edges(edges);
        for component in petgraph::algo::kosaraju_scc(&digraph).into_iter().filter(|component| component.len() > 1) {
            let (mut members, clauses): (Vec<_>, Vec<_>) =
                component.iter().map(|id| id.index()).partition(|&id| id < rules);
            graph.on_cycle.extend(clauses.into_iter().map(|id| id - rules));
            members.sort_unstable();
            if members.len() > 1 {
                self.report_cycle(&members);
            }
        }
    }

    /// Gives its support to each clause that only its sources could bring about.
    ///
    /// A permission, one branch of an `or` or an undecided rule may also do so, and then the clause counts as an input.
    pub(super) fn close_world(&mut self, graph: &mut Graph<'_>, rules: &[usize]) {
        let document = self.logic.document;
        let mut mentions: HashMap<VariableId, Vec<(usize, Ranges)>> = HashMap::default();
        for (index, rule) in rules.iter().map(|&index| (index, &document.rules[index])) {
            let stated =
                rule.conclusion.clauses().map(|clause| if rule.prohibits { clause.denied() } else { clause.clone() });
            for clause in stated.filter(|clause| clause.holds && matches!(clause.statement, Statement::Within { .. })) {
                for topic in self.topics([&clause]) {
                    mentions.entry(topic).or_default().push((index, Ranges::of(&document.variables, [&clause])));
                }
            }
        }
        let needed: HashSet<usize> = graph.needs.values().flatten().copied().collect();
        for (place, (&formula, node)) in graph.nodes.iter_mut().enumerate() {
            if !needed.contains(&place) || node.sources.is_empty() || graph.on_cycle.contains(&place) {
                continue;
            }
            let variable = node.clause.variables()[0];
            let may_cause = |(rule, ranges): &(usize, Ranges)| {
                node.sources.binary_search(rule).is_err() && ranges.meet(&node.ranges) != Some(false)
            };
            if !mentions.get(&variable).is_some_and(|mentions| mentions.iter().any(may_cause)) {
                node.support = Some(self.support(formula, variable, &node.sources));
            }
        }
    }

    fn support(&mut self, clause: Formula, variable: VariableId, sources: &[usize]) -> Claim {
        let logic = &mut self.logic;
        let mut ways = Vec::new();
        for parts in sources.iter().map(|&source| logic.parts[source]) {
            ways.push(logic.problem.and([parts.premise, parts.conclusion].map(|claim| logic.problem.formula(claim))));
        }
        let some_way = logic.problem.or(ways);
        let formula = logic.problem.implies(clause, some_way);
        let variables = &logic.document.variables;
        let scope =
            variables.closure(sources.iter().flat_map(|&source| &logic.scopes[source]).copied().chain([variable]));
        logic.claim(format!("{} only if a rule concludes it", variables[variable].label), formula, &scope)
    }

    /// The ancestors that make the rule's premise impossible, if clauses hold only when a rule concludes them.
    pub(super) fn contradictory_ancestors(&mut self, graph: &Graph<'_>, rule: usize) -> Decided<Option<Vec<usize>>> {
        self.logic.spend(0)?;
        let needs = |rule: usize| graph.needs.get(&rule).into_iter().flatten();
        let mut supports: IndexMap<Claim, &[usize], foldhash::fast::RandomState> = IndexMap::default();
        let mut pending: Vec<usize> = needs(rule).copied().collect();
        while let Some(node) = pending.pop().map(|place| &graph.nodes[place]) {
            if node.support.is_some_and(|support| supports.insert(support, &node.sources).is_none()) {
                self.logic.spend(node.sources.len())?;
                pending.extend(node.sources.iter().flat_map(|&source| needs(source)));
            }
        }
        if supports.is_empty() || self.is_met_by_every_flag(rule, supports.values().flat_map(|sources| *sources)) {
            return Ok(None);
        }
        let title = format_args!("unreachable: can other rules lead to {}?", self.logic.name(rule));
        let claims: Vec<Claim> = supports.keys().copied().collect();
        let Some(needed) = self.logic.refute_with(title, &[self.logic.parts[rule].premise], &claims)? else {
            return Ok(None);
        };
        let mut ancestors: Vec<usize> = needed.iter().flat_map(|support| supports[support]).copied().collect();
        ancestors.sort_unstable();
        ancestors.dedup();
        let is_new = self.conflicts.known_within(&with(&ancestors, rule)).next().is_none();
        Ok(is_new.then_some(ancestors))
    }

    /// Whether setting every flag applies all the ancestors and keeps the rule's premise, so that nothing need be asked.
    fn is_met_by_every_flag<'r>(&self, rule: usize, ancestors: impl Iterator<Item = &'r usize>) -> bool {
        let document = self.logic.document;
        let is_flag = |clause: &Clause| matches!(clause.statement, Statement::Within { variable, .. } if document.variables[variable].sort.is_boolean());
        let is_applied = |rule: &Rule| !rule.prohibits && rule.clauses().all(|clause| clause.holds && is_flag(clause));
        document.rules[rule].written_premise().all(|clause| clause.holds || !is_flag(clause))
            && ancestors.map(|&ancestor| &document.rules[ancestor]).all(is_applied)
    }
}
