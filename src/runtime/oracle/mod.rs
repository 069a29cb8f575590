//! A naive engine that says what a session means, and the tests that hold the network to it.

mod matcher;
mod naive;
