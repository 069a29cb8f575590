//! What a run can be asked about its end.

use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::json;
use verete::explain::{Coverage, Explanation, Profile, WhyNot};
use verete::{FactHandle, RuleBase, RunError, Session};

use super::{Names, short_name_hint, stopped};
use crate::console::{self, Failure};

#[derive(clap::Args)]
#[command(next_help_heading = "Explanations")]
pub struct Questions {
    /// Tell why a fact is there at the end: one that the script names with `as`, or each of a type. May be repeated.
    #[arg(long, value_name = "NAME|TYPE")]
    explain: Vec<String>,
    /// Tell why a rule is not firing at the end. May be repeated.
    #[arg(long, value_name = "RULE")]
    why_not: Vec<String>,
    /// List the rules that never fired, and the facts that no rule matched.
    #[arg(long)]
    coverage: bool,
    /// List the time and the matches of each rule.
    #[arg(long)]
    profile: bool,
}

/// In JSON, these are further keys of the run's document.
#[derive(Default, Serialize)]
pub struct Replies {
    #[serde(skip_serializing_if = "Option::is_none")]
    explain: Option<Vec<Explanation>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    why_not: Vec<WhyNot>,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "profile_as_json")]
    profile: Option<Profile>,
}

impl Questions {
    pub fn any(&self) -> bool {
        self.need_provenance() || self.profile
    }

    fn need_provenance(&self) -> bool {
        !self.explain.is_empty() || !self.why_not.is_empty() || self.coverage
    }

    pub fn prepare(&self, session: &mut Session) {
        session.set_provenance(self.need_provenance());
        session.set_profiling(self.profile);
    }

    pub fn ask(&self, rules: &RuleBase, session: &Session, names: &Names) -> Result<Replies, Failure> {
        let replies = || {
            let facts = self.explain.iter().flat_map(|subject| subjects(session, names, subject));
            let explanations = facts.map(|fact| session.explain(fact)).collect::<Result<_, _>>()?;
            Ok(Replies {
                explain: (!self.explain.is_empty()).then_some(explanations),
                why_not: self.why_not.iter().map(|rule| session.why_not(rule)).collect::<Result<_, _>>()?,
                coverage: self.coverage.then(|| session.coverage()).transpose()?,
                profile: self.profile.then(|| session.profile()),
            })
        };
        replies().map_err(|error| match error {
            RunError::Invalid(message) => Failure::bad_input(message),
            error => stopped(&error, rules),
        })
    }
}

/// The facts that `--explain` means.
fn subjects(session: &Session, names: &Names, subject: &str) -> Vec<FactHandle> {
    const MOST_FACTS: usize = 20;
    let mut facts: Vec<_> = match names.get(subject) {
        Some(&fact) => session.fact(fact).map(|_| fact).into_iter().collect(),
        None => session.facts().filter(|(_, fact)| fact.type_name() == subject).map(|(fact, _)| fact).collect(),
    };
    match facts.len() {
        0 => console::tell(&format!(
            "warning: at the end, no fact has the name or the type {subject:?}{}\n",
            short_name_hint(subject)
        )),
        1..=MOST_FACTS => {}
        all => console::tell(&format!(
            "warning: of {all} facts of type {subject:?}, the first {MOST_FACTS} are explained\n"
        )),
    }
    facts.truncate(MOST_FACTS);
    facts
}

impl Replies {
    pub fn write_text(&self, out: &mut impl Write) -> io::Result<()> {
        let mut write = |reply: &dyn Display| writeln!(out, "\n{reply}");
        self.explain.iter().flatten().try_for_each(|reply| write(reply))?;
        self.why_not.iter().try_for_each(|reply| write(reply))?;
        self.coverage.iter().try_for_each(|reply| write(reply))?;
        self.profile.iter().try_for_each(|reply| write(reply))
    }
}

fn profile_as_json<S: serde::Serializer>(profile: &Option<Profile>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(profile.iter().flat_map(|profile| &profile.rules).map(|(rule, cost)| {
        json!({
            "rule": rule,
            "matches": cost.matches,
            "firings": cost.firings,
            "steps": cost.steps,
            "matching_seconds": cost.matching.as_secs_f64(),
            "acting_seconds": cost.acting.as_secs_f64(),
        })
    }))
}
