//! Starting a run from a snapshot, and ending it with one.

use std::collections::HashMap;
use std::path::PathBuf;

use verete::{Limits, RuleBase, Session, Snapshot, SnapshotError};

use super::{Names, stopped};
use crate::console::{self, Exit, Failure};
use crate::slips;

#[derive(clap::Args)]
#[command(next_help_heading = "Snapshots")]
pub struct Saving {
    /// Start from a saved session, whose facts keep the names that scripts gave them.
    #[arg(long, value_name = "FILE")]
    restore: Option<PathBuf>,
    /// Save the session at the end. The file is replaced whole, and only if the run succeeds.
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

impl Saving {
    pub fn any(&self) -> bool {
        self.restore.is_some() || self.saves()
    }

    pub fn saves(&self) -> bool {
        self.save.is_some()
    }

    /// The session to start from, and the names of its facts.
    pub fn open(&self, rules: &RuleBase, limits: Limits) -> Result<(Session, Names), Failure> {
        if let Some(path) = &self.save {
            // The header tells, so a large snapshot need not be decoded.
            let is_one = |bytes: &[u8]| {
                !matches!(Snapshot::from_bytes(&bytes[..bytes.len().min(64)]), Err(SnapshotError::NotASnapshot))
            };
            slips::ensure_replaceable(path, "snapshot", is_one)?;
        }
        let Some(path) = &self.restore else {
            let mut session = rules.session();
            session.set_limits(limits);
            return Ok((session, Names::new()));
        };
        let refused = |error| match error {
            SnapshotError::Run(error) => stopped(&error, rules),
            SnapshotError::Misfit(reasons) => Failure::bad_input(format_args!(
                "{} does not fit the rules:\n  {}",
                path.display(),
                reasons.join("\n  ")
            )),
            error => Failure::bad_input(format_args!("cannot restore {}: {error}", path.display())),
        };
        let snapshot = Snapshot::from_bytes(&console::read_bytes(path)?).map_err(refused)?;
        let session = rules.restore_within(&snapshot, limits).map_err(refused)?;
        let facts: HashMap<_, _> = session.facts().map(|(fact, _)| (session.fact_number(fact).ok(), fact)).collect();
        let names = snapshot.labels().filter_map(|(name, number)| Some((name.to_owned(), *facts.get(&Some(number))?)));
        Ok((session, names.collect()))
    }

    /// The bytes to save, if any.
    pub fn close(&self, rules: &RuleBase, session: &mut Session, names: &Names) -> Result<Option<Vec<u8>>, Failure> {
        if !self.saves() {
            return Ok(None);
        }
        let mut snapshot = session.snapshot().map_err(|error| match error {
            SnapshotError::Run(error) => stopped(&error, rules),
            error => Failure::new(Exit::Stopped, error),
        })?;
        for (name, &fact) in names {
            if let Ok(number) = session.fact_number(fact) {
                snapshot.add_label(name, number);
            }
        }
        Ok(Some(snapshot.to_bytes()))
    }

    pub fn write(&self, bytes: Option<Vec<u8>>) -> Result<(), Failure> {
        self.save.as_ref().zip(bytes).map_or(Ok(()), |(path, bytes)| console::write_file(path, &bytes))
    }
}
