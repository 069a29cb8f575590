//! Types, bindings, values and handles that do not fit.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use verete::{Limit, RunError, Spelling};

use crate::shop::{Customer, Id, Line, Note, Order, Payment, line, order, shop};
use crate::{assert_says, built, refusal, rules};

#[test]
fn rules_that_disagree_with_a_type_do_not_load() {
    for (text, expected) in [
        (
            "rule r when Order(placed_on != null) then end",
            "`Order` has no field `placed_on` (did you mean `placedOn`?)",
        ),
        ("rule r when $l : Line() then $l.setQuantity(\"2\"); end", "expected `int`, found `String`"),
        ("declare Line sku : String quantity : short end", "1:27: error: `Line.quantity` is `short` here, but `int`"),
        ("declare Line sku : String end", "has a field `quantity` that is not declared here"),
        ("declare Note text : String extra : int end", "the application's `Note` has no field `extra`"),
        ("declare enum Tier PLAIN, SILVER, GOLD; end", "has no constant `SILVER`"),
        ("declare Tier end", "the application's `Tier` is an enum of constants"),
    ] {
        assert_says(refusal(shop(text)), expected);
    }
}

#[test]
fn bindings_that_cannot_work_are_refused_by_name() {
    #[derive(Serialize, Deserialize)]
    #[serde(untagged)]
    enum Loose {
        Number(i32),
    }
    #[derive(Serialize, Deserialize)]
    struct Holder<T> {
        inner: T,
    }
    #[derive(Serialize, Deserialize)]
    struct Flat {
        #[serde(flatten)]
        line: Line,
    }
    #[derive(Serialize, Deserialize)]
    struct Endless(Box<Endless>, i32);

    let none = || rules("");
    for (builder, expected) in [
        (none().fact::<Holder<Holder<Loose>>>("A"), "`A` cannot be bound: field `inner.inner`: serde does not say"),
        (none().fact::<Holder<Option<Option<i32>>>>("A"), "only one null"),
        (none().fact::<Holder<i128>>("A"), "field `inner`: i128 is not supported"),
        (none().fact::<Flat>("A"), "flatten"),
        (none().fact::<Endless>("A"), "without another within it"),
        (none().fact::<Vec<Line>>("A"), "a fact must be a struct or an enum"),
        (none().fact::<Line>("A").fact::<Note>("A"), "have that name"),
        (none().fact::<Line>("A").fact::<Line>("B"), "bound as `A` already"),
        (none().fact::<Line>("A").field::<Line>("price", Spelling::Decimal), "`price` cannot be bound: no bound"),
        (none().function("f", || Ok::<i32, String>(1)), "`fallible`"),
        (none().function("f", || 1).function("f", || 2), "bound twice"),
        (none().pure_method("f", |_: &mut Line| 1), "pure code cannot take `&mut`"),
        (none().method("f", |_: Arc<String>| 1), "`Builder::service`"),
        (none().constructor(|| 1), "`new i32` cannot be bound"),
    ] {
        assert_says(refusal(builder), expected);
    }
}

#[test]
fn a_wrong_value_type_or_handle_changes_nothing() {
    let rules = built(shop("").fact::<Payment>("Payment"));
    let (mut session, mut other) = (rules.session(), rules.session());
    let (handle, foreign) = (session.insert(&order()).unwrap(), other.insert(&order()).unwrap());
    let cash = session.insert(&Payment::Cash).unwrap();

    let huge = Order { discount: 0.5, id: Id(u64::MAX), ..order() };
    assert_says(session.insert(&huge).unwrap_err(), "field `id`: 18446744073709551615 is too large");
    assert_says(session.update(handle, &huge).unwrap_err(), "field `id`");
    assert_says(session.insert(&Id(1)).unwrap_err(), "Id` has not been given to `Builder::fact`");
    assert_says(session.get::<Customer>(handle).unwrap_err(), "of type `Order`, not `Customer`");
    assert_says(session.update(handle, &line("", 1)).unwrap_err(), "of type `Order`, not `Line`");
    assert_says(session.update(cash, &order().payment).unwrap_err(), "cannot become another type or variant");
    assert!(matches!(session.update(foreign, &order()), Err(RunError::NoSuchFact)));
    assert!(matches!(session.get::<Order>(foreign), Err(RunError::NoSuchFact)));

    assert_eq!((session.fact_count(), session.get::<Order>(handle).unwrap()), (2, order()));
    session.delete(handle).unwrap();
    assert!(matches!(session.get::<Order>(handle), Err(RunError::NoSuchFact)));
}

#[test]
fn a_value_that_rust_cannot_hold_is_named_by_its_path() {
    let after =
        |action: &str| built(shop(&format!("rule r when $o : Order() then {action} end"))).decide::<Order>(&order());
    assert_says(
        after("$o.getLines().get(1).setSku(null);").unwrap_err(),
        "field `lines[1].sku`: expected a string, found null",
    );
    assert_says(after("$o.setRating(300);").unwrap_err(), "field `rating`: invalid value: integer `300`");
    assert_eq!(after("$o.setLines(null);").unwrap()[0].lines, []);
}

#[test]
fn cycles_and_great_depth_end_in_an_error() {
    #[derive(Debug, Serialize, Deserialize)]
    struct Link {
        next: Option<Box<Link>>,
    }
    let rules = built(rules("rule r when $l : Link() then $l.setNext($l); end").fact::<Link>("Link"));
    let deep = (0..1000).fold(Link { next: None }, |next, _| Link { next: Some(next.into()) });
    assert!(matches!(rules.session().insert(&deep), Err(RunError::Limit(Limit::Depth, _))));
    assert!(matches!(rules.decide::<Link>(&Link { next: None }), Err(RunError::Limit(Limit::Depth, _))));
}

#[test]
fn facts_of_unrelated_types_compare_with_a_warning() {
    let rules = built(shop("rule r when $c : Customer() Line(this != $c) then insert(new Note(\"apart\")); end"));
    assert_eq!(rules.warnings().iter().map(|warning| warning.code).collect::<Vec<_>>(), ["unrelated-types"]);
    assert_eq!(rules.decide::<Note>(&(order().customer, line("tea", 1))).unwrap().len(), 1);
}
