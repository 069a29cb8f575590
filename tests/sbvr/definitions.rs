//! The verifier against the definitions of the findings, applied to every case and every subset of some random rules.

use std::collections::{BTreeMap, BTreeSet};

use verete::Severity;
use verete::verify::Kind;

use crate::random::{Cases, Rule, policy};

const RULES: usize = 6;

/// A bit for each rule.
type Set = u32;

fn members(set: Set) -> impl Iterator<Item = usize> + Clone {
    (0..RULES).filter(move |rule| (set >> rule) & 1 == 1)
}

fn subsets(set: Set) -> impl Iterator<Item = Set> {
    (0..=set).filter(move |subset| subset & !set == 0)
}

struct Oracle {
    rules: Vec<Rule>,
    /// By set, the cases that satisfy its binding rules.
    satisfying: Vec<Cases>,
    /// Each conflict with the member whose premise is assumed.
    conflicts: Vec<(Set, usize)>,
    live: Set,
    binding: Set,
}

impl Oracle {
    fn new(rules: Vec<Rule>) -> Self {
        let those = |test: &dyn Fn(&Rule) -> bool| (0..RULES).map(|at| Set::from(test(&rules[at])) << at).sum::<Set>();
        let live = those(&|rule| (!rule.holds()).any());
        let binding = live & those(&|rule| rule.binding);
        let satisfying =
            |set: Set| members(set & binding).fold(Cases::all(), |cases, rule| cases & rules[rule].holds());
        let mut oracle =
            Self { satisfying: (0..1 << RULES).map(satisfying).collect(), conflicts: vec![], rules, live, binding };
        for set in subsets(live) {
            for rule in members(set).filter(|&rule| set & !(1 << rule) & !binding == 0) {
                let (others, Rule { premise, conclusion, .. }) = (set & !(1 << rule), &oracle.rules[rule]);
                let is_minimal = oracle.conflicts.iter().all(|&(smaller, _)| smaller == set || smaller & !set != 0);
                let is_refuted = oracle.allows(others, *premise) && !oracle.allows(others, *premise & *conclusion);
                if is_minimal && is_refuted && set & !oracle.cluster(rule) == 0 {
                    oracle.conflicts.push((set, rule));
                }
            }
        }
        oracle
    }

    fn allows(&self, set: Set, cases: Cases) -> bool {
        (self.satisfying[set as usize] & cases).any()
    }

    fn minimally_refutes(&self, set: Set, cases: Cases) -> bool {
        !self.allows(set, cases) && members(set).all(|rule| self.allows(set & !(1 << rule), cases))
    }

    fn forbids(&self, set: Set, rule: usize) -> bool {
        self.minimally_refutes(set, self.rules[rule].premise)
            && self.conflicts.iter().all(|conflict| conflict.0 & !set != 0)
    }

    fn cluster(&self, rule: usize) -> Set {
        let grow = |set: Set, _| {
            let topics = members(set).fold(0, |topics, rule| topics | self.rules[rule].topics);
            members(self.live).filter(|&other| self.rules[other].topics & topics != 0).map(|other| 1 << other).sum()
        };
        (0..RULES).fold(1 << rule, grow)
    }

    fn subsumes(&self, general: usize, specific: usize) -> bool {
        let (wide, narrow) = (&self.rules[general], &self.rules[specific]);
        (wide.binding || !narrow.binding)
            && !(wide.holds() & !narrow.holds()).any()
            && (wide.holds() & narrow.premise).any()
    }

    fn has_effect(&self, rule: usize) -> bool {
        (self.binding >> rule) & 1 == 1 && self.rules[rule].conclusion.any()
    }

    fn overlap(&self, a: usize, b: usize) -> bool {
        let (one, other, pair) = (&self.rules[a], &self.rules[b], (1 << a) | (1 << b));
        self.has_effect(a)
            && self.has_effect(b)
            && !(one.conclusion & other.conclusion).any()
            && (one.premise & other.premise).any()
            && self.conflicts.iter().all(|conflict| conflict.0 & pair != pair)
    }

    fn reached_from(&self, rule: usize) -> Set {
        let implies = |a: usize, clause: Cases| !(self.rules[a].conclusion & !clause).any();
        let leads =
            |a: usize, b: usize| self.has_effect(a) && self.rules[b].clauses.iter().any(|&clause| implies(a, clause));
        let grow = |set: Set, _| {
            members(self.live).filter(|&b| members(set).any(|a| leads(a, b))).fold(set, |set, b| set | (1 << b))
        };
        (0..RULES).fold(1 << rule, grow)
    }

