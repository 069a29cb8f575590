//! Input at and past the reader's limits. Tests run on threads with 2 MiB of stack, which is what is promised.

const TYPES: &str = "declare P n : int ok : boolean p : P end function int f(int n) { return n; }";

fn codes(conditions: &str, action: &str) -> Vec<&'static str> {
    let text = format!("{TYPES} rule r when $p : P($n : n) {conditions} then {action} end");
    crate::load(&[("deep.drl", &text)]).0.iter().map(|diagnostic| diagnostic.code).collect()
}

/// Each way of nesting, to the given depth.
fn nested(depth: usize) -> Vec<Vec<&'static str>> {
    let nest = |open: &str, core: &str, close: &str| format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
    let conditions = [
        nest("not ", "P()", ""),
        nest("(P() or ", "P()", ")"),
        nest("Number() from accumulate(", "P()", ", count())"),
        format!("P({})", nest("(ok == ", "ok", ")")),
        format!("P({} > 1)", nest("(n + ", "n", ")")),
        format!("P({})", nest("ok ? ok : ", "ok", "")),
    ];
    let actions = [
        nest("f(", "$n", ")") + ";",
        nest("Math.abs(", "$n", ")") + ";",
        nest("new P(1, true, ", "null", ")") + ";",
        nest("", "$p", ".getP()") + ";",
        nest("if ($n > 0) f(1); else ", "f(1);", ""),
        nest("switch ($n) { case 1: ", "f(1);", "}"),
    ];
    conditions.iter().map(|text| codes(text, "")).chain(actions.iter().map(|text| codes("", text))).collect()
}

#[test]
fn nesting_up_to_the_limit_loads() {
    assert_eq!(nested(120), vec![[""; 0]; 12]);
}

#[test]
fn nesting_past_the_limit_gets_one_error() {
    assert_eq!(nested(2_000), vec![["too-deep"]; 12]);
    assert_eq!(codes(&format!("P({}ok{})", "(".repeat(200_000), ")".repeat(200_000)), ""), ["too-deep"]);
}

#[test]
fn long_chains_load_and_endless_ones_do_not() {
    let numbers: Vec<_> = (0..3_000).map(|number| number.to_string()).collect();
    assert_eq!(codes(&format!("P(n in ({}))", numbers.join(", ")), ""), [""; 0]);
    assert_eq!(codes(&format!("P(n == {})", numbers.join(" || n == ")), ""), [""; 0]);
    assert_eq!(codes(&format!("P(n + {} > 0)", numbers.join(" + ")), ""), [""; 0]);
    assert_eq!(codes("", &format!("f($n{});", " + 1".repeat(50_000))), ["too-large"]);
}

#[test]
fn sugar_that_would_double_at_each_level_is_refused() {
    for doubling in [" in (true, false))", " == true && != false)"] {
        let found = codes(&format!("P({}ok{})", "(".repeat(60), doubling.repeat(60)), "");
        assert!(!found.is_empty() && found.iter().all(|&code| code == "too-large"), "{found:?}");
    }
}
