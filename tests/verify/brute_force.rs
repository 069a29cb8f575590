//! The verifier against the definitions, tried on every small memory. No finding may be false, and none missed.
//!
//! `x` is compared only with 1, so 0, 1 and 2 stand for all its values. Two rules of two patterns each never need more
//! than four facts to show anything.

use fastrand::Rng;
use verete::verify::Options;

/// `x`, and `b` with 2 for null.
type Fact = [u8; 2];
const FIELDS: [&str; 2] = ["x", "b"];
const OPERATORS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
const BOOLEANS: [&str; 3] = ["false", "true", "null"];

#[derive(Clone)]
enum Test {
    X(usize),
    B(bool, u8),
    Not(Box<Test>),
    Or(Box<[Test; 2]>),
    /// Whether `b` equals that of the first fact.
    SameB(bool),
    Another,
}

impl Test {
    fn random(rng: &mut Rng, may_join: bool) -> Self {
        match rng.u8(..if may_join { 12 } else { 8 }) {
            0..3 => Self::X(rng.usize(..6)),
            3..6 => Self::B(rng.bool(), rng.u8(..3)),
            6 => Self::Not(Self::random(rng, may_join).into()),
            7 => Self::Or([Self::random(rng, may_join), Self::random(rng, may_join)].into()),
            8..10 => Self::SameB(rng.bool()),
            _ => Self::Another,
        }
    }

    fn text(&self) -> String {
        match self {
            Self::X(operator) => format!("x {} 1", OPERATORS[*operator]),
            Self::B(equal, value) => format!("b {} {}", OPERATORS[usize::from(!equal)], BOOLEANS[*value as usize]),
            Self::Not(test) => format!("!({})", test.text()),
            Self::Or(tests) => format!("({} || {})", tests[0].text(), tests[1].text()),
            Self::SameB(equal) => format!("b {} $f.b", OPERATORS[usize::from(!equal)]),
            Self::Another => "this != $f".into(),
        }
    }

    fn holds(&self, memory: &[Fact], first: usize, own: usize) -> bool {
        let [x, b] = memory[own];
        match self {
            Self::X(operator) => [x == 1, x != 1, x < 1, x <= 1, x > 1, x >= 1][*operator],
            Self::B(equal, value) => (b == *value) == *equal,
            Self::Not(test) => !test.holds(memory, first, own),
            Self::Or(tests) => tests.iter().any(|test| test.holds(memory, first, own)),
            Self::SameB(equal) => (b == memory[first][1]) == *equal,
            Self::Another => own != first,
        }
    }

    fn reads(&self, field: usize) -> bool {
        match self {
            Self::X(_) => field == 0,
            Self::B(..) | Self::SameB(_) => field == 1,
            Self::Not(test) => test.reads(field),
            Self::Or(tests) => tests.iter().any(|test| test.reads(field)),
            Self::Another => false,
        }
    }
}

/// What is done to the first fact.
#[derive(Clone, Copy, PartialEq)]
enum Action {
    Print,
    Set { field: usize, value: u8, modify: bool },
    Delete,
}

struct Rule {
    patterns: Vec<Vec<Test>>,
    /// What stands before the second pattern.
    quantifier: &'static str,
    action: Action,
    salience: u8,
}

impl Rule {
    fn random(rng: &mut Rng, most_patterns: usize) -> Self {
        let count = rng.usize(1..=most_patterns);
        let patterns =
            (0..count).map(|place| (0..rng.usize(1..3)).map(|_| Test::random(rng, place > 0)).collect()).collect();
        let action = match rng.u8(..8) {
            0..2 => Action::Print,
            2 => Action::Delete,
            _ => Action::Set { field: rng.usize(..2), value: rng.u8(..3), modify: rng.u8(..4) > 0 },
        };
        Self {
            patterns,
            quantifier: ["", "not", "exists"][rng.usize(..3)],
            action,
            salience: u8::from(rng.u8(..8) == 0),
        }
    }

