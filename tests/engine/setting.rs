//! What a recorded script cannot set: the clock, the seed and equality. And state that must outlast a firing.

use std::sync::{Arc, Mutex};

use serde_json::json;
use verete::{Builder, Record, RuleBase, RunError, Session};

use crate::command::verete;

fn builder(rules: &str) -> Builder {
    RuleBase::builder()
        .source("types.drl", "declare K id : int @key  v : int end")
        .source("rules.drl", rules)
        .unverified()
}

fn fact(id: i32, v: i32) -> Record {
    Record::new("K").with("id", id).with("v", v)
}

/// Fires all, and returns what that prints.
fn printed(session: &mut Session) -> String {
    let text = Arc::new(Mutex::new(String::new()));
    let sink = Arc::clone(&text);
    session.print_to(move |piece| sink.lock().unwrap().push_str(piece));
    session.fire_all().unwrap();
    text.lock().unwrap().clone()
}

const SALE: &str = r#"rule sale date-effective "01-Mar-2026" date-expires "08-Mar-2026 12:00" when K($id : id)
                      then System.out.print($id + " " + LocalDateTime.now()); end"#;

#[test]
fn a_rule_is_in_effect_from_its_first_moment_until_it_expires() {
    let rules = builder(SALE).build().unwrap();
    for (time, fired) in [("02-28T23:59", 0), ("03-01T00:00", 1), ("03-08T11:59", 1), ("03-08T12:00", 0)] {
        let mut session = rules.session();
        session.set_clock(Some(format!("2026-{time}").parse().unwrap()));
        session.insert(&fact(1, 0)).unwrap();
        assert_eq!(session.fire_all().unwrap().fired, fired, "{time}");
    }
}

#[test]
fn the_clock_counts_when_a_match_has_its_turn() {
    let mut session = builder(SALE).build().unwrap().session();
    let at = |session: &mut Session, time: &str| session.set_clock(Some(time.parse().unwrap()));
    at(&mut session, "2026-02-01T00:00");
    session.insert(&fact(1, 0)).unwrap();
    assert_eq!(printed(&mut session), "");
    session.insert(&fact(2, 0)).unwrap();
    at(&mut session, "2026-03-02T08:30");
    assert_eq!(printed(&mut session), "2 2026-03-02T08:30");
    assert!(session.why_not("sale").unwrap().to_string().contains("date-effective 2026-03-01T00:00:00"));
}

#[test]
fn flags_set_the_clock_the_seed_and_equality() {
    let rules = b"declare K id : int @key end
                  rule r when then insert(new K(1)); insert(new K(1));
                  System.out.println(new java.util.Date() + \" \" + Math.random()); end";
    let run = |flags: &str| verete(&[("r.drl", rules)], &format!("run r.drl --format json {flags}"));
    let result = run("--now 2026-03-01 --seed 42 --equality").json();
    // The number is the first of Java's `new Random(42)`.
    assert_eq!(result["output"], json!(["Sun Mar 01 00:00:00 UTC 2026 0.7275636800328681"]));
    assert_eq!(result["facts"].as_array().unwrap().len(), 1);
    assert_eq!(run("--seed 42").json()["facts"].as_array().unwrap().len(), 2);
    assert_eq!(run("--now 03/04/2026").status, 2);
}

/// Drools gives the same with `EqualityBehaviorOption.EQUALITY`.
#[test]
fn with_equality_an_object_stands_for_the_fact_that_it_equals() {
    let rules = r#"rule derive when K(id == 1) then insertLogical(new K(2, 9)); end
                   rule remove when K(id == 3) then delete(new K(1, 9)); end
                   rule show salience -1 when K($id : id, $v : v) then System.out.print($id + ":" + $v + " "); end"#;
    let mut session = builder(rules).equality(true).build().unwrap().session();
    let first = session.insert(&fact(1, 1)).unwrap();
    assert_eq!(session.insert(&fact(1, 2)).unwrap(), first);
    assert_eq!(printed(&mut session), "1:1 2:9 ");
    session.insert(&fact(2, 2)).unwrap();
    assert_eq!(printed(&mut session), "2:2 ", "a stated fact takes the place of a logical one");
    session.insert(&fact(3, 0)).unwrap();
    assert_eq!((printed(&mut session).as_str(), session.fact_count()), ("3:0 ", 2));
}

#[test]
fn inline_code_and_named_actions_go_on_after_garbage_is_collected_and_after_a_snapshot() {
    let rules = r#"
        rule total when
            $all : List(size > 1) from accumulate(K($v : v), init(List all = new ArrayList();),
                action(all.add("v" + $v);), reverse(all.remove("v" + $v);), result(all))
            if (size > 2) break[many]
        then System.out.print("few " + $all.size());
        then[many] System.out.print("many " + new TreeSet($all));
        end
        rule litter when K(id == 2) then for (int i = 0; i < 20000; i++) new StringBuilder("x".repeat(200) + i); end"#;
    let rules = builder(rules).build().unwrap();
    let mut session = rules.session();
    let facts = [1, 2].map(|id| session.insert(&fact(id, id)).unwrap());
    assert_eq!(printed(&mut session), "few 2");
    session.modify(facts[0], [("v", 7.into())]).unwrap();
    session.insert(&fact(3, 3)).unwrap();
    let mut restored = rules.restore(&session.snapshot().unwrap()).unwrap();
    for session in [&mut session, &mut restored] {
        assert_eq!(printed(session), "many [v2, v3, v7]");
        session.insert(&fact(4, 4)).unwrap();
        assert_eq!(printed(session), "many [v2, v3, v4, v7]");
    }
}

#[test]
fn no_catch_hides_a_limit_or_what_is_not_supported() {
    let failure = |code: &str| {
        let rule = format!("rule r when then try {{ {code} }} catch (Throwable e) {{ }} finally {{ return; }} end");
        let mut session = builder(&rule).build().unwrap().session();
        session.set_limits(verete::Limits::default().fuel(10_000));
        session.fire_all().err()
    };
    assert!(failure("int n = 1 / Integer.parseInt(\"0\");").is_none());
    assert!(matches!(failure("while (true) { }"), Some(RunError::Limit(..))));
    assert!(failure("ZoneId.of(\"Europe/Paris\");").is_some_and(|error| error.to_string().contains("not supported")));
}
