//! The `verete` command: arguments, files and exit codes around the library.

mod cases;
mod check;
mod completions;
mod console;
mod explain;
mod graph;
mod java;
mod lsp;
mod net;
mod output;
mod pages;
mod run;
mod slips;
mod table;
mod types;
mod writing;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use console::{Exit, Outcome};

/// A production-rule engine for DRL that verifies rules as they load.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  verete run rules.drl --facts facts.json
  verete check src/
  verete net check protocol.pnml
  verete help run

Exit status:
  0  done
  1  a denied finding, a violated rule or a violated property
  2  bad usage or bad input
  3  a limit was reached, an action failed, or the disk is full"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Command>),
    Check(Box<check::Command>),
    Explain(explain::Command),
    Graph(graph::Command),
    Table(table::Command),
    Types(types::Command),
    Net(Box<net::Command>),
    Lsp(lsp::Command),
    Completions(completions::Command),
}

fn main() -> ExitCode {
    // A search of a net is bound by its memory, which huge pages would add to.
    if std::env::args_os().nth(1).is_some_and(|command| command == "run" || command == "check") {
        pages::restart_with_huge_pages();
    }
    writing::survive_size_limits();
    let outcome: Outcome = match Arguments::parse().command {
        Command::Run(command) => command.run(),
        Command::Graph(command) => command.run(),
        Command::Types(command) => command.run(),
        Command::Table(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Net(command) => command.run(),
        Command::Explain(command) => command.run(),
        Command::Lsp(command) => command.run(),
        Command::Completions(command) => command.run(Arguments::command()),
    };
    let exit: Exit = outcome.unwrap_or_else(console::Failure::report);
    ExitCode::from(exit as u8)
}
