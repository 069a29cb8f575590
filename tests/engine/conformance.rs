//! Programs whose results were recorded from Drools 8.37.
//!
//! Each folder of `cases/` holds `rules.drl`, `script.jsonl` and `expected.json`, which is never edited by hand. The
//! rules that fire are compared in order. So is the output if the folder has a file named `ordered`; otherwise Drools'
//! order within one rule would show. Facts, rows and sets have no order. A file named `equality` marks a case
//! that was recorded with `EqualityBehaviorOption.EQUALITY`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::command::verete_in;

/// Sorts the arrays that stand for sets, and rounds floats to nine digits.
fn normalise(value: &mut Value, is_set: bool, drl: &str) {
    match value {
        Value::Array(items) => {
            items.iter_mut().for_each(|item| normalise(item, false, drl));
            if is_set {
                items.sort_by_key(Value::to_string);
            }
        }
        Value::Object(members) => {
            for (name, member) in members {
                let is_declared_so =
                    [" : Set", " : HashSet", " : collectSet"].iter().any(|set| drl.contains(&format!("{name}{set}")));
                normalise(member, is_declared_so || ["facts", "rows"].contains(&name.as_str()), drl);
            }
        }
        Value::Number(number) if number.is_f64() => {
            *value = json!(format!("{:.8e}", number.as_f64().unwrap_or_default()))
        }
        _ => {}
    }
}

fn check(case: &Path) -> Result<(), String> {
    let read = |name| fs::read_to_string(case.join(name)).expect("a case is complete");
    let mode = if case.join("equality").exists() { " --equality" } else { "" };
    let run = verete_in(case, &format!("run rules.drl --script script.jsonl --format json{mode}"));
    if run.status != 0 {
        return Err(run.stderr);
    }
    let [expected, seen] =
        [serde_json::from_str(&read("expected.json")).expect("JSON"), run.json()].map(|mut result: Value| {
            normalise(&mut result["output"], !case.join("ordered").exists(), "");
            normalise(&mut result, false, &read("rules.drl"));
            result
        });
    match ["fired", "output", "facts", "queries"].into_iter().find(|part| expected[part] != seen[part]) {
        Some(part) => Err(format!("{part}: expected {}, but got {}", expected[part], seen[part])),
        None => Ok(()),
    }
}

#[test]
fn every_case_gives_the_result_that_drools_gave() {
    let cases = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/cases")).expect("the cases");
    let cases: Vec<_> = cases.map(|case| case.expect("a case").path()).collect();
    let failures: Vec<_> =
        cases.iter().filter_map(|case| Some(format!("{}: {}", case.display(), check(case).err()?))).collect();
    assert!(!cases.is_empty() && failures.is_empty(), "{}", failures.join("\n"));
}
