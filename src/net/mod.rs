//! Petri nets: run as rules, model-checked, and explained by trails.
//!
//! A [`Net`] is [built](Net::builder) or [read](Net::read). [`Rules`] turns it into a rule base in which a place is a
//! fact and a transition is a rule, and a [`Simulation`] fires those rules in an ordinary session. A [`Check`] searches
//! packed markings with guards and changes that it reads from the same compiled rules, and replays each [`Trail`] in a
//! session before reporting it, so the two ways of running a net check each other.
//!
//! ```
//! use verete::net::{Check, Net, Verdict};
//!
//! let net = Net::builder("door")
//!     .place("shut", 1)
//!     .place("open", 0)
//!     .place("jammed", 0)
//!     .transition("push", &["shut"], &["open"])
//!     .transition("pull", &["open"], &["shut"])
//!     .transition("slam", &["open"], &["jammed"])
//!     .build()?;
//!
//! let report = Check::new(&net).run();
//! assert_eq!(report.deadlock, Some(true));
//! assert_eq!(report.trails[0].transitions, ["push", "slam"]);
//!
//! let report = Check::new(&net).invariant("shut + open + jammed == 1")?.ltl("G F shut")?.run();
//! assert_eq!(report.properties[0].verdict, Verdict::Holds(true));
//! assert_eq!(report.properties[1].verdict, Verdict::Holds(false));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod check;
mod export;
mod model;
mod property;
mod read;
mod rules;
mod search;
mod simulation;
mod trail;
mod unfold;

pub use builder::{BuildError, Builder};
pub use check::{Check, PropertyResult, Report, Verdict};
pub use model::{ArcKind, Marking, Net, Place, Quoted, Transition};
pub use read::{Loaded, Notation};
pub use rules::Rules;
pub use search::{Progress, Stop};
pub use simulation::{RunError, Simulation};
pub use trail::{Replay, Step, Trail};
pub use unfold::Unfolding;
