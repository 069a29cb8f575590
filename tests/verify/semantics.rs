//! Where a careless verifier would be wrong: overflow, rounding, aliasing, quantifiers, and actions with some logic.

use verete::verify::Options;

const TYPES: &str = "
    global Integer limit;
    declare P  x : int  y : int  n : Long  d : double  e : double  s : String  t : String  m : java.math.BigDecimal
               day : java.time.LocalDate  q : Q  end
    declare Sub extends P  z : int  end
    declare Q  v : int  w : int  end
    declare K  id : int @key  v : int  end
    declare T  x : int  tags : java.util.List  end
    declare R  k : K  v : int  end
    function boolean odd(int n) { return n % 2 != 0; }
";

/// Each rule is `attributes | conditions | action`, and they are named a, b, c and so on.
fn source(rules: &[&str]) -> String {
    let rule = |(name, rule): (char, &&str)| match rule.split(" | ").collect::<Vec<_>>()[..] {
        [when] => format!("rule {name} when {when} then end\n"),
        [when, then] => format!("rule {name} when {when} then {then} end\n"),
        [attributes, when, then] => format!("rule {name} {attributes} when {when} then {then} end\n"),
        _ => panic!("{rule}"),
    };
    TYPES.to_string() + &('a'..).zip(rules).map(rule).collect::<String>()
}

