//! DRL that is deep or long, or that multiplies.

use verete::verify::Report;
use verete::{Record, RuleBase};

use crate::{TYPES, command, ending, folder_of, many, nest, rule};

fn verified(text: &str) -> Report {
    RuleBase::builder().source("rules.drl", text).build().unwrap().report().clone()
}

/// Both running and checking must refuse it.
#[track_caller]
fn assert_refused(text: &str, reason: &str) {
    let builder = || RuleBase::builder().source("rules.drl", text);
    for error in [builder().build().unwrap_err(), builder().check().unwrap_err()] {
        assert!(error.to_string().contains(reason), "{error}");
    }
}

fn or_groups(count: usize) -> String {
    many(count, |n| format!("(P(n == {n}) or P(n == -{n}, ok)) "))
}

#[test]
fn what_nests_up_to_the_limit_is_verified_run_and_saved() {
    const DEPTH: usize = 120;
    let conditions = [
        nest("not ", "P()", "", DEPTH),
        nest("exists (P() and ", "P()", ")", DEPTH / 2),
        nest("(P(!ok) or ", "P()", ")", DEPTH),
        nest("Number() from accumulate(", "P()", ", count())", DEPTH),
        format!("P({})", nest("(ok == ", "ok", ")", DEPTH)),
        format!("P({} > 1)", nest("(n + ", "n", ")", DEPTH)),
        format!("P({})", nest("!ok ? ok : ", "ok", "", DEPTH)),
        format!("P($n0 : n{}, $n390 > 0)", many(390, |n| format!(", $n{} : f($n{n})", n + 1))),
    ];
    let actions = [
        nest("f(", "$n", ")", DEPTH) + ";",
        nest("new P(1, false, ", "null", ")", DEPTH) + ";",
        nest("if ($n < 0) f(1); else ", "f(1);", "", DEPTH),
        nest("try { ", "f(1);", "} finally { f(2); }", DEPTH / 2),
    ];
    let conditions = conditions.iter().map(|text| rule(text, ""));
    for text in conditions.chain(actions.iter().map(|text| rule("P($n : n)", text))) {
        let mut session = RuleBase::builder().source("deep.drl", &text).build().unwrap().session();
        session.insert(&Record::new("P").with("n", 1).with("ok", true)).unwrap();
        session.fire_all().unwrap();
        session.snapshot().unwrap();
        assert_eq!(session.firings(), 1, "{text}");
    }
}

#[test]
fn long_chains_are_refused_and_dropped_without_recursion() {
    const LENGTH: usize = 21_000;
    for conditions in [
        format!("P({})", nest("(", "ok", ")", 200_000)),
        format!("P(p{} != null)", ".p".repeat(LENGTH)),
        format!("P({}ok)", "!".repeat(LENGTH)),
        "not ".repeat(LENGTH) + "P()",
    ] {
        assert_refused(&rule(&conditions, ""), "nested more than 128 levels");
    }
    for action in ["if (true) ; else ", "a: "] {
        assert_refused(&rule("", &(action.repeat(LENGTH) + "f(1);")), "nested more than 128 levels");
    }
    for chain in [" + 1", " && ok"] {
        assert_refused(&rule(&format!("P(n{})", chain.repeat(LENGTH)), ""), "operators in a row");
    }
    assert_refused(&many(100, |n| format!("declare T{n} extends T{} end ", n + 1)), "more than 64 ancestors");
    assert_refused(&many(100, |n| format!("rule r{n} extends r{} when then end ", n + 1)), "more than 64 ancestors");
}

#[test]
fn ors_that_multiply_are_refused() {
    assert_refused(&rule(&or_groups(40), ""), "more than 4096 branches");
    let rules = many(100, |n| format!("rule r{n} when {} then end ", "(P() or P()) ".repeat(12)));
    let error = RuleBase::builder().source("rules.drl", format!("{TYPES} {rules}")).build().unwrap_err();
    assert!(error.to_string().contains("the rules so far add more than"), "{error}");
    assert_eq!(error.diagnostics().len(), 1);
}

#[test]
fn rules_with_many_branches_are_not_compared() {
    let report = verified(&format!("{} rule s when {} then end", rule(&or_groups(9), ""), or_groups(9)));
    assert!(report.findings().is_empty());
    assert_eq!(report.undecided().iter().filter(|open| open.reason.contains("more than 256 branches")).count(), 2);
}

#[test]
fn arithmetic_is_decided_unless_it_is_very_long() {
    let sum = |terms| rule(&format!("P(n > 0, n < 9, n{} < 0)", " + n".repeat(terms)), "");
    assert_eq!(verified(&sum(150)).findings().len(), 1);
    let report = verified(&sum(5_000));
    assert_eq!((report.findings().len(), report.undecided().len()), (0, 1));
}

#[test]
fn a_flood_of_errors_is_counted() {
    let folder = folder_of(&[("r.drl", &rule("", &"g();\n".repeat(1_000)))]);
    let (status, errors) = ending(&mut command(&folder, "run r.drl"));
    assert_eq!((status, errors.matches("error[").count()), (Some(2), 200));
    assert!(errors.contains("800 more"), "{errors}");
}
