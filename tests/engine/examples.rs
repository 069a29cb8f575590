//! The examples do what the README says of them.

use std::path::Path;

use serde_json::{Value, json};

use crate::command::{Run, verete_in};

fn verete(arguments: &str) -> Run {
    verete_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples"), arguments)
}

fn field_of_each(run: &Run, type_name: &str, field: &str) -> Value {
    let result = run.json();
    let facts = result["facts"].as_array().into_iter().flatten();
    facts.filter(|fact| fact["type"] == type_name).map(|fact| fact["fields"][field].clone()).collect()
}

#[test]
fn the_report_shows_who_flies_for_nothing_and_the_fix_removes_the_finding() {
    let findings = verete("check airline/promotion.drl --format json").json()["findings"].clone();
    assert_eq!((findings.as_array().unwrap().len(), &findings[0]["kind"]), (1, &json!("overlap")));
    let traveller = &findings[0]["witness"][0]["fields"];
    assert!(traveller["kilometres"].as_i64() >= Some(500_000) && traveller["spent"].as_i64() >= Some(40_000));
    let faulty = verete("run airline/promotion.drl --facts airline/travellers.json --format json");
    assert!(faulty.stderr.contains("overlap"), "{}", faulty.stderr);
    assert_eq!(field_of_each(&faulty, "Traveller", "discount"), json!([50, 50, 100, 0]));

    let fixed = verete("run airline/fixed.drl --facts airline/travellers.json --deny note --format json");
    assert_eq!((fixed.status, fixed.stderr.as_str()), (0, ""));
    assert_eq!(field_of_each(&fixed, "Traveller", "discount"), json!([50, 50, 50, 0]));
}

#[test]
fn a_denied_finding_stops_the_run() {
    let run = verete("run airline/promotion.drl --facts airline/travellers.json --deny note");
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
}

#[test]
fn the_trace_shows_firings_and_changes() {
    let trace = verete("run airline/fixed.drl --facts airline/travellers.json --trace").stderr;
    let firing = r#"fire "Big spender" on Traveller(name: "first class", kilometres: 90000, spent: 55000, discount: 0)
  modify Traveller(name: "first class", kilometres: 90000, spent: 55000, discount: 50)
"#;
    assert!(trace.ends_with(firing), "{trace}");
}

#[test]
fn the_shop_settles_every_order() {
    let run = verete("run orders/model.drl orders/rules.drl --facts orders/facts.json --format json");
    let statuses = json!(["READY", "READY", "HELD", "REJECTED", "WAITING", "READY", "REJECTED"]);
    assert_eq!(field_of_each(&run, "Order", "status"), statuses);
    assert_eq!(field_of_each(&run, "Order", "total")[0], "857.81");
    assert_eq!(field_of_each(&run, "Restock", "quantity"), json!([2]));
}

/// A block headed `drl FILE` or `json FILE` is saved as that file. In a `console` block, each line but `...` is printed.
#[test]
fn the_first_steps_print_what_the_manual_shows() {
    let (page, folder) =
        (include_str!("../../docs/getting-started.md").replace("\r\n", "\n"), tempfile::tempdir().unwrap());
    let mut commands = 0;
    for (heading, body) in page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        if let Some((_, name)) = heading.split_once(' ') {
            std::fs::write(folder.path().join(name), body).unwrap();
        }
        for (command, shown) in body.split("$ verete ").skip(1).filter_map(|step| step.split_once('\n')) {
            let run = verete_in(folder.path(), command);
            let printed = run.stderr + &run.stdout;
            let mut lines = printed.lines();
            for line in shown.lines().filter(|line| line.trim() != "...") {
                assert!(lines.any(|printed| printed.trim_end() == line), "{command}: no {line:?} in\n{printed}");
            }
            commands += 1;
        }
    }
    assert!(commands >= 4);
}
