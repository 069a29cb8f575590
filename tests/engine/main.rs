//! The engine, as `verete run` and the library show it.

mod command;
mod conformance;
mod examples;
mod failures;
mod input;
mod layers;
mod matching;
mod setting;
mod slips;
mod usage;
