//! What a restored session has, and what cannot be saved.

use std::sync::Arc;

use verete::{Limit, Limits, Record, RuleBase, RunError, SnapshotError};

use crate::{SHOP, customer, facts, fire, load, order, save};

#[test]
fn nothing_repeats_support_survives_and_handles_are_found_again() {
    let rules = load(SHOP);
    let mut session = rules.session();
    let north = session.insert(&customer("north", 5)).unwrap();
    session.insert(&order("north", 600)).unwrap();
    assert_eq!(fire(&mut session), ["a discount for north", "a gift for north"]);
    session.insert(&order("north", 10)).unwrap();

    let mut restored = rules.restore(&save(&mut session)).unwrap();
    assert_eq!(facts(&restored), facts(&session));
    assert_eq!(fire(&mut restored), ["a discount for north"]);
    assert!(matches!(restored.delete(north), Err(RunError::NoSuchFact)));
    let number = session.fact_number(north).unwrap();
    restored.delete(restored.numbered_fact(number).unwrap()).unwrap();
    fire(&mut restored);
    assert!(facts(&restored).iter().all(|fact| fact.starts_with("Order")));
    assert_eq!(restored.numbered_fact(number), None);
}

#[test]
fn a_restored_session_sees_a_setter_but_does_not_fire_for_it() {
    let rules = load(
        "declare A  n : int  end  declare Low end
         rule low salience 2 when A(n == 0) then insertLogical(new Low()); end
         rule quiet salience 1 when $a : A() then $a.setN(1); end
         rule stale when A(n == 0) then end
         rule unheard when A(n == 1) then end",
    );
    let mut session = rules.session();
    session.insert(&Record::new("A")).unwrap();
    session.fire(2).unwrap();
    let mut restored = rules.restore(&save(&mut session)).unwrap();
    assert_eq!((session.fire_all().unwrap().fired, session.fact_count()), (1, 2));
    assert_eq!((restored.fire_all().unwrap().fired, restored.fact_count()), (0, 1));
}

#[test]
fn saving_lets_every_rule_see_the_changes_so_far() {
    let mut session = load("declare A end  rule none when not A() then end").session();
    assert_eq!(session.fire_all().unwrap().fired, 1);
    let passing = session.insert(&Record::new("A")).unwrap();
    session.snapshot().unwrap();
    session.delete(passing).unwrap();
    assert_eq!(session.fire_all().unwrap().fired, 1);
}

#[test]
fn the_elements_of_a_set_that_have_fired_do_not_fire_again() {
    let rules = load(
        "import java.util.*;  declare Item  n : int  end  declare Bag  items : Set  end
         rule fill when then
             Set items = new HashSet();
             for (int n = 0; n < 20; n++) { new Item(-1); items.add(new Item(n)); }
             insert(new Bag(items));
         end
         rule each when Bag($items : items) Item($n : n) from $items then System.out.println($n); end",
    );
    let mut session = rules.session();
    session.fire(11).unwrap();
    let rest = fire(&mut rules.restore(&save(&mut session)).unwrap());
    assert_eq!((rest.len(), rest), (10, fire(&mut session)));
}

#[test]
fn a_long_chain_needs_no_stack_and_restoring_keeps_to_its_limits() {
    let rules = load(
        "declare Link  next : Link  end
         rule chain when then Link link = null; for (int n = 0; n < 50000; n++) { link = new Link(link); } insert(link); end
         rule count agenda-group \"later\" when $link : Link() then
             int n = 0; for (Link link = $link; link != null; link = link.getNext()) { n++; } System.out.println(n);
         end",
    );
    let mut session = rules.session();
    fire(&mut session);
    let snapshot = save(&mut session);
    let mut restored = rules.restore(&snapshot).unwrap();
    restored.focus("later").unwrap();
    assert_eq!(fire(&mut restored), ["50000"]);
    let refusal = rules.restore_within(&snapshot, Limits::default().memory(1 << 16));
    assert!(matches!(refusal, Err(SnapshotError::Run(RunError::Limit(Limit::Memory, _)))), "{refusal:?}");
}

#[test]
fn what_has_no_bytes_is_named() {
    let mut session = load(
        "import java.util.function.Function;  declare Job  step : Function  end
         rule r when then Function<Integer, Integer> step = n -> n + 1; insert(new Job(step)); end",
    )
    .session();
    fire(&mut session);
    let message = "a `Job` fact holds a `Function` in `Job.step`, which cannot be saved";
    assert_eq!(session.snapshot().unwrap_err().to_string(), message);

    struct Log;
    let mut session =
        RuleBase::builder().service::<Log>("Log").source("r.drl", "global Log log;").build().unwrap().session();
    session.set_service("log", Arc::new(Log)).unwrap();
    let message = "the global `log` holds the service `Log`, which cannot be saved";
    assert_eq!(session.snapshot().unwrap_err().to_string(), message);
    session.set_global("log", verete::Data::Null).unwrap();
    assert_eq!(session.snapshot().unwrap().fact_count(), 0);
}
