//! Each notation and dialect gives the net that it means, or is refused with a position.

use verete::net::{ArcKind, Check, Loaded, Net, Notation};

use crate::tina;

fn read(notation: Notation, text: impl AsRef<[u8]>) -> Result<Loaded, String> {
    Net::read(notation, "test", text.as_ref()).map_err(|error| error.to_string())
}

/// The body starts on line 2.
fn pnml(body: &str) -> Result<Loaded, String> {
    read(Notation::Pnml, format!("<pnml><net><place id='p'/><transition id='t'/>\n{body}</net></pnml>"))
}

fn warnings(loaded: Result<Loaded, String>) -> Vec<&'static str> {
    loaded.unwrap().warnings.diagnostics().iter().map(|warning| warning.code).collect()
}

#[test]
fn every_spelling_of_an_arc_is_understood() {
    for (arcs, meaning) in [
        ("<arc source='p' target='t'><inscription><text> 2 </text></inscription></arc>", "p*2 ->"),
        ("<arc source='t' target='p'><inscription><value>Default,3</value></inscription></arc>", "-> p*3"),
        ("<arc source='p' target='t'><inscription/></arc><arc source='p' target='t'/>", "p*2 ->"),
        ("<arc source='p' target='t' type='inhibitor'/>", "p?-1 ->"),
        ("<arc source='p' target='t' type='tapnInhibitor' inscription='[0,inf)' weight='2'/>", "p?-2 ->"),
        ("<inhibitorArc source='p' target='t' weight='4'/>", "p?-4 ->"),
        ("<arc source='p' target='t'><arctype><text>inhibitor</text></arctype></arc>", "p?-1 ->"),
        ("<arc source='p' target='t'><type value='test'/><inscription><text>5</text></inscription></arc>", "p?5 ->"),
        (
            "<page><referencePlace id='r' ref='s'/><page><referencePlace id='s' ref='p'/></page></page><arc source='t' target='r'/>",
            "-> p",
        ),
    ] {
        assert_eq!(pnml(arcs).unwrap().net, tina(&format!("tr t {meaning}")), "{arcs}");
    }
}

