//! Restoring on rules that have changed.

use verete::{Record, Snapshot, SnapshotError};

use crate::{SHOP, customer, facts, fire, load, order, save};

/// One discount has been given, and one waits.
fn shop() -> Snapshot {
    let mut session = load(SHOP).session();
    session.insert(&customer("north", 5)).unwrap();
    session.insert(&order("north", 600)).unwrap();
    fire(&mut session);
    session.insert(&order("north", 10)).unwrap();
    save(&mut session)
}

#[test]
fn fields_go_by_name_and_new_rules_start_afresh() {
    let text =
        SHOP.replace("customer : String  total : int", "note : String = \"none\"  total : long  customer : String");
    let text = format!("rule new_rule when Order($t : total) then System.out.println($t); end\n{text}");
    let mut session = load(&text).restore(&shop()).unwrap();
    assert_eq!(facts(&session)[1], r#"Order(note: "none", total: 600, customer: "north", discount: 10)"#);
    assert_eq!(fire(&mut session), ["600", "10", "a discount for north"]);
}

#[test]
fn a_rule_that_keeps_its_name_keeps_its_past() {
    let mut session = load(&SHOP.replace("total >= 500", "total >= 5")).restore(&shop()).unwrap();
    assert_eq!(fire(&mut session), ["a discount for north"]);
}

#[test]
fn logical_facts_go_with_the_rule_or_the_match_that_supported_them() {
    for (old, new) in [("years >= 3", "years >= 6"), ("\"loyal customer\"", "\"loyal customer\" enabled false")] {
        let mut session = load(&SHOP.replace(old, new)).restore(&shop()).unwrap();
        assert_eq!((session.fact_count(), fire(&mut session).len()), (3, 0));
    }
}

#[test]
fn a_match_is_not_lost_in_silence_to_a_condition_that_fails() {
    let refusal = load(&SHOP.replace("years >= 3", "10 / (years - 5) > 0")).restore(&shop()).unwrap_err();
    assert!(matches!(&refusal, SnapshotError::Run(error) if error.to_string().contains("by zero")), "{refusal}");
}

#[test]
fn a_new_rule_may_take_the_focus() {
    let rule = r#"rule urgent agenda-group "urgent" auto-focus when Customer() then System.out.println("urgent"); end"#;
    let mut session = load(&format!("{SHOP}{rule}")).restore(&shop()).unwrap();
    assert_eq!(fire(&mut session), ["urgent", "a discount for north"]);
}

#[test]
fn every_misfit_is_named_at_once() {
    let mut session = load(
        "global Integer limit;  declare enum Colour RED, BLUE; end  declare Gone end
         declare A  lost : int  n : int  colour : Colour  end  rule r when A() then end",
    )
    .session();
    session.set_global("limit", 1).unwrap();
    session.insert(&Record::new("Gone")).unwrap();
    session.insert(&Record::new("A").with("colour", "BLUE")).unwrap();
    let changed =
        load("declare enum Colour RED; end  declare A  n : String  colour : Colour  end  rule r when A() A() then end");
    let Err(SnapshotError::Misfit(reasons)) = changed.restore(&save(&mut session)) else { panic!("it must not fit") };
    let expected = [
        "the type `Gone` is no longer declared",
        "the field `A.lost` is no longer declared",
        "the field `A.n` is now of type `String`, and a saved value is `Integer`",
        "the constant `Colour.BLUE` is no longer declared",
        "the global `limit` is no longer declared",
        "the rule \"r\" has saved matches of (A), and now matches (A, A); give it a new name to have it start afresh",
    ];
    assert_eq!(reasons, expected);
}
