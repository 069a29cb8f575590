//! Loading and verifying a decision table, against CLIPS merely loading the same rows. Needs `clips` on the `PATH`.
//!
//! Prints the best of several runs, and the ratios.

#[path = "../tests/verify/table.rs"]
mod table;

use std::process::{Command, Stdio};
use std::time::Instant;

use verete::RuleBase;

fn best_seconds<T>(runs: usize, mut run: impl FnMut() -> T) -> f64 {
    let seconds = |_| {
        let start = Instant::now();
        let _kept_until_timed = run();
        start.elapsed().as_secs_f64()
    };
    (0..runs).map(seconds).fold(f64::INFINITY, f64::min)
}

fn verete(count: usize, runs: usize) -> f64 {
    let (rows, planted) = table::rows(count);
    let text = table::drl(&rows);
    let builder = || RuleBase::builder().source("table.drl", &text);
    let unverified = best_seconds(runs, || builder().unverified().build().expect("the table loads"));
    let seconds = best_seconds(runs, || {
        let rules = builder().build().expect("the table loads");
        assert_eq!((rules.report().findings().len(), rules.report().undecided().len()), (2 * planted.len(), 0));
        rules
    });
    println!("verete, {count} rows: {seconds:.3} s to load and verify, {unverified:.3} s to load");
    seconds
}

fn clips(count: usize) -> f64 {
    let rule = |(place, row): (usize, &table::Row)| {
        let slots = ["age", "score", "months", "amount"].iter().zip(row);
        let slots: String = slots
            .map(|(slot, (low, end))| format!(" ({slot} ?{slot}&:(>= ?{slot} {low})&:(< ?{slot} {end}))"))
            .collect();
        format!("(defrule r{place} ?l <- (loan{slots}) => (modify ?l (rate {place})))\n")
    };
    let rules: String = table::rows(count).0.iter().enumerate().map(rule).collect();
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    let template = "(deftemplate loan (slot age) (slot score) (slot months) (slot amount) (slot rate))\n";
    let script = "(if (load* \"table.clp\") then (exit 0) else (exit 1))\n";
    for (name, text) in [("table.clp", &format!("{template}{rules}")[..]), ("load.clp", script)] {
        std::fs::write(folder.path().join(name), text).expect("a temporary file can be written");
    }
    let seconds = best_seconds(3, || {
        let done = Command::new("clips").args(["-f2", "load.clp"]).current_dir(&folder).stdin(Stdio::null()).output();
        assert!(done.expect("clips is installed").status.success(), "CLIPS refused the table");
    });
    println!("CLIPS, {count} rows: {seconds:.3} s to load");
    seconds
}

fn main() {
    let (small, large, peer) = (verete(10_000, 5), verete(100_000, 3), clips(10_000));
    println!(
        "verete takes {:.2} of the time of CLIPS; ten times the rows cost {:.1} times as much",
        small / peer,
        large / small
    );
}
