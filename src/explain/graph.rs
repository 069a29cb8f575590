//! The network as a picture: patterns on the left, rules on the right, and what rules share drawn once.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::quote;
use crate::model::Expr;
use crate::network::{BranchId, Network, SegmentId};
use crate::pattern::{Element, Matcher, PatternId};
use crate::picture::{Line, Picture, Shape};

const PATTERN: &str = "#ffffff";
const STEP: &str = "#d6e6f7";
const SHARED: &str = "#ffe08a";
const RULE: &str = "#cdeccd";

/// Draws the rules at these places in load order.
pub(crate) fn picture(network: &Network, rules: impl Iterator<Item = usize>) -> Picture {
    let (nodes, edges, patterns, prefixes) = Default::default();
    let mut drawing = Drawing { network, nodes, edges, patterns, prefixes, rule: 0 };
    rules.for_each(|rule| drawing.rule(rule));
    let mut picture = Picture::new("network");
    picture.sideways = true;
    for Node { label, fill, rules } in drawing.nodes {
        match rules.len() {
            0 | 1 => picture.add_node(Shape::Box(fill), label),
            users => picture.add_node(Shape::Box(SHARED), format!("{label}\n[shared by {users} rules]")),
        };
    }
    for (from, to, is_side) in drawing.edges {
        picture.add_edge(from, to, if is_side { Line::Order } else { Line::Flow }, 1);
    }
    picture
}

struct Node {
    label: String,
    fill: &'static str,
    /// The rules that use it.
    rules: BTreeSet<usize>,
}

struct Drawing<'a> {
    network: &'a Network,
    nodes: Vec<Node>,
    /// Each with whether it brings a node what to compare with, rather than the partial matches to pass on.
    edges: BTreeSet<(usize, usize, bool)>,
    patterns: HashMap<PatternId, usize>,
    /// The nodes of shared segments, by their places there.
    prefixes: HashMap<(SegmentId, usize), Option<usize>>,
    /// The rule that is being drawn.
    rule: usize,
}

