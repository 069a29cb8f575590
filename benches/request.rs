//! One request to a checkout service: a session, about ten typed facts, 200 rules and one firing of them all.
//!
//! It is set against the same facts given as `Record`s. Opening a session is timed with 10 rules and with 10,000.

use std::fmt::Write;
use std::hint::black_box;
use std::time::Instant;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use verete::{Record, RuleBase, RunError, Session};

const REQUESTS: usize = 2_000;
const BATCH: usize = 25;
const RUNS: usize = 20;
const COUNTRIES: [&str; 8] = ["de", "fr", "gb", "it", "nl", "se", "us", "jp"];
const METHODS: [&str; 4] = ["card", "bank", "wallet", "invoice"];

#[derive(Serialize, Deserialize)]
struct Buyer {
    country: String,
    age: i32,
    score: i32,
}

#[derive(Serialize, Deserialize)]
struct Payment {
    method: String,
    amount: i32,
}

#[derive(Serialize, Deserialize)]
struct Shipping {
    country: String,
    days: i32,
}

#[derive(Serialize, Deserialize)]
struct Item {
    line: i32,
    category: String,
    quantity: i32,
    price: i32,
}

#[derive(Serialize, Deserialize)]
struct Coupon {
    code: String,
}

struct Request {
    buyer: Buyer,
    payment: Payment,
    shipping: Shipping,
    items: Vec<Item>,
    coupons: Vec<Coupon>,
}

impl Request {
    fn random(rng: &mut Rng) -> Self {
        let (first_code, step) = (rng.u32(0..10), rng.u32(1..10));
        Self {
            buyer: Buyer { country: pick(rng, &COUNTRIES), age: rng.i32(18..=80), score: rng.i32(200..=850) },
            payment: Payment { method: pick(rng, &METHODS), amount: rng.i32(50..=2000) },
            shipping: Shipping { country: pick(rng, &COUNTRIES), days: rng.i32(1..=7) },
            coupons: (0..rng.u32(1..=2))
                .map(|n| Coupon { code: format!("x{}", (first_code + n * step) % 10) })
                .collect(),
            items: (1..=rng.i32(3..=8)).map(|line| Self::item(rng, line)).collect(),
        }
    }

    fn item(rng: &mut Rng, line: i32) -> Item {
        Item { line, category: format!("k{}", rng.u32(0..12)), quantity: rng.i32(1..=9), price: rng.i32(5..=500) }
    }

    fn insert(&self, session: &mut Session) -> Result<(), RunError> {
        session.insert(&self.buyer)?;
        session.insert(&self.payment)?;
        session.insert(&self.shipping)?;
        self.items.iter().try_for_each(|item| session.insert(item).map(drop))?;
        self.coupons.iter().try_for_each(|coupon| session.insert(coupon).map(drop))
    }

    fn answer(&self, session: &mut Session) -> Result<u64, RunError> {
        self.insert(session)?;
        Ok(session.fire_all()?.fired)
    }

    fn records(&self, rules: &RuleBase) -> Result<Vec<Record>, RunError> {
        let mut session = rules.session();
        self.insert(&mut session)?;
        session.facts().map(|(_, fact)| fact.to_record()).collect()
    }
}

fn pick(rng: &mut Rng, choices: &[&str]) -> String {
    choices[rng.usize(..choices.len())].into()
}

