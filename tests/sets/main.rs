//! The set algebra against brute force: every operation, and printing, on seeded random sets.

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::RangeBounds;

use fastrand::Rng;
use verete::algebra::{PatternSet, RuleSet, SetError};
use verete::sets::IntervalSet;
use verete::{Data, Record, RuleBase};

const TYPES: &str = r#"
    declare enum Tier A, B, C; end
    declare In v : int end
    declare P x : int d : Double s : String tier : Tier inner : In end
    declare Sub extends P end
"#;

fn load(rules: &str) -> RuleBase {
    RuleBase::builder()
        .source("sets.drl", format!("{TYPES}{rules}"))
        .unverified()
        .build()
        .unwrap_or_else(|error| panic!("{error}\n{rules}"))
}

/// What intersection, union, difference, complement and simplifying do to membership.
fn truths(a: bool, b: bool) -> [bool; 5] {
    [a && b, a || b, a && !b, !a, a]
}

#[test]
fn interval_sets_agree_with_their_members() {
    let random = |rng: &mut Rng| {
        let mut bound = || {
            let point = [0, 1, 2, 3, 4, 254, 255_u8][rng.usize(..7)];
            [Included(point), Excluded(point), Unbounded][rng.usize(..3)]
        };
        let ranges = [(); 3].map(|()| (bound(), bound()));
        let set = ranges.iter().fold(IntervalSet::empty(), |set, &range| set.union(&IntervalSet::range(range)));
        (set, (0..=255).map(|n| ranges.iter().any(|range| range.contains(&n))).collect::<Vec<_>>())
    };
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let ((a, in_a), (b, in_b)) = (random(&mut rng), random(&mut rng));
        let results = [a.intersection(&b), a.union(&b), a.difference(&b), a.complement(), a.clone()];
        for n in 0..=255 {
            assert_eq!(results.each_ref().map(|set| set.contains(&n)), truths(in_a[n as usize], in_b[n as usize]));
        }
        assert_eq!(a.is_subset(&b), in_a.iter().zip(&in_b).all(|(a, b)| a <= b));
        assert_eq!(a == b, in_a == in_b, "equal sets are equal values");
    }
}

fn test(rng: &mut Rng, depth: u8) -> String {
    let operator = ["==", "!=", "<", "<=", ">", ">="][rng.usize(..6)];
    match rng.u8(..if depth == 0 { 6 } else { 9 }) {
        0 => format!("x {operator} {}", rng.u8(1..3)),
        1 => format!("d {operator} 0.1"),
        2 => format!("s {operator} \"b\""),
        3 => format!("tier {} Tier.{}", ["==", "!="][rng.usize(..2)], ['A', 'B'][rng.usize(..2)]),
        4 => format!("{} == null", ["d", "s", "tier", "inner"][rng.usize(..4)]),
        5 => format!("inner != null && inner.v {operator} 1"),
        6 => format!("!({})", test(rng, depth - 1)),
        joint => {
            format!("(({}) {} ({}))", test(rng, depth - 1), ["&&", "||"][usize::from(joint - 7)], test(rng, depth - 1))
        }
    }
}

fn pattern(rng: &mut Rng) -> String {
    format!("{}({})", ["P", "P", "Sub"][rng.usize(..3)], test(rng, 2))
}

fn fact(rng: &mut Rng) -> Record {
    let inner = rng.bool().then(|| Record::new("In").with("v", rng.i64(0..3)));
    Record::new(["P", "Sub"][rng.usize(..2)])
        .with("x", rng.i64(0..4))
        .with("d", [None, Some(0.0), Some(0.1), Some(1.0), Some(f64::NAN)][rng.usize(..5)])
        .with("s", [None, Some("a"), Some("b"), Some("c")][rng.usize(..4)])
        .with("tier", [None, Some("A"), Some("B"), Some("C")][rng.usize(..4)])
        .with("inner", Data::from(inner))
}

