//! The engine's basic operations, for comparing one version with the next.

use std::fmt::Write;
use std::hint::black_box;

use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use verete::{FactHandle, Record, RuleBase, Session};

const ORDERS: u32 = 10_000;
const CUSTOMERS: u32 = 500;

const SHOP: &str = r#"
declare Customer  id : int  limit : int  end
declare Order  customer : int  total : int  end
declare Hold  customer : int  end
rule "over the limit" when
    Customer($id : id, $limit : limit)
    Order(customer == $id, total > $limit)
    not Hold(customer == $id)
then insert(new Hold($id)); end
rule "turnover" when
    Customer($id : id)
    accumulate(Order(customer == $id, $total : total); $sum : sum($total))
then end
rule "each order" when Order(total >= 0) then end
"#;

/// A decision table in which each quote meets one row.
fn table(rows: u32) -> String {
    let mut text = "declare Quote  region : String  quantity : int  discount : int  end\n".to_owned();
    for row in 0..rows {
        let (region, low) = (row % 20, row / 20 * 10);
        let condition = format!("region == \"r{region}\", quantity >= {low}, quantity < {}", low + 10);
        let _ = writeln!(
            text,
            "rule r{row} when $q : Quote({condition}) then modify($q) {{ setDiscount({}) }} end",
            row % 30
        );
    }
    text
}

fn load(text: &str) -> RuleBase {
    RuleBase::builder().source("bench.drl", text).unverified().build().expect("the rules load")
}

/// A session with customers and orders, none of which the network has seen yet.
fn stocked(rules: &RuleBase) -> (Session, Vec<FactHandle>) {
    let mut session = rules.session();
    let mut insert = |fact: Record| session.insert(&fact).expect("the fact fits");
    for id in 0..CUSTOMERS {
        insert(Record::new("Customer").with("id", id).with("limit", 990));
    }
    let order = |n: u32| Record::new("Order").with("customer", n % CUSTOMERS).with("total", n * 37 % 1000);
    let orders = (0..ORDERS).map(|n| insert(order(n))).collect();
    (session, orders)
}

fn working_memory(criterion: &mut Criterion) {
    let rules = load(SHOP);
    let mut group = criterion.benchmark_group("shop");
    group.throughput(Throughput::Elements(ORDERS.into()));
    // Firing nothing still puts the facts into the memories.
    group.bench_function("insert", |bench| bench.iter(|| stocked(&rules).0.fire(0).expect("nothing fails")));
    group.bench_function("fire", |bench| {
        let settled = || {
            let mut session = stocked(&rules).0;
            session.fire(0).expect("nothing fails");
            session
        };
        bench.iter_batched_ref(settled, |session| session.fire_all().expect("nothing fails"), BatchSize::LargeInput);
    });
    group.bench_function("modify and fire", |bench| {
        let (mut session, orders) = stocked(&rules);
        let mut total = 0;
        bench.iter(|| {
            for &order in &orders {
                total = (total + 37) % 1000;
                session.modify(order, [("total", total.into())]).expect("the order exists");
                session.fire_all().expect("nothing fails");
            }
        });
    });
    group.finish();
}

fn many_rules(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("table");
    group.sample_size(10);
    for rows in [10, 10_000] {
        let text = table(rows);
        group.bench_function(format!("load {rows} rules"), |bench| {
            bench.iter_with_large_drop(|| load(black_box(&text)))
        });
        let (rules, quote) = (load(&text), Record::new("Quote").with("region", "r7").with("quantity", 3));
        group.bench_function(format!("one session per request on {rows} rules"), |bench| {
            bench.iter(|| {
                let mut session = rules.session();
                session.insert(black_box(&quote)).expect("the quote fits");
                assert_eq!(session.fire_all().expect("nothing fails").fired, 1);
            });
        });
    }
    group.finish();
}

criterion_group!(benches, working_memory, many_rules);
criterion_main!(benches);
