//! The procedure against brute force, against z3, and on the questions that verifiers ask.

use fastrand::Rng;

use super::*;

const INT: std::ops::RangeInclusive<i64> = i32::MIN as i64..=i32::MAX as i64;

fn ask(problem: &mut Problem, formulas: &[Formula]) -> Answer {
    let claims: Vec<Claim> = formulas.iter().map(|&formula| problem.claim("claim", formula)).collect();
    Solver::default().witness(problem, "test", &claims)
}

fn witness(problem: &mut Problem, formulas: &[Formula], terms: &[&Term]) -> Vec<String> {
    let Answer::Sat(model) = ask(problem, formulas) else { panic!("expected a model") };
    assert!(model.satisfies(problem, formulas));
    terms.iter().map(|term| model.value(problem, term).to_string()).collect()
}

/// A random formula beside its truth at each point of a grid, computed without the problem's help.
struct Sample {
    rng: Rng,
    problem: Problem,
    numbers: [Term; 3],
    flag: Formula,
    grid: Vec<[i64; 4]>,
}

impl Sample {
    /// Only for `bounded` samples does the grid hold every point.
    fn new(seed: u64, bounded: bool) -> Self {
        let mut problem = Problem::default();
        let numbers = match bounded {
            true => ["x", "y", "z"].map(|name| problem.integer(name, -2..=2)),
            false => [problem.integer("x", INT), problem.integer("y", ..), problem.real("z")],
        };
        let grid = (0..250).map(|n| [n % 5 - 2, n / 5 % 5 - 2, n / 25 % 5 - 2, n / 125]).collect();
        Self { rng: Rng::with_seed(seed), flag: problem.boolean("p"), problem, numbers, grid }
    }

    fn term(&mut self, depth: u32) -> (Term, Vec<i64>) {
        match if depth == 0 { 9 } else { self.rng.u8(..10) } {
            0 => {
                let ((test, truth), (a, xs), (b, ys)) = (self.formula(0), self.term(depth - 1), self.term(0));
                (self.problem.choose(test, a, b), (0..xs.len()).map(|i| if truth[i] { xs[i] } else { ys[i] }).collect())
            }
            1 => {
                let (term, values) = self.term(depth - 1);
                let term = self.problem.floor(term);
                (self.problem.wrap(term, 3), values.iter().map(|value| (value + 4).rem_euclid(8) - 4).collect())
            }
            _ => {
                let [a, b, c] = [(); 3].map(|()| self.rng.i64(-3..=3) * i64::from(self.rng.bool()));
                let (constant, [x, y, z]) = (self.rng.i64(-4..=4), &self.numbers);
                let values = self.grid.iter().map(|[x, y, z, _]| a * x + b * y + c * z + constant).collect();
                (x * a + y * b + z * c + constant, values)
            }
        }
    }

    fn formula(&mut self, depth: u32) -> (Formula, Vec<bool>) {
        fn zip<T: Copy>(xs: &[T], ys: &[T], join: fn(T, T) -> bool) -> Vec<bool> {
            xs.iter().zip(ys).map(|(&x, &y)| join(x, y)).collect()
        }
        if depth > 0 && self.rng.bool() {
            let ((a, xs), (b, ys)) = (self.formula(depth - 1), self.formula(depth - 1));
            return match self.rng.u8(..4) {
                0 => (self.problem.and([a, b]), zip(&xs, &ys, |x, y| x && y)),
                1 => (self.problem.or([a, b]), zip(&xs, &ys, |x, y| x || y)),
                2 => (self.problem.implies(a, b), zip(&xs, &ys, |x, y| !x || y)),
                _ => (self.problem.iff(a, b), zip(&xs, &ys, |x, y| x == y)),
            };
        }
        let ((a, xs), (b, ys)) = (self.term(depth), self.term(0));
        match self.rng.u8(..6) {
            0 => (self.flag, self.grid.iter().map(|point| point[3] == 1).collect()),
            1 => (self.problem.le(a, b), zip(&xs, &ys, |x, y| x <= y)),
            2 => (self.problem.gt(a, b), zip(&xs, &ys, |x, y| x > y)),
            3 => (self.problem.lt(a, b), zip(&xs, &ys, |x, y| x < y)),
            4 => (self.problem.eq(a, b), zip(&xs, &ys, |x, y| x == y)),
            _ => (!self.problem.eq(a, b), zip(&xs, &ys, |x, y| x != y)),
        }
    }

    fn claims(&mut self, count: usize) -> Vec<(Claim, Vec<bool>)> {
        let mut claim = |_| {
            let (formula, truth) = self.formula(2);
            (self.problem.claim("claim", formula), truth)
        };
        (0..count).map(&mut claim).collect()
    }
}

