//! An embedded production-rule engine that runs Drools' DRL on your own types, and verifies the rules as they load.
//!
//! ```
//! use serde::{Deserialize, Serialize};
//!
//! #[derive(Serialize, Deserialize)]
//! struct Order { total: f64, country: String }
//!
//! #[derive(Serialize, Deserialize)]
//! struct Discount { percent: i32 }
//!
//! let rules = verete::RuleBase::builder()
//!     .source("pricing.drl", r#"
//!         rule "large Swedish orders"
//!         when Order(total >= 500, country == "SE")
//!         then insert(new Discount(10)); end"#)
//!     .fact::<Order>("Order")
//!     .fact::<Discount>("Discount")
//!     .build()?;
//!
//! let discounts: Vec<Discount> = rules.decide(&Order { total: 750.0, country: "SE".into() })?;
//! assert_eq!(discounts[0].percent, 10);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - A [`Builder`] takes the rules, and your types and functions. It reports every mistake in them at once.
//! - A [`RuleBase`] never changes, so threads can share it. Its [report](RuleBase::report) says what the verifier
//!   found: rules that can never fire, conflicts, gaps, endless loops and more.
//! - A [`Session`] holds facts from one call to the next, answers queries, and stays within its [`Limits`].
//! - [`LiveRules`] swaps in new rules under load.
//!
//! The library never prints. The default feature, `cli`, builds the command line with all that it needs. A service sets
//! `default-features = false`, and adds what it wants of these:
//!
//! | feature | gives |
//! |---|---|
//! | `report` | findings as text, JSON, SARIF and HTML; baselines |
//! | `json` | scripts and files of facts in JSON |
//! | `sheets` | decision tables, and facts in CSV and Excel |
//! | `java` | fact types from Java source |
//! | `sbvr` | rules in SBVR Structured English, and help for editors |
//! | `net` | Petri nets, and pictures of nets and of rule networks |
//! | `smt` | handing undecided questions to z3 or cvc5 |
//! | `tracing` | a listener that reports to the `tracing` crate |
//!
//! All that these pages show stays as it is in later releases. The few items that they hide serve the command line, and
//! may change.

pub mod algebra;
mod api;
mod diag;
#[cfg(feature = "sbvr")]
pub mod editor;
mod eval;
pub mod explain;
mod host;
pub mod house;
#[cfg(feature = "java")]
pub mod java;
mod library;
mod model;
#[cfg(feature = "net")]
pub mod net;
mod network;
#[cfg(feature = "json")]
mod notation;
mod pattern;
#[cfg(feature = "net")]
mod picture;
#[cfg(feature = "report")]
pub mod report;
mod runtime;
#[cfg(feature = "sbvr")]
pub mod sbvr;
#[cfg(feature = "json")]
pub mod script;
pub mod sets;
#[cfg(feature = "sheets")]
pub mod sheets;
mod solve;
mod syntax;
mod value;
pub mod verify;

#[cfg(feature = "tracing")]
pub use api::trace;
pub use api::{Analysis, Arguments, Builder, Canceller, FactHandle, LiveRules, LoadError, Rows, RuleBase, Session};
pub use diag::{Cell, Diagnostic, Label, Position, Severity, Source, SourceId, Sources, Span};
#[cfg(any(feature = "json", feature = "sbvr"))]
pub use diag::{InputError, Remarks};
pub use host::{Fallible, HostFunction, Spelling, fallible};
#[cfg(feature = "net")]
pub use picture::{Picture, TooLarge};
pub use runtime::snapshot::format::{Snapshot, SnapshotError};
pub use runtime::{Event, FactView, Failure, Firing, Limits, Outcome, RuleCost, RunError, Stop};
pub use value::{Data, Date, DateTime, Decimal, Limit, Record, SpellingError};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../docs/sets.md")]
struct SetsGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(all(doctest, feature = "java"))]
#[doc = include_str!("../docs/java.md")]
struct JavaGuide;
