//! Findings that a team has accepted, so that only new ones fail a build.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::diag::Severity;
use crate::verify::{Finding, Kind, Report};

/// Known findings. Each goes by its kind and the names of its rules, so it stays known when rules move.
///
/// It prints as JSON with one finding on a line, and is parsed from that or from a whole [`json`](super::json) report.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Baseline(BTreeMap<Identity, Severity>);

/// What stays the same of a finding when its rules move.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Identity {
    kind: Kind,
    rules: Vec<String>,
    /// Kept only for a house rule, since one rule may break several.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    message: String,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    severity: Severity,
    #[serde(flatten)]
    identity: Identity,
}

/// A text is not a baseline.
#[derive(Clone, Debug, thiserror::Error)]
#[error("not a baseline: {0}")]
pub struct BaselineError(String);

impl Identity {
    pub(super) fn of(finding: &Finding) -> Self {
        Self {
            kind: finding.kind,
            rules: finding.names().map(String::from).collect(),
            message: finding.message.clone(),
        }
        .canonical()
    }

    fn canonical(mut self) -> Self {
        self.rules.sort();
        if self.kind != Kind::Policy {
            self.message.clear();
        }
        self
    }
}

impl Baseline {
    /// Accepts every finding that a report lists.
    pub fn of(report: &Report) -> Self {
        Self(report.findings().iter().map(|finding| (Identity::of(finding), finding.severity)).collect())
    }

    /// Whether a finding is known, and has not become graver.
    pub fn contains(&self, finding: &Finding) -> bool {
        self.0.get(&Identity::of(finding)).is_some_and(|&known| finding.severity <= known)
    }
}

impl FromStr for Baseline {
    type Err = BaselineError;

    fn from_str(text: &str) -> Result<Self, BaselineError> {
        #[derive(Deserialize)]
        struct File {
            findings: Vec<Entry>,
        }
        let file: File = serde_json::from_str(text).map_err(|error| BaselineError(error.to_string()))?;
        Ok(Self(file.findings.into_iter().map(|entry| (entry.identity.canonical(), entry.severity)).collect()))
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("{\"findings\": [")?;
        for (place, (identity, &severity)) in self.0.iter().enumerate() {
            let entry =
                serde_json::to_string(&Entry { severity, identity: identity.clone() }).map_err(|_| fmt::Error)?;
            write!(f, "{}\n  {entry}", if place == 0 { "" } else { "," })?;
        }
        f.write_str("\n]}\n")
    }
}
