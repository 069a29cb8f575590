//! SBVR: reading, verifying and enforcing, through the public API and the command line.
#![cfg(feature = "cli")]

mod definitions;
mod enforcing;
mod examples;
mod findings;
mod random;
mod reading;

use verete::Source;
use verete::sbvr::Policy;
use verete::verify::{Options, Report};

fn read(text: &str) -> Policy {
    Policy::read([Source::new("test.sbvr", text)]).unwrap_or_else(|error| panic!("{error}\n{text}"))
}

fn verify(text: &str) -> Report {
    read(text).verify(&Options::default())
}

/// Each finding as its kind and rules, such as `conflict r1 r2`.
fn summary(report: &Report) -> Vec<String> {
    let findings = report.findings().iter();
    findings.map(|finding| format!("{} {}", finding.kind, finding.names().collect::<Vec<_>>().join(" "))).collect()
}
