//! What each fuzz target does with its input. A refusal is a good result: a fault is a panic, a hang, a stack overflow,
//! a huge allocation, or a broken round trip.

mod cases;
mod petri;
mod rules;

pub use petri::{formulas, nets, trails};
pub use rules::{drl, sbvr, scripts, snapshots, verify};

use verete::report::{self, Colour};
use verete::{Diagnostic, Sources};

/// Showing a diagnostic tests its span.
fn show(diagnostics: &[Diagnostic], sources: &Sources) {
    for diagnostic in diagnostics.iter().take(4) {
        report::diagnostic(diagnostic, sources, Colour::Never);
    }
}

/// An input's first line, and the rest.
fn heading(input: &[u8]) -> (&str, &[u8]) {
    let mut parts = input.splitn(2, |&byte| byte == b'\n');
    let line = parts.next().and_then(|line| str::from_utf8(line).ok());
    (line.unwrap_or_default(), parts.next().unwrap_or_default())
}
