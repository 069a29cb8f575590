//! Searches at their edges: wide counts, many places, limits, and unbounded nets.

use std::cell::Cell;

use verete::net::{Check, Net, Notation, Stop, Trail, Verdict};

use crate::tina;

/// Independent switches, which have two to that power markings.
fn switches(count: usize) -> Net {
    tina(&(0..count).map(|n| format!("pl a{n} (1) tr on{n} a{n} -> b{n} tr off{n} b{n} -> a{n}\n")).collect::<String>())
}

#[test]
fn counts_outgrow_their_fields_and_markings_their_words() {
    let drains: String =
        (0..70).map(|n| format!("pl full{n} (1) tr gather{n} full{n} turn{n} -> heap*3 turn{}\n", n + 1)).collect();
    let report = Check::new(&tina(&format!("{drains} pl turn0 (1) tr split turn70?1 heap -> pile*1000"))).full().run();
    assert_eq!((report.states, report.edges), (71 + 210, 70 + 210));
    assert_eq!((report.max_tokens_in_place, report.max_tokens_in_marking), (Some(210_000), Some(210_001)));
    assert_eq!(report.trails[0].transitions.len(), 280);
}

#[test]
fn reduction_answers_where_a_full_search_could_not() {
    let net = switches(80);
    let report = Check::new(&net).max_states(1000).run();
    assert_eq!((report.deadlock, report.complete, report.max_tokens_in_place), (Some(false), false, None));
    let check = Check::new(&net).max_states(1000).invariant("a7 + b7 == 1").unwrap().bound("b3 + b79").unwrap();
    let report = check.reachable("b1 && b40 && b70").unwrap().run();
    let verdicts: Vec<Verdict> = report.properties.iter().map(|property| property.verdict).collect();
    assert_eq!(verdicts, [Verdict::Holds(true), Verdict::Bound(2), Verdict::Holds(true)]);
}

#[test]
fn ltl_is_reduced_without_ignoring_a_transition() {
    let steps: String = (0..40).map(|n| format!("pl a{n} (1) tr t{n} a{n} -> b{n}\n")).collect();
    let report = Check::new(&tina(&steps)).max_states(500).ltl("F G b7").unwrap().run();
    assert_eq!(report.properties[0].verdict, Verdict::Holds(true));
    let spinning = tina("pl a (1) pl calm (1) tr on a -> b tr off b -> a tr fail calm -> alarm");
    assert!(Check::new(&spinning).ltl("G !alarm").unwrap().run().is_violated());
}

#[test]
fn a_limit_leaves_open_what_was_not_proved() {
    let net = switches(10);
    assert!(Check::new(&net).full().max_states(1024).run().complete);
    for (check, stop) in
        [(Check::new(&net).max_states(1023), Stop::States), (Check::new(&net).max_memory(9000), Stop::Memory)]
    {
        let report = check.full().invariant("a0 + b0 == 1").unwrap().ltl("G (a0 || b0)").unwrap().run();
        assert_eq!((report.stopped, report.complete, report.is_violated()), (Some(stop), false, false));
        assert_eq!((report.deadlock, report.max_tokens_in_place, report.live), (None, None, None));
        assert!(report.properties.iter().all(|property| property.verdict == Verdict::Undecided(stop)));
    }
    let overflowing = tina("pl a (2) tr t a -> b*4000M");
    assert_eq!(Check::new(&overflowing).full().run().stopped, Some(Stop::Tokens));
}

#[test]
fn a_pump_proves_unboundedness_unless_a_ceiling_stops_it() {
    let net = tina("pl idle (1) tr start idle -> busy tr emit busy -> rest mail tr resume rest -> busy");
    let report = Check::new(&net).max_states(100).run();
    let trail = report.trail(Trail::UNBOUNDED).unwrap();
    assert_eq!((report.bounded, report.deadlock, report.stopped), (Some(false), None, Some(Stop::Unbounded)));
    assert_eq!(trail.firings().collect::<Vec<_>>(), ["start", "emit", "resume"]);
    assert_eq!(Check::new(&net).bound("mail").unwrap().run().properties[0].verdict, Verdict::Unbounded);

    let report = Check::new(&tina("tr emit mail?-40 -> mail")).full().run();
    assert_eq!((report.bounded, report.states), (Some(true), 41));
}

#[test]
fn a_pump_that_reduction_passes_by_is_still_found() {
    let report = Check::new(&tina("pl a (1) tr spin a -> a tr emit -> mail")).run();
    assert_eq!((report.deadlock, report.bounded), (Some(false), Some(false)));
}

#[test]
fn a_final_marking_is_no_deadlock() {
    let net = tina("pl in (1) tr split in -> x y tr join x y -> out tr skip x -> out");
    assert_eq!(net.intended_ends()[0].to_string(), "out");
    let stuck = |end| Check::new(&net).final_marking(end).unwrap().run().trails.pop().map(|trail| trail.transitions);
    assert_eq!(stuck("out").unwrap(), ["split", "skip"]);
    assert_eq!(stuck("out=1, y").unwrap(), ["split", "join"]);
    assert_eq!(stuck("out >= 1"), None);
}

#[test]
fn liveness_has_a_trail_to_where_it_is_lost() {
    let report = Check::new(&tina("pl a (1) tr stay a -> a tr leave a -> b tr spin b -> b")).liveness().run();
    assert_eq!(report.not_live.clone().unwrap(), ["stay", "leave"]);
    assert_eq!(report.trail(Trail::LIVENESS).unwrap().transitions, ["leave"]);
    assert_eq!((report.deadlock, report.is_violated()), (Some(false), true));
}

#[test]
fn a_long_search_tells_how_far_it_is() {
    let heard = Cell::new(0);
    let net = tina("pl a (300) pl b (300) tr s a -> tr t b ->");
    let report = Check::new(&net).full().final_marking("true").unwrap().on_progress(|it| heard.set(it.states)).run();
    assert_eq!(report.states, 301 * 301);
    assert!(heard.get() >= 65_536);
}

#[test]
fn the_widest_transition_compiles() {
    let fork =
        |places: usize| format!("pl a (1) tr fork a -> {}", (1..places).map(|n| format!("p{n} ")).collect::<String>());
    assert_eq!(Check::new(&tina(&fork(999))).run().trails[0].transitions, ["fork"]);
    let refusal = Net::read(Notation::Tina, "test", fork(1000).as_bytes()).unwrap_err();
    assert!(refusal.to_string().ends_with("more than 999 places"));
}
