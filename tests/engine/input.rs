//! Files of facts and scripts, as people write them and get them wrong.

use serde_json::json;

use crate::command::{Run, verete};

const RULES: &[u8] = br#"import java.math.BigDecimal;
global Integer limit;
declare Order  id : int  name : String  price : BigDecimal  end
query all Order($id : id) end
rule drop when $o : Order(id < 0) then delete($o); end"#;

fn run(flag: &str, input: &[u8]) -> Run {
    verete(&[("a.drl", RULES), ("input", input)], &format!("run a.drl {flag} input --format json"))
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn every_form_of_a_file_gives_the_same_facts() {
    let fields = r#"{"price": 19.90, "id": 1, "name": "Zoë"}"#;
    let (fact, insert) = (
        format!(r#"{{"type": "Order", "fields": {fields}}}"#),
        format!(r#"{{"insert": "Order", "fields": {fields}}}"#),
    );
    let forms = [
        ("--facts", format!("[{fact},\r\n {fact}]")),
        ("--facts", format!("{fact}\n\n{insert}\n")),
        ("--facts", format!(r#"{{"fired": [], "facts": [{fact}, {fact}]}}"#)),
        ("--facts", format!(r#"{{"Order": [{fields}], "Order": {fields}}}"#)),
        ("--script", format!("{insert}\r\n\r\n  {}", insert.replace('ë', "\\u00eb"))),
    ];
    let expected = json!({"type": "Order", "fields": {"id": 1, "name": "Zoë", "price": "19.90"}});
    for (flag, text) in forms {
        for bytes in [text.clone().into_bytes(), format!("\u{feff}{text}").into_bytes(), utf16(&text)] {
            assert_eq!(run(flag, &bytes).json()["facts"], json!([expected, expected]), "{text}");
        }
    }
}

#[test]
fn a_mistake_gets_its_position_and_exit_status_2() {
    let mistakes: [(&str, &[u8], &str, &str); 12] = [
        ("--facts", b"[\n{\"type\": \"Ordre\"}]", "input:2:10", "did you mean `Order`?"),
        ("--facts", br#"{"Order": [{"nmae": "x"}]}"#, "input:1:13", "did you mean `name`?"),
        ("--facts", br#"{"Order": [{"id": 1.5}]}"#, "input:1:19", "1.5"),
        ("--facts", br#"{"Order": [{"id": 1, "id": 2}]}"#, "input:1:22", "given twice"),
        ("--facts", br#"[{"type": "Order", "id": 1, "fields": {}}]"#, "input:1:20", "a fact is written"),
        ("--facts", b"{\"Order\": [{\"id\": 1},\n]}", "input:2:1", "this is not JSON"),
        ("--facts", b"{\"Order\": {\"name\": \"\xc3\xa9o\xeb\"}}", "input:1:23", "not UTF-8"),
        ("--script", b"{\"fire\": 1}\n{\"delete\": \"o\"}", "input:2:12", "no `insert` has named"),
        ("--script", b"\n\n{\"insret\": \"Order\"}", "input:3:2", "did you mean `insert`?"),
        ("--script", br#"{"insert": "Order", "field": {}}"#, "input:1:21", "did you mean `fields`?"),
        ("--script", br#"{"global": "limit", "value": "ten"}"#, "input:1:30", "\"ten\""),
        ("--script", br#"{"query": "all", "args": [1]}"#, "input:1:11", "takes 0 arguments, not 1"),
    ];
    for (flag, input, position, message) in mistakes {
        let run = run(flag, input);
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{}", run.stderr);
        assert!(run.stderr.contains(position) && run.stderr.contains(message), "{position}, {message}: {}", run.stderr);
    }
}

#[test]
fn lines_are_counted_across_the_pieces_of_a_long_script() {
    let script = "{\"insert\": \"Order\", \"fields\": {\"name\": \"é\"}}\n".repeat(5000) + "{\"fire\": \"some\"}";
    assert!(run("--script", script.as_bytes()).stderr.contains("input:5001:10"));
}

#[test]
fn a_command_without_effect_gets_a_warning() {
    let script = br#"{"insert": "Order", "fields": {"id": -1}, "as": "o"}
        {"fire": "all"}
        {"modify": "o", "fields": {"id": 2}}
        {"focus": "MIAN"}"#;
    let run = run("--script", script);
    assert_eq!((run.status, &run.json()["facts"]), (0, &json!([])));
    assert!(run.stderr.contains("has been deleted") && run.stderr.contains("did you mean `MAIN`?"), "{}", run.stderr);
}
