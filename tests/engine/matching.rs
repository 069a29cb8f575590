//! What a user could notice of how rules are matched: the cost, in steps, and what one session leaves to the next.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use verete::{Limits, Record, RuleBase, Session};

fn rules(text: &str) -> RuleBase {
    let types = "declare A  n : int  end  declare B  n : int  end  declare C  n : int  end\n";
    RuleBase::builder().source("test.drl", format!("{types}{text}")).unverified().build().expect("good rules")
}

fn insert(session: &mut Session, ty: &str, n: i32) -> verete::FactHandle {
    session.insert(&Record::new(ty).with("n", n)).expect("a declared type")
}

fn fire(session: &mut Session) -> u64 {
    session.fire_all().expect("no failure").fired
}

/// Four times the input must cost about four times the steps, and not sixteen.
#[track_caller]
fn assert_linear(text: &str, play: impl Fn(&mut Session, i32) -> u64) {
    let rules = rules(text);
    let [small, large] = [1500, 6000].map(|size| {
        let mut session = rules.session();
        session.set_profiling(true);
        assert_eq!(play(&mut session, size), size as u64);
        session.profile().rules.iter().map(|(_, cost)| cost.steps).sum::<u64>()
    });
    assert!(large < 6 * small, "{small} steps, and then {large}");
}

#[test]
fn a_dear_prefix_is_not_found_again_for_each_fact() {
    assert_linear("rule least when A($n : n) not A(n < $n) B() then end", |session, size| {
        (0..size).for_each(|n| _ = insert(session, "A", n));
        (0..size).map(|n| (insert(session, "B", n), fire(session)).1).sum()
    });
}

#[test]
fn a_witness_among_many_is_found_at_once() {
    assert_linear("rule company when A($n : n) exists A(n != $n) then end", |session, size| {
        (0..size - 1).for_each(|n| _ = insert(session, "A", n));
        fire(session) + (insert(session, "A", -1), fire(session)).1
    });
}

#[test]
fn taking_the_least_again_and_again_is_linear() {
    assert_linear("rule least when $a : A($n : n) not A(n < $n) then delete($a); end", |session, size| {
        (0..size).for_each(|n| _ = insert(session, "A", n));
        fire(session)
    });
}

#[test]
fn draining_a_group_from_its_extreme_is_linear() {
    assert_linear("rule top when C() accumulate(A($n : n); $m : max($n)) then end", |session, size| {
        insert(session, "C", 0);
        let facts: Vec<_> = (0..size).map(|n| insert(session, "A", n)).collect();
        facts.into_iter().rev().map(|fact| (fire(session), session.delete(fact).expect("there")).0).sum()
    });
}

#[test]
fn a_partial_match_outlives_a_write_that_nobody_is_told_of() {
    let mut session = rules(
        "rule joined when A($n : n) B(n == $n) C() then end
         rule quiet salience -1 when $a : A() then $a.setN(7); end",
    )
    .session();
    for ty in ["A", "B", "C"] {
        insert(&mut session, ty, 1);
    }
    assert_eq!(fire(&mut session), 2);
    insert(&mut session, "C", 2);
    assert_eq!(fire(&mut session), 1);
}

#[test]
fn a_session_inherits_nothing_from_an_earlier_one() {
    let rules = rules(
        r#"global Integer bonus;
           rule pair when A($n : n) B(n == $n) not C(n == $n) then end
           rule waits agenda-group "later" when A() then end
           rule supports when A($n : n) B() then insertLogical(new C($n + 100)); end"#,
    );
    let events = Arc::new(AtomicU32::new(0));
    let mut first = rules.session();
    let counted = Arc::clone(&events);
    first.listen(move |_| _ = counted.fetch_add(1, Ordering::Relaxed));
    first.set_global("bonus", 5).expect("declared");
    let stale = insert(&mut first, "A", 1);
    insert(&mut first, "B", 1);
    assert_eq!(fire(&mut first), 2);
    insert(&mut first, "C", 2);
    first.focus("later").expect("a group");
    first.set_limits(Limits::default().firings(1));
    drop(first);

    let (heard, mut second) = (events.load(Ordering::Relaxed), rules.session());
    assert_eq!((second.fact_count(), fire(&mut second)), (0, 0));
    assert_eq!(second.global("bonus").expect("declared"), verete::Data::Null);
    insert(&mut second, "A", 2);
    insert(&mut second, "B", 2);
    assert!(second.fact(stale).is_err());
    assert_eq!((fire(&mut second), second.fact_count()), (2, 3));
    assert_eq!(events.load(Ordering::Relaxed), heard);
}
