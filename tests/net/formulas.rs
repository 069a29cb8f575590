//! Typed formulas and the contest's XML.

use verete::net::{Check, Net, Verdict};

use crate::tina;

/// One run: `G`, then `x-1`, then two tokens in `end` for ever.
fn line() -> Net {
    tina("pl G (1) pl end : finish tr go G -> {x-1} tr stop {x-1} -> end*2")
}

#[test]
fn typed_formulas_mean_what_they_say() {
    for (formula, truth) in [
        ("G", true),
        ("G G", false),
        ("G >= 1 and X \"x-1\" = 1", true),
        ("FG finish == 2", true),
        ("[] <> deadlock", true),
        ("G (2*G + \"x-1\"*2 + end == 2)", true),
        ("XX X fireable(go, stop)", false),
        ("not end U end", true),
        ("false -> false -> false", true),
        ("true || true && false", true),
        ("G (-end > -2) <-> G", false),
    ] {
        let report = Check::new(&line()).ltl(formula).unwrap().run();
        assert_eq!(report.properties[0].verdict, Verdict::Holds(truth), "{formula}");
    }
}

#[test]
fn a_bad_formula_is_refused_with_its_position() {
    for (formula, message) in [
        ("ennd > 0".to_owned(), "ltl:1:1: error: the net has no place `ennd` (did you mean `end`?)"),
        ("end <".to_owned(), "ltl:1:6: error: expected a place or a number, found the end"),
        ("end + 1".to_owned(), "expected a comparison"),
        ("end end".to_owned(), "ltl:1:5: error: expected an operator or the end, found `end`"),
        ("end > 99999999999999999999".to_owned(), "too large"),
        ("(".repeat(100_000), "nests more than 100 deep"),
        ("F end && ".repeat(200) + "end", "more than 127 temporal operators"),
        ("end <-> ".repeat(60) + "end", "nest too deeply"),
    ] {
        let error = Check::new(&line()).ltl(&formula).err().unwrap().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert!(Check::new(&line()).invariant("F end").is_err());
}

#[test]
fn the_deepest_formula_fits_a_small_stack() {
    let formula = "G (end || ".repeat(49) + "G" + &")".repeat(49);
    assert!(Check::new(&line()).ltl(&formula).unwrap().run().is_violated());
    let nested = format!("{}<deadlock/>{}", "<globally>".repeat(100), "</globally>".repeat(100));
    assert!(contest(&line(), &[format!("<all-paths>{nested}</all-paths>")]).unwrap().is_violated());
}

fn contest(net: &Net, formulas: &[String]) -> Result<verete::net::Report, String> {
    let property = |(id, formula)| format!("<property><id>{id}</id><formula>{formula}</formula></property>");
    let xml = format!("<property-set>{}</property-set>", formulas.iter().enumerate().map(property).collect::<String>());
    Check::new(net).contest_properties("f.xml", xml.as_bytes()).map(|check| check.run()).map_err(|it| it.to_string())
}

#[test]
fn contest_formulas_are_reachability_unless_they_stand_among_ltl() {
    let empty = "<integer-le><tokens-count><place>end</place></tokens-count><integer-constant>0</integer-constant></integer-le>";
    let stop = "<is-fireable><transition>stop</transition></is-fireable>";
    let mut formulas = vec![
        format!("<all-paths><globally>{empty}</globally></all-paths>"),
        format!("<exists-path><finally><conjunction>{empty}{stop}</conjunction></finally></exists-path>"),
        "<place-bound><place>G</place><place>end</place></place-bound>".to_owned(),
    ];
    let verdicts = [Verdict::Holds(false), Verdict::Holds(true), Verdict::Bound(2), Verdict::Holds(true)];
    for cycle in [None, Some(Vec::new())] {
        let report = contest(&line(), &formulas).unwrap();
        assert_eq!(report.properties.iter().map(|it| it.verdict).collect::<Vec<_>>(), verdicts[..formulas.len()]);
        assert_eq!(report.trail("0").unwrap().cycle, cycle);
        formulas.push(format!("<all-paths><until><before>{empty}</before><reach>{stop}</reach></until></all-paths>"));
    }
}

#[test]
fn ctl_is_refused_by_name() {
    let ctl = "<all-paths><globally><exists-path><finally><deadlock/></finally></exists-path></globally></all-paths>";
    assert!(contest(&line(), &[ctl.to_owned()]).unwrap_err().contains("CTL is not supported"));
}