    fn text(&self, name: usize, attributes: &str) -> String {
        let pattern = |tests: &Vec<Test>| format!("P({})", tests.iter().map(Test::text).collect::<Vec<_>>().join(", "));
        let patterns = self.patterns.iter().map(pattern).collect::<Vec<_>>().join(&format!(" {} ", self.quantifier));
        let action = match self.action {
            Action::Print => "System.out.println(1);".into(),
            Action::Delete => "delete($f);".into(),
            Action::Set { field, value, modify } => {
                let setter = format!(
                    "set{}({})",
                    FIELDS[field].to_uppercase(),
                    [["0", "1", "2"], BOOLEANS][field][value as usize]
                );
                if modify { format!("modify($f) {{ {setter} }}") } else { format!("$f.{setter};") }
            }
        };
        format!("rule r{name} salience {} {attributes} when $f : {patterns} then {action} end\n", self.salience)
    }

    fn matches(&self, memory: &[Fact]) -> Vec<Vec<usize>> {
        let passes = |place: usize, first, own| self.patterns[place].iter().all(|test| test.holds(memory, first, own));
        let with = |first| {
            let mut seconds = (0..memory.len()).filter(|&own| passes(1, first, own));
            match self.quantifier {
                _ if self.patterns.len() == 1 => vec![vec![first]],
                "" => seconds.map(|second| vec![first, second]).collect(),
                quantifier => {
                    Vec::from_iter((seconds.next().is_some() == (quantifier == "exists")).then(|| vec![first]))
                }
            }
        };
        (0..memory.len()).filter(|&first| passes(0, first, first)).flat_map(with).collect()
    }

    fn tests(&self, place: usize, field: usize) -> bool {
        self.patterns[place].iter().any(|test| test.reads(field))
    }

    fn writes(&self, place: usize, field: usize) -> bool {
        place == 0
            && (self.action == Action::Delete || matches!(self.action, Action::Set { field: own, .. } if own == field))
    }

    /// The memory after its `modify`, if it has one.
    fn modified(&self, memory: &[Fact], fact: usize) -> Option<Vec<Fact>> {
        let Action::Set { field, value, modify: true } = self.action else { return None };
        let mut after = memory.to_vec();
        after[fact][field] = value;
        Some(after)
    }
}

fn facts() -> impl Iterator<Item = Fact> + Clone {
    (0..9).map(|n| [n / 3, n % 3])
}

fn memories() -> Vec<Vec<Fact>> {
    let mut memories = vec![Vec::new()];
    for size in 0..4 {
        let shorter: Vec<_> = memories.iter().filter(|memory| memory.len() == size).cloned().collect();
        let longer = |memory: Vec<Fact>| {
            let last = memory.last().copied();
            facts().filter(move |&fact| last <= Some(fact)).map(move |fact| [&memory[..], &[fact]].concat())
        };
        memories.extend(shorter.into_iter().flat_map(longer));
    }
    memories
}

fn disagree(actions: [Action; 2]) -> bool {
    match actions {
        [Action::Set { field, value, .. }, Action::Set { field: other, value: theirs, .. }] => {
            field == other && value != theirs
        }
        [Action::Set { .. }, Action::Delete] | [Action::Delete, Action::Set { .. }] => true,
        _ => false,
    }
}

