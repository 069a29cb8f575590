//! Independent sessions of one rule base, on two threads against one.
//!
//! Every thread serves the same number of requests, so the ratio is 2 if sessions share nothing that they write.

use std::fmt::Write;
use std::thread;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use verete::{RuleBase, RunError};

const REQUESTS: u32 = 20_000;
const RUNS: usize = 10;
const CATEGORIES: [&str; 5] = ["books", "games", "garden", "music", "tools"];

#[derive(Serialize, Deserialize)]
struct Item {
    line: u32,
    category: String,
    price: u32,
}

fn rule_base() -> RuleBase {
    let mut text = String::from("declare Offer line : long label : String end\n");
    for (n, category) in CATEGORIES.iter().cycle().take(100).enumerate() {
        let (low, high) = (n * 5, n * 5 + 50);
        _ = writeln!(
            text,
            r#"rule "offer {n}"
               when Item(category == "{category}", price >= {low}, price < {high}, $line : line, $price : price)
                    exists Item(category == "{category}", price < $price)
               then insert(new Offer($line, "{category} at " + $price)); end"#
        );
    }
    let builder = RuleBase::builder().source("offers.drl", text).fact::<Item>("Item").unverified();
    builder.build().unwrap_or_else(|error| panic!("{error}"))
}

/// Opens a session for each request, and returns the firings of them all.
fn serve(rules: &RuleBase) -> Result<u64, RunError> {
    let (mut rng, mut fired) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..REQUESTS {
        let mut session = rules.session();
        for line in 0..10 {
            let category = CATEGORIES[rng.usize(..CATEGORIES.len())].into();
            session.insert(&Item { line, category, price: rng.u32(..500) })?;
        }
        fired += session.fire_all()?.fired;
    }
    Ok(fired)
}

/// Requests a second, over all the threads.
fn rate(rules: &RuleBase, threads: u32, firings: u64) -> f64 {
    let start = Instant::now();
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| assert_eq!(serve(rules).expect("the rules run"), firings));
        }
    });
    f64::from(threads * REQUESTS) / start.elapsed().as_secs_f64()
}

fn main() -> Result<(), RunError> {
    let rules = rule_base();
    let firings = serve(&rules)?;
    let (mut one, mut two) = (0.0_f64, 0.0_f64);
    for _ in 0..RUNS {
        one = one.max(rate(&rules, 1, firings));
        two = two.max(rate(&rules, 2, firings));
    }
    println!("{:.1} firings a request", firings as f64 / f64::from(REQUESTS));
    println!("one thread: {one:.0} requests a second; two threads: {two:.0}; two / one = {:.2}", two / one);
    Ok(())
}
