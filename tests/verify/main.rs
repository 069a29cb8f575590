//! The DRL verifier, through the library and the command line.
#![cfg(feature = "cli")]

mod brute_force;
mod command_line;
mod corpus;
mod folders;
mod inference;
mod outside;
mod scale;
mod semantics;
mod table;

use verete::RuleBase;
use verete::verify::{Options, Report};

fn verify_with(text: &str, options: Options) -> Report {
    let rules = RuleBase::builder().source("rules.drl", text).verify(options).build();
    rules.unwrap_or_else(|error| panic!("{error}\n{text}")).report().clone()
}

/// Each finding as `severity kind rule rule`, then each open question as `undecided kind rule rule`.
fn outline(report: &Report) -> Vec<String> {
    let names = |rules: &[verete::verify::RuleRef]| rules.iter().map(|rule| &*rule.name).collect::<Vec<_>>().join(" ");
    let findings =
        report.findings().iter().map(|found| format!("{} {} {}", found.severity, found.kind, names(&found.rules)));
    let undecided = report.undecided().iter().map(|open| format!("undecided {} {}", open.kind, names(&open.rules)));
    findings.chain(undecided).collect()
}

/// The report, which must be the same when the sets answer nothing and every question goes to the solver.
fn verify(text: &str) -> Report {
    let report = verify_with(text, Options::default());
    let twin = verify_with(text, Options::default().emit_smt(true));
    assert_eq!(outline(&report), outline(&twin), "the sets and the solver differ on\n{text}");
    report
}
