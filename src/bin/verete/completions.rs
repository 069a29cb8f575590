//! `verete completions`.

use clap_complete::Shell;

use crate::console::{Exit, Outcome};
use crate::output::print;

/// Print a script that completes commands and flags in a shell.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(verete completions bash)
  verete completions zsh > ~/.zfunc/_verete
  verete completions fish > ~/.config/fish/completions/verete.fish")]
pub struct Command {
    /// The shell to write it for.
    shell: Shell,
}

impl Command {
    pub fn run(self, mut whole: clap::Command) -> Outcome {
        // The generator panics if it cannot write, so it does not get standard output itself.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut whole, "verete", &mut script);
        print(&String::from_utf8_lossy(&script), Exit::Done)
    }
}
