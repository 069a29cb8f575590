//! Reads and verifies generated policies, against z3 making one check for each rule.
//!
//! z3 gets the easy part at its best: formulas that are already written, one process, and each cluster asserted once
//! for all the premises that are then assumed in turn. It is asked nothing about redundancy, cycles or minimal sets.

use std::io::{Seek, Write};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use fastrand::Rng;
use verete::Source;
use verete::sbvr::Policy;
use verete::verify::{Kind, Options};

const RUNS: usize = 5;

/// A test in English and in SMT-LIBv2.
#[derive(Clone)]
struct Test(String, String);

impl Test {
    fn and(&self, other: &Self) -> Self {
        Self(format!("{} and {}", self.0, other.0), format!("(and {} {})", self.1, other.1))
    }

    fn denied(&self) -> Self {
        Self(self.0.replacen(" is ", " is not ", 1), format!("(not {})", self.1))
    }
}

/// Rules about one subject.
#[derive(Default)]
struct Cluster {
    subject: String,
    vocabulary: String,
    declarations: String,
    variables: usize,
    /// The states that later premises may build on.
    known: Vec<Test>,
    rules: Vec<[Test; 2]>,
}

impl Cluster {
    fn new(number: usize) -> Self {
        let mut cluster =
            Self { subject: format!("thing{number}"), vocabulary: format!("Term: thing{number}\n"), ..Self::default() };
        cluster.known = vec![cluster.state()];
        cluster
    }

    fn declare(&mut self, sort: &str) -> String {
        self.variables += 1;
        let name = format!("{}x{}", self.subject, self.variables);
        self.declarations += &format!("(declare-const {name} {sort})\n");
        name
    }

    fn state(&mut self) -> Test {
        let name = self.declare("Bool");
        self.vocabulary += &format!("Fact type: {} is {name}\n", self.subject);
        Test(format!("{} is {name}", self.subject), name)
    }

    /// Makes tests on a new count.
    fn count(&mut self) -> impl Fn(&str, &str, u32) -> Test + use<> {
        let (name, subject) = (self.declare("Int"), self.subject.clone());
        self.vocabulary += &format!("Term: {name}\nFact type: {subject} has {name}\n");
        move |words, operator, n| Test(format!("{subject} has {words} {n} {name}"), format!("({operator} {name} {n})"))
    }

    fn amount(&mut self) -> Test {
        let name = self.declare("Int");
        self.vocabulary += &format!("Term: {name}\nConcept type: Integer\nFact type: {} has {name}\n", self.subject);
        Test(format!("the {name} of the {}", self.subject), name)
    }

    /// Adds a few rules with conclusions of their own, and returns what the verifier must find among them.
    fn plant(&mut self, rng: &mut Rng) -> Option<Kind> {
        let (p, n) = (self.state().and(&self.known[rng.usize(..self.known.len())]), rng.u32(2..10));
        let (a, b, count) = (self.state(), self.state(), rng.u8(..100));
        let (rules, planted) = match count {
            0..6 => (vec![[p.clone(), a.clone()], [p, a.denied()]], Some(Kind::Conflict)),
            6..9 => (vec![[p.clone(), a.clone()], [a, b.clone()], [p, b.denied()]], Some(Kind::Conflict)),
            9..12 => {
                let has = self.count();
                (vec![[p.clone(), has("at least", ">=", n)], [p, has("at most", "<=", n - 1)]], Some(Kind::Conflict))
            }
            12..18 => {
                let (Test(total, t), Test(part, u), limit) =
                    (self.amount(), self.amount(), 100 * n + 9 + u32::from(count % 2));
                let conclusions = [
                    Test(
                        format!("{total} is at least {n} times {part} plus 10"),
                        format!("(>= {t} (+ (* {n} {u}) 10))"),
                    ),
                    Test(format!("{part} is greater than 99"), format!("(> {u} 99)")),
                    Test(format!("{total} is at most {limit}"), format!("(<= {t} {limit})")),
                ];
                (conclusions.map(|then| [p.clone(), then]).into(), count.is_multiple_of(2).then_some(Kind::Conflict))
            }
            18..22 => {
                let has = self.count();
                (
                    vec![[p.and(&has("at least", ">=", n)), a.clone()], [p.and(&has("exactly", "=", n + 1)), a]],
                    Some(Kind::Subsumption),
                )
            }
            22..24 => (vec![[p.clone(), a.clone()], [a, b.clone()], [p, b]], Some(Kind::ChainRedundant)),
            24..26 => (vec![[p.and(&a), b.clone()], [b, a]], Some(Kind::Cycle)),
            26..40 => (vec![[p, self.count()("at least", ">=", n)]], None),
            _ => {
                self.known.push(a.clone());
                (vec![[p, a]], None)
            }
        };
        self.rules.extend(rules);
        planted
    }

