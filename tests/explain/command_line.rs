//! The flags of `verete run` that explain and save, and `verete graph`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::SHOP;

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("rules.drl", SHOP);
        folder.write("monday.jsonl", include_str!("../../examples/discounts/monday.jsonl"));
        folder.write("tuesday.jsonl", include_str!("../../examples/discounts/tuesday.jsonl"));
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// Standard output if the command succeeds, and otherwise standard error.
    fn verete(&self, arguments: &str, status: i32) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_verete"));
        let output = command.args(arguments.split(' ')).current_dir(self.0.path()).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(if status == 0 { output.stdout } else { output.stderr }).unwrap()
    }
}

#[test]
fn the_manual_shows_what_is_printed() {
    let manual = include_str!("../../docs/explanations.md").replace("\r\n", "\n");
    for flags in ["--explain first", "--explain Loyal", "--why-not gift", "--why-not reminder", "--coverage"] {
        let text = Folder::new().verete(&format!("run rules.drl --script monday.jsonl {flags}"), 0);
        let reply = text.rsplit("\n\n").next().unwrap();
        assert!(manual.contains(&format!("{flags}\n...\n{reply}")), "{flags}\n{reply}");
    }
}

#[test]
fn replies_join_the_json_document() {
    let flags = "--format json --explain Order --why-not gift --coverage --profile";
    let text = Folder::new().verete(&format!("run rules.drl --script monday.jsonl {flags}"), 0);
    let document: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(document["explain"][0]["steps"][3]["by"]["rule"], "discount");
    assert_eq!(document["why_not"][0]["reason"]["detail"][0]["line"], 24);
    assert_eq!(document["coverage"]["idle_rules"], json!(["gift", "reminder"]));
    assert_eq!(document["profile"].as_array().unwrap().iter().filter(|cost| cost["firings"] == 1).count(), 2);
}

#[test]
fn a_saved_run_goes_on_with_its_names_and_a_failed_one_leaves_the_file() {
    let folder = Folder::new();
    folder.verete("run rules.drl --script monday.jsonl --save shop", 0);
    let saved = folder.read("shop");
    folder.verete("run rules.drl --restore shop --script tuesday.jsonl --save shop --max-firings 1", 3);
    assert!(folder.verete("run rules.drl --restore shop --save shop --why-not gifts", 2).contains("`gift`?"));
    assert_eq!(folder.read("shop"), saved);

    let text = folder.verete("run rules.drl --restore shop --script tuesday.jsonl --save shop", 0);
    assert!(text.starts_with("a discount for south\na gift for south\n\n3 firings, 4 facts"), "{text}");
    assert!(folder.verete("run rules.drl --restore shop", 0).starts_with("0 firings, 4 facts"));

    folder.write("short", &saved[..saved.len() / 2]);
    assert!(
        folder.verete("run rules.drl --restore short", 2).contains("cannot restore short: the snapshot is cut short")
    );
    folder.write("other.drl", SHOP.replace("years", "age"));
    assert!(folder.verete("run other.drl --restore shop", 2).contains("`Customer.years` is no longer declared"));
}

#[test]
fn a_graph_draws_a_shared_join_once_and_names_as_text() {
    let folder = Folder::new();
    let rule = |name: &str, end: &str| format!("rule {name} when A($n : n) A(n > $n) {end} then end\n");
    let rules = [rule(r#""<b>&\"x""#, "A(n == 1)"), rule("other", "not A(n == 2)")].concat();
    folder.write("two.drl", format!("declare A  n : int  end\n{rules}"));
    let dot = folder.verete("graph two.drl", 0);
    assert_eq!(dot.matches("n > $n").count(), 1, "{dot}");
    assert!(dot.contains(r"join\nn > $n\n[shared by 2 rules]") && dot.contains(r#"label="<b>&amp;\"x""#), "{dot}");
    folder.verete("graph two.drl -o two.svg", 0);
    assert!(String::from_utf8(folder.read("two.svg")).unwrap().contains(">&lt;b&gt;&amp;&#34;x</text>"));
    assert!(!folder.verete("graph two.drl --rule other", 0).contains("shared"));

    let many: String = (0..200).map(|n| rule(&format!("r{n}"), &format!("A(n == {n})"))).collect();
    folder.write("many.drl", format!("declare A  n : int  end\n{many}"));
    assert!(folder.verete("graph many.drl --format svg", 3).contains("pick rules with --rule"));
}