impl Drawing<'_> {
    fn rule(&mut self, rule: usize) {
        let network = self.network;
        self.rule = rule;
        let (source, branches) = (&network.program.rules[rule], network.rules[rule].branches.clone().map(BranchId));
        let ends: Vec<_> = branches
            .zip(&network.form.rules[rule].branches)
            .filter_map(|(branch, form)| self.branch(branch, &form.elements))
            .collect();
        let end = self.node(wrapped(&source.name) + if source.attributes.enabled { "" } else { "\n[disabled]" }, RULE);
        self.edges.extend(ends.into_iter().map(|last| (last, end, false)));
    }

    /// Returns the branch's last node, as do the other steps.
    fn branch(&mut self, branch: BranchId, elements: &[Element]) -> Option<usize> {
        let network = self.network;
        let leaf = &network[network[branch].leaf];
        let mut shared: Vec<_> = std::iter::successors(leaf.parent, |&segment| network[segment].parent).collect();
        shared.reverse();
        // A shared segment has a node for each element, and then its fork.
        let mut places =
            shared.into_iter().flat_map(|id| (0..network[id].nodes.len() - 1).map(move |place| (id, place)));
        elements.iter().fold(None, |last, element| {
            let Some(place) = places.next() else { return self.element(last, element) };
            let node = match self.prefixes.get(&place) {
                Some(&node) => node,
                None => self.element(last, element),
            };
            self.prefixes.insert(place, node);
            if let Element::Fact(matcher) = element {
                self.pattern(matcher.pattern);
            }
            node.inspect(|&node| _ = self.nodes[node].rules.insert(self.rule))
        })
    }

    fn element(&mut self, last: Option<usize>, element: &Element) -> Option<usize> {
        let network = self.network;
        let (label, sides) = match element {
            Element::Fact(matcher) if last.is_none() && matcher.joins.is_empty() && matcher.residue.is_empty() => {
                return Some(self.pattern(matcher.pattern));
            }
            Element::Fact(matcher) => (self.with_tests("join", matcher), vec![self.pattern(matcher.pattern)]),
            Element::From { matcher, .. } => (wrapped(&quote(&network.sources, matcher.span)), Vec::new()),
            Element::Test(test) => (wrapped(&self.text(test)), Vec::new()),
            Element::Not(branches) | Element::Exists(branches) => {
                let kind = if matches!(element, Element::Not(_)) { "not" } else { "exists" };
                if let [branch] = &branches[..]
                    && let [Element::Fact(matcher)] = &branch[..]
                {
                    (self.with_tests(kind, matcher), vec![self.pattern(matcher.pattern)])
                } else {
                    (kind.to_owned(), branches.iter().filter_map(|branch| self.chain(last, branch)).collect())
                }
            }
            Element::Accumulate { contributors, kinds, .. } => {
                let functions: Vec<_> = kinds.iter().map(|(kind, _)| format!("{kind:?}").to_lowercase()).collect();
                let sides = contributors.iter().filter_map(|contributor| self.chain(last, &contributor.elements));
                (format!("accumulate\n{}", wrapped(&functions.join(", "))), sides.collect())
            }
            Element::Call { query, .. } => {
                let name = &network.program.queries[network.form[*query].query.0 as usize].name;
                (format!("query\n{}", wrapped(name)), Vec::new())
            }
        };
        let node = self.node(label, STEP);
        self.edges.extend(last.map(|last| (last, node, false)));
        self.edges.extend(sides.into_iter().map(|side| (side, node, true)));
        Some(node)
    }

    fn chain(&mut self, start: Option<usize>, elements: &[Element]) -> Option<usize> {
        elements.iter().fold(start, |last, element| self.element(last, element))
    }

    fn pattern(&mut self, id: PatternId) -> usize {
        let node = self.patterns.get(&id).copied().unwrap_or_else(|| {
            let (pattern, schema) = (&self.network.form[id], &self.network.program.schema);
            let sets = pattern.region.constraints(schema, &pattern.ty).into_iter();
            let tests = sets.chain(pattern.residue.iter().map(|test| self.text(test)));
            self.node(headed(&pattern.ty.display(schema), tests), PATTERN)
        });
        self.patterns.insert(id, node);
        self.nodes[node].rules.insert(self.rule);
        node
    }

    fn node(&mut self, label: String, fill: &'static str) -> usize {
        self.nodes.push(Node { label, fill, rules: BTreeSet::from([self.rule]) });
        self.nodes.len() - 1
    }

    fn with_tests(&self, kind: &str, matcher: &Matcher) -> String {
        let joins = matcher.joins.iter();
        let joins = joins
            .map(|join| format!("{} {} {}", self.text(&join.own), join.comparison.symbol(), self.text(&join.other)));
        headed(kind, joins.chain(matcher.residue.iter().map(|test| self.text(test))))
    }

    fn text(&self, expr: &Expr) -> String {
        quote(&self.network.sources, expr.span)
    }
}

fn headed(head: &str, tests: impl Iterator<Item = String>) -> String {
    const MOST_TESTS: usize = 6;
    let lines =
        tests.enumerate().map(|(place, test)| if place < MOST_TESTS { wrapped(&test) } else { "...".to_owned() });
    [wrapped(head)].into_iter().chain(lines.take(MOST_TESTS + 1)).collect::<Vec<_>>().join("\n")
}

/// Breaks a text at spaces, into a few short lines.
fn wrapped(text: &str) -> String {
    const WIDTH: usize = 28;
    const LONGEST: usize = 120;
    let kept = &text[..text.floor_char_boundary(LONGEST)];
    let mut lines = Vec::<String>::new();
    for word in kept.split_whitespace().chain((kept != text).then_some("...")) {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}