/// The findings on a pair, by the definitions.
fn judge_pair(rules: &[Rule; 2], memories: &[Vec<Fact>]) -> Vec<String> {
    let is_unordered = rules[0].salience == rules[1].salience && disagree([rules[0].action, rules[1].action]);
    let is_twin = rules[0].salience == rules[1].salience && rules[0].action == rules[1].action;
    let (mut holds, mut covers, mut repeats) = ([false; 2], [true; 2], [is_twin; 2]);
    let (mut conflict, mut race, mut overlap) = (false, false, false);
    for memory in memories {
        let matches = rules.each_ref().map(|rule| rule.matches(memory));
        for side in [0, 1] {
            holds[side] |= !matches[side].is_empty();
            for specific in &matches[1 - side] {
                let mut within =
                    matches[side].iter().filter(|general| general.iter().all(|fact| specific.contains(fact)));
                covers[side] &= within.clone().next().is_some();
                repeats[side] &= within.any(|general| rules[side].action == Action::Print || general[0] == specific[0]);
            }
        }
        for pair @ [a, b] in matches[0].iter().flat_map(|a| matches[1].iter().map(move |b| [a, b])) {
            for (i, j) in (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| (i, j))).filter(|&(i, j)| a[i] == b[j]) {
                overlap |= (0..2).any(|f| {
                    (rules[0].tests(i, f) && rules[1].tests(j, f)) || (rules[0].writes(i, f) && rules[1].writes(j, f))
                });
            }
            if is_unordered && a[0] == b[0] {
                let ends = [0, 1].map(|side| {
                    rules[side]
                        .modified(memory, a[0])
                        .is_some_and(|after| !rules[1 - side].matches(&after).contains(pair[1 - side]))
                });
                conflict |= ends == [false; 2];
                race |= (0..2).all(|side| ends[side] || rules[side].action == Action::Delete);
            }
        }
    }
    if holds != [true; 2] {
        return (0..2).filter(|&side| !holds[side]).map(|side| format!("error unsatisfiable r{side}")).collect();
    }
    let findings = [
        (conflict, "warning conflict r0 r1"),
        (repeats == [true; 2], "warning duplicate r0 r1"),
        (repeats[0], "warning redundant r0 r1"),
        (repeats[1], "warning redundant r1 r0"),
        (race, "warning overlap r0 r1"),
        (covers[0], "note subsumption r0 r1"),
        (covers[1], "note subsumption r1 r0"),
        (overlap, "note overlap r0 r1"),
    ];
    findings.iter().find(|(applies, _)| *applies).map(|(_, finding)| finding.to_string()).into_iter().collect()
}

pub fn random_pair(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    source(&[(); 2].map(|()| Rule::random(&mut rng, 2)), "")
}

fn source(rules: &[Rule], attributes: &str) -> String {
    let rules = rules.iter().enumerate().map(|(name, rule)| rule.text(name, attributes));
    "declare P x : int b : Boolean end\n".to_string() + &rules.collect::<String>()
}

/// `VERETE_CASES` asks for more.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("VERETE_CASES").map_or(40, |cases| cases.parse().unwrap())
}

fn found(text: &str, keep: impl Fn(&str) -> bool) -> Vec<String> {
    crate::outline(&crate::verify(text))
        .into_iter()
        .filter(|line| line.starts_with("undecided") || keep(line))
        .collect()
}

#[test]
fn pairs_get_exactly_the_findings_that_hold() {
    let (memories, mut seen) = (memories(), String::new());
    let kinds = ["unsatisfiable", "conflict", "redundant", "subsumption", "note overlap"];
    // Goes on past the usual seeds until each kind has come up.
    for seed in 0..seeds().end.max(300) {
        if !seeds().contains(&seed) && kinds.iter().all(|kind| seen.contains(kind)) {
            break;
        }
        let mut rng = Rng::with_seed(seed);
        let rules = [(); 2].map(|()| Rule::random(&mut rng, 2));
        let (text, expected) = (source(&rules, ""), judge_pair(&rules, &memories));
        assert_eq!(
            found(&text, |line| !line.contains("cycle") && !line.contains("gap")),
            expected,
            "seed {seed}\n{text}"
        );
        seen.extend(expected);
    }
    for kind in kinds {
        assert!(seen.contains(kind), "no case has {kind}");
    }
}

