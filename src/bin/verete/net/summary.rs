//! A check's report, for a person.

use std::io::{self, Write};

use verete::net::{Marking, Net, Quoted, Report, Rules, Trail, Verdict};

use super::printable;
use crate::console::counted;

/// Longer lists of ids are cut, and longer trails are left to `replay`.
const MOST_IDS: usize = 12;
const MOST_STEPS: usize = 200;

pub fn write(out: &mut impl Write, net: &Net, report: &Report) -> io::Result<()> {
    let (places, transitions) = (counted(net.places().len(), "place"), counted(net.transitions().len(), "transition"));
    writeln!(out, "{}: {places}, {transitions}", printable(net.id()))?;
    let (states, edges) = (counted(report.states, "marking"), counted(report.edges, "firing"));
    match report.complete {
        true => writeln!(out, "visited all {states} and {edges}\n")?,
        false => writeln!(out, "visited {states} and {edges}\n")?,
    }
    if report.properties.is_empty() || report.complete {
        write_figures(out, report)?;
    }
    for property in &report.properties {
        let (verdict, reason) = match property.verdict {
            Verdict::Holds(truth) => (if truth { "true" } else { "FALSE" }.to_owned(), String::new()),
            Verdict::Bound(bound) => (bound.to_string(), String::new()),
            Verdict::Undecided(stop) => ("unknown".to_owned(), format!(" ({stop})")),
            _ => ("UNBOUNDED".to_owned(), String::new()),
        };
        writeln!(out, "{verdict:9} {}{reason}", printable(&property.id))?;
    }
    if !report.cover.is_empty() {
        let steps: usize = report.cover.iter().map(|trail| trail.transitions.len()).sum();
        writeln!(
            out,
            "cover:            {}, {} in all",
            counted(report.cover.len(), "sequence"),
            counted(steps, "step")
        )?;
    }
    if !report.trails.is_empty() {
        let rules = Rules::new(net);
        report.trails.iter().try_for_each(|trail| write_trail(out, &rules, trail))?;
    }
    Ok(())
}

fn write_figures(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let deadlock = report.deadlock.map(|deadlock| match (deadlock, report.dead_markings) {
        (false, _) => "none".to_owned(),
        (true, Some(count)) => format!("YES, in {}", counted(count, "marking")),
        (true, None) => "YES".to_owned(),
    });
    let bounded = report.bounded.map(|bounded| match report.max_tokens_in_place.zip(report.max_tokens_in_marking) {
        Some((place, marking)) => {
            format!("yes, with at most {} in a place and {marking} in all", counted(place, "token"))
        }
        None => if bounded { "yes" } else { "NO" }.to_owned(),
    });
    let live = report.live.map(|live| match &report.not_live {
        _ if live => "yes".to_owned(),
        Some(lost) if report.deadlock != Some(true) => format!("no; these can be lost for good: {}", list(lost)),
        _ => "no".to_owned(),
    });
    let dead = report.dead_transitions.as_deref().map(list);
    let unknown =
        |flag: &str| if report.stopped.is_some() { "unknown".into() } else { format!("not checked (use {flag})") };
    writeln!(out, "deadlock:         {}", deadlock.unwrap_or_else(|| unknown("--full")))?;
    writeln!(out, "bounded:          {}", bounded.unwrap_or_else(|| unknown("--full")))?;
    writeln!(out, "dead transitions: {}", dead.unwrap_or_else(|| unknown("--full")))?;
    writeln!(out, "live:             {}", live.unwrap_or_else(|| unknown("--live")))
}

fn list(ids: &[String]) -> String {
    let shown: Vec<String> = ids.iter().take(MOST_IDS).map(|id| Quoted(id).to_string()).collect();
    match ids.len() {
        0 => "none".to_owned(),
        1..=MOST_IDS => shown.join(", "),
        all => format!("{} and {} more", shown.join(", "), all - MOST_IDS),
    }
}

pub fn heading(trail: &Trail) -> String {
    let steps = counted(trail.transitions.len(), "step");
    let tail = match &trail.cycle {
        Some(cycle) if !cycle.is_empty() => format!(", then a loop of {}", cycle.len()),
        _ if trail.shortest => ", and none is shorter".to_owned(),
        _ => String::new(),
    };
    format!("trail of {}: {steps}{tail}", printable(&trail.property))
}

fn write_trail(out: &mut impl Write, rules: &Rules<'_>, trail: &Trail) -> io::Result<()> {
    writeln!(out, "\n{}", heading(trail))?;
    if trail.firings().count() > MOST_STEPS {
        return writeln!(out, "      save it with --trail, and see it with `verete net replay`");
    }
    let replay = rules.replay(trail);
    write!(out, "{replay}")?;
    let (before, after) = (replay.marking_after(trail.transitions.len()), replay.marking_after(replay.steps.len()));
    let gains: Marking =
        after.iter().map(|(place, tokens)| (place, tokens.saturating_sub(before.tokens(place)))).collect();
    if gains != Marking::default() {
        writeln!(out, "      each round adds {gains}")?;
    }
    if trail.property == Trail::DEADLOCK { write_end_hint(out, rules.net(), after) } else { Ok(()) }
}

fn write_end_hint(out: &mut impl Write, net: &Net, dead: &Marking) -> io::Result<()> {
    let ends = net.intended_ends();
    let flag = |end: &Marking| format!("--final '{}'", end.to_string().replace('\'', r"'\''"));
    if ends.contains(dead) {
        writeln!(out, "\nhelp: this is where the workflow is meant to end; to accept that, add {}", flag(dead))
    } else if let Some(end) = ends.first() {
        writeln!(out, "\nhelp: the workflow is stuck short of its proper end, which {} accepts", flag(end))
    } else {
        Ok(())
    }
}
