//! Explanations and snapshots, through the public API and the command line.

#[cfg(feature = "cli")]
mod command_line;
mod formats;
mod moving;
mod provenance;
mod restoring;
mod why_not;

use std::sync::{Arc, Mutex};

use verete::{Record, RuleBase, Session, Snapshot};

const SHOP: &str = include_str!("../../examples/discounts/rules.drl");

fn load(text: &str) -> RuleBase {
    RuleBase::builder().source("rules.drl", text).unverified().build().unwrap_or_else(|error| panic!("{error}"))
}

fn customer(name: &str, years: i32) -> Record {
    Record::new("Customer").with("name", name).with("years", years)
}

fn order(customer: &str, total: i32) -> Record {
    Record::new("Order").with("customer", customer).with("total", total)
}

/// Fires all rules, and returns the lines that they print.
fn fire(session: &mut Session) -> Vec<String> {
    let printed = Arc::new(Mutex::new(String::new()));
    let shared = Arc::clone(&printed);
    session.print_to(move |text| shared.lock().unwrap().push_str(text));
    session.fire_all().unwrap();
    printed.lock().unwrap().lines().map(String::from).collect()
}

fn facts(session: &Session) -> Vec<String> {
    session.facts().map(|(_, fact)| fact.to_string()).collect()
}

/// A snapshot that has been through its bytes.
fn save(session: &mut Session) -> Snapshot {
    Snapshot::from_bytes(&session.snapshot().unwrap().to_bytes()).unwrap()
}
