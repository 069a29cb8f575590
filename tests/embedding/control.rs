//! Steering, stopping and watching a session.

use std::sync::mpsc;
use std::thread;
use std::time::Instant;

use verete::{Limit, RunError, Session};

use crate::built;
use crate::shop::{Line, Note, line, shop};

fn counting() -> Session {
    let text = "rule count when $l : Line(quantity >= 0) then modify($l) { setQuantity($l.getQuantity() + 1) } end";
    let mut session = built(shop(text).unverified()).session();
    session.insert(&line("tea", 0)).unwrap();
    session
}

#[test]
fn a_deadline_stops_between_firings() {
    let mut session = counting();
    session.set_deadline(Some(Instant::now()));
    assert!(matches!(session.fire_all(), Err(RunError::Limit(Limit::Deadline, _))));
    session.set_deadline(None);
    assert_eq!(session.fire(3).unwrap().fired, 3);
    assert_eq!(session.facts_of::<Line>().unwrap()[0].quantity as u64, session.firings());
}

#[test]
fn another_thread_can_cancel() {
    let (mut session, (started, start)) = (counting(), mpsc::channel());
    let canceller = session.canceller();
    session.listen(move |_| _ = started.send(()));
    thread::spawn(move || start.recv().map(|()| canceller.cancel()));
    assert!(matches!(session.fire_all(), Err(RunError::Limit(Limit::Cancelled, _))));
}

#[test]
fn a_filter_uses_up_the_matches_that_it_refuses() {
    let text = r#"rule a when Line($s : sku) then insert(new Note("a " + $s)); end
                  rule b when Line($s : sku) then insert(new Note("b " + $s)); end"#;
    let mut session = built(shop(text)).session();
    session.insert(&line("tea", 1)).unwrap();
    assert_eq!(session.fire_if(|firing| firing.rule() == "b").unwrap().fired, 1);
    assert_eq!(session.fire_all().unwrap().fired, 0);
    assert_eq!(session.facts_of::<Note>().unwrap(), [Note { text: "b tea".into() }]);
}

#[cfg(feature = "tracing")]
#[test]
fn firings_and_facts_reach_a_subscriber() {
    use tracing::span::{Attributes, Id, Record};
    use tracing::{Event, Metadata, Subscriber};

    struct Lines(mpsc::Sender<String>);

    impl Subscriber for Lines {
        fn event(&self, event: &Event<'_>) {
            let mut text = format!("{} {}", event.metadata().level(), event.metadata().target());
            event.record(&mut |_: &tracing::field::Field, value: &dyn std::fmt::Debug| text += &format!(" {value:?}"));
            self.0.send(text).unwrap();
        }
        fn enabled(&self, _: &Metadata<'_>) -> bool {
            true
        }
        fn new_span(&self, _: &Attributes<'_>) -> Id {
            Id::from_u64(1)
        }
        fn record(&self, _: &Id, _: &Record<'_>) {}
        fn record_follows_from(&self, _: &Id, _: &Id) {}
        fn enter(&self, _: &Id) {}
        fn exit(&self, _: &Id) {}
    }

    let (mut session, (sender, lines)) = (counting(), mpsc::channel());
    session.listen(verete::trace);
    tracing::subscriber::with_default(Lines(sender), || session.fire(1)).unwrap();
    let expected = ["DEBUG verete firing \"count\"", "TRACE verete modified Line(sku: \"tea\", quantity: 1)"];
    assert_eq!(lines.try_iter().collect::<Vec<_>>(), expected);
}