#[test]
fn cycles_are_those_of_the_true_trigger_graph() {
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let rules = [(); 4].map(|()| Rule::random(&mut rng, 1));
        let triggers = |a: &Rule, b: &Rule| {
            let is_heard = (0..2).any(|field| a.writes(0, field) && b.tests(0, field));
            let afters =
                facts().filter(|&fact| !a.matches(&[fact]).is_empty()).filter_map(|fact| a.modified(&[fact], 0));
            is_heard && afters.into_iter().any(|after| !b.matches(&after).is_empty())
        };
        let mut leads = rules.each_ref().map(|a| rules.each_ref().map(|b| triggers(a, b)));
        for (via, a, b) in (0..64).map(|n| (n / 16, n / 4 % 4, n % 4)) {
            leads[a][b] |= leads[a][via] && leads[via][b];
        }
        let sets = (0..4).map(|a| (a, Vec::from_iter((0..4).filter(|&b| leads[a][b] && leads[b][a]))));
        let sets = sets
            .filter(|(a, set)| set.first() == Some(a))
            .map(|(_, set)| Vec::from_iter(set.iter().map(|b| format!("r{b}"))));
        let text = source(&rules, "");
        let expected: Vec<_> = sets.map(|set| format!("warning cycle {}", set.join(" "))).collect();
        assert_eq!(found(&text, |line| line.contains("cycle")), expected, "seed {seed}\n{text}");
    }
}

#[test]
fn a_rule_is_shadowed_just_if_higher_ones_cover_it_and_each_named_is_needed() {
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let rules = [3, 2, 1, 0].map(|salience| Rule { salience, action: Action::Print, ..Rule::random(&mut rng, 1) });
        let accepted =
            |rule: usize| facts().filter(|&fact| !rules[rule].matches(&[fact]).is_empty()).collect::<Vec<_>>();
        let covered = |by: &[usize], rule| {
            accepted(rule).iter().all(|fact| by.iter().any(|&higher| accepted(higher).contains(fact)))
        };
        let text = source(&rules, "activation-group \"g\"");
        let report = crate::verify_with(&text, Options::default().emit_smt(seed % 2 == 0));
        for rule in 0..4 {
            let finding =
                report.findings().iter().find(|found| found.kind.name() == "shadowed" && found.subject().index == rule);
            assert_eq!(
                finding.is_some(),
                !accepted(rule).is_empty() && covered(&[0, 1, 2][..rule], rule),
                "r{rule} of\n{text}"
            );
            let winners: Vec<_> = finding
                .iter()
                .flat_map(|found| &found.rules)
                .map(|named| named.index)
                .filter(|&named| named != rule)
                .collect();
            assert!(finding.is_none() || covered(&winners, rule), "{text}");
            assert!(
                (0..winners.len()).all(|spared| !covered(&[&winners[..spared], &winners[spared + 1..]].concat(), rule)),
                "{text}"
            );
        }
    }
}

#[test]
fn a_table_has_a_gap_just_if_a_point_within_its_bounds_has_no_row() {
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        let rows: Vec<_> = (0..rng.usize(2..6))
            .map(|_| [(); 2].map(|()| rng.i64(0..2)).map(|low| low * 2..=rng.i64(low * 2..5)))
            .collect();
        let rule = |(name, [x, y]): (usize, &[std::ops::RangeInclusive<i64>; 2])| {
            let tests = format!("x >= {}, x <= {}, y >= {}, y <= {}", x.start(), x.end(), y.start(), y.end());
            format!("rule r{name} salience {name} when $p : P({tests}) then $p.setOut({name}); end\n")
        };
        let text = "declare P x : int y : int out : int end\n".to_string()
            + &rows.iter().enumerate().map(rule).collect::<String>();
        let span = |axis: usize| {
            rows.iter().map(|row| *row[axis].start()).min().unwrap()
                ..=rows.iter().map(|row| *row[axis].end()).max().unwrap()
        };
        let points = span(0).flat_map(|x| span(1).map(move |y| (x, y)));
        let holes = points.filter(|(x, y)| !rows.iter().any(|row| row[0].contains(x) && row[1].contains(y)));
        let holes: Vec<_> = holes.map(|(x, y)| format!("P(x: {x}, y: {y})")).collect();
        let options = ["conflict", "duplicate", "redundant", "subsumption", "overlap"]
            .iter()
            .fold(Options::default().emit_smt(seed % 2 == 0), |options, kind| options.allow(kind.parse().unwrap()));
        match crate::verify_with(&text, options).findings().iter().find(|found| found.kind.name() == "gap") {
            Some(gap) => assert!(holes.contains(&gap.witness.as_ref().unwrap()[0].to_string()), "{text}"),
            None => assert!(holes.is_empty(), "{text}"),
        }
    }
}
