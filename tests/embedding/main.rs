//! verete as a library inside an application: typed facts, host code, threads, reloading and memory.

mod code;
mod control;
mod facts;
#[path = "../common/loading.rs"]
mod loading;
mod memory;
mod mismatches;
mod shop;
mod threads;

use loading::{assert_says, built, refusal};
use verete::{Builder, RuleBase};

fn rules(text: &str) -> Builder {
    RuleBase::builder().source("test.drl", text)
}
