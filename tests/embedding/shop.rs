//! The application's types that most tests share.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use verete::{Builder, Date, DateTime, Decimal};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Order {
    pub id: Id,
    pub total: Decimal,
    pub discount: f64,
    pub placed_on: Date,
    pub shipped_at: Option<DateTime>,
    pub rating: Option<u8>,
    pub customer: Customer,
    pub lines: Vec<Line>,
    pub labels: BTreeMap<String, i32>,
    pub payment: Payment,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Id(pub u64);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Customer {
    pub name: String,
    pub tier: Tier,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Tier {
    Plain,
    Gold,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub sku: String,
    pub quantity: i32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Payment {
    Cash,
    Card { issuer: String, months: i32 },
    Voucher(String),
    Split(Box<Payment>, Box<Payment>),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub text: String,
}

pub fn line(sku: &str, quantity: i32) -> Line {
    Line { sku: sku.into(), quantity }
}

pub fn order() -> Order {
    Order {
        id: Id(7),
        total: "250.00".parse().unwrap(),
        discount: 0.0,
        placed_on: "2026-03-01".parse().unwrap(),
        shipped_at: None,
        rating: None,
        customer: Customer { name: "Åsa".into(), tier: Tier::Gold },
        lines: vec![line("tea", 2), line("pot", 1)],
        labels: [("gift".into(), 1)].into(),
        payment: Payment::Card { issuer: "north".into(), months: 3 },
    }
}

pub fn shop(text: &str) -> Builder {
    crate::rules(text).fact::<Order>("Order").fact::<Note>("Note").fact::<Line>("Line").fact::<Customer>("Customer")
}

/// The notes that the rules insert for these facts.
#[track_caller]
pub fn notes(builder: Builder, facts: &impl Serialize) -> Vec<String> {
    let notes = crate::built(builder).decide::<Note>(facts).unwrap_or_else(|error| panic!("{error}"));
    notes.into_iter().map(|note| note.text).collect()
}
