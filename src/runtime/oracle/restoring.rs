//! A session that is saved and restored at random points must do what one does that only catches up at those points.

use std::sync::Arc;

use super::agreement::{Real, Subject, play, tunings};
use super::generator::Generator;
use crate::diag::{Source, Sources};
use crate::eval::Machine;
use crate::model;
use crate::network::Network;
use crate::runtime::Engine;
use crate::runtime::snapshot::format::Snapshot;
use crate::value::{FieldId, Value};

/// How much there was to save. A test that saved nothing would show nothing.
#[derive(Default)]
struct Tally {
    waiting: usize,
    supporting: usize,
    lingering: usize,
    focused: usize,
}

struct Interrupted<'a> {
    real: Real,
    points: fastrand::Rng,
    /// The networks to restore on, which are tuned differently. Without any, the session only catches up.
    networks: &'a [Arc<Network>],
    restorations: usize,
    tally: &'a mut Tally,
}

impl Interrupted<'_> {
    fn perhaps_interrupt(&mut self) {
        let old = &mut self.real.engine;
        if self.points.u8(..5) != 0 {
            return;
        } else if self.networks.is_empty() {
            return old.state.catch_up(&old.network).expect("generated conditions do not fail");
        }
        let snapshot = old.snapshot().expect("generated facts can be saved");
        for branch in snapshot.rules.iter().flat_map(|rule| &rule.branches) {
            self.tally.waiting += branch.matches.iter().filter(|saved| saved.waiting).count();
            self.tally.supporting += branch.matches.iter().filter(|saved| !saved.supports.is_empty()).count();
            self.tally.lingering += branch.lingering.len();
        }
        self.tally.focused += snapshot.focus.len();
        self.restorations += 1;

        let bytes = snapshot.to_bytes();
        let mut new = Engine::new(&self.networks[self.restorations % self.networks.len()]);
        new.restore(&Snapshot::from_bytes(&bytes).expect("just written")).expect("the rules are the same");
        assert!(new.snapshot().expect("just restored").to_bytes() == bytes, "restoring has changed the snapshot");
        for key in &mut self.real.inserted {
            *key = old.record(*key).and_then(|_| new.numbered_fact(old.fact_number(*key))).unwrap_or_default();
        }
        (new.state.listener, new.state.machine.output) = (old.state.listener.take(), old.state.machine.output.take());
        *old = new;
    }
}

impl Subject for Interrupted<'_> {
    fn machine(&mut self) -> &mut Machine {
        self.real.machine()
    }

    fn insert(&mut self, fact: Value) {
        self.real.insert(fact);
        self.perhaps_interrupt();
    }

    fn modify(&mut self, nth: usize, field: FieldId, value: Value) {
        self.real.modify(nth, field, value);
        self.perhaps_interrupt();
    }

    fn delete(&mut self, nth: usize) {
        self.real.delete(nth);
        self.perhaps_interrupt();
    }

    fn focus(&mut self) {
        self.real.focus();
        self.perhaps_interrupt();
    }

    fn fire(&mut self, most: usize) -> usize {
        let mut fired = self.real.fire(1);
        self.perhaps_interrupt();
        fired += self.real.fire(most - 1);
        self.perhaps_interrupt();
        fired
    }

    fn query(&mut self, query: usize, arguments: &[Value]) -> Vec<Vec<Value>> {
        self.real.query(query, arguments)
    }

    fn facts(&self) -> Vec<Value> {
        self.real.facts()
    }
}

fn compare(seed: u64, tally: &mut Tally) {
    let mut random = fastrand::Rng::with_seed(seed);
    let [rules, script] = [500, 200].map(|length| (0..length).map(|_| random.u8(..)).collect::<Vec<_>>());
    let (text, script) = (Generator::new(&rules).rules(), Generator::new(&script).script());
    let mut sources = Sources::default();
    sources.add(Source::new("generated.drl", text.as_str()));
    let program = model::check(&sources, &model::Bindings::default()).0.expect("generated rules are well formed");
    let build = |tuning| Network::new(sources.clone(), program.clone(), tuning).expect("generated rules are small");
    let networks = tunings(random.u8(..)).map(build).map(Arc::new);
    let [expected, seen] = [&[][..], &networks].map(|targets| {
        let (real, points) = (Real::new(&networks[0]), random.clone());
        play(&mut Interrupted { real, points, networks: targets, restorations: 0, tally }, &script)
    });
    let difference = expected.iter().zip(&seen).find(|(expected, seen)| expected != seen);
    assert!(expected == seen, "seed {seed}\n{text}\n{script:?}\nexpected, then seen: {difference:#?}");
}

fn run(seeds: std::ops::Range<u64>) {
    let (mut tally, cases) = (Tally::default(), seeds.clone().count());
    seeds.for_each(|seed| compare(seed, &mut tally));
    assert!(tally.waiting > cases && tally.supporting > cases && tally.focused > cases / 2 && tally.lingering > 0);
}

#[test]
fn restoring_at_random_points_makes_no_difference() {
    run(0..80);
}

#[test]
#[ignore = "takes half a minute"]
fn restoring_at_random_points_makes_no_difference_at_length() {
    run(1000..1300);
}
