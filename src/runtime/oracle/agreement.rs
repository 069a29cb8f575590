//! The network and the naive engine must fire the same matches in the same order, however the network is tuned.

use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use super::generator::{Command, Generator};
use super::naive::Naive;
use crate::diag::{Source, Sources};
use crate::eval::Machine;
use crate::model;
use crate::network::{GroupId, Network, Tuning};
use crate::runtime::{Engine, Event};
use crate::value::{self, FieldId, Value};

/// What can be seen of a session, line by line.
type Log = Arc<Mutex<Vec<String>>>;

fn note(log: &Log, line: impl Into<String>) {
    log.lock().expect("no test panics while it holds the log").push(line.into());
}

/// What the two engines have in common.
pub(super) trait Subject {
    fn machine(&mut self) -> &mut Machine;
    fn insert(&mut self, fact: Value);
    /// Writes a field of the nth fact inserted, unless that is gone.
    fn modify(&mut self, nth: usize, field: FieldId, value: Value);
    fn delete(&mut self, nth: usize);
    fn focus(&mut self);
    fn fire(&mut self, most: usize) -> usize;
    fn query(&mut self, query: usize, arguments: &[Value]) -> Vec<Vec<Value>>;
    fn facts(&self) -> Vec<Value>;
}

pub(super) struct Real {
    pub(super) engine: Engine,
    pub(super) inserted: Vec<value::FactKey>,
}

impl Real {
    pub(super) fn new(network: &Arc<Network>) -> Self {
        let mut engine = Engine::new(network);
        engine.begin().expect("a new session is sound");
        // A session with a listener fires no runs.
        engine.state.listener =
            (!network.tuning.lagging && !network.tuning.deeds).then(|| Box::new(|_: &Event<'_>| {}) as _);
        Self { engine, inserted: Vec::new() }
    }

    /// A session that has been reset after a script, and has kept the states that it made for that.
    pub(super) fn used(network: &Arc<Network>, script: &[Command]) -> Self {
        let mut real = Self::new(network);
        play(&mut real, script);
        real.engine.reset();
        real.engine.begin().expect("a session that is reset is sound");
        Self { inserted: Vec::new(), ..real }
    }
}

impl Subject for Real {
    fn machine(&mut self) -> &mut Machine {
        &mut self.engine.state.machine
    }

    fn insert(&mut self, fact: Value) {
        self.inserted.push(self.engine.insert(fact));
    }

    fn modify(&mut self, nth: usize, field: FieldId, value: Value) {
        if let Some(record) = self.engine.record(self.inserted[nth]) {
            self.machine().heap.set_field(record, field, value);
            self.engine.modify(self.inserted[nth], [field].into_iter().collect());
        }
    }

    fn delete(&mut self, nth: usize) {
        self.engine.delete(self.inserted[nth]);
    }

    fn focus(&mut self) {
        self.engine.focus(GroupId(1)).expect("generated conditions do not fail");
    }

    fn fire(&mut self, most: usize) -> usize {
        let outcome = self.engine.begin().and_then(|()| self.engine.fire(most as u64, &mut 0));
        outcome.expect("generated rules do not fail").fired as usize
    }

    fn query(&mut self, query: usize, arguments: &[Value]) -> Vec<Vec<Value>> {
        self.engine.begin().and_then(|()| self.engine.query(query, arguments)).expect("generated queries do not fail")
    }

    fn facts(&self) -> Vec<Value> {
        self.engine.facts().map(|(_, fact)| fact.value).collect()
    }
}

struct Plain<'a> {
    naive: Naive<'a>,
    network: &'a Network,
    inserted: Vec<Value>,
}

impl Subject for Plain<'_> {
    fn machine(&mut self) -> &mut Machine {
        &mut self.naive.machine
    }

    fn insert(&mut self, fact: Value) {
        self.inserted.push(fact);
        self.naive.insert(fact);
    }

    fn modify(&mut self, nth: usize, field: FieldId, value: Value) {
        if let Value::Record(record) = self.inserted[nth] {
            self.machine().heap.set_field(record, field, value);
        }
        self.naive.modify(self.inserted[nth], [field].into_iter().collect());
    }

    fn delete(&mut self, nth: usize) {
        self.naive.delete(self.inserted[nth]);
    }

    fn focus(&mut self) {
        self.naive.settle(None);
        self.naive.set_focus(Some("g".into()));
    }

    fn fire(&mut self, most: usize) -> usize {
        self.naive.fire(most).len()
    }

    fn query(&mut self, query: usize, arguments: &[Value]) -> Vec<Vec<Value>> {
        self.naive.query(&self.network.program.queries[query], arguments)
    }

    fn facts(&self) -> Vec<Value> {
        self.naive.facts.iter().map(|fact| fact.value).collect()
    }
}

fn show(machine: &Machine, values: &[Value]) -> String {
    let texts = values.iter().map(|&value| value::export(&machine.heap, value).expect("no cycles").to_string());
    texts.collect::<Vec<_>>().join(", ")
}

