//! Rules that would run for ever. The limits are lowered, so that they are reached at once.

use verete::{Limit, Limits, RuleBase, RunError};

use crate::{command, folder_of, rule};

const INSERTING: &str = "rule start when then insert(new P(0, true, null)); end";

fn limit_reached(text: &str) -> Option<Limit> {
    let text = format!("import java.util.*; import java.math.*; {text}");
    let mut session = RuleBase::builder().source("rules.drl", text).build().unwrap().session();
    session.set_limits(Limits::default().firings(1_000).fuel(2_000_000).memory(1 << 20));
    if let Err(RunError::Limit(limit, _)) = session.fire_all() { Some(limit) } else { None }
}

#[test]
fn each_runaway_meets_its_limit() {
    for (action, limit) in [
        ("while (true) {}", Limit::Fuel),
        ("try { while (true) {} } catch (Throwable ignored) {}", Limit::Fuel),
        (r#"String s = "x"; while (true) s = s + s;"#, Limit::Memory),
        (r#"StringBuilder b = new StringBuilder("x"); while (true) b.append(b);"#, Limit::Memory),
        (r#""ab".repeat(1000000000);"#, Limit::Memory),
        (r#""a".repeat(5000).replaceAll("a", "b".repeat(5000));"#, Limit::Memory),
        (r#"String.format("%2000000000d", 1);"#, Limit::Memory),
        ("List l = new ArrayList(); while (true) l.add(1);", Limit::Memory),
        ("long[][] grid = new long[10000][10000];", Limit::Memory),
        ("while (true) insert(new P());", Limit::Memory),
        ("BigDecimal.TEN.pow(999999999);", Limit::Memory),
    ] {
        assert_eq!(limit_reached(&rule("", action)), Some(limit), "{action}");
    }
    let recursion = "function int g(int n) { return g(n + 1) + 1; }";
    assert_eq!(limit_reached(&format!("{recursion} {}", rule("", "g(0);"))), Some(Limit::Depth));
    let endless = rule("P($n : n)", "insert(new P($n + 1, true, null));");
    assert_eq!(limit_reached(&format!("{endless} {INSERTING}")), Some(Limit::Firings));
}

#[test]
fn a_call_burns_fuel_by_the_size_of_its_values() {
    let text = |size| format!(r#"String s = "a".repeat({size});"#);
    let list = |size| format!("List l = new ArrayList(Collections.nCopies({size}, 1));");
    let number = |size| format!("BigDecimal d = BigDecimal.TEN.pow({size});");
    let calls: [(&dyn Fn(u32) -> String, _); 6] = [
        (&text, "s.toUpperCase()"),
        (&text, r#"s.matches("a*b")"#),
        (&text, "System.out.println(s)"),
        (&list, "l.hashCode()"),
        (&list, "l.toString()"),
        (&number, "d.toString()"),
    ];
    for (value, call) in calls {
        let looped = |size| rule("", &format!("{} for (int i = 0; i < 2000; i++) {call};", value(size)));
        assert_eq!([5, 5000].map(|size| limit_reached(&looped(size))), [None, Some(Limit::Fuel)], "{call}");
    }
}

#[test]
fn a_cross_product_stops_whether_it_matches_or_not() {
    let facts = "rule start salience 1 when then for (int n = 0; n < 2000; n++) insert(new P(n, true, null)); end";
    for (last, limit) in [("P()", Limit::Memory), ("P(n * $a + $b * $c == -1)", Limit::Fuel)] {
        let product = rule(&format!("P($a : n) P($b : n) P($c : n) {last}"), "");
        assert_eq!(limit_reached(&format!("{product} {facts}")), Some(limit), "{last}");
    }
}

#[test]
fn a_run_that_was_stopped_lists_only_its_first_facts() {
    let folder =
        folder_of(&[("r.drl", &rule("", r#"for (int n = 0; n < 100005; n++) insert(new P()); f(1 / f(0));"#))]);
    let output = command(&folder, "run r.drl --format csv").output().unwrap();
    assert_eq!((output.status.code(), output.stdout.iter().filter(|&&byte| byte == b'\n').count()), (Some(3), 100_001));
    assert!(String::from_utf8_lossy(&output.stderr).contains("100,000 of 100,005 facts"));
}
