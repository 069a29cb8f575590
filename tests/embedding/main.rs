//! verete as a library inside an application: typed facts, host code, threads, reloading and memory.

mod code;
mod control;
mod facts;
mod memory;
mod mismatches;
mod shop;
mod threads;

use verete::{Builder, RuleBase};

fn rules(text: &str) -> Builder {
    RuleBase::builder().source("test.drl", text)
}

#[track_caller]
fn built(builder: Builder) -> RuleBase {
    builder.build().unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn refusal(builder: Builder) -> String {
    builder.build().expect_err("the rules are refused").to_string()
}

#[track_caller]
fn assert_says(message: impl ToString, part: &str) {
    let message = message.to_string();
    assert!(message.contains(part), "{part:?} is not in: {message}");
}