#[test]
fn bad_pnml_is_refused_with_its_position() {
    for (body, message) in [
        ("<arc source='p' target='u'/>", "2:1: error: no place or transition has the id `u`"),
        ("<transition id='p'/>", "2:1: error: the id `p` is used twice"),
        ("<arc id='a' source='p' target='t'/><arc id='a' source='t' target='p'/>", "2:36: error: two arcs"),
        (
            "<arc source='p' target='t'><inscription><text>-1</text></inscription></arc>",
            "2:28: error: a weight cannot be negative",
        ),
        ("<place id='q' initialMarking='5000000000'/>", "2:1: error: a marking can be at most"),
        ("<place id='q' initialMarking='1,000'/>", "2:1: error: a marking must be a whole number"),
        ("<place id='q' initialMarking='2' capacity='1'/>", "2:1: error: place `q` starts with 2 tokens"),
        ("<place id='q'><hlinitialMarking/></place>", "2:15: error: this is a coloured net"),
        ("<place id='q' initialMarking='Default,1,Red,2'/>", "coloured net: it has `Red` tokens"),
        ("<arc source='p' target='p'/>", "2:1: error: this arc joins two places"),
        ("<arc source='p' target='t' type='reset'/>", "2:1: error: arcs of the type `reset` are not supported"),
        ("<referencePlace id='r' ref='r'/>", "2:1: error: the reference `r` leads back to itself"),
        ("<referencePlace id='r' ref='t'/>", "2:1: error: `t` is not the kind of node"),
        ("<place id='q'>", "2:15: error: this is not well-formed XML"),
        ("</net><net>", "2:7: error: a file may hold one net only"),
    ] {
        let error = pnml(body).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn entities_are_neither_fetched_nor_expanded() {
    for entity in ["SYSTEM 'secret.txt'", "'ha'"] {
        let error = read(Notation::Pnml, format!("<!DOCTYPE pnml [<!ENTITY e {entity}>]><pnml><net>&e;</net></pnml>"));
        assert!(error.unwrap_err().starts_with("test:1:17: error: entity declarations are not supported"));
    }
    assert!(read(Notation::Pnml, "<!DOCTYPE pnml SYSTEM 'pnml.dtd'><pnml><net/></pnml>").is_ok());
}

#[test]
fn the_declared_encoding_is_used_and_damage_is_refused() {
    let body: &[u8] = b"<pnml><net><place id='cr\xe8me'/></net></pnml>";
    let declared = [b"<?xml version='1.0' encoding='ISO-8859-1'?>", body].concat();
    assert_eq!(read(Notation::Pnml, declared).unwrap().net.places()[0].id, "crème");
    assert!(read(Notation::Pnml, body).unwrap_err().starts_with("test:1:25: error: these bytes are not valid"));
}

#[test]
fn deep_nesting_needs_no_stack() {
    let pages = format!("{}<place id='q'/>{}", "<page>".repeat(20_000), "</page>".repeat(20_000));
    assert_eq!(pnml(&pages).unwrap().net.places().len(), 2);
    assert!(read(Notation::Dot, format!("digraph {}", "{".repeat(20_000))).unwrap_err().contains("nest more than"));
}

#[test]
fn time_and_priority_get_a_warning_unless_they_say_nothing() {
    assert_eq!(warnings(pnml("<transition id='u'><timed><value>true</value></timed></transition>")), ["ignored-time"]);
    assert_eq!(warnings(pnml("<transition id='u' priority='2'/>")), ["ignored-priority"]);
    assert!(warnings(pnml("<transition id='u'><timed><value>false</value></timed></transition>")).is_empty());
    assert_eq!(warnings(read(Notation::Tina, "tr t ]1,2] tr u [3,w[ pr t > u")), ["ignored-time", "ignored-priority"]);
    assert!(warnings(read(Notation::Tina, "tr t [0,w[ p -> q")).is_empty());
}

#[test]
fn tina_declarations_add_up() {
    let text = "# A comment\r\nnet {a \\} net}\r\ntr t : {the label} p*2K {tr}?1 -> q\r\npl p (3)\r\npl q t -> t?-2\r\nnt n 1 {note}";
    let net = Net::builder("a } net").place("p", 3).place("tr", 0).place("q", 0).transition("t", &[], &["q", "q"]);
    let net = net.named("the label").arc(ArcKind::Input, "p", "t", 2000).arc(ArcKind::Test, "tr", "t", 1);
    assert_eq!(tina(text), net.arc(ArcKind::Inhibitor, "q", "t", 2).build().unwrap());
    for (text, message) in [
        ("tr t p*-1 -> q", "1:8: error: a weight cannot be negative"),
        ("tr t p!1 -> q", "1:7: error: stopwatch arcs"),
        ("tr t p q", "1:9: error: expected `->`"),
        ("pl p (1) pl p (2)", "1:16: error: `p` has two markings"),
        ("", "1:1: error: expected `net`"),
    ] {
        let error = read(Notation::Tina, text).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_control_flow_graph_becomes_a_state_machine() {
    let text = r#"/* A loop **/ digraph "f" { node [shape=box]; rankdir=LR // and a comment
        test:s -> body [label="i < n"]; body -> test; body -> test [label=<<b>continue</b>>]
        Entry -> test -> {exit "er\"ror"}; Entry -> exit [style=invis] }"#;
    let net = read(Notation::Dot, text).unwrap().net;
    let ids: Vec<&str> = net.transitions().iter().map(|transition| transition.id.as_str()).collect();
    assert_eq!(ids, ["test->body", "body->test", "body->test#2", "Entry->test", "test->exit", "test->er\"ror"]);
    assert_eq!(net.transitions()[0].name.as_deref(), Some("i < n"));
    let ends =
        net.intended_ends().into_iter().try_fold(Check::new(&net), |check, end| check.final_marking(&end.to_string()));
    let report = ends.unwrap().full().run();
    assert_eq!((report.states, report.deadlock), (5, Some(false)));
    assert_eq!(warnings(read(Notation::Dot, "digraph { a -> b -> a }")), ["unclear-entry"]);
    assert!(read(Notation::Dot, "graph { a -- b }").unwrap_err().contains("expected `digraph`"));
}

#[test]
fn the_builder_refuses_what_is_no_net() {
    let refusal = |builder: verete::net::Builder| builder.build().unwrap_err().to_string();
    assert_eq!(refusal(Net::builder("n").transition("t", &["p"], &[])), "no place has the id `p`");
    assert_eq!(refusal(Net::builder("n").place("p", 0).place("p", 1)), "two places have the id `p`");
}
