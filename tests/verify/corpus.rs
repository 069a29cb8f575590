//! The cases in `cases/`: rules, and what must, may and must not be found in them.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use verete::Severity;
use verete::verify::Finding;

pub fn cases() -> Vec<PathBuf> {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/verify/cases")).unwrap();
    let cases: Vec<_> =
        files.map(|file| file.unwrap().path()).filter(|path| path.extension().unwrap() == "drl").collect();
    assert!(cases.len() > 60);
    cases
}

fn fits(entry: &Value, finding: &Finding) -> bool {
    let actual =
        json!({"kind": finding.kind, "severity": finding.severity, "rules": finding.names().collect::<Vec<_>>()});
    entry.as_object().unwrap().iter().all(|(key, value)| actual[key] == *value)
}

#[test]
fn every_case_gets_its_findings() {
    for case in cases() {
        let report = crate::verify(&fs::read_to_string(&case).unwrap());
        let expected: Value = serde_json::from_slice(&fs::read(case.with_extension("json")).unwrap()).unwrap();
        let list = |key: &str| expected[key].as_array().into_iter().flatten();
        for entry in list("must") {
            assert!(report.findings().iter().any(|finding| fits(entry, finding)), "{case:?} lacks {entry}");
        }
        for finding in report.findings() {
            let is_listed = list("must").chain(list("may")).any(|entry| fits(entry, finding));
            assert!(!list("must_not").any(|entry| fits(entry, finding)), "{case:?} forbids {finding}");
            assert!(is_listed || !list("only").any(|kind| kind == finding.kind.name()), "{case:?} has {finding}");
            assert!(expected["quiet"] != true || finding.severity == Severity::Note, "{case:?} has {finding}");
        }
        assert!(report.undecided().is_empty() || case.to_string_lossy().contains("opaque"), "{case:?}");
    }
}
