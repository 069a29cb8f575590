//! Why a fact is there, what played no part, and what each rule cost.

use verete::explain::Action;
use verete::{Record, RunError};

use crate::{SHOP, customer, fire, load, order};

#[test]
fn a_fact_is_traced_to_the_application_and_to_nothing_else() {
    let mut session = load(SHOP).session();
    session.set_provenance(true);
    session.insert(&customer("north", 5)).unwrap();
    session.insert(&customer("south", 9)).unwrap();
    let order = session.insert(&order("north", 100)).unwrap();
    fire(&mut session);
    session.modify(order, [("total", 120.into())]).unwrap();

    let explanation = session.explain(order).unwrap();
    let steps = explanation.steps.iter();
    let steps: Vec<_> =
        steps.map(|step| (step.by.as_ref().map(|by| &*by.rule), step.fact.type_name(), step.direct)).collect();
    let expected = [
        (None, "Customer", false),
        (None, "Order", true),
        (Some("loyal customer"), "Loyal", false),
        (Some("discount"), "Order", true),
        (None, "Order", true),
    ];
    assert_eq!(steps, expected);
    assert_eq!(explanation.steps[3].action, Action::Modified(vec!["discount".into()]));
    assert_eq!(explanation.steps[3].by.as_ref().unwrap().facts[1].get("discount"), Some(&0.into()));
    assert!(explanation.complete && explanation.support.is_empty());

    session.delete(order).unwrap();
    assert!(matches!(session.explain(order), Err(RunError::NoSuchFact)));
}

#[test]
fn support_is_known_without_recording() {
    let mut session = load(SHOP).session();
    session.insert(&customer("north", 5)).unwrap();
    session.insert(&customer("north", 7)).unwrap();
    fire(&mut session);
    let explanation = session.explain(session.facts().last().unwrap().0).unwrap();
    assert!(!explanation.complete && explanation.steps.is_empty());
    let years: Vec<_> =
        explanation.support.iter().map(|support| support.facts[0].get("years").unwrap().to_string()).collect();
    assert!(years == ["5", "7"] || years == ["7", "5"], "{years:?}");
    assert!(session.coverage().is_err());
}

#[test]
fn a_long_story_is_cut_short_and_says_so() {
    let rules =
        load("declare C  n : int  end  rule up when $c : C(n < 100010) then modify($c) { setN($c.getN() + 1) } end");
    let mut session = rules.session();
    session.set_provenance(true);
    let counter = session.insert(&Record::new("C")).unwrap();
    session.fire(3).unwrap();
    assert!(session.explain(counter).unwrap().complete);
    session.fire_all().unwrap();
    let explanation = session.explain(counter).unwrap();
    assert_eq!((explanation.complete, explanation.steps.len()), (false, 100_000));
    assert!(explanation.to_string().lines().count() < 100);
}

#[test]
fn a_fact_that_holds_itself_is_shown_short() {
    let mut session =
        load("declare C  me : C  end  rule r when $c : C(me == null) then modify($c) { setMe($c) } end").session();
    session.set_provenance(true);
    let fact = session.insert(&Record::new("C")).unwrap();
    fire(&mut session);
    assert_eq!(session.explain(fact).unwrap().fact.to_string(), r#"C(me: C(me: C(me: "...")))"#);
}

#[test]
fn coverage_lists_what_played_no_part() {
    let rules = load(
        "declare A  n : int  end  declare B  n : int  end
         rule some when A(n > 0) exists B(n == 1) then end
         rule none when A(n > 9) exists B(n == 2) then end",
    );
    let mut session = rules.session();
    session.set_provenance(true);
    for (ty, n) in [("A", 0), ("A", 1), ("B", 1), ("B", 2)] {
        session.insert(&Record::new(ty).with("n", n)).unwrap();
    }
    fire(&mut session);
    let coverage = session.coverage().unwrap();
    assert_eq!(coverage.idle_rules, ["none"]);
    assert_eq!(coverage.unmatched_facts, [Record::new("A").with("n", 0), Record::new("B").with("n", 2)]);
    session.reset();
    assert_eq!(session.coverage().unwrap().idle_rules, ["some", "none"]);
}

#[test]
fn a_profile_counts_matches_and_firings() {
    let mut session = load(SHOP).session();
    session.set_profiling(true);
    session.insert(&customer("north", 5)).unwrap();
    session.insert(&customer("south", 5)).unwrap();
    session.fire(1).unwrap();
    let (_, cost) = session.profile().rules.into_iter().find(|(rule, _)| rule == "loyal customer").unwrap();
    assert_eq!((cost.matches, cost.firings), (2, 1));
}
