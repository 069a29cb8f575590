//! Rules, and what drives them.

use verete::report::{self, Colour};
use verete::sbvr::Policy;
use verete::script::{Conventions, FactFile, Player, ScriptError};
use verete::verify::{Options, Report};
use verete::{Data, Limits, RuleBase, Session, Snapshot, Source};

use crate::cases::Case;
use crate::show;

/// Low enough that work which escapes them stands out as a hang.
fn limits() -> Limits {
    Limits::default().firings(200).fuel(50_000).memory(4 << 20)
}

fn options() -> Options {
    Options::default().budget(2000)
}

fn open(rules: &RuleBase) -> Session {
    let mut session = rules.session();
    session.set_limits(limits());
    session
}

/// Loads DRL, and plays a case's script against it.
pub fn drl(input: &[u8]) {
    let Some((case, text)) = Case::of(input) else { return };
    match RuleBase::builder().sources([Source::from_bytes("rules.drl", text)]).unverified().build() {
        Ok(rules) => play(&mut open(&rules), &case.script()),
        Err(error) => show(error.diagnostics(), error.sources()),
    }
}

/// Loads DRL, inferring the types that it lacks, and verifies it.
pub fn verify(input: &[u8]) {
    match RuleBase::builder().sources([Source::from_bytes("rules.drl", input)]).verify(options()).check() {
        Ok(analysis) => write(analysis.report()),
        Err(error) => show(error.diagnostics(), error.sources()),
    }
}

/// Reads a policy, verifies it, and judges an empty case.
pub fn sbvr(input: &[u8]) {
    match Policy::read([Source::from_bytes("policy.sbvr", input)]) {
        Ok(policy) => {
            write(&policy.verify(&options()));
            drop(policy.enforcer().and_then(|mut enforcer| enforcer.judge(&[] as &[(&str, Data)])));
        }
        Err(error) => show(error.diagnostics(), error.sources()),
    }
}

/// Gives a case's rules the input as a script, and as a file of facts.
pub fn scripts(input: &[u8]) {
    let Some((Some(rules), text)) = Case::of(input).map(|(case, text)| (case.rules(), text)) else { return };
    play(&mut open(rules), text);
    let inserted = FactFile::new("facts", text).insert_into(&mut open(rules), &Conventions::default());
    match inserted {
        Ok(remarks) => show(remarks.diagnostics(), remarks.sources()),
        Err(ScriptError::Input(error)) => show(error.diagnostics(), error.sources()),
        Err(_) => {}
    }
}

/// Restores a session of a case's rules, and goes on with it.
pub fn snapshots(input: &[u8]) {
    let Some((case, bytes)) = Case::of(input) else { return };
    drop(Snapshot::from_bytes(bytes));
    let (Ok(snapshot), Some(rules)) = (Snapshot::from_bytes(&resealed(bytes)), case.rules()) else { return };
    if let Ok(mut session) = rules.restore_within(&snapshot, limits()) {
        drop(session.fire_all());
        play(&mut session, &case.script());
    }
}

/// Makes the length and the checksum fit the body, which no mutation would otherwise reach.
fn resealed(bytes: &[u8]) -> Vec<u8> {
    let Some(body) = bytes.get(20..bytes.len().saturating_sub(4)) else { return Vec::new() };
    let mut sealed = [&bytes[..12], &(body.len() as u64).to_le_bytes(), body].concat();
    sealed.extend(crc32fast::hash(&sealed).to_le_bytes());
    sealed
}

fn play(session: &mut Session, script: &[u8]) {
    if let Err(ScriptError::Input(error)) = Player::new(session).play("script.jsonl", script) {
        show(error.diagnostics(), error.sources());
    }
    session.facts().for_each(|(_, fact)| drop(fact.to_string()));
    if let Ok(snapshot) = session.snapshot() {
        Snapshot::from_bytes(&snapshot.to_bytes()).expect("what was saved can be read");
    }
}

fn write(report: &Report) {
    drop((report::text(report, Colour::Never), report::json(report), report::sarif(report)));
}