    /// The findings that leave no choice.
    fn required(&self) -> BTreeSet<(Kind, Vec<usize>)> {
        let mut findings = BTreeSet::new();
        for dead in members(!self.live) {
            findings.insert((
                if self.rules[dead].premise.any() { Kind::Redundant } else { Kind::Unsatisfiable },
                vec![dead],
            ));
        }
        let small = self.conflicts.iter().filter(|conflict| conflict.0.count_ones() <= 2);
        findings.extend(small.map(|conflict| (Kind::Conflict, members(conflict.0).collect())));
        let reach: Vec<Set> = (0..RULES).map(|rule| self.reached_from(rule)).collect();
        for a in members(self.live) {
            for b in members(self.cluster(a)).filter(|&b| b != a) {
                let pair = vec![a.min(b), a.max(b)];
                findings.extend(self.overlap(a, b).then(|| (Kind::Overlap, pair.clone())));
                if self.subsumes(a, b) {
                    findings.insert(if self.subsumes(b, a) {
                        (Kind::Duplicate, pair)
                    } else {
                        (Kind::Subsumption, vec![a, b])
                    });
                }
            }
            let cycle: Vec<usize> = members(reach[a]).filter(|&b| (reach[b] >> a) & 1 == 1).collect();
            findings.extend((cycle.len() > 1).then_some((Kind::Cycle, cycle)));
        }
        findings
    }

    /// Whether a finding is one of several that would do.
    fn accepts(&self, kind: Kind, rules: &[usize]) -> bool {
        let (set, rule) = (rules.iter().map(|rule| 1 << rule).sum::<Set>(), rules[rules.len() - 1]);
        let others = set & !(1 << rule);
        match kind {
            Kind::Conflict => self.conflicts.iter().any(|conflict| conflict.0 == set),
            Kind::Unreachable => self.forbids(others, rule),
            Kind::ChainRedundant => {
                rules.len() > 2
                    && self.minimally_refutes(others, !self.rules[rule].holds())
                    && self.allows(others, self.rules[rule].premise)
                    && !members(self.cluster(rule)).any(|general| general != rule && self.subsumes(general, rule))
            }
            _ => false,
        }
    }
}

#[test]
fn nothing_false_is_reported_and_nothing_required_is_missed() {
    let seeds = std::env::var("SEEDS").map_or(300, |seeds| seeds.parse().unwrap());
    let mut seen = BTreeMap::<Kind, usize>::new();
    for seed in 0..seeds {
        let (text, rules) = policy(&mut fastrand::Rng::with_seed(seed), RULES);
        let (oracle, report) = (Oracle::new(rules), crate::verify(&text));
        assert_eq!(report.undecided(), [], "{text}");
        let proofs = report
            .findings()
            .iter()
            .filter(|found| (found.kind, found.severity) != (Kind::Unreachable, Severity::Note));
        let found: BTreeSet<(Kind, Vec<usize>)> =
            proofs.map(|found| (found.kind, found.rules.iter().map(|rule| rule.index).collect())).collect();
        found.iter().for_each(|finding| *seen.entry(finding.0).or_default() += 1);

        let required = oracle.required();
        assert_eq!(required.difference(&found).next(), None, "missed, with seed {seed}:{text}");
        let mut chosen = found.difference(&required);
        assert_eq!(chosen.find(|(kind, rules)| !oracle.accepts(*kind, rules)), None, "false, with seed {seed}:{text}");
        for &(_, trigger) in &oracle.conflicts {
            let mut own = oracle.conflicts.iter().filter(|conflict| conflict.1 == trigger);
            assert!(
                own.any(|own| found.contains(&(Kind::Conflict, members(own.0).collect()))),
                "{trigger} of seed {seed}:{text}"
            );
        }
        for rule in members(oracle.live) {
            let is_forbidden =
                subsets(oracle.cluster(rule) & oracle.binding & !(1 << rule)).any(|set| oracle.forbids(set, rule));
            let is_reported =
                found.iter().any(|(kind, rules)| *kind == Kind::Unreachable && rules.last() == Some(&rule));
            assert_eq!(is_reported, is_forbidden, "{rule} of seed {seed}:{text}");
        }
    }
    assert_eq!(seen.len(), 9, "every kind should come up: {seen:?}");
}
