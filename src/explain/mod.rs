//! Why a fact is there, why a rule did not fire, and what the rules have used.
//!
//! Each answer is plain data, which prints for people; all but the profile serialise too. Asking never changes a session.
//! Facts appear as short copies: the text `...` stands for what nests deep, and for the rest of a long list or text.
//!
//! ```
//! use verete::{Record, RuleBase};
//!
//! let rules = RuleBase::builder()
//!     .source("stock.drl", r#"
//!         declare Item  stock : int  end
//!         rule "running low" when Item(stock < 5) then end
//!     "#)
//!     .build()?;
//! let mut session = rules.session();
//! session.insert(&Record::new("Item").with("stock", 7))?;
//! session.fire_all()?;
//! assert!(session.why_not("running low")?.to_string().contains("fails `stock < 5`, where stock is 7"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod coverage;
#[cfg(feature = "net")]
mod graph;
mod obstacles;
mod profile;
mod provenance;
mod trial;
mod why_not;

pub use coverage::Coverage;
#[cfg(feature = "net")]
pub(crate) use graph::picture;
pub use profile::Profile;
pub use provenance::{Action, Explanation, Match, Step};
pub use why_not::{FailedTest, NearMiss, Obstacle, ObstacleKind, Reason, WhyNot};

use crate::diag::{Sources, Span};

/// The text of a span, on one line.
fn quote(sources: &Sources, span: Span) -> String {
    sources.text(span).split_whitespace().collect::<Vec<_>>().join(" ").replace(char::is_control, "\u{fffd}")
}

fn listed<T: ToString>(items: &[T]) -> String {
    items.iter().map(T::to_string).collect::<Vec<_>>().join(", ")
}