    fn script(&self) -> String {
        let rules = self.rules.iter().enumerate().map(|(rule, [premise, conclusion])| {
            format!(
                "(declare-const p{rule} Bool)\n(assert (= p{rule} {}))\n(assert (=> p{rule} {}))\n",
                premise.1, conclusion.1
            )
        });
        let checks = (0..self.rules.len()).map(|rule| format!("(check-sat-assuming (p{rule}))\n"));
        format!("(push)\n{}{}(pop)\n", self.declarations, rules.chain(checks).collect::<String>())
    }
}

struct Base {
    rules: usize,
    text: String,
    script: String,
    planted: Vec<Kind>,
}

/// At least so many rules. A quarter share one cluster, so that clustering alone does not make the base easy.
fn generate(size: usize) -> Base {
    let mut rng = Rng::with_seed(1);
    let mut clusters: Vec<Cluster> = (0..size / 25).map(Cluster::new).collect();
    let mut planted = Vec::new();
    while clusters.iter().map(|cluster| cluster.rules.len()).sum::<usize>() < size {
        let cluster = if rng.u8(..4) == 0 { 0 } else { rng.usize(..clusters.len()) };
        planted.extend(clusters[cluster].plant(&mut rng));
    }
    let rules = clusters.iter().flat_map(|cluster| &cluster.rules);
    let mut rules: Vec<String> = rules
        .map(|[premise, then]| format!("Rule: It is necessary that if {} then {}.\n", premise.0, then.0))
        .collect();
    rng.shuffle(&mut rules);
    planted.sort();
    Base {
        rules: rules.len(),
        text: clusters.iter().map(|cluster| &cluster.vocabulary).chain(&rules).map(String::as_str).collect(),
        script: "(set-logic QF_LIA)\n".to_owned() + &clusters.iter().map(Cluster::script).collect::<String>(),
        planted,
    }
}

fn verete(base: &Base) -> Duration {
    let start = Instant::now();
    let report =
        Policy::read([Source::new("generated", &base.text)]).expect("a valid policy").verify(&Options::default());
    let elapsed = start.elapsed();
    let mut found: Vec<Kind> = report.findings().iter().map(|finding| finding.kind).collect();
    found.sort();
    assert!(found == base.planted && report.undecided().is_empty(), "the findings should be those planted");
    elapsed
}

fn z3(base: &Base) -> Duration {
    let mut file = tempfile::tempfile().expect("a temporary file");
    file.write_all(base.script.as_bytes()).and_then(|()| file.rewind()).expect("room for the script");
    let start = Instant::now();
    let output = Command::new("z3").args(["-smt2", "-in"]).stdin(file).output().expect("z3 should be installed");
    let elapsed = start.elapsed();
    assert_eq!(
        String::from_utf8_lossy(&output.stdout).lines().filter(|line| line.ends_with("sat")).count(),
        base.rules
    );
    elapsed
}

fn main() -> ExitCode {
    let (small, large) = (generate(1_000), generate(10_000));
    // The runs take turns and last about as long, so that a busy moment slows all three alike.
    let mean_of_ten = |run: fn(&Base) -> Duration| (0..10).map(|_| run(&small)).sum::<Duration>() / 10;
    let runs: Vec<[Duration; 3]> = (0..RUNS).map(|_| [mean_of_ten(verete), mean_of_ten(z3), verete(&large)]).collect();
    let [ours, theirs, tenfold] = [0, 1, 2].map(|column| runs.iter().map(|run| run[column]).min().unwrap_or_default());
    let (speed, growth) = (theirs.div_duration_f64(ours), tenfold.div_duration_f64(ours));
    println!("best of {RUNS} runs");
    println!("verete, {} rules, {} findings: {ours:.1?}", small.rules, small.planted.len());
    println!("z3, one check for each of them: {theirs:.1?}, {speed:.1} times as long (wanted: more than 1)");
    println!(
        "verete, {} rules, {} findings: {tenfold:.1?}, {growth:.1} times as long (wanted: at most 15)",
        large.rules,
        large.planted.len()
    );
    ExitCode::from(u8::from(speed <= 1.0 || growth > 15.0))
}
