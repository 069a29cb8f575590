//! Petri nets, through the public API and the command line.
#![cfg(feature = "net")]

mod abp;
mod checking;
#[cfg(feature = "cli")]
mod command_line;
mod exports;
mod formulas;
mod plain;
#[path = "../../examples/abp/protocol.rs"]
mod protocol;
mod random;
mod reading;
mod simulating;

use verete::net::{Net, Notation};

/// A net from TINA's text, which is the shortest way to write one.
fn tina(text: &str) -> Net {
    Net::read(Notation::Tina, "test.net", text.as_bytes()).unwrap().net
}
