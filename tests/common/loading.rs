//! Loading rules that should be accepted, or refused.

use verete::{Builder, RuleBase};

#[track_caller]
pub fn built(builder: Builder) -> RuleBase {
    builder.build().unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
pub fn refusal(builder: Builder) -> String {
    builder.build().expect_err("the rules are refused").to_string()
}

#[track_caller]
pub fn assert_says(message: impl ToString, part: &str) {
    let message = message.to_string();
    assert!(message.contains(part), "{part:?} is not in: {message}");
}
