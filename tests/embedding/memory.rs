//! Memory stays flat however long a session or a service runs. The allocator counts the bytes of this thread alone.

use verete::LiveRules;

use crate::built;
use crate::shop::{Customer, Line, Note, Tier, line, shop};

const JOINS: &str = r#"
    rule known when Line($s : sku) Customer(name == $s) not Note(text == $s) then insertLogical(new Note($s + "!")); end
    rule counted when Customer($n : name) accumulate(Line(sku == $n, $q : quantity); $t : sum($q); $t > 0) then end"#;

const COLLECT: &str = r#"
    rule all when $all : java.util.List(size > 0) from collect(Line()) then insertLogical(new Note("" + $all)); end
    rule own when Customer($n : name) java.util.List(size > 0) from collect(Line(sku == $n)) then end"#;

/// The peak of a short run is reached within it, so a much longer one must have the same.
#[track_caller]
fn assert_flat(short: usize, long: usize, run: impl Fn(usize)) {
    let peak = |rounds| allocation_counter::measure(|| run(rounds)).bytes_max;
    // What is made once for the whole process must not count towards the short run.
    run(1);
    let (few, many) = (peak(short), peak(long));
    println!("at most {few} bytes in {short} rounds, and {many} in {long}");
    assert!(many <= few + few / 20, "{few} bytes in {short} rounds, but {many} in {long}");
}

fn churn(text: &str, long: usize) {
    let rules = built(shop(text));
    assert_flat(5_000, long, |rounds| {
        let mut session = rules.session();
        for round in 0..rounds {
            let key = format!("key {round:08}");
            let customer = session.insert(&Customer { name: key.clone(), tier: Tier::Plain }).unwrap();
            let line = session.insert(&Line { sku: key, quantity: 1 }).unwrap();
            assert_eq!((session.fire_all().unwrap().fired, session.fact_count()), (2, 3));
            session.delete(line).and_then(|()| session.delete(customer)).unwrap();
        }
    });
}

fn reload(long: usize) {
    let version =
        |n| shop(&format!("rule r{n:04} when Line(sku != \"{n:04}\") then insert(new Note(\"{n:04}\")); end"));
    assert_flat(5, long, |reloads| {
        let live = LiveRules::new(built(version(0)));
        for n in 1..=reloads {
            let _open = live.session();
            live.reload(version(n).pure_function("version", move || n as i64)).unwrap();
            assert_eq!(live.current().decide::<Note>(&line("tea", 1)).unwrap()[0].text, format!("{n:04}"));
        }
    });
}

#[test]
fn fresh_strings_and_keys_are_freed() {
    churn(JOINS, 12_000);
}

#[test]
fn collected_lists_are_freed() {
    churn(COLLECT, 12_000);
}

#[test]
fn old_versions_are_freed() {
    reload(25);
}

#[test]
#[ignore = "takes minutes unless it is optimised"]
fn a_million_rounds_and_a_thousand_reloads() {
    churn(JOINS, 1_000_000);
    churn(COLLECT, 1_000_000);
    reload(1_000);
}