/// Has the engine check, on random memories, that the printed results are those of the operations on the first two.
fn check_by_matching(conditions: &[String], rng: &mut Rng, most_facts: usize) {
    let rule = |(n, when)| format!("rule r{n} when {when} then held.add({n}); end\n");
    let rules = load(
        &("global java.util.List held;\n".to_string() + &conditions.iter().enumerate().map(rule).collect::<String>()),
    );
    for _ in 0..60 {
        let (mut session, facts) = (rules.session(), Vec::from_iter((0..rng.usize(1..=most_facts)).map(|_| fact(rng))));
        session.set_global("held", Vec::<i32>::new()).unwrap();
        facts.iter().for_each(|fact| _ = session.insert(fact).unwrap());
        session.fire_all().unwrap();
        let Data::List(held) = session.global("held").unwrap() else { panic!() };
        let holds: Vec<_> = (0..7).map(|n| held.contains(&n.into())).collect();
        assert_eq!(holds[2..], truths(holds[0], holds[1]), "{conditions:#?} on {facts:?}");
    }
}

#[test]
fn pattern_sets_match_what_their_operations_say_and_keep_the_laws() {
    let rules = load("");
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let texts = [(); 3].map(|()| pattern(&mut rng));
        let [a, b, c] = texts.each_ref().map(|text| PatternSet::parse(&rules, text).unwrap());
        let results = [a.intersection(&b), a.union(&b), a.difference(&b), a.complement(), a.simplified()];
        check_by_matching(&[&texts[..2], &results.each_ref().map(ToString::to_string)].concat(), &mut rng, 1);
        assert_eq!(a.union(&b).complement(), a.complement().intersection(&b.complement()));
        assert_eq!(a.intersection(&b.union(&c)), a.intersection(&b).union(&a.intersection(&c)));
        assert_eq!(a.is_subset(&b), a.union(&b) == b);
        assert_eq!(PatternSet::parse(&rules, &results[2].simplified().to_string()).unwrap(), results[2]);
    }
}

#[test]
fn rule_sets_hold_where_their_operations_say_and_keep_the_laws() {
    let rules = load("");
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let texts = [(); 2].map(|()| {
            let [p, q] = [(); 2].map(|()| format!("P({})", test(&mut rng, 1)));
            [format!("{p} {q}"), format!("{p} not {q}"), format!("{p} or not {q}"), format!("not ({p} and {q})")]
                [rng.usize(..4)]
            .clone()
        });
        let [a, b] = texts.each_ref().map(|text| RuleSet::parse(&rules, text).unwrap());
        let results = [a.intersection(&b), a.union(&b), a.difference(&b), a.complement(), a.simplified()];
        check_by_matching(&[&texts[..], &results.each_ref().map(ToString::to_string)].concat(), &mut rng, 3);
        assert_eq!(a.complement().complement(), a);
        assert_eq!(a.union(&b).complement(), a.complement().intersection(&b.complement()));
        assert!(results[0].is_subset(&a) && a.is_subset(&results[1]));
    }
}

#[test]
fn the_simplest_form_is_short() {
    let rules = load("");
    let set = PatternSet::parse(&rules, "P(x < 5 && s == \"a\" || x >= 5 || x == 1 && s == null)").unwrap();
    assert_eq!(set.union(&PatternSet::parse(&rules, "P(s != \"a\", x < 9)").unwrap()).simplified().to_string(), "P()");
    let set = RuleSet::parse(&rules, "P(x > 5) and P(x > 1) and In() or P(x > 5) and not In()").unwrap();
    assert_eq!(set.simplified().to_string(), "P( x >= 6 )");
}

#[test]
fn what_is_no_set_is_refused_by_name() {
    let rules = load("rule joined when $p : P() P(x > $p.x) then end");
    assert!(matches!(RuleSet::of_rule(&rules, "joined"), Err(SetError::NotASet(part)) if part.contains("x > $p.x")));
    assert!(matches!(RuleSet::of_rule(&rules, "absent"), Err(SetError::NoSuchRule(_))));
    assert!(matches!(PatternSet::parse(&rules, "P(height > 1)"), Err(SetError::Load(_))));
    assert!(matches!(PatternSet::parse(&rules, "P() P()"), Err(SetError::NotASet(_))));
}
