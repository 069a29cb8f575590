//! Deep and inflating input in the notations other than DRL.

use verete::net::{Check, Net, Notation};
use verete::sbvr::Policy;
use verete::script::{Conventions, FactFile, Player};
use verete::{RuleBase, Source};

use crate::{TYPES, command, ending, folder_of, many, nest};

const DEPTH: usize = 20_000;

#[track_caller]
fn assert_refused<T>(read: Result<T, impl ToString>, reason: &str) {
    let message = read.err().expect("it is refused").to_string();
    assert!(message.contains(reason), "{message}");
}

fn pnml(text: &str) -> Result<Net, impl ToString> {
    Net::read(Notation::Pnml, "net", text.as_bytes()).map(|loaded| loaded.net)
}

#[test]
fn sbvr() {
    let read = |sum: String| {
        let text = format!("Term: age\nConcept type: Integer\nr: It is obligatory that {sum} is 5.");
        Policy::read([Source::new("policy.sbvr", text)])
    };
    assert_refused(read(nest("(", "age", ")", DEPTH)), "4000 words");
    assert_refused(read(nest("(", "age", ")", 1_000)), "48");
    assert_refused(read(nest("age plus ", "age", "", 1_000)), "48");
}

#[test]
fn json() {
    let mut session = RuleBase::builder().source("types.drl", TYPES).build().unwrap().session();
    let fields = nest(r#"{"p": "#, "null", "}", DEPTH / 4);
    let (facts, script) = (format!(r#"{{"P": {fields}}}"#), format!(r#"{{"insert": "P", "fields": {fields}}}"#));
    let inserted = FactFile::new("facts.json", facts.as_bytes()).insert_into(&mut session, &Conventions::default());
    assert_refused(inserted, "more than 64 deep");
    assert_refused(Player::new(&mut session).play("script", script.as_bytes()), "more than 64 deep");
}

#[test]
fn nets() {
    let pages = nest("<page>", "<place id='p'/>", "</page>", DEPTH);
    assert!(pnml(&format!("<pnml><net>{pages}</net></pnml>")).is_ok());
    assert_refused(pnml("<!DOCTYPE a [<!ENTITY a 'aa'><!ENTITY b '&a;&a;'>]><pnml>&b;</pnml>"), "entity declarations");
    assert_refused(pnml(&format!("<pnml {}/>", many(101, |n| format!("xmlns:a{n}='u' ")))), "namespace prefixes");
    let nodes = many(400, |n| format!("n{n} "));
    let graph = |text: String| Net::read(Notation::Dot, "graph", text.as_bytes());
    assert_refused(graph(format!("digraph {{ {{ {nodes} }} -> {{ {nodes} }} }}")), "over 100000 edges");
    assert_refused(graph(format!("digraph {}", nest("{", "a", "}", DEPTH))), "more than 64 deep");
}

#[test]
fn formulas() {
    let net = Net::builder("loop").place("p", 1).transition("t", &["p"], &["p"]).build().unwrap();
    for (open, close) in [("(", ")"), ("!", ""), ("G ", ""), ("p -> ", ""), ("p U ", "")] {
        assert_refused(Check::new(&net).ltl(&nest(open, "p", close, DEPTH)), "more than 100 deep");
    }
    let formula = nest("<negation>", "<true/>", "</negation>", DEPTH);
    let file = format!("<property-set><property><id>a</id><formula>{formula}</formula></property></property-set>");
    assert_refused(Check::new(&net).contest_properties("f.xml", file.as_bytes()), "more than 100 deep");
    assert!(!Check::new(&net).invariant(&nest("p + ", "p > 0", "", DEPTH)).unwrap().run().is_violated());
}

#[test]
fn java() {
    for body in [
        nest("(", "1", ")", DEPTH),
        nest("1 + ", "1", "", DEPTH),
        nest("new A() { int g() { return ", "1", "; } }", 500),
    ] {
        let class = format!("public class A {{ public int n; public int g() {{ return {body}; }} }}");
        let classes = verete::java::Classes::read([Source::new("A.java", class)]);
        let rules = RuleBase::builder().java(&classes).source("r.drl", "rule r when $a : A(n > 0) then $a.g(); end");
        assert_eq!(rules.check().unwrap().report().rules().len(), 1);
    }
}

#[test]
fn kmodule() {
    for (body, reason) in [
        (many(1_001, |n| format!("<kbase name='b{n}' includes='b{}'/>", n + 1)), "more than 1000 bases"),
        (nest("<a>", "", "</a>", 40_000), "larger than 256 KiB"),
    ] {
        let folder =
            folder_of(&[("m/META-INF/kmodule.xml", &format!("<kmodule>{body}</kmodule>")), ("m/r.drl", TYPES)]);
        let (status, errors) = ending(&mut command(&folder, "check m"));
        assert!(status == Some(2) && errors.contains(reason), "{errors}");
    }
}
