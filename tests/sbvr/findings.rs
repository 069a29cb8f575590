//! What the random rules do not reach: arithmetic, names, forms, the closed world, limits and size.

use verete::verify::Options;

use crate::{read, summary, verify};

const VOCABULARY: &str = "
    Term: shop
        Synonym: store
    Term: clerk
    Term: manager
        General concept: clerk
    Term: grade
    Name: Top
        Concept type: grade
    Name: Middle
        Concept type: grade
    Term: floor area
        Concept type: Integer
    Term: rent
        Concept type: Decimal
    Term: fee
        Concept type: Decimal
    Fact type: shop has grade
    Fact type: shop has rent
    Fact type: shop employs clerk
        Synonymous form: clerk works in shop
    Fact type: clerk trains clerk
    Fact type: shop is open
    Fact type: shop is lit
    Fact type: shop is heated
    Fact type: shop is busy
";

pub fn policy(rules: &[&str]) -> String {
    let lines = (1..).zip(rules).map(|(number, rule)| format!("r{number}: It is necessary that {rule}.\n"));
    VOCABULARY.to_owned() + &lines.collect::<String>()
}

#[track_caller]
fn check(rules: &[&str], expected: &[&str]) {
    let report = verify(&policy(rules));
    assert_eq!(summary(&report), expected);
    assert_eq!(report.undecided(), []);
}

#[test]
fn arithmetic_is_exact_and_integers_have_gaps() {
    let priced = "the rent of the shop is equal to (floor area plus 1) times 2.5 plus fee divided by 3";
    let large = "floor area is greater than 38.5 and fee is at least 1";
    check(&[priced, large, "3 times rent is less than 301"], &["conflict r1 r2 r3"]);
    check(&[priced, large, "3 times rent is at most 301"], &[]);
    check(&["fee is greater than -1 and fee is less than 0"], &[]);
    check(&["floor area is greater than -1 and floor area is less than 0"], &["conflict r1"]);
}

#[test]
fn names_differ_and_need_not_cover_everything() {
    check(&["the grade of the shop is Top", "the grade of the store is not Middle"], &["subsumption r1 r2"]);
    check(&["the grade of the shop is not Top and the grade of the shop is not Middle"], &[]);
}

#[test]
fn a_subterm_is_counted_among_its_general_term() {
    check(&["each shop employs at least 3 managers", "each shop employs at most two clerks"], &["conflict r1 r2"]);
    check(&["each shop employs at most 2 managers", "each shop employs at least 3 clerks"], &[]);
}

#[test]
fn a_reversed_form_shares_the_fact_but_not_the_count() {
    check(&["shop is open if shop employs clerk", "shop is open if clerk works in shop"], &["duplicate r1 r2"]);
    check(&["each shop employs at most 1 clerk", "each clerk works in at least 2 shops"], &[]);
    check(&["each clerk works in at most 1 shop", "each clerk works in at least 2 shops"], &["conflict r1 r2"]);
}

#[test]
fn a_relative_clause_narrows_the_premise() {
    check(&["each shop that is open, is lit", "if shop is open then shop is lit"], &["duplicate r1 r2"]);
}

#[test]
fn a_chain_is_confirmed_with_its_numbers() {
    let (first, last) = ("if shop is busy then shop employs at least 3 clerks", "if shop is busy then shop is lit");
    check(&[first, "if shop employs at least 2 clerks then shop is lit", last], &["chain-redundant r1 r2 r3"]);
    check(&[first, "if shop employs at least 4 clerks then shop is lit", last], &[]);
}

#[test]
fn contradictory_ancestors_give_a_note_unless_there_is_another_way() {
    let (lit, heated) = ("if fee is at least 5 then shop is lit", "if fee is less than 5 then shop is heated");
    let both = "if shop is lit and shop is heated then shop is open";
    check(&[lit, heated, both], &["unreachable r1 r2 r3"]);
    check(&[lit, heated, both, "if shop is busy then shop is lit"], &[]);
    check(&[lit, heated, both, "shop is lit or shop is busy"], &[]);
    let sibling = "if shop is busy then shop is lit and shop is not heated";
    check(&[sibling, both], &["unreachable r1 r2"]);
    let plain = "if shop is busy then shop is lit";
    check(&[plain, "if shop is lit and shop is not busy then shop is open"], &["unreachable r1 r2"]);
    check(&[plain, "if shop is lit and fee is less than 5 then shop is open"], &[]);
}

#[test]
fn what_cannot_be_decided_is_listed() {
    let report =
        verify(&policy(&["rent is equal to fee times floor area", "each manager trains a clerk", "shop is open"]));
    let undecided: Vec<_> =
        report.undecided().iter().map(|question| (&*question.rules[0].name, &*question.reason)).collect();
    assert!(matches!(undecided[..], [("r1", a), ("r2", b)] if a.contains("multiplies") && b.contains("two things")));

    let starved = read(&policy(&["shop is open", "shop is not open"])).verify(&Options::default().budget(0));
    assert_eq!((starved.findings().len(), starved.undecided().len()), (0, 2));
}

#[test]
fn a_witness_is_a_small_complete_case() {
    let report = verify(&policy(&[
        "if rent is greater than 99.5 and the grade of the shop is not Top then shop employs a manager",
        "if rent is less than 100 then shop employs no clerk",
    ]));
    let witness = serde_json::to_string(&report.findings()[0].witness).unwrap();
    insta::assert_snapshot!(witness);
}

/// Rules in one cluster, with a conflict of its own under the shared premise for every tenth.
fn crowded(size: usize) -> String {
    let group = |n: usize| {
        let opposite = format!("Rule: It is necessary that if shop is open and shop is s{n} then shop is not t{n}\n");
        format!("Fact type: shop is s{n}\nFact type: shop is t{n}\n")
            + &opposite.replace("not t", "t")
            + if n.is_multiple_of(10) { &opposite } else { "" }
    };
    VOCABULARY.to_owned() + &(0..size).map(group).collect::<String>()
}

#[test]
fn questions_do_not_grow_with_the_cluster() {
    let report = read(&crowded(300)).verify(&Options::default().emit_smt(true));
    assert_eq!((report.findings().len(), report.undecided().len()), (30, 0));
    let is_large = |query: &&verete::verify::SmtQuery| query.text.matches(":named").count() > 4;
    assert_eq!(
        report.smt_queries().iter().filter(is_large).map(|query| &query.name[6..]).collect::<Vec<_>>(),
        ["cluster-1.smt2"]
    );
}

#[test]
fn many_conflicts_under_one_premise_leave_nothing_undecided() {
    let rule = |modality, n| format!("Rule: It is {modality} that shop is s{n} if shop is open\n");
    let pair = |n| format!("Fact type: shop is s{n}\n") + &rule("necessary", n) + &rule("impossible", n);
    let report = verify(&(policy(&["if shop is open then shop is lit"]) + &(0..12).map(pair).collect::<String>()));
    assert_eq!((report.findings().len(), report.undecided().len()), (12, 0));
}
