//! A decision service: `cargo run --example service -- examples/service/pricing.drl [ADDRESS]`.
//!
//! | Route | Answer |
//! |---|---|
//! | `POST /decide` | The discounts for an order in JSON. With `?explain`, also why. |
//! | `GET /report` | What the verifier found in the rules that are in use. |
//! | `GET /status` | Those rules' names, and why the file was refused if it was. |
//!
//! It listens on loopback unless it is given another address, and loads the file again whenever that changes.

mod pricing;
mod routes;
mod rule_file;
#[cfg(test)]
mod tests;

use std::error::Error;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::ExitCode;

use rule_file::RuleFile;

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = PathBuf::from(arguments.next().ok_or("usage: service RULES.drl [ADDRESS]")?);
    let file = RuleFile::watch(path)?;
    let listener = TcpListener::bind(arguments.next().as_deref().unwrap_or("127.0.0.1:8080"))?;
    eprintln!("listening on http://{}", listener.local_addr()?);
    Ok(routes::serve(listener, file)?)
}
