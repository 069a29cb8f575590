//! What other programs make of the verifier's output.

use std::fs;
use std::process::Command;

use verete::verify::{Options, OutsideSolver};

use crate::command_line::{Folder, ODD_TEXT};
use crate::{brute_force, corpus, scale, verify_with};

fn output(command: &mut Command) -> String {
    let done = command.output().expect("the program is installed");
    assert!(
        done.status.success(),
        "{}{}",
        String::from_utf8_lossy(&done.stdout),
        String::from_utf8_lossy(&done.stderr)
    );
    String::from_utf8(done.stdout).unwrap()
}

fn rule_bases() -> impl Iterator<Item = String> {
    corpus::cases().into_iter().map(|case| fs::read_to_string(case).unwrap()).chain([ODD_TEXT.into()])
}

#[test]
#[ignore = "needs z3"]
fn z3_agrees_on_every_exported_question() {
    let reports = rule_bases()
        .chain((0..50).map(brute_force::random_pair))
        .map(|text| verify_with(&text, Options::default().emit_smt(true)));
    let queries: Vec<_> = reports.flat_map(|report| report.smt_queries().to_vec()).collect();
    let folder = Folder::with("");
    folder.write(
        "all.smt2",
        &queries.iter().map(|query| query.text.replace("(exit)", "") + "(reset)\n").collect::<String>(),
    );
    let answers = output(Command::new("z3").arg(folder.0.path().join("all.smt2")));
    let answers: Vec<_> = answers.lines().filter(|line| matches!(*line, "sat" | "unsat" | "unknown")).collect();
    assert!(answers.len() == queries.len() && answers.len() > 500, "{} of {}", answers.len(), queries.len());
    for (query, answer) in queries.iter().zip(answers) {
        assert!(query.text.contains(&format!(":status {answer})")), "z3 says {answer} to\n{}", query.text);
    }
}

#[test]
#[ignore = "needs z3"]
fn z3_decides_what_the_budget_leaves() {
    let text = "declare P x : int y : int end rule a when P(x > 0, x < 9, y > 0, y < 9, 3 * x + 5 * y == 12) then end";
    let options = Options::default().budget(0);
    assert_eq!(crate::outline(&verify_with(text, options.clone())), ["undecided unsatisfiable a"]);
    assert_eq!(
        crate::outline(&verify_with(text, options.outside_solver(OutsideSolver::z3()))),
        ["error unsatisfiable a"]
    );
}

#[test]
#[ignore = "needs Python's jsonschema, and the path of sarif-schema-2.1.0.json in SARIF_SCHEMA"]
fn sarif_fits_its_schema() {
    const VALIDATE: &str = "import json, sys, jsonschema
schema, logs = (json.load(open(path, encoding='utf-8')) for path in sys.argv[1:])
validator = jsonschema.validators.validator_for(schema)(schema, format_checker=jsonschema.FormatChecker())
for log in logs: validator.validate(log)";
    let logs: Vec<_> = rule_bases()
        .map(|text| verete::report::sarif(&verify_with(&text, Options::default().max_findings(2))))
        .collect();
    let folder = Folder::with("");
    folder.write("logs.json", &format!("[{}]", logs.join(",")));
    let schema = std::env::var("SARIF_SCHEMA").expect("SARIF_SCHEMA is set");
    output(Command::new("python3").args(["-c", VALIDATE, &schema]).arg(folder.0.path().join("logs.json")));
}

/// The text of the page's body, as markup, once its scripts and then `steps` have run.
fn rendered(rules: &str, steps: &str) -> String {
    let folder = Folder::with(rules);
    let steps = format!(
        "<script>{steps}; document.querySelectorAll('script').forEach(script => script.remove())</script></body>"
    );
    folder.write("page.html", &folder.run("check rules.drl --format html").1.replace("</body>", &steps));
    let mut chromium = Command::new("chromium");
    chromium.args("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking".split(' '));
    chromium.args("--disable-component-update --disable-sync --dump-dom".split(' '));
    // Chromium refuses to start its sandbox as root.
    chromium.args((output(Command::new("id").arg("-u")).trim() == "0").then_some("--no-sandbox"));
    let path = folder.0.path().display();
    output(chromium.arg(format!("--user-data-dir={path}/profile")).arg(format!("file://{path}/page.html")))
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_draws_findings_and_cycles_and_keeps_names_as_text() {
    let page = rendered(ODD_TEXT, "");
    assert!(
        page.contains("2 of 2 findings") && page.contains("class=\"picture\"") && page.contains("<g class=\"cycle\">"),
        "{page}"
    );
    assert!(
        page.contains("&lt;/script&gt;&lt;b id=bold&gt;")
            && !page.contains("id=\"bold\"")
            && !page.contains("id=\"drawn\""),
        "{page}"
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_large_page_is_paged_and_can_be_filtered() {
    let steps = "filters.elements.text.value = '\"r0\"'; filters.dispatchEvent(new Event('input')); document.querySelector('#findings button').click()";
    let page = rendered(&scale::all_overlapping(150), steps);
    assert!(page.contains("149 of 10,000 findings") && page.contains("Not listed: 1,175 more overlap notes"));
    assert_eq!(page.matches("<details").count(), 100);
}
