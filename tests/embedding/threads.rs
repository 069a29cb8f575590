//! One rule base, and its successors, under many threads.

use std::sync::Barrier;
use std::thread;

use verete::{LiveRules, RuleBase, Severity};

use crate::shop::{Line, Note, line, shop};
use crate::{assert_says, built};

#[test]
fn eight_threads_give_the_serial_answers() {
    let text = r#"
        rule restock when $l : Line(quantity < 3) then modify($l) { setQuantity(twice($l.getQuantity()) + 1) } end
        rule largest when Line($s : sku, $q : quantity) not Line(quantity > $q) then insertLogical(new Note($s + "!")); end
        rule sum salience -1 when accumulate(Line($q : quantity); $n : sum($q)) then insert(new Note("sum " + $n)); end"#;
    let rules = built(shop(text).function("twice", |n: i32| 2 * n));
    let answers = |rules: &RuleBase| -> Vec<Vec<Note>> {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut lines = |request| -> Vec<Line> {
            (0..rng.u8(1..8)).map(|n| line(&format!("{request}.{n}"), rng.i32(0..9))).collect()
        };
        (0..200).map(|request| rules.decide(&lines(request)).unwrap()).collect()
    };
    let (serial, start) = (answers(&rules), Barrier::new(8));
    assert!(serial.iter().all(|notes| notes.len() >= 2));
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                start.wait();
                assert_eq!(answers(&rules), serial);
            });
        }
    });
}

fn version(number: u32) -> verete::Builder {
    let rule = |name| format!("rule {name} when Line() then insert(new Note(\"{number}\")); end ");
    shop(&(rule("first") + &rule("second"))).unverified()
}

#[test]
fn under_reloads_each_session_sees_one_version_and_none_goes_back() {
    const LAST: u32 = 30;
    let live = LiveRules::new(built(version(0)));
    let serve = || {
        let mut latest = 0;
        while latest < LAST {
            let mut session = live.session();
            session.insert(&line("tea", 1)).unwrap();
            session.fire(1).unwrap();
            thread::yield_now();
            session.fire_all().unwrap();
            let [first, second] = &session.facts_of::<Note>().unwrap()[..] else { panic!("both rules fire") };
            assert_eq!(first, second);
            assert!(std::mem::replace(&mut latest, first.text.parse().unwrap()) <= latest);
        }
    };
    thread::scope(|scope| {
        (0..3).for_each(|_| _ = scope.spawn(serve));
        (1..=LAST).for_each(|number| _ = live.replace(built(version(number))));
    });
}

#[test]
fn a_refused_version_changes_nothing_and_an_open_session_keeps_its_own() {
    let live = LiveRules::new(built(version(1)));
    let mut open = live.session();
    let impossible = shop("rule never when Line(quantity > 5, quantity < 2) then end").deny(Severity::Error);
    assert_says(live.reload(impossible).unwrap_err(), "never");
    let answer = || live.current().decide::<Note>(&line("tea", 1)).unwrap().remove(0).text;
    assert_eq!(answer(), "1");

    live.reload(version(2)).unwrap();
    assert_eq!(answer(), "2");
    let moved = thread::spawn(move || {
        open.insert(&line("tea", 1)).and_then(|_| open.fire_all()).and_then(|_| open.facts_of::<Note>())
    });
    assert_eq!(moved.join().unwrap().unwrap()[0].text, "1");
}
