//! `verete net`, as a user runs it.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

const WORKFLOW: &str = "pl in (1)\ntr split in -> x y\ntr left x -> u\ntr right y -> v\ntr join u v -> out\n";

struct Folder(TempDir);

struct Answer {
    status: i32,
    out: String,
    errors: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap()).with("flow.net", WORKFLOW).with("input", "")
    }

    fn with(self, name: &str, text: &str) -> Self {
        fs::write(self.0.path().join(name), text).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// The file `input` is standard input.
    fn net(&self, arguments: &str) -> Answer {
        let mut command = Command::new(env!("CARGO_BIN_EXE_verete"));
        command.arg("net").args(arguments.split(' ')).current_dir(self.0.path());
        let output = command.stdin(fs::File::open(self.0.path().join("input")).unwrap()).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Answer { status: output.status.code().unwrap(), out, errors }
    }
}

impl Answer {
    fn json(&self, pointer: &str) -> Value {
        serde_json::from_str::<Value>(&self.out).unwrap().pointer(pointer).unwrap().clone()
    }
}

#[test]
fn a_workflows_end_is_a_deadlock_that_points_to_final() {
    let folder = Folder::new();
    let answer = folder.net("check flow.net");
    assert_eq!(answer.status, 1);
    assert!(answer.out.contains("add --final 'out'"), "{}", answer.out);
    assert_eq!(folder.net("check flow.net --final out").status, 0);
}

#[test]
fn json_has_the_figures_and_null_for_those_that_a_limit_left_open() {
    let folder = Folder::new();
    let full = folder.net("check flow.net --full --format json");
    assert_eq!(
        ["/states", "/edges", "/max_tokens_in_marking"].map(|key| full.json(key)),
        [6, 6, 2].map(|it| json!(it))
    );
    assert_eq!(full.json("/trails/0/property"), "deadlock");
    let cut = folder.net("check flow.net --full --max-states 3 --format json");
    assert_eq!((cut.status, cut.json("/complete"), cut.json("/deadlock")), (3, json!(false), Value::Null));
    assert!(cut.errors.contains("--max-states"));
    let typed = folder.net("check flow.net --invariant x<=y --ltl F(out) --bound u+v --format json");
    let verdicts = [0, 1, 2].map(|index| typed.json(&format!("/properties/{index}/verdict")));
    assert_eq!((typed.status, verdicts), (1, [json!(false), json!(true), json!(2)]));
}

#[test]
fn bad_input_is_status_2_with_a_position() {
    let folder = Folder::new().with("bad.pnml", "<pnml><net>\n<arc source='a' target='b'/></net></pnml>");
    for (arguments, message) in [
        ("check bad.pnml --format json", "bad.pnml:2:1"),
        ("check flow.net --invariant z", "no place `z`"),
        ("check missing.pnml", "cannot read missing.pnml"),
        ("replay flow.net flow.net", "no trail file"),
    ] {
        let answer = folder.net(arguments);
        assert_eq!((answer.status, answer.out.as_str()), (2, ""));
        assert!(answer.errors.contains(message), "{}", answer.errors);
    }
}

#[test]
fn trails_and_covers_are_saved_drawn_and_played_again() {
    let folder = Folder::new().with("other.net", "pl in (1) tr split in -> x");
    folder.net("check flow.net --trail t.json --cover c.json --unfold t.svg");
    assert_eq!(folder.read("t.svg").matches("<ellipse").count(), 6);
    let answer = folder.net("replay flow.net t.json");
    assert!(answer.status == 0 && answer.out.contains("split, left + right, join"), "{}", answer.out);
    assert_eq!(
        folder.net("replay flow.net c.json --format json").json("/replays/0/steps/3/marking"),
        json!({"out": 1})
    );
    assert_eq!(folder.net("replay other.net t.json").status, 2);
}

#[test]
fn a_simulation_follows_a_seed_a_script_or_a_prompt() {
    let folder = Folder::new().with("good", "split # first\r\nright, left\r\n").with("bad", "split\njoin\n");
    let steps = |arguments: &str| folder.net(&format!("sim flow.net --format json {arguments}")).json("/steps");
    assert_eq!(steps("--seed 3 --concurrent"), json!([["split"], ["left", "right"], ["join"]]));
    assert_eq!(steps("--script good"), json!([["split"], ["right"], ["left"]]));
    let refused = folder.net("sim flow.net --script bad");
    assert!(refused.status == 2 && refused.errors.contains("bad:2: after 1 step, join is not enabled"));
    let prompted = folder.with("input", "\nnonsense\njoin\n2\nq\n").net("sim flow.net --interactive --format json");
    assert_eq!((prompted.status, prompted.json("/steps")), (0, json!([["split"], ["right"]])));
}

#[test]
fn a_watching_rule_records_the_trail_to_its_error() {
    let rule = r#"rule "both" when Place(id == "u", tokens > 0) Place(id == "v", tokens > 0) then throw new RuntimeException("met"); end"#;
    let folder = Folder::new().with("watch.drl", rule);
    let answer = folder.net("sim flow.net --rules watch.drl --trail t.json");
    assert!(answer.status == 1 && answer.errors.contains("after 3 steps, rule \"both\""), "{}", answer.errors);
    assert_eq!(folder.net("replay flow.net t.json --property both --rules watch.drl").status, 1);
    assert_eq!(folder.net("replay flow.net t.json").status, 0);
}

#[test]
fn an_export_takes_its_format_from_the_ending() {
    let folder = Folder::new();
    for (ending, format) in [("drl", "drl"), ("clp", "clips"), ("pnml", "pnml"), ("dot", "dot"), ("svg", "svg")] {
        assert_eq!(folder.net(&format!("export flow.net -o flow.{ending}")).status, 0);
        assert_eq!(
            folder.net(&format!("export flow.net --format {format}")).out,
            folder.read(&format!("flow.{ending}"))
        );
    }
    assert_eq!(folder.net("check flow.pnml --full --format json").json("/states"), 6);
}
