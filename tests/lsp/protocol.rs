//! Whole conversations with the server.

use serde_json::{Value, json};

use crate::client::Client;
use crate::{DRL, SBVR};

/// Each diagnostic as its code, its line, and the lines that it links to.
fn outline(diagnostics: &[Value]) -> Vec<String> {
    let line = |place: &Value| place["range"]["start"]["line"].as_u64().unwrap();
    let links = |found: &Value| {
        found["relatedInformation"].as_array().unwrap().iter().map(|link| line(&link["location"])).collect::<Vec<_>>()
    };
    diagnostics
        .iter()
        .map(|found| format!("{} {} {:?}", found["code"].as_str().unwrap(), line(found), links(found)))
        .collect()
}

#[test]
fn findings_follow_the_typing_and_link_their_rules() {
    let (mut client, uri) = (Client::start(), "untitled:policy.sbvr");
    client.open(uri, "");
    (1..=SBVR.len()).for_each(|end| client.change(uri, end, &SBVR[..end]));
    assert_eq!(outline(&client.diagnostics(uri, Some(SBVR.len()))), ["conflict 4 [5]", "conflict 5 [4]"]);
    client.change(uri, 1000, &SBVR.replace("a rental", "a rentl"));
    assert_eq!(outline(&client.diagnostics(uri, Some(1000))), ["unknown-term 5 []"]);
    client.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    assert_eq!(outline(&client.diagnostics(uri, None)), [""; 0]);
    client.shut_down();
}

#[test]
fn drl_gets_errors_and_findings() {
    let (mut client, uri) = (Client::start(), "untitled:rules.drl");
    client.open(uri, &DRL.replace("total > 200", "totl > 200"));
    assert!(client.diagnostics(uri, Some(0))[0]["message"].as_str().unwrap().contains("did you mean `total`?"));
    client.change(uri, 1, &DRL.replace("half(40)", "20"));
    assert_eq!(outline(&client.diagnostics(uri, Some(1))), ["conflict 6 [7]", "conflict 7 [6]"]);
    client.shut_down();
}

#[test]
fn columns_count_utf16_units() {
    let (mut client, uri) = (Client::start(), "untitled:a.sbvr");
    client.open(uri, "\u{feff}Term: 𝓬ar\r\nTerm: van\rFact type: 𝓬ar tows van");
    let range =
        |line, from, to| json!({"start": {"line": line, "character": from}, "end": {"line": line, "character": to}});
    assert_eq!(client.ask_at("definition", uri, 2, 12)["range"], range(0, 7, 11));
    assert_eq!(
        client.ask_at("completion", uri, 2, 999)[2]["textEdit"],
        json!({"newText": "van", "range": range(2, 21, 24)})
    );
    client.shut_down();
}

#[cfg(unix)]
#[test]
fn rules_find_their_vocabulary_beside_them() {
    let folder = tempfile::tempdir().unwrap();
    let (vocabulary, rules) = SBVR.split_at(SBVR.find("r1").unwrap());
    std::fs::write(folder.path().join("the words.sbvr"), vocabulary).unwrap();
    let [words, uri] = ["the%20words", "rules"].map(|name| format!("file://{}/{name}.sbvr", folder.path().display()));

    let mut client = Client::start();
    client.open(&uri, rules);
    assert_eq!(outline(&client.diagnostics(&uri, Some(0))), ["conflict 0 [1]", "conflict 1 [0]"]);
    assert_eq!(client.ask_at("definition", &uri, 0, 31)["uri"], words);
    client.open(&words, &format!("{vocabulary}Term: rental"));
    assert_eq!(outline(&client.diagnostics(&uri, Some(0))), ["not-verified 0 [4]"]);
    client.shut_down();
}

#[test]
fn bad_messages_leave_the_server_running() {
    let mut client = Client::start();
    client.notify("textDocument/didOpen", json!({"textDocument": 7}));
    client.change("untitled:never-opened.sbvr", 1, "Term: car");
    client.open("untitled:notes.txt", "not rules");
    assert_eq!(client.request("textDocument/completion", json!([])).unwrap_err().code, -32602);
    assert_eq!(client.request("textDocument/rename", json!({})).unwrap_err().code, -32601);
    assert_eq!(client.ask_at("completion", "untitled:notes.txt", 0, 0), Value::Null);
    client.shut_down();
}

#[test]
fn an_exit_without_a_shutdown_has_status_1() {
    assert_eq!(Client::start().leave(), Some(1));
}

#[test]
fn a_shutdown_is_answered_even_if_the_exit_follows_at_once() {
    for _ in 0..30 {
        assert_eq!(Client::start().hurry_off().unwrap(), Value::Null);
    }
}
