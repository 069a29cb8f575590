//! The promises of `docs/limits.md`. Tests run unoptimised on threads with 2 MiB of stack, which is what is promised.
#![cfg(feature = "cli")]

#[cfg(target_os = "linux")]
mod endings;
mod readers;
mod rules;
mod running;

use std::fs;
use std::process::Command;

use tempfile::TempDir;

const TYPES: &str = "declare P n : int ok : boolean p : P end function int f(int n) { return n; }";

fn rule(conditions: &str, action: &str) -> String {
    format!("{TYPES} rule r when {conditions} then {action} end")
}

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
}

/// The pieces for the numbers below `count`, in a row.
fn many(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    folder
}

/// The arguments are split at spaces.
fn command(folder: &TempDir, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_verete"));
    command.current_dir(folder).args(arguments.split(' ')).env("NO_COLOR", "1");
    command
}

/// The exit status, and standard error.
fn ending(command: &mut Command) -> (Option<i32>, String) {
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&output.stderr).into_owned())
}
