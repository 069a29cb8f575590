//! What the verifier makes of rules over Java classes.

use verete::report::portability_text;
use verete::verify::Kind;

use crate::{assert_says, rules};

const LOANS: &str = "
    import com.acme.Node;
    enum Tier { BASIC, GOLD }
    interface Rated { int getScore(); }
    class Person implements Rated {
        static final int ADULT = 6 * 3;
        private int age, score; private Tier tier; private Node extra;
        public int getAge() { return age; }
        public int getScore() { return score; }
        public Tier getTier() { return tier; }
        public Node getExtra() { return extra; }
        public boolean isAdult() { return age >= ADULT; }
        public boolean isOlder(int years) { return isAdult() && age > years; }
        public boolean isListed() { return Register.has(this); }
    }
    class Firm implements Rated { private int score; public int getScore() { return score; } }
    class Branch extends com.acme.Office {}";

fn can_never_fire(pattern: &str) -> bool {
    let analysis =
        rules(LOANS, &format!("rule r when {pattern} then end")).check().unwrap_or_else(|error| panic!("{error}"));
    analysis.report().findings().iter().any(|finding| finding.kind == Kind::Unsatisfiable)
}

#[test]
fn it_sees_types_constants_and_one_line_methods() {
    for (impossible, possible) in [
        ("Person(age > 1, age < 2)", "Person(age > 1, age < 3)"),
        ("Person(age == 17, age >= Person.ADULT)", "Person(age == 18, age >= Person.ADULT)"),
        ("Rated(score > 5, score < 5)", "Rated(score > 5)"),
        (
            "Person(tier != null, tier != Tier.BASIC, tier != Tier.GOLD)",
            "Person(tier != Tier.BASIC, tier != Tier.GOLD)",
        ),
        ("Person(adult, age < 18)", "Person(adult, age < 19)"),
        ("Person(isOlder(10), age == 15)", "Person(isOlder(10), age == 20)"),
    ] {
        assert!(can_never_fire(impossible), "{impossible}");
        assert!(!can_never_fire(possible), "{possible}");
    }
}

#[test]
fn code_that_cannot_run_is_an_unknown_and_a_name_to_bind() {
    assert!(can_never_fire("Person(listed, !listed)"));
    assert!(!can_never_fire("Person(listed, age > 3)"));
    let analysis = rules(LOANS, "rule r when Person(listed, adult) then end").check().unwrap();
    let report = portability_text(analysis.report());
    assert_says(&report, "Person.isListed()");
    assert!(!report.contains("isAdult"), "{report}");
}

#[test]
fn a_class_that_is_missing_may_have_any_member() {
    assert!(can_never_fire("Person(extra.asText() == \"a\", extra.asText() == \"b\")"));
    assert!(!can_never_fire("Person(extra.size > 1) Branch(town == \"Oslo\", opens())"));
}

#[test]
fn a_class_that_is_there_has_only_its_own() {
    assert_says(rules(LOANS, "rule r when Person(agee > 1) then end").check().unwrap_err(), "no field `agee`");
    for (pattern, message) in [
        ("Person(agee > 1)", "no field `agee`"),
        ("$p : Person($p.isAdlt())", "no method `isAdlt`"),
        ("Person(isAdlt())", "no function `isAdlt`"),
    ] {
        let among_unknowns = format!("import a.Loan; rule r when Loan() {pattern} then end");
        assert_says(
            &rules(LOANS, &among_unknowns).check().unwrap().warnings().first().expect(pattern).message,
            message,
        );
    }
}
