//! Rules in SBVR Structured English.
