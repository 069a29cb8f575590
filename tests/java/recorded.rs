//! Each folder of `cases` holds classes, rules, and what Drools 8.37 prints with those classes compiled by `javac` and
//! Lombok.

use verete::RuleBase;

use crate::{built, classes_in, folder, printed, read};

#[track_caller]
fn agrees_with_drools(case: &str) {
    let case = format!("cases/{case}");
    let rules = RuleBase::builder().java(&classes_in(&case)).sources([read(&folder(&case).join("rules.drl"))]);
    let rules = built(rules);
    assert_eq!(rules.warnings(), []);
    assert_eq!(printed(rules.session()), read(&folder(&case).join("expected.txt")).text());
}

#[test]
fn fields_accessors_constructors_and_constants() {
    agrees_with_drools("beans");
}

#[test]
fn overrides_interfaces_and_namesakes() {
    agrees_with_drools("inheritance");
}

#[test]
fn enums_records_and_equality() {
    agrees_with_drools("values");
}

#[test]
fn which_changes_a_pattern_hears() {
    agrees_with_drools("reactivity");
}

#[test]
fn lombok() {
    agrees_with_drools("lombok");
}

#[test]
fn generics_exceptions_and_mvel() {
    agrees_with_drools("idioms");
}
