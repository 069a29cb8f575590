//! Results as CSV.

use crate::command::{Run, verete};

const RULES: &[u8] = br#"declare Part  code : String  end
declare Note  text : String  n : double  parts : java.util.List<Part>  end
declare Pet  type : String  end
query low Note(n < 0, $text : text) end
rule greet when then System.out.println("hello"); end"#;

const NOTES: &str = r#"{"Note": [{"text": "=1+1", "n": -2.5, "parts": [{"code": "a,b"}]}, {"text": "'@x"},
    {"text": "-3\nand \"more\""}], "Part": {"code": "+46 70"}}"#;

fn run(name: &str, facts: &str, flags: &str) -> Run {
    let files = [("a.drl", RULES), (name, facts.as_bytes()), ("s.jsonl", br#"{"query": "low"}"#)];
    verete(&files, &format!("run a.drl --no-verify --facts {name} {flags}"))
}

#[test]
fn text_that_looks_like_a_formula_stays_text() {
    let expected = r#"type,text,n,parts,code
Note,'=1+1,-2.5,"[{""code"":""a,b""}]",
Note,''@x,0.0,,
Note,"'-3
and ""more""",0.0,,
Part,,,,'+46 70
"#;
    let run = run("a.json", NOTES, "--format csv");
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), (expected, "hello\n"));
}

#[test]
fn a_result_can_be_read_back() {
    for facts in [NOTES, r#"{"Pet": {"type": "Note"}, "Part": {"code": "x"}}"#] {
        let again = run("a.csv", &run("a.json", facts, "--format csv").stdout, "--format json");
        assert_eq!((again.json(), again.stderr.as_str()), (run("a.json", facts, "--format json").json(), ""));
    }
}

#[test]
fn one_type_or_one_query_can_be_selected() {
    assert_eq!(run("a.json", NOTES, "--format csv --select Part").stdout, "code\n'+46 70\n");
    assert_eq!(run("a.json", NOTES, "--format csv --select low --script s.jsonl").stdout, "$text\n'=1+1\n");
    assert!(run("a.json", NOTES, "--format csv --select Prat").stderr.contains("no fact of type `Prat`"));
}
