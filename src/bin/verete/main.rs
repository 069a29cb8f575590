//! The `verete` command: arguments, files and exit codes around the library.

mod cases;
mod check;
mod console;
mod graph;
mod java;
mod lsp;
mod net;
mod pages;
mod run;
mod table;
mod types;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use console::{Exit, Outcome};

/// A production-rule engine for DRL that verifies rules as they load.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Command>),
    Graph(graph::Command),
    Types(types::Command),
    Table(table::Command),
    #[command(flatten)]
    Check(check::Command),
    #[command(flatten)]
    Net(net::Command),
    #[command(flatten)]
    Lsp(lsp::Command),
}

fn main() -> ExitCode {
    // A search of a net is bound by its memory, which huge pages would add to.
    if std::env::args_os().nth(1).is_some_and(|command| command == "run" || command == "check") {
        pages::restart_with_huge_pages();
    }
    let outcome: Outcome = match Arguments::parse().command {
        Command::Run(command) => command.run(),
        Command::Graph(command) => command.run(),
        Command::Types(command) => command.run(),
        Command::Table(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Net(command) => command.run(),
        Command::Lsp(command) => command.run(),
    };
    let exit: Exit = outcome.unwrap_or_else(console::Failure::report);
    ExitCode::from(exit as u8)
}