pub(super) fn play(subject: &mut impl Subject, script: &[Command]) -> Vec<String> {
    let log = Log::default();
    let printed = Arc::clone(&log);
    subject.machine().output = Some(Box::new(move |text| note(&printed, text)));
    for (step, command) in script.iter().enumerate() {
        match command {
            Command::Insert(record) => {
                let fact = value::import_record(subject.machine(), record).expect("a generated fact fits");
                subject.insert(fact);
            }
            Command::Modify(nth, name, data) => {
                let schema = Arc::clone(subject.machine().heap.schema());
                let declaration = &schema[schema.named("A").expect("declared")];
                let field = declaration.field(name).expect("declared");
                let value =
                    value::import(subject.machine(), data, &declaration[field].ty).expect("a generated value fits");
                subject.modify(*nth, field, value);
            }
            Command::Delete(nth) => subject.delete(*nth),
            Command::Focus => subject.focus(),
            Command::Fire(most) => {
                let (fired, facts) = (subject.fire(*most), subject.facts());
                note(&log, format!("{step}: fired {fired:?}, leaving {}", show(subject.machine(), &facts)));
            }
            Command::Query(query, arguments) => {
                let rows = subject.query(*query, &arguments.iter().map(|&n| Value::Int(n)).collect::<Vec<_>>());
                let mut rows: Vec<_> = rows.iter().map(|row| show(subject.machine(), row)).collect();
                rows.sort();
                note(&log, format!("{step}: rows {rows:?}"));
            }
        }
    }
    std::mem::take(&mut log.lock().expect("not poisoned"))
}

/// The default with a roster, which keeps small buckets unordered; everything on, with direct plans and without; everything off;
/// and a mix, which may hand branches over early.
pub(super) fn tunings(mix: u8) -> [Tuning; 5] {
    let of = |bits: u8| Tuning {
        alpha_trees: bits & 1 != 0,
        join_indexes: bits & 2 != 0,
        order_from: if bits & 4 != 0 { 1 } else { u32::MAX },
        roster_from: if bits & 1 != 0 { 0 } else { u32::MAX },
        small_session: u32::from(bits % 19),
        shared_prefixes: bits & 8 != 0,
        sleeping: bits & 16 != 0,
        rare_collection: bits & 32 != 0,
        deeds: bits & 16 != 0,
        gate_from: 2,
        lagging: bits & 8 != 0,
        direct: bits & 64 != 0,
        patience: if bits & 128 != 0 { u16::MAX.into() } else { u32::from(bits % 3) },
    };
    [Tuning { roster_from: 0, ..Tuning::default() }, of(0b1101_1111), of(0b0001_1111), of(0b0010_0000), of(mix | 64)]
}

/// Returns how many matches fired.
fn compare(rules: &[u8], script: &[u8], mix: u8) -> Result<usize, TestCaseError> {
    let earlier = Generator::new(&script[script.len() / 2..]).script();
    let (text, script) = (Generator::new(rules).rules(), Generator::new(script).script());
    let mut sources = Sources::default();
    sources.add(Source::new("generated.drl", text.as_str()));
    let (program, diagnostics) = model::check(&sources, &model::Bindings::default());
    let Some(program) = program else {
        return Err(TestCaseError::fail(format!("{}\n{text}", diagnostics[0].to_line(&sources))));
    };
    let mut expected = None;
    for tuning in tunings(mix) {
        let network =
            Arc::new(Network::new(sources.clone(), program.clone(), tuning).expect("generated rules are small"));
        let naive = || Naive::new(&network.program, &network.form);
        let expected = expected.get_or_insert_with(|| {
            play(&mut Plain { naive: naive(), network: &network, inserted: Vec::new() }, &script)
        });
        let is_used = tuning.direct && mix.count_ones() % 2 == 1;
        let seen = play(&mut if is_used { Real::used(&network, &earlier) } else { Real::new(&network) }, &script);
        let difference = expected.iter().zip(&seen).find(|(expected, seen)| expected != seen);
        prop_assert!(*expected == seen, "{text}\n{script:?}\n{tuning:?}\nexpected, then seen: {difference:#?}");
    }
    let fired = |line: &String| line.split_once(": fired ")?.1.split_once(',')?.0.parse::<usize>().ok();
    Ok(expected.iter().flatten().filter_map(fired).sum())
}

fn run(cases: u32, seed: u64) {
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 300,
        ..ProptestConfig::default()
    };
    let tape = |length| prop::collection::vec(any::<u8>(), length / 2..length);
    let firings = std::cell::Cell::new(0);
    let result = TestRunner::new(config).run(&(tape(600), tape(260), any::<u8>()), |(rules, script, mix)| {
        compare(&rules, &script, mix).map(|fired| firings.set(firings.get() + fired))
    });
    if let Err(proptest::test_runner::TestError::Fail(reason, _) | proptest::test_runner::TestError::Abort(reason)) =
        result
    {
        panic!("{reason}");
    }
    assert!(firings.get() > 5 * cases as usize, "the generated rules must fire, to show anything");
}

#[test]
fn the_network_agrees_with_the_naive_engine() {
    run(120, 1);
}

#[test]
#[ignore = "takes a minute"]
fn the_network_agrees_with_the_naive_engine_at_length() {
    run(600, 2);
}
