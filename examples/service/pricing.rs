//! The service's types, and the decision that it makes. This knows nothing of HTTP.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use verete::{Builder, Decimal, Limits, RuleBase, RunError, Session, Severity, Source};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    total: Decimal,
    country: String,
    tier: Tier,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Tier {
    Plain,
    Gold,
}

#[derive(Serialize, Deserialize)]
struct Discount {
    reason: String,
    percent: u8,
}

#[derive(Serialize)]
pub struct Decision {
    discounts: Vec<Discount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<Vec<String>>,
}

/// Rules that the verifier finds an error in are refused.
pub fn builder(source: Source) -> Builder {
    RuleBase::builder()
        .sources([source])
        .fact::<Order>("Order")
        .fact::<Discount>("Discount")
        .pure_function("isDomestic", |country: &str| country == "SE")
        .deny(Severity::Error)
}

pub fn decide(rules: &RuleBase, order: &Order, explain: bool) -> Result<Decision, RunError> {
    let mut session = rules.session();
    session.set_limits(Limits::default().firings(10_000).memory(16 << 20));
    session.set_deadline(Some(Instant::now() + Duration::from_secs(1)));
    session.set_provenance(explain);
    session.insert(order)?;
    session.fire_all()?;
    Ok(Decision { discounts: session.facts_of()?, explanation: explain.then(|| explanation(&session)).transpose()? })
}

/// Why each discount was given.
fn explanation(session: &Session) -> Result<Vec<String>, RunError> {
    let discounts = session.facts().filter(|(_, fact)| fact.type_name() == "Discount");
    discounts.map(|(handle, _)| Ok(session.explain(handle)?.to_string())).collect()
}
