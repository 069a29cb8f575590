//! The alternating bit protocol: run as rules, broken by loss, mended by retransmission, and broken by reordering.
//!
//! `cargo run --example abp -- FOLDER` also saves the four nets there, for `verete net`.

mod protocol;

use std::error::Error;
use std::path::Path;

use protocol::{Channel, protocol};
use verete::Source;
use verete::net::{Check, Net, Report, Rules, Trail, Verdict};

type Outcome = Result<(), Box<dyn Error>>;

/// The receiver accepts a message only while the sender is waiting for that message's acknowledgement.
const NO_DUPLICATE: &str = "C1 <= W1 && C2 <= W2";

fn main() -> Outcome {
    let nets = [Channel::Lossless, Channel::Lossy, Channel::Retransmitting, Channel::Reordering].map(protocol);
    let nets = nets.into_iter().collect::<Result<Vec<Net>, _>>()?;
    lossless(&nets[0])?;
    lossy(&nets[1]);
    retransmitting(&nets[2])?;
    reordering(&nets[3])?;
    if let Some(folder) = std::env::args_os().nth(1) {
        std::fs::create_dir_all(&folder)?;
        for net in &nets {
            std::fs::write(Path::new(&folder).join(net.id()).with_extension("pnml"), net.to_pnml())?;
        }
    }
    Ok(())
}

fn lossless(net: &Net) -> Outcome {
    println!("1. A perfect channel. Each place is a fact, and each transition a rule.");
    let rules = Rules::new(net);
    let mut simulation = rules.simulate()?;
    while simulation.firings() < 6
        && let Some(transition) = simulation.enabled()?.first()
    {
        simulation.fire(&transition.id)?;
    }
    print!("{}", rules.replay(&simulation.trail("first round")));
    survey(net);
    Ok(())
}

fn lossy(net: &Net) {
    println!("\n2. The channel may lose a frame.");
    if let Some(trail) = survey(net).trail(Trail::DEADLOCK) {
        show(net, trail);
    }
}

fn retransmitting(net: &Net) -> Outcome {
    println!("\n3. The sender times out and sends again.");
    survey(net);
    find_duplicate(net).map(drop)
}

fn reordering(net: &Net) -> Outcome {
    println!("\n4. A new frame may overtake an old one.");
    survey(net);
    let Some(trail) = find_duplicate(net)? else { return Ok(()) };
    show(net, &trail);
    let steps: Vec<String> = net.unfold(&trail)?.steps().iter().map(|step| step.join(" + ")).collect();
    println!("   As concurrent steps: {}", steps.join(", "));
    let watched = Rules::watched(net, &[Source::new("watch.drl", include_str!("watch.drl"))])?;
    let replay = watched.replay(&trail);
    if let Some(error) = replay.error {
        println!("   Replayed beside watch.drl, at step {} {error}.", replay.steps.len());
    }
    Ok(())
}

fn survey(net: &Net) -> Report {
    let report = Check::new(net).full().run();
    let verdict = match (report.dead_markings, report.live) {
        (Some(0), Some(true)) => "no deadlock, and every transition is live".to_owned(),
        (Some(0), _) => "no deadlock".to_owned(),
        (Some(dead), _) => format!("DEADLOCK in {dead} of them"),
        (None, _) => "the search did not finish".to_owned(),
    };
    println!("   {} reachable markings: {verdict}.", report.states);
    report
}

fn find_duplicate(net: &Net) -> Result<Option<Trail>, Box<dyn Error>> {
    let mut report = Check::new(net).invariant(NO_DUPLICATE)?.run();
    let verdict = match report.properties[0].verdict {
        Verdict::Holds(true) => "proved",
        Verdict::Holds(false) => "VIOLATED",
        _ => "undecided",
    };
    println!("   No duplicate is delivered ({NO_DUPLICATE}): {verdict}.");
    Ok(report.trails.pop())
}

fn show(net: &Net, trail: &Trail) {
    println!("   The shortest trail has {} steps:", trail.transitions.len());
    print!("{}", Rules::new(net).replay(trail));
}
