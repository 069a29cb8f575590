//! `verete check` and `verete explain`, as a user runs them.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;
use verete::verify::Kind;

const TYPES: &str = "declare Person age : int discount : int end\n";
const OLD: &str = "rule old when $p : Person(age >= 60) then modify($p) { setDiscount(10) } end\n";
const MIDDLE: &str = "rule middle when $p : Person(age > 30, age < 70) then modify($p) { setDiscount(5) } end\n";

/// A rule base whose names and literals are markup, SMT-LIB and terminal codes.
pub const ODD_TEXT: &str = r#"declare P s : String end
    rule "</script><b id=bold>[a](1) {0}|) \u001b[2J" when $p : P(s in ("<!--<script>", "|\\")) then modify($p) { setS("|\\") } end
    rule "<svg><g id=drawn>" when P(s != "|\\") then end"#;

pub struct Folder(pub TempDir);

impl Folder {
    pub fn with(rules: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("rules.drl", rules);
        folder
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// The exit status, standard output and standard error. No other program is on the `PATH`.
    pub fn run(&self, arguments: &str) -> (i32, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_verete"));
        let done = command.args(arguments.split(' ')).current_dir(&self.0).env("PATH", self.0.path()).output().unwrap();
        (done.status.code().unwrap(), String::from_utf8(done.stdout).unwrap(), String::from_utf8(done.stderr).unwrap())
    }

    pub fn json(&self, flags: &str) -> Value {
        let (_, output, errors) = self.run(format!("check rules.drl --format json {flags}").trim());
        serde_json::from_str(&output).expect(&errors)
    }
}

#[test]
fn levels_and_deny_set_the_exit_status() {
    let folder = Folder::with(&[TYPES, OLD, MIDDLE].concat());
    let status = |flags: &str| folder.run(&format!("check rules.drl {flags}")).0;
    assert_eq!(status("--deny error"), 0);
    assert_eq!(status("--deny warning"), 1);
    assert_eq!(status("--level conflict=error"), 1);
    assert_eq!(status("--level conflict=allow --deny note"), 0);
    assert_eq!(status("--level conflcit=error"), 2);
    assert_eq!(status("missing.drl"), 2);
}

#[test]
fn the_text_shows_both_rules_and_the_witness() {
    let (_, text, _) = Folder::with(&[TYPES, OLD, MIDDLE].concat()).run("check rules.drl");
    for part in [
        "warning[conflict]",
        "rules.drl:2:",
        "rules.drl:3:",
        "region: Person( age >= 60 && age <= 69 )",
        "witness: Person(age: 60)",
        "help:",
    ] {
        assert!(text.contains(part), "{part} is not in\n{text}");
    }
    assert!(text.ends_with("decided, 0 undecided\n"), "{text}");
}

#[test]
fn allow_sets_findings_aside_and_a_misspelt_kind_is_told() {
    let with =
        |kinds: &str| Folder::with(&[TYPES, OLD, &MIDDLE.replace(" when", &format!(" @allow({kinds}) when"))].concat());
    let report = with("gap, conflict").json("");
    assert_eq!((&report["findings"], &report["set_aside"]), (&json!([]), &json!(1)));
    assert!(with("conflcit").run("check rules.drl").1.contains("did you mean `conflict`?"));
}

#[test]
fn a_baseline_outlasts_moved_rules_and_lets_new_findings_through() {
    let folder = Folder::with(&[TYPES, OLD, MIDDLE].concat());
    assert_eq!(folder.run("check rules.drl --write-baseline rules.drl").0, 2);
    assert_eq!(folder.run("check rules.drl --write-baseline known.json --deny note").0, 0);
    folder.write("rules.drl", &[TYPES, "\n\n", MIDDLE, OLD].concat());
    assert_eq!(folder.run("check rules.drl --baseline known.json --deny note").0, 0);
    folder.write("rules.drl", &[TYPES, MIDDLE, OLD, "rule never when Person(age < 0, age > 0) then end"].concat());
    assert_eq!(folder.json("--baseline known.json")["findings"][0]["rules"], json!(["never"]));
    assert_eq!(folder.run("check rules.drl --baseline rules.drl").0, 2);
}

#[test]
fn the_example_policies_report_what_they_describe() {
    let rules = "rule old salience 500 @owner(x) when $p : Person(age > 200) then $p.setDiscount(1); end
                 rule again when $p : Person(discount < 5) then modify($p) { setDiscount(5) } end";
    let folder = Folder::with(&[TYPES, rules].concat());
    folder.write("a.drl", include_str!("../../examples/policies/conventions.drl"));
    folder.write("b.drl", include_str!("../../examples/policies/discounts.drl"));
    let report = folder.json("--policy a.drl --policy b.drl");
    let broken = report["findings"].as_array().unwrap().iter().filter(|finding| finding["kind"] == "policy");
    let messages: Vec<_> = broken.map(|finding| finding["message"].as_str().unwrap()).collect();
    let starts = [
        "\"again\" can give a `discount`",
        "\"old\" asks for an age",
        "\"old\" has salience 500",
        "\"old\" sets `discount`",
        "\"again\" names no owner",
    ];
    assert!(
        messages.len() == 5 && messages.iter().zip(starts).all(|(message, start)| message.starts_with(start)),
        "{messages:#?}"
    );

    folder.write("a.drl", "import verete.policy.*; rule bad when then insert(new Violation(7, \"error\", \"x\")); end");
    assert_eq!(folder.run("check rules.drl --policy a.drl").0, 3);
}

#[test]
fn a_missing_solver_is_named_and_its_questions_stay_undecided() {
    let folder = Folder::with("declare P x : int y : int end rule a when P(3 * x + 5 * y == 7, x > y) then end");
    let report = folder.json("--budget 0 --solver z3");
    assert!(report["notices"][0].as_str().unwrap().contains("`z3` was not found"), "{report}");
    assert_eq!(report["undecided"][0]["kind"], "unsatisfiable");
}

#[test]
fn names_cannot_steer_the_terminal() {
    let text = verete::report::text(&crate::verify(ODD_TEXT), verete::report::Colour::Never);
    assert!(text.contains("[2J") && !text.contains('\u{1b}'), "{text}");
}

#[test]
fn every_kind_is_explained() {
    let folder = Folder::with("");
    for kind in Kind::ALL {
        assert_ne!(folder.run(&format!("explain {kind}")).1.trim(), kind.summary());
        assert!(folder.run("explain").1.contains(kind.summary()));
    }
    assert_eq!(folder.run("explain nothing").0, 2);
}

#[test]
fn sarif_keeps_text_and_paths_as_its_specification_says() {
    let folder = Folder::with("");
    folder.write("my rules/a.drl", r#"rule "[a](1) {0} b[2]" when eval(false) then end"#);
    let run = || serde_json::from_str::<Value>(&folder.run("check . --format sarif").1).unwrap()["runs"][0].take();
    let (whole, result) = (run(), &run()["results"][0]);
    assert!(result["message"]["text"].as_str().unwrap().contains("[a] (1) {{0}} b[2]"), "{result}");
    let artifact = &result["locations"][0]["physicalLocation"]["artifactLocation"];
    assert_eq!(artifact, &json!({"uri": "my%20rules/a.drl", "uriBaseId": "%SRCROOT%"}));
    assert!(whole["tool"]["driver"]["rules"].to_string().contains("{{ setDiscount( 10 ) }}"));
    folder.write("empty/notes.txt", "");
    let climbing = folder.run("check empty/.. --format sarif").1;
    assert!(climbing.contains(r#""uri": "file:///"#) && !climbing.contains("/../"), "{climbing}");
    folder.write("broken.drl", "rule");
    assert_eq!([whole, run()].map(|run| run["invocations"][0]["executionSuccessful"].clone()), [true, false]);
}
