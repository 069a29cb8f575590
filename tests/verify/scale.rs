//! Large rule bases, and what is said when a limit cuts the work short.

use verete::Severity;
use verete::verify::{Kind, Options};

use crate::{outline, table, verify_with};

#[test]
fn a_table_has_just_its_planted_conflicts() {
    let (rows, planted) = table::rows(2000);
    let pairs = planted.iter().flat_map(|&[a, b, stray]| [a, b].map(|row| format!("warning conflict r{row} r{stray}")));
    assert!(planted.len() > 3);
    assert_eq!(outline(&verify_with(&table::drl(&rows), Options::default())), pairs.collect::<Vec<_>>());
}

#[test]
fn a_missing_row_is_a_gap() {
    let (mut rows, _) = table::rows(1000);
    rows.remove(0);
    let report = verify_with(&table::drl(&rows), Options::default());
    assert_eq!(report.findings().iter().filter(|finding| finding.kind == Kind::Gap).count(), 1);
}

pub fn all_overlapping(count: usize) -> String {
    let rules = (0..count).map(|n| format!("rule r{n} when P(x > {n}, x < {}) then end\n", n + count + 1));
    "declare P x : int end\n".to_string() + &rules.collect::<String>()
}

#[test]
fn findings_past_the_limit_are_counted() {
    let report = verify_with(&all_overlapping(100), Options::default().max_findings(10));
    assert_eq!((report.findings().len(), report.count(Severity::Note)), (10, 4950));
    assert!(
        verete::report::text(&report, verete::report::Colour::Never).contains("not shown: 4947 more overlap notes")
    );
}

#[test]
fn rules_past_the_budget_are_undecided() {
    let report = verify_with(&all_overlapping(500), Options::default().budget(0).max_findings(10));
    assert!(report.count(Severity::Note) < 500 * 499 / 2);
    assert!(report.undecided()[0].reason.contains("budget"));
}
