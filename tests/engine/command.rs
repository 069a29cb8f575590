//! Running the binary.

use std::path::Path;
use std::process::Command;

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON in {:?}\n{}", self.stdout, self.stderr))
    }
}

/// Runs `verete` in a folder. The arguments are split at spaces.
pub fn verete_in(folder: &Path, arguments: &str) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_verete"));
    let output =
        command.current_dir(folder).args(arguments.split(' ')).env("NO_COLOR", "1").output().expect("it starts");
    let text = |bytes| String::from_utf8(bytes).expect("it writes UTF-8");
    Run {
        status: output.status.code().expect("no signal ends it"),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Runs `verete` in a new folder that holds these files.
pub fn verete(files: &[(&str, &[u8])], arguments: &str) -> Run {
    let folder = tempfile::tempdir().expect("a folder");
    files.iter().for_each(|(name, bytes)| std::fs::write(folder.path().join(name), bytes).expect("a file"));
    verete_in(folder.path(), arguments)
}