#[track_caller]
fn check(cases: &[(&[&str], &[&str])]) {
    let wrong = cases.iter().filter_map(|(rules, expected)| {
        let report = crate::verify(&source(rules));
        let actual = crate::outline(&report);
        (actual != *expected).then(|| {
            format!(
                "{rules:?}\n  gives {actual:?}, not {expected:?} {:?}\n",
                report.undecided().first().map(|open| &open.reason)
            )
        })
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

const DEAD: &[&str] = &["error unsatisfiable a"];
const OVERLAP: &[&str] = &["note overlap a b"];
const SUBSUMES: &[&str] = &["note subsumption a b"];
const CONFLICT: &[&str] = &["warning conflict a b"];

#[test]
fn arithmetic_is_javas() {
    check(&[
        (&["P(x + 1 < x)"], &[]),
        (&["P(x + 1 < x, x < 1000)"], DEAD),
        (&["P(x > 0, y > 0, x + y < 0)"], &[]),
        (&["P(x * 2 == 7)"], DEAD),
        (&["P(x / 2 == 0, x < -1)"], DEAD),
        (&["P(x % 3 == -1, x >= 0)"], DEAD),
        (&["P(d >= 0, d <= 10, e >= 0, e <= 10, d + e > 20)"], DEAD),
        (&["P(d == 0.1, e == 0.2, d + e > 0.3)"], &[]),
        (&["P(d > 0, d < 0.1, d < e, e < 0.1)", "P(d < 0.3, e > 0)"], &["note subsumption b a"]),
        (&["P(d * 2 > 10)", "P(d < 3)"], &[]),
        (&["P(d != d)"], &[]),
        (&["P(m * 2 > 1B, m < 0.5B)"], DEAD),
        (&["P(n > x, n < y, y == x + 1, x < 100)"], DEAD),
        (&["P(x < d, d < y, x == 1)", "P(y == 2)"], OVERLAP),
        (&["P(s < t, t < s)"], DEAD),
        (&["P(s > \"a\", s < t, t < \"b\")", "P(s != \"am\")"], OVERLAP),
        (&["P(day > \"2026-03-01\", day < \"2026-03-02\")"], DEAD),
        (&["P(x < limit, y == 1)", "P(x > 5)"], OVERLAP),
    ]);
}

#[test]
fn objects_may_be_one() {
    check(&[
        (&["$q : Q(v > 5) P(q == $q, q.v < 3)"], DEAD),
        (&["$q : Q(v > 5) P(q != $q, q.v < 3)"], &[]),
        (&["$k : K(v > 5) R(k == $k, k.v < 3)"], &[]),
        (&["$k : K(id > 5) R(k == $k, k.id < 3)"], DEAD),
        (&["$k : K() R(k == $k, v > 1)", "R(v < 5)"], OVERLAP),
        (&["P(q.v > 1)", "P(q.v < 5)"], OVERLAP),
        (&["P(q == null)", "P(!(q.v > 1))"], &[]),
        (&["P(this instanceof Sub, x > 1)", "Sub(x > 2)"], SUBSUMES),
        (&["P(x > 1) not Sub()", "Sub(x < 5)"], &[]),
        (&["Sub(x > 1) not P(x > 0)"], DEAD),
        (&["P(x > 1) not Sub(x > 0)"], &[]),
    ]);
}

#[test]
fn quantifiers_nest() {
    check(&[
        (&["P(x > 5) forall($p : P() P(this == $p, x < 3))"], DEAD),
        (&["Q() forall($p : P() P(this == $p, x > 1))", "Q() forall($p : P() P(this == $p, x > 5))"], SUBSUMES),
        (&["P(x > 1) not (P($y : y) and not Q(v == $y))", "P(x < 5)"], OVERLAP),
        (&["not P(x > 5)", "not P(x > 1)"], SUBSUMES),
        (&["P($x : x) not Q(v == $x)", "P($x : x) not Q(v >= $x, w > 0) not Q(w <= 0)"], SUBSUMES),
        (&["P(x > 0)", "(P(x > 5) or $q : Q(v > w, v < w))"], SUBSUMES),
    ]);
}

#[test]
fn an_unknown_test_equals_only_itself() {
    check(&[
        (&["P(odd(x), !odd(x))"], DEAD),
        (&["P(s matches \"A.*\")", "P(s matches \"A.*\", x > 1)"], SUBSUMES),
        (&["P(s matches \"A.*\")", "P(s matches \"B.*\")"], &["undecided overlap a b"]),
        (&["P(s.equals(\"A\"))", "P(s == \"B\")"], &[]),
        (
            &[
                "Q() accumulate(P($x : x); $n : sum($x); $n >= 0)",
                "Q(v > 0) accumulate(P($y : x); $m : sum($y); $m == 0)",
            ],
            SUBSUMES,
        ),
    ]);
}

#[test]
fn actions_are_followed() {
    let (one, by_branch) =
        ("$p : P(x > 0) | modify($p) { setY(1) }", "$p : P(x < 9) | if ($p.getX() > 0) $p.setY(1); else $p.setY(2);");
    check(&[
        (&[one, by_branch], OVERLAP),
        (&[one, "$p : P(x < 9) | int y = $p.getX() * 2; $p.setY(y); update($p);"], CONFLICT),
        (&[one, "$p : P(x < 9) | int y = $p.getY(); $p.setY(y + 1);"], OVERLAP),
        (&[one, "$p : P(x == 1, d > 0) | modify($p) { setY($p.getX()) }"], SUBSUMES),
        (&[one, "$p : P(x < 9, y == 0) | modify($p) { setY(2) }"], OVERLAP),
        (&[one, "$p : P(x < 9, y >= 0) @watch(!y) | modify($p) { setY(2) }"], CONFLICT),
        (
            &["$p : P(x > 0) | $p.setS(\"a\" + $p.getY());", "$p : P(x < 9) | $p.setS(\"a0\");"],
            &["note overlap a b", "undecided conflict a b"],
        ),
        (
            &["$p : P(x > 0, y == 0) | modify($p) { setY(1) }", "$p : P(x < 9, y == 0) | delete($p);"],
            &["warning overlap a b"],
        ),
    ]);
}

#[test]
fn triggers_respect_what_stops_them() {
    check(&[
        (&["not Q() | insert(new Q(1, 2));"], &[]),
        (&["not Q() | insert(new Q(1, 2));", "$q : Q() | delete($q);"], &["warning cycle a b"]),
        (&["Q(v == 1) | Q q = new Q(); q.setV(2); insert(q);"], &[]),
        (&["Q(v == 0) | insert(new Q());"], &["warning cycle a"]),
        (&["$p : P(x == 1) | modify($p) { setX($p.getX() + 1) }"], &[]),
        (&["$p : P(x > 1) | update($p);"], &["warning cycle a"]),
        (&["$t : T(x > 1) | $t.getTags().add(1); modify($t) { setX(2) }"], &["warning cycle a"]),
        (&["lock-on-active | $p : P(x > 1) | modify($p) { setX(5) }"], &[]),
        (&["$p : P(x < y) | modify($p) { setX($p.getY()) }"], &[]),
    ]);
}

#[test]
fn inserts_are_traced() {
    let feed = "P($x : x, x > 9, x < 99) | insert(new Q($x + 1, 0));";
    check(&[
        (&[feed, "Q(v <= 10)"], &["note unreachable a b"]),
        (&[feed, "Q(v <= 11)"], &[]),
        (&[feed, "P(y > 0) not Q(v == 0)"], &[]),
        (&[feed, "exists Q(w == 1)"], &["note unreachable a b"]),
    ]);
}

#[test]
fn a_family_may_have_a_guard_or_arithmetic() {
    let set = |test: &str, value: &str| format!("$p : P({test}) | modify($p) {{ setS(\"{value}\") }}");
    check(&[
        (&[&set("s == null, x < 5", "low"), &set("s == null, x > 5", "high")], &["note gap a b"]),
        (&[&set("x in (1, 2)", "low"), &set("x == 9", "high")], &[]),
        (&[&set("x < y", "low"), &set("x > y", "high")], &["note gap a b"]),
        (&[&set("x < y", "low"), &set("x >= y", "high")], &[]),
    ]);
}

#[test]
fn an_overlap_says_whether_both_actions_run() {
    let note = |rules: [&str; 2]| crate::verify(&source(&rules)).findings()[0].notes.concat();
    let add = |test| format!("$p : P({test}) | modify($p) {{ setY($p.getY() + 50) }}");
    assert!(note([&add("x > 5"), &add("d > 5")]).contains("both actions will run"));
    let once = |test| format!("$p : P({test}, y < 50) | modify($p) {{ setY(50) }}");
    assert!(note([&once("x > 5"), &once("d > 5")]).contains("\"a\" fires first and cancels \"b\""));
}

#[test]
fn a_region_is_drl_that_both_rules_subsume() {
    let rules = ["$p : P(x > 1, s in (\"a\", \"b\")) not Q(v > $p.x)", "Q($v : v, w == 1) P(x < 9, y == $v)"];
    let region = crate::verify(&source(&rules)).findings()[0].region.clone().unwrap();
    let found = crate::outline(&crate::verify(&source(&[rules[0], rules[1], &region])));
    assert_eq!(found, ["note subsumption a c", "note subsumption b c", "note overlap a b"], "{region}");
}

#[test]
fn deep_expressions_fit_a_small_stack() {
    let rule = format!("$p : P(x{} > 0) | $p.setY($p.getX(){});", " + y".repeat(60), " + 1".repeat(60));
    let verify = move || crate::verify_with(&source(&[&rule, &rule]), Options::default()).rules().len();
    assert_eq!(std::thread::Builder::new().stack_size(2 << 20).spawn(verify).unwrap().join().unwrap(), 2);
}

#[test]
fn dated_rules_are_compared_only_while_both_are_in_effect() {
    let rule = |dates: &str, when: &str, then: &str| format!("{dates} | $p : P({when}) | {then}");
    let (old, new, late) =
        (r#"date-expires "01-Mar-2026""#, r#"date-effective "01-Mar-2026""#, r#"date-effective "01-Feb-2026""#);
    let sets = |dates, value: &str| rule(dates, "", &format!("$p.setY({value});"));
    let wins = |dates: &str| rule(&format!(r#"{dates} activation-group "g" salience 1"#), "", "");
    let loses = |dates: &str| rule(&format!(r#"{dates} activation-group "g""#), "x > 1", "");
    let flips =
        |dates, from: i32| rule(dates, &format!("x == {from}"), &format!("modify($p) {{ setX({}) }}", 1 - from));
    check(&[
        (&[&sets(old, "1"), &sets(new, "2")], &[]),
        (&[&sets(old, "1"), &sets(late, "2")], CONFLICT),
        (&[&sets(old, "1"), &sets(new, "1")], &[]),
        (&[&rule(old, "x < 0", "$p.setY(1);"), &rule(new, "x >= 0", "$p.setY(2);")], &["undecided gap a b"]),
        (&[&wins(late), &loses(new)], &["warning shadowed a b", "note subsumption a b"]),
        (&[&wins(new), &loses(late)], &[]),
        (&[&flips(old, 0), &flips(late, 1)], &["warning cycle a b"]),
        (&[&flips(old, 0), &flips(new, 1)], &[]),
    ]);
}

#[test]
fn each_named_action_counts_only_for_its_own_matches() {
    let split = "$p : P() if (x > 0) break[high] | then[high] $p.setY(1);";
    check(&[
        (&[split, "$p : P(x > 5) | $p.setY(2);"], CONFLICT),
        (&[split, "$p : P(x < -5) | $p.setY(2);"], SUBSUMES),
        (&["$p : P() do[early] Q(v > 1, v < 1) | then[early]"], &[]),
    ]);
}

#[test]
fn nothing_is_concluded_from_clocks_chance_inline_code_or_code_that_may_be_skipped() {
    let total = "Integer(this < 0) from accumulate(Q($v : v), init(int t = 0;), action(t += $v;), reverse(t -= $v;), result(t))";
    for rules in [
        &["P(Math.random() < 0.2, Math.random() > 0.8)"][..],
        &["P(day > java.time.LocalDate.now())"],
        &[total],
        &[
            "$p : P() | try { $p.setY(1 / $p.getX()); $p.setY(1); } catch (Exception e) { }",
            "$p : P(x == 0) | $p.setY(2);",
        ],
    ] {
        let outline = crate::outline(&crate::verify(&source(rules)));
        assert!(
            outline.iter().all(|line| !line.starts_with("error") && !line.starts_with("warning")),
            "{rules:?}: {outline:?}"
        );
    }
    check(&[(&[r#"$d : java.util.Date(this < "01-Mar-2026", this > "01-Apr-2026")"#], DEAD)]);
}

#[test]
fn no_witness_rests_on_luck_or_on_the_date() {
    for when in ["P(Math.random() >= 0.0)", "P(x > 0, java.time.LocalDate.now().getYear() > 2000)"] {
        assert_eq!(crate::outline(&crate::verify(&source(&[when]))), ["undecided unsatisfiable a"], "{when}");
    }
}

#[test]
fn a_cycle_that_a_changed_collection_may_end_is_undecided() {
    for when in [r#"$t : T(tags not contains "x")"#, r#"$t : T() not String(this == "x") from $t.tags"#] {
        let report = crate::verify(&source(&[&format!(r#"{when} | $t.getTags().add("x"); update($t);"#)]));
        let outline = crate::outline(&report);
        assert!(report.findings().is_empty() && outline.contains(&"undecided cycle a".into()), "{when}: {outline:?}");
    }
}
