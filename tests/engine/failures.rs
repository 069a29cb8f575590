//! Failing actions, failing conditions and limits.

use verete::{Data, Limit, Limits, Record, RuleBase, RunError, Session, Stop};

use crate::command::verete;

const TYPES: &str = "declare N v : int end  declare P name : String  next : P end";

fn session(rules: &str, values: impl IntoIterator<Item = i32>) -> Session {
    let rules = RuleBase::builder().source("types.drl", TYPES).source("rules.drl", rules).unverified().build();
    let mut session = rules.unwrap_or_else(|error| panic!("{error}")).session();
    for value in values {
        session.insert(&Record::new("N").with("v", value)).unwrap();
    }
    session
}

fn values(session: &Session) -> Vec<Data> {
    session.facts().map(|(_, fact)| fact.get("v").unwrap()).collect()
}

/// The limit that firing reaches, and the rule that it names.
fn limit_reached(session: &mut Session, limits: Limits) -> (Limit, String) {
    session.set_limits(limits);
    match session.fire_all() {
        Err(RunError::Limit(limit, failure)) => (limit, failure.rule().unwrap().to_owned()),
        other => panic!("expected a limit, but got {other:?}"),
    }
}

#[test]
fn a_failed_action_names_its_rule_and_facts_and_keeps_its_effects() {
    let rules = "rule share when $n : N(v < 5, $v : v) then\n insert(new N(50));\n modify($n) { setV(100 / $v) } end";
    let mut session = session(rules, [0, 2]);
    let error = session.fire_all().unwrap_err();
    assert_eq!(error.to_string(), "rules.drl:3:20: in \"share\": division by zero; it had matched N(v: 0)");
    assert_eq!(values(&session), [0.into(), 2.into(), 50.into()]);

    let (broken, _) = session.facts().next().unwrap();
    session.delete(broken).unwrap();
    assert_eq!(session.fire_all().unwrap().fired, 1);
    assert_eq!(values(&session), [50.into(), 50.into(), 50.into()]);
}

#[test]
fn a_failed_condition_is_reported_once_and_counts_as_false() {
    for condition in
        ["$n : N(10 / v > 1)", "N(v == 3, $w : v) $n : N($w / v > 0)", "N(v == 3) $n : N() eval(10 / $n.getV() > 1)"]
    {
        let mut session = session(&format!("rule odd when {condition} then $n.setV(7); end"), [0, 3]);
        let error = session.fire_all().unwrap_err();
        let failure = error.failure().unwrap();
        assert_eq!((failure.rule(), failure.message()), (Some("odd"), "division by zero"), "{condition}");
        assert_eq!(failure.facts().last(), Some(&Record::new("N").with("v", 0).into()));
        assert_eq!(session.fire_all().unwrap().fired, 1);
        assert_eq!(values(&session), [0.into(), 7.into()]);
    }
}

#[test]
fn a_runaway_rule_stops_between_firings_and_can_go_on() {
    let limits = [
        (Limit::Firings, Limits::default().firings(500)),
        (Limit::Fuel, Limits::default().fuel(20_000)),
        (Limit::Memory, Limits::default().memory(200_000)),
    ];
    for (limit, limits) in limits {
        let mut session = session("rule breed when N($v : v) then insert(new N($v + 1)); end", [0]);
        assert_eq!(limit_reached(&mut session, limits), (limit, "breed".into()));
        assert_eq!(session.fact_count() as u64, session.firings() + 1);
        session.set_limits(Limits::default());
        assert_eq!(session.fire(3).unwrap().stop, Stop::Count);
    }
}

#[test]
fn a_runaway_action_reaches_a_limit_on_a_small_stack() {
    let limits = Limits::default().fuel(5_000_000).memory(1 << 20).depth(usize::MAX);
    let actions = [
        (Limit::Fuel, "while (true) {}"),
        (Limit::Depth, "down(1);"),
        (Limit::Memory, "String s = \"ab\"; while (true) s += s;"),
        (Limit::Memory, "P p = null; while (true) p = new P(\"x\", p);"),
        (Limit::Memory, "while (true) insert($n);"),
    ];
    let check = move || {
        for (limit, action) in actions {
            let rules = format!(
                "function int down(int n) {{ return 1 + down(n + 1); }} rule r when $n : N() then {action} end"
            );
            let mut session = session(&rules, [1]);
            assert_eq!(limit_reached(&mut session, limits), (limit, "r".into()), "{action}");
            assert_eq!(session.fire_all().unwrap().stop, Stop::Exhausted);
            assert_eq!(values(&session), [1.into()]);
        }
    };
    std::thread::Builder::new().stack_size(2 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn a_limit_in_the_middle_of_matching_keeps_the_facts_until_a_reset() {
    let endless = "query far(int a) N(a;) far(a;) end rule r when far(1;) then end";
    for rules in ["rule r when N() N() N() N() then end", endless] {
        let mut session = session(rules, 0..100);
        assert_eq!(limit_reached(&mut session, Limits::default().memory(1 << 20)), (Limit::Memory, "r".into()));
        assert!(matches!(session.fire_all(), Err(RunError::Poisoned)));
        assert_eq!(values(&session).len(), 100);
        session.reset();
        assert_eq!(session.fire_all().unwrap().fired, 0);
    }
}

#[test]
fn a_long_chain_of_logical_facts_goes_without_recursion() {
    let rules = "declare Step n : int @key end
        rule first when N() then insertLogical(new Step(0)); end
        rule next when Step($n : n, n < 20000) then insertLogical(new Step($n + 1)); end";
    let mut session = session(rules, [1]);
    assert_eq!(session.fire_all().unwrap().fired, 20_001);
    let (root, _) = session.facts().next().unwrap();
    session.delete(root).unwrap();
    session.fire_all().unwrap();
    assert_eq!(session.fact_count(), 0);
}

#[test]
fn conditions_that_multiply_out_are_refused() {
    let rules = format!("{TYPES} rule r when {} then end", "(N(v == 1) or N(v == 2)) ".repeat(40));
    let error = RuleBase::builder().source("a.drl", rules).build().unwrap_err();
    assert!(error.to_string().contains("more than 4096 branches"), "{error}");
}

#[test]
fn the_command_shows_how_far_a_stopped_run_got() {
    let rules =
        b"declare N v : int end\nrule count when $n : N() then modify($n) { setV($n.getV() + 1) } update($n); end
        rule again when $n : N(v > 0) then modify($n) { setV($n.getV() + 1) } end";
    let files = [("a.drl", &rules[..]), ("a.json", br#"{"N": {}}"#)];
    let run = verete(&files, "run a.drl --facts a.json --no-verify --max-firings 9 --format json");
    assert_eq!(run.status, 3);
    assert_eq!(run.json()["facts"][0]["fields"]["v"], 9);
    for part in ["in \"again\": rules are still firing after 9 firings", "--max-firings", "a.drl:3:14", "N(v: 9)"] {
        assert!(run.stderr.contains(part), "{part} is not in {}", run.stderr);
    }
}