#[test]
fn repeated_questions_agree_with_brute_force() {
    let mut verdicts = [0, 0];
    for seed in 0..250 {
        let (mut sample, mut solver) = (Sample::new(seed, true), Solver::default());
        let (background, allowed) = sample.formula(1);
        sample.problem.assert("background", background);
        let claims = sample.claims(7);
        let holds_at = |asked: &[Claim], point: usize| {
            allowed[point] && claims.iter().all(|(claim, truth)| truth[point] || !asked.contains(claim))
        };
        let possible = |asked: &[Claim]| (0..allowed.len()).any(|point| holds_at(asked, point));
        for _ in 0..4 {
            let asked: Vec<Claim> = claims.iter().map(|claim| claim.0).filter(|_| sample.rng.bool()).collect();
            match solver.witness(&mut sample.problem, seed, &asked) {
                Answer::Sat(model) => {
                    let [x, y, z] =
                        sample.numbers.each_ref().map(|n| model.value(&sample.problem, n).to_i64().unwrap());
                    let point = [x, y, z, model.holds(&sample.problem, sample.flag).into()];
                    assert!(holds_at(&asked, sample.grid.iter().position(|&at| at == point).unwrap()), "seed {seed}");
                    verdicts[0] += 1;
                }
                Answer::Unsat(core) => {
                    let core = solver.minimise(&mut sample.problem, seed, &[], &core).unwrap();
                    let without = |at: usize| [&core[..at], &core[at + 1..]].concat();
                    assert!(!possible(&core) && (0..core.len()).all(|at| possible(&without(at))), "seed {seed}");
                    verdicts[1] += 1;
                }
                Answer::Unknown(reason) => panic!("seed {seed}: {reason}"),
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 200), "{verdicts:?}");
}

#[test]
fn witnesses_are_small_and_round() {
    let mut problem = Problem::default();
    let (x, y, n) = (problem.real("x"), problem.real("y"), problem.integer("n", INT));
    let above = [problem.gt(&x, 100), !problem.eq(&n, 0)];
    assert_eq!(witness(&mut problem, &above, &[&x, &y, &n]), ["101", "0", "1"]);
    let between = [problem.gt(&x * 10, 1), problem.lt(&x * 10, 2)];
    assert_eq!(witness(&mut problem, &between, &[&x]), ["0.11"]);
    let third = [problem.gt(&x, 0), problem.eq(&y * 3, &x)];
    assert_eq!(witness(&mut problem, &third, &[&x, &y]), ["3", "1"]);
}

#[test]
fn overflow_is_found_and_avoided() {
    for (bits, range) in [(32, INT), (64, i64::MIN..=i64::MAX)] {
        let mut problem = Problem::default();
        let (x, y) = (problem.integer("x", range.clone()), problem.integer("y", range.clone()));
        let (next, sum, double) = (problem.wrap(&x + 1, bits), problem.wrap(&x + &y, bits), problem.wrap(&x * 2, bits));
        let wraps = [problem.lt(next, &x)];
        assert_eq!(witness(&mut problem, &wraps, &[&x]), [range.end().to_string()]);
        let ordinary = [problem.gt(&sum, 10), problem.gt(&x, 20)];
        assert_eq!(witness(&mut problem, &ordinary, &[&x, &y]), ["21", "0"]);
        let odd = [problem.eq(double, &y * 2 + 1)];
        assert!(matches!(ask(&mut problem, &odd), Answer::Unsat(_)));
    }
}

#[test]
fn parity_is_decided_without_bounds() {
    let mut problem = Problem::default();
    let [x, y, z] = ["x", "y", "z"].map(|name| problem.integer(name, ..));
    let even_and_odd = [problem.eq(&x, y * 2), problem.eq(&x, z * 2 + 1)];
    assert!(matches!(ask(&mut problem, &even_and_odd), Answer::Unsat(core) if core.len() == 2));
}

#[test]
fn deep_formulas_need_no_stack() {
    let mut problem = Problem::default();
    let mut formula = problem.boolean("p");
    for _ in 0..10_000 {
        let flag = problem.boolean("p");
        formula = !problem.and([formula, flag]);
    }
    let (claim, mut solver) = (problem.claim("deep", formula), Solver::new(exporting()));
    assert!(
        matches!(solver.witness(&mut problem, "deep", &[claim]), Answer::Sat(model) if model.holds(&problem, formula))
    );
    assert!(solver.take_queries()[0].text.len() < 2_000_000);
}

fn exporting() -> Options {
    Options { export: true, ..Options::default() }
}

fn awkward_names() -> SmtQuery {
    let mut problem = Problem::default();
    let (age, fee) = (problem.integer("and", 0..), problem.real("fee|\n(exit)"));
    let (adult, cheap) = (problem.ge(&age, 18), problem.lt(&fee, 40));
    let priced = problem.eq(fee, age * 3);
    let rule = problem.implies(adult, cheap);
    let claims = [problem.claim("r1", rule), problem.claim("r1", priced), problem.claim("à \\ b", adult)];
    let mut solver = Solver::new(exporting());
    solver.check(&mut problem, "../r1\n(exit)", &claims);
    solver.take_queries().remove(0)
}

#[test]
fn names_stay_text_in_scripts() {
    let query = awkward_names();
    assert_eq!(query.name, "00001-r1-exit.smt2");
    insta::assert_snapshot!(query.text, @r"
    ; ../r1 (exit)
    (set-info :smt-lib-version 2.6)
    (set-option :produce-models true)
    (set-option :produce-unsat-cores true)
    (set-logic QF_LIRA)
    (set-info :status unsat)
    (declare-const |and #2| Int)
    (assert (>= |and #2| 0))
    (declare-const |fee__(exit)| Real)
    (assert (! (=> (>= |and #2| 18) (< |fee__(exit)| 40.0)) :named |r1|))
    (assert (! (= (* 3.0 (to_real |and #2|)) |fee__(exit)|) :named |r1 #2|))
    (assert (! (>= |and #2| 18) :named |à _ b|))
    (check-sat)
    (get-unsat-core)
    ");
}

#[test]
fn an_empty_budget_decides_nothing() {
    let mut sample = Sample::new(1, true);
    let claim = sample.problem.claim("p", sample.flag);
    let mut solver = Solver::new(Options { budget: 0, ..Options::default() });
    assert!(matches!(solver.check(&mut sample.problem, "p", &[claim]), Answer::Unknown(Unknown::Budget)));
    assert_eq!((solver.decided(), solver.undecided()), (0, 1));
    assert!(matches!(Solver::default().check(&mut sample.problem, "p", &[claim]), Answer::Sat(_)));
}

#[cfg(all(feature = "smt", unix))]
mod outside {
    use std::process::Command;
    use std::time::Duration;

    use super::*;

    fn only(outside: OutsideSolver) -> Solver {
        Solver::new(Options { budget: 0, outside: Some(outside), ..Options::default() })
    }

    #[test]
    fn a_missing_lying_or_slow_program_leaves_the_question_undecided() {
        let folder = tempfile::tempdir().unwrap();
        let mock = |name: &str, body: &str| {
            // Another process writes the file: one that this process had open might still be busy when it is run.
            let write = format!("printf '#!/bin/sh\\n%s\\n' \"$1\" > {name}; chmod +x {name}");
            assert!(
                Command::new("sh").args(["-c", &write, "sh", body]).current_dir(&folder).status().unwrap().success()
            );
            OutsideSolver::z3().at(folder.path().join(name))
        };
        let liar = r#"echo sat; sed -n 's/(get-value (\(.*\)))/((\1 3))/p'"#;
        for (program, expected) in [
            (OutsideSolver::cvc5().at(folder.path().join("absent")), "absent` was not found"),
            (mock("silent", "exit 1"), "stopped without an answer"),
            (mock("confused", "echo hello"), "answered \"hello\""),
            (mock("liar", liar), "does not satisfy the question"),
            (mock("slow", "exec sleep 60").time_limit(Duration::from_millis(20)), "no answer within 20ms"),
        ] {
            let mut problem = Problem::default();
            let x = problem.integer("x", ..);
            let large = problem.gt(x, 5);
            let claim = problem.claim("large", large);
            let mut solver = only(program);
            let Answer::Unknown(reason) = solver.check(&mut problem, "large", &[claim]) else { panic!("{expected}") };
            assert!(reason.to_string().contains(expected), "{reason}");
            assert_eq!(solver.trouble().is_some(), !expected.contains("within"));
        }
    }

    #[test]
    #[ignore = "needs z3"]
    fn z3_agrees_on_unbounded_and_mixed_questions() {
        let (mut builtin, mut z3) = (Solver::default(), only(OutsideSolver::z3().time_limit(Duration::from_secs(2))));
        for seed in 0..600 {
            let mut sample = Sample::new(seed, false);
            let claims: Vec<Claim> = sample.claims(5).into_iter().map(|claim| claim.0).collect();
            let theirs = z3.check(&mut sample.problem, seed, &claims);
            match (builtin.witness(&mut sample.problem, seed, &claims), theirs) {
                (Answer::Sat(model), Answer::Sat(_) | Answer::Unknown(_)) => {
                    assert!(model.satisfies(&sample.problem, &sample.problem.goals(&claims)), "seed {seed}");
                }
                (Answer::Unsat(_), Answer::Unsat(_) | Answer::Unknown(_)) | (Answer::Unknown(_), _) => {}
                answers => panic!("seed {seed}: {answers:?}"),
            }
        }
        assert_eq!(z3.trouble(), None);
        assert!(builtin.undecided() <= 6 && z3.undecided() <= 30, "{builtin:?} {z3:?}");
    }

    #[test]
    #[ignore = "needs z3"]
    fn z3_cores_name_the_assertions() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, awkward_names().text).unwrap();
        let reply =
            String::from_utf8(Command::new("z3").arg("-smt2").arg(file.path()).output().unwrap().stdout).unwrap();
        assert!(
            reply.starts_with("unsat\n") && ["r1", "|r1 #2|", "|à _ b|"].iter().all(|n| reply.contains(n)),
            "{reply}"
        );
    }
}
