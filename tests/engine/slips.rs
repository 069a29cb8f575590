//! Easy slips on the command line.

use std::fs;

use crate::command::{verete, verete_in};

const RULES: &str = "declare P n : int end rule divide when P($n : n) then System.out.println(1 / $n); end";

#[test]
fn an_output_never_replaces_a_file_of_another_kind() {
    let folder = tempfile::tempdir().unwrap();
    let files = [("a.drl", RULES), ("a.csv", "n\n1\n"), ("a.net", "pl p (1)\ntr t p -> q\n"), ("A.java", "class A {}")];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    for command in [
        "run a.drl --save a.drl",
        "run a.drl --save a.csv",
        "check a.drl --write-baseline a.csv",
        "graph a.drl --format dot -o ./a.drl",
        "types --java . a.drl -o a.drl",
        "net check a.net --trail a.net",
        "net check a.net --cover a.csv",
        "net sim a.net --unfold a.net",
        "net export a.net --format pnml -o a.net",
    ] {
        let run = verete_in(folder.path(), command);
        assert!(run.status == 2 && run.stderr.contains("so it is not replaced"), "{command}: {}", run.stderr);
        for (name, text) in files {
            assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text, "{command}");
        }
    }
    for command in ["run a.drl --save saved", "run a.drl --restore saved --save saved"] {
        assert_eq!(verete_in(folder.path(), command).status, 0, "{command}");
    }
    for _ in 0..2 {
        assert_eq!(verete_in(folder.path(), "net check a.net --trail found.json").status, 1);
    }
}

#[test]
fn a_slip_is_told_what_was_probably_meant() {
    let files = [("a.drl", RULES), ("a.json", "[]"), ("a.jsonl", ""), ("b.drl", "rule b when P(n => 1) then end")];
    for (command, advice) in [
        ("run a.drl a.json", "--facts"),
        ("run .", "name its rule files"),
        ("run a.drl --script a.jsonl", r#"{"fire": "all"}"#),
        ("run a.drl --explain shop.P", "without its package"),
        ("run a.drl b.drl", "`>=`"),
        ("graph a.drl -o a.png", "names no format"),
    ] {
        let run = verete(&files.map(|(name, text)| (name, text.as_bytes())), command);
        assert!(run.stderr.contains(advice), "{command}: {}", run.stderr);
    }
}

#[test]
fn the_document_of_a_stopped_run_says_why() {
    let error = |facts: &[u8]| {
        let run = verete(&[("a.drl", RULES.as_bytes()), ("p.csv", facts)], "run a.drl --facts P=p.csv --format json");
        run.json().get("error").map(ToString::to_string)
    };
    assert!(error(b"n\n0\n").is_some_and(|message| message.contains("by zero")));
    assert_eq!(error(b"n\n1\n"), None);
}
