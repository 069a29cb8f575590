//! A naive engine that says what a session means, and the tests that hold the network to it.

mod agreement;
mod crowds;
mod generator;
mod matcher;
mod naive;
mod restoring;
