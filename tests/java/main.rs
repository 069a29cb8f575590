//! Fact types from Java source: what runs, what must be bound, and what is written out.

mod binding;
mod command_line;
mod equality;
mod exporting;
#[path = "../common/loading.rs"]
mod loading;
mod mistakes;
mod recorded;
mod verifying;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use loading::{assert_says, built, refusal};
use verete::java::Classes;
use verete::{Builder, RuleBase, Session, Source};

fn folder(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/java").join(path)
}

fn read(path: &Path) -> Source {
    Source::from_bytes(path.display().to_string(), &std::fs::read(path).unwrap())
}

/// The classes of the packages in a folder.
fn classes_in(path: &str) -> Classes {
    let entries = |folder: PathBuf| folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries(folder(path)).flat_map(entries).collect();
    files.sort();
    Classes::read(files.iter().map(|file| read(file)))
}

fn rules(java: &str, drl: &str) -> Builder {
    RuleBase::builder().java(&Classes::read([Source::new("Model.java", java)])).source("rules.drl", drl)
}

/// Fires all rules, and returns what they print.
#[track_caller]
fn printed(mut session: Session) -> String {
    let text = Arc::new(Mutex::new(String::new()));
    let shared = Arc::clone(&text);
    session.print_to(move |more| shared.lock().unwrap().push_str(more));
    session.fire_all().unwrap_or_else(|error| panic!("{error}"));
    text.lock().unwrap().clone()
}

/// A rule that prints the value of an expression.
fn printing(expression: &str) -> String {
    format!("rule show when then System.out.print({expression}); end")
}

#[track_caller]
fn value(java: &str, expression: &str) -> String {
    printed(built(rules(java, &printing(expression))).session())
}
