//! Random rules over a vocabulary small enough to list every case, each beside the cases that it is true of.

use std::ops::{BitAnd, BitOr, Not};
use std::sync::LazyLock;

use fastrand::Rng;

const VOCABULARY: &str = "
    Term: customer
    Term: member
        General concept: customer
    Term: card
    Term: score
        Concept type: Integer
    Fact type: customer is new
    Fact type: customer is loyal
    Fact type: customer is barred
    Fact type: customer has card
    Fact type: customer has score
    Fact type: card is valid
";

pub const FIELDS: [&str; 9] = [
    "customer",
    "card",
    "member",
    "customer is new",
    "customer is loyal",
    "customer is barred",
    "card is valid",
    "customer has card",
    "score of customer",
];
const CUSTOMER: usize = 0;
const CARD: usize = 1;
const MEMBER: usize = 2;
const VALID: usize = 6;
pub const CARDS: usize = 7;
const SCORE: usize = 8;

/// The values of [`FIELDS`]. Rules compare with 0 to 2 only, so one value beyond each end stands for all others.
pub type Case = [i64; 9];

pub static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let case =
        |n: i64| std::array::from_fn(|field| [(n >> field) & 1, n / 128 % 4, n / 512 - 1][field.saturating_sub(VALID)]);
    (0..128 * 4 * 5)
        .map(case)
        .filter(|case: &Case| case[MEMBER] <= case[CUSTOMER] && case[CARDS].min(1) <= case[CARD])
        .collect()
});

/// A set of [`CASES`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Cases([u128; 10]);

impl Cases {
    const NONE: Self = Self([0; 10]);

    fn those(test: impl Fn(&Case) -> bool) -> Self {
        let mut set = Self::NONE;
        CASES.iter().enumerate().for_each(|(at, case)| set.0[at / 128] |= u128::from(test(case)) << (at % 128));
        set
    }

    pub fn all() -> Self {
        static ALL: LazyLock<Cases> = LazyLock::new(|| Cases::those(|_| true));
        *ALL
    }

    pub fn has(self, case: usize) -> bool {
        (self.0[case / 128] >> (case % 128)) & 1 == 1
    }

    pub fn any(self) -> bool {
        self != Self::NONE
    }
}

impl BitAnd for Cases {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] & other.0[at]))
    }
}

impl BitOr for Cases {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] | other.0[at]))
    }
}

impl Not for Cases {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(Not::not)) & Self::all()
    }
}

pub struct Rule {
    pub text: String,
    pub binding: bool,
    pub premise: Cases,
    pub conclusion: Cases,
    /// The written clauses of the premise.
    pub clauses: Vec<Cases>,
    /// A bit for each field that it mentions, the presence of customer and card aside.
    pub topics: u32,
}

impl Rule {
    pub fn holds(&self) -> Cases {
        !self.premise | self.conclusion
    }
}

/// A policy whose rules are called `0`, `1` and so on.
pub fn policy(rng: &mut Rng, count: usize) -> (String, Vec<Rule>) {
    let rules: Vec<Rule> =
        (0..count).map(|_| Writer { rng, subjects: Cases::all(), topics: 0, clauses: vec![] }.rule()).collect();
    let lines: Vec<String> = rules.iter().enumerate().map(|(at, rule)| format!("{at}: {}\n", rule.text)).collect();
    (VOCABULARY.to_owned() + &lines.concat(), rules)
}

struct Writer<'a> {
    rng: &'a mut Rng,
    subjects: Cases,
    topics: u32,
    clauses: Vec<Cases>,
}

impl Writer<'_> {
    fn rule(mut self) -> Rule {
        let modality = ["permitted", "prohibited", "necessary", "obligatory"][self.rng.usize(..8).min(3)];
        let condition = (self.rng.u8(..8) > 0).then(|| self.test());
        let clauses = self.clauses.clone();
        let (then, conclusion) = self.test();
        let sentence = match (&condition, self.rng.u8(..3)) {
            (None, _) => then,
            (Some((given, _)), 0) => format!("{then} if {given}"),
            (Some((given, _)), 1) => format!("{given} only if {then}"),
            (Some((given, _)), _) => format!("if {given} then {then}"),
        };
        Rule {
            text: format!("It is {modality} that {sentence}."),
            binding: modality != "permitted",
            premise: condition.map_or(self.subjects, |condition| condition.1 & self.subjects),
            conclusion: if modality == "prohibited" { !conclusion } else { conclusion },
            clauses,
            topics: self.topics,
        }
    }

    fn test(&mut self) -> (String, Cases) {
        let (first, shape) = (self.clause(), self.rng.u8(..8));
        if shape > 2 {
            return first;
        }
        let second = self.clause();
        let (word, cases) = if shape == 0 { ("or", first.1 | second.1) } else { ("and", first.1 & second.1) };
        (format!("{} {word} {}", first.0, second.0), cases)
    }

    fn clause(&mut self) -> (String, Cases) {
        let (field, n) = ([MEMBER, 3, 3, 4, 4, 5, 5, VALID, CARDS, SCORE][self.rng.usize(..10)], self.rng.i64(0..=2));
        let subject = if field == VALID {
            CARD
        } else if self.rng.u8(..12) == 0 {
            MEMBER
        } else {
            CUSTOMER
        };
        self.subjects = self.subjects & Cases::those(|case| case[subject] == 1);
        self.topics |= ((1 << field) | (1 << subject)) & !0b11;
        let subject = FIELDS[subject];
        let (text, range) = match (field, self.rng.u8(..3)) {
            (CARDS, 0) => (format!("{subject} has more than {n} cards"), n + 1..=9),
            (CARDS, 1) => (format!("{subject} has at most {n} cards"), 0..=n),
            (CARDS, _) => (format!("{subject} has exactly {n} cards"), n..=n),
            (SCORE, 0) => (format!("2 times the score of the {subject} is greater than {}", 2 * n), n + 1..=9),
            (SCORE, 1) => (format!("{n} is at least the score of the {subject}"), -9..=n),
            (SCORE, _) => (format!("the score of the {subject} is equal to {n}"), n..=n),
            (_, sign) => {
                let quality = FIELDS[field].rsplit(' ').next().unwrap();
                let (not, value) = if sign == 0 { ("not ", 0) } else { ("", 1) };
                (format!("{subject} is {not}{quality}"), value..=value)
            }
        };
        self.clauses.push(Cases::those(|case| range.contains(&case[field])));
        (text, self.clauses[self.clauses.len() - 1])
    }
}
