//! Nets, formulas and trails. A check panics if the rule network does not confirm a trail, so the search is tested too.

use std::sync::LazyLock;

use verete::InputError;
use verete::net::{Check, Net, Notation, Rules, Trail};

use crate::{heading, show};

const MOST_STATES: usize = 200;

static MUTEX: LazyLock<Net> =
    LazyLock::new(|| Net::read(Notation::Tina, "mutex.net", include_bytes!("../seeds/nets/mutex.net")).unwrap().net);

fn accepted<T>(read: Result<T, InputError>) -> Option<T> {
    read.inspect_err(|error| show(error.diagnostics(), error.sources())).ok()
}

/// Reads a net in the notation that the first line names, writes it out, and searches it.
pub fn nets(input: &[u8]) {
    let (name, text) = heading(input);
    let Some(loaded) = accepted(Net::read(Notation::of(name.as_ref()), "net", text)) else { return };
    show(loaded.warnings.diagnostics(), loaded.warnings.sources());
    let net = loaded.net;
    Net::read(Notation::Pnml, "net", net.to_pnml().as_bytes()).expect("an exported net can be read");
    drop((net.to_clips(), net.picture().to_dot(), net.picture().to_svg()));
    drop(Check::new(&net).max_states(MOST_STATES).run());
    drop(Check::new(&net).max_states(MOST_STATES).liveness().cover().run());
}

/// Reads the input as each kind of formula, and checks those that it is.
pub fn formulas(input: &[u8]) {
    let (text, check) = (String::from_utf8_lossy(input), || Check::new(&MUTEX).max_states(MOST_STATES));
    let checks = [
        check().invariant(&text),
        check().ltl(&text),
        check().bound(&text),
        check().final_marking(&text),
        check().contest_properties("properties.xml", input),
    ];
    checks.into_iter().filter_map(accepted).for_each(|check| drop(check.run()));
}

/// Reads trails, and replays and unfolds them.
pub fn trails(input: &[u8]) {
    static RULES: LazyLock<Rules<'static>> = LazyLock::new(|| Rules::new(&MUTEX));
    for trail in accepted(Trail::read("trails.json", input)).unwrap_or_default() {
        drop(RULES.replay(&trail).to_string());
        drop(MUTEX.unfold(&trail).map(|unfolding| (unfolding.steps(), unfolding.picture().to_svg())));
    }
}
