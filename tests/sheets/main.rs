//! Decision tables and files of facts, through the library and the command line.
#![cfg(feature = "cli")]

mod cases;
#[path = "../engine/command.rs"]
mod command;
mod facts;
mod limits;
mod reports;
mod results;
mod tables;
mod workbook;