fn check(rng: &mut Rng, n: usize) -> String {
    let (country, method, category) = (pick(rng, &COUNTRIES), pick(rng, &METHODS), rng.u32(0..12));
    let (age, score, price) = (rng.i32(18..=60), rng.i32(300..=800), rng.i32(50..=450));
    let (code, other, days) = (rng.u32(0..10), (category + rng.u32(1..12)) % 12, rng.i32(2..=6));
    let item = format!(r#"Item(category == "k{category}", $l : line"#);
    let when = match n % 4 {
        0 => format!(r#"Buyer(country == "{country}", age >= {age}) {item}, price > {price})"#),
        1 => format!(
            r#"Buyer(score < {score}) Payment(method == "{method}", $amount : amount) {item}, price * quantity > $amount)"#
        ),
        2 => format!(
            r#"{item}, price > {price}, $q : quantity) not Item(category == "k{other}", quantity >= $q)
               Coupon(code == "x{code}")"#
        ),
        _ => format!(
            r#"Buyer(score < {score}, $home : country) Shipping(country == "{country}", country != $home, days < {days})
               Payment(amount > {})"#,
            price * 3
        ),
    };
    let line = if n % 4 == 3 { "0" } else { "$l" };
    format!("rule \"check {n}\" when {when} then insert(new Finding({n}, {line})); end\n")
}

/// Four fifths of the rules make findings, nearly all the rest make decisions of those, and two report both.
fn rule_base(count: usize) -> RuleBase {
    let (mut rng, checks) = (Rng::with_seed(1), count * 4 / 5);
    let mut text =
        String::from("declare Finding code : int line : int end declare Decision code : int line : int end\n");
    (0..checks).for_each(|n| text += &check(&mut rng, n));
    for n in 0..count - checks - 2 {
        let (code, score) = (rng.usize(..checks), rng.i32(300..=600));
        let when = format!("Finding(code == {code}, $l : line) Buyer(score >= {score})");
        _ = writeln!(text, "rule \"decide {n}\" when {when} then insert(new Decision({n}, $l)); end");
    }
    for kind in ["Finding", "Decision"] {
        _ = writeln!(text, "rule \"report {kind}\" salience -10 when $f : {kind}() then delete($f); end");
    }
    let builder = RuleBase::builder().source("checkout.drl", text).unverified();
    let builder = builder.fact::<Buyer>("Buyer").fact::<Payment>("Payment").fact::<Shipping>("Shipping");
    builder.fact::<Item>("Item").fact::<Coupon>("Coupon").build().unwrap_or_else(|error| panic!("{error}"))
}

/// Prints the time for a request, and returns it with the firings of them all. Each batch counts with its best run,
/// and is short enough to have had one that nothing interrupted.
fn time(what: &str, mut serve: impl FnMut(usize) -> Result<u64, RunError>) -> Result<(f64, u64), RunError> {
    let (mut batches, mut fired) = ([f64::INFINITY; REQUESTS / BATCH], 0);
    for _ in 0..RUNS {
        fired = 0;
        for (batch, best) in batches.iter_mut().enumerate() {
            let start = Instant::now();
            fired += (batch * BATCH..).take(BATCH).map(&mut serve).sum::<Result<u64, _>>()?;
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    let best = batches.iter().sum::<f64>() * 1e6 / REQUESTS as f64;
    println!("{what:<44}{best:>8.3} µs");
    Ok((best, fired))
}

fn main() -> Result<(), RunError> {
    let (rules, mut rng) = (rule_base(200), Rng::with_seed(2));
    let requests: Vec<_> = (0..REQUESTS).map(|_| Request::random(&mut rng)).collect();
    let records: Vec<_> = requests.iter().map(|request| request.records(&rules)).collect::<Result<_, _>>()?;
    let mut kept = rules.session();

    let (typed, fired) = time("a typed request, in a new session", |n| requests[n].answer(&mut rules.session()))?;
    let (_, fired_again) = time("a typed request, in a session that is reset", |n| {
        kept.reset();
        requests[n].answer(&mut kept)
    })?;
    time("only the reset and the inserts", |n| {
        kept.reset();
        requests[n].insert(&mut kept).map(|()| 0)
    })?;
    let (untyped, fired_untyped) = time("a request of records, in a new session", |n| {
        let mut session = rules.session();
        records[n].iter().try_for_each(|record| session.insert(record).map(drop))?;
        Ok(session.fire_all()?.fired)
    })?;
    assert_eq!([fired_again, fired_untyped], [fired; 2], "every way gives the same firings");
    println!("{:.1} firings a request; typed / records = {:.2}", fired as f64 / REQUESTS as f64, typed / untyped);

    let open = |count: usize| {
        let rules = rule_base(count);
        time(&format!("opening a session on {count} rules"), |_| Ok(black_box(rules.session()).firings()))
    };
    let (few, many) = (open(10)?.0, open(10_000)?.0);
    println!("10,000 rules / 10 rules = {:.2}", many / few);
    Ok(())
}
