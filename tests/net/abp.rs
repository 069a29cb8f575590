//! The story that the example tells.

use verete::Source;
use verete::net::{Check, Rules, RunError, Trail, Verdict};

use crate::protocol::{Channel, protocol};

const NO_DUPLICATE: &str = "C1 <= W1 && C2 <= W2";

#[test]
fn each_channel_has_its_known_figures() {
    for (channel, figures, safe) in [
        (Channel::Lossless, (18, 24, Some(0), Some(true)), true),
        (Channel::Lossy, (26, 36, Some(4), Some(false)), true),
        (Channel::Retransmitting, (56, 130, Some(0), Some(true)), true),
        (Channel::Reordering, (488, 1804, Some(0), Some(true)), false),
    ] {
        let net = protocol(channel).unwrap();
        let report = Check::new(&net).full().invariant(NO_DUPLICATE).unwrap().run();
        assert_eq!((report.states, report.edges, report.dead_markings, report.live), figures);
        assert_eq!((report.properties[0].verdict, report.is_violated()), (Verdict::Holds(safe), !safe));
    }
}

#[test]
fn the_first_loss_is_a_deadlock() {
    let net = protocol(Channel::Lossy).unwrap();
    let replay = Rules::new(&net).replay(Check::new(&net).run().trail(Trail::DEADLOCK).unwrap());
    let expected = "      start   A1, B1
   1  Tr11    B1, M1, W1  send message 0
   2  LoseM1  B1, W1      lose message 0
      nothing is enabled
";
    assert_eq!(replay.to_string(), expected);
}

#[test]
fn a_watching_rule_sees_the_duplicate_at_step_12() {
    let net = protocol(Channel::Reordering).unwrap();
    let trail = Check::new(&net).invariant(NO_DUPLICATE).unwrap().run().trails.remove(0);
    let watchers = [Source::new("watch.drl", include_str!("../../examples/abp/watch.drl"))];
    let replay = Rules::watched(&net, &watchers).unwrap().replay(&trail);
    assert_eq!((trail.transitions.len(), replay.steps.len()), (12, 12));
    assert!(matches!(replay.error, Some(RunError::Raised { rule, .. }) if rule == "duplicate of message 0"));
}

#[test]
fn retransmission_delivers_only_if_the_channel_lets_it() {
    let net = protocol(Channel::Retransmitting).unwrap();
    let report = Check::new(&net).ltl("G (W1 -> F E1)").unwrap().ltl("G (E1 -> (E1 W A2))").unwrap().run();
    assert_eq!([report.properties[0].verdict, report.properties[1].verdict], [false, true].map(Verdict::Holds));
    assert!(report.trails[0].cycle.iter().flatten().any(|id| id.starts_with("Lose")));
}
