//! The application's own types as facts, globals and rows.

use std::collections::{BTreeSet, HashMap};
use std::net::Ipv4Addr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use verete::{Data, Decimal, Record, Spelling};

use crate::shop::{Customer, Line, Note, Order, Payment, Tier, line, notes, order, shop};
use crate::{built, rules};

#[track_caller]
fn round_trip<T: Serialize + DeserializeOwned + PartialEq + std::fmt::Debug + 'static>(fact: &T) {
    let mut session = built(rules("").fact::<T>("Fact")).session();
    let handle = session.insert(fact).unwrap();
    assert_eq!(&session.get::<T>(handle).unwrap(), fact);
}

#[test]
fn conditions_see_every_kind_of_field() {
    for constraint in [
        "id == 7",
        "total > 249.99, total < 250.01",
        "placedOn == \"2026-03-01\", placedOn.getMonthValue() == 3",
        "shippedAt == null, rating == null",
        "customer.tier == Tier.GOLD, customer.name == \"Åsa\"",
        "lines.size() == 2, lines[1].sku == \"pot\"",
        "labels[\"gift\"] == 1",
        "payment instanceof Card, payment#Card.months == 3",
        "payment instanceof Payment.Card, !(payment instanceof Cash)",
    ] {
        let text = format!(
            "rule yes when Order({constraint}) then insert(new Note(\"yes\")); end
                            rule no when not Order({constraint}) then insert(new Note(\"no\")); end"
        );
        assert_eq!(notes(shop(&text), &order()), ["yes"], "{constraint}");
    }
}

#[test]
fn what_actions_write_is_read_back() {
    let text = r#"rule r no-loop when $o : Order() then
        $o.getLines().add(new Line("cup", 4));
        $o.getLabels().put("rush", 2);
        $o.getCustomer().setTier(Tier.PLAIN);
        modify($o) { setTotal($o.getTotal().multiply(new BigDecimal("0.9"))), setRating(5),
                     setShippedAt($o.getPlacedOn().atTime(8, 30)), setPayment(new Split(new Cash(), new Voucher("v1"))) }
    end"#;
    let mut expected = order();
    expected.lines.push(line("cup", 4));
    expected.labels.insert("rush".into(), 2);
    expected.customer.tier = Tier::Plain;
    (expected.total, expected.rating) = ("225".parse().unwrap(), Some(5));
    expected.shipped_at = Some("2026-03-01T08:30:00".parse().unwrap());
    expected.payment = Payment::Split(Payment::Cash.into(), Payment::Voucher("v1".into()).into());

    let answer = built(shop(text)).decide::<Order>(&order()).unwrap();
    assert_eq!(answer, [expected]);
    assert_eq!(answer[0].total.to_string(), "225.000");
}

#[test]
fn every_shape_of_serde_comes_back_as_it_went_in() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Marker;
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Point(f32, i16);
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Mixed {
        marker: Marker,
        point: Point,
        pair: (String, i64, Decimal),
        rgb: [u8; 3],
        initial: char,
        sizes: BTreeSet<u32>,
        by_tier: HashMap<i32, Vec<Option<Tier>>>,
        #[serde(alias = "a", alias = "z")]
        middle: bool,
        #[serde(skip)]
        cache: i32,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        remark: String,
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Tree {
        children: Vec<Tree>,
        next: Option<Box<Tree>>,
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Sum {
        Add(Box<Sum>, Box<Sum>),
        Negate(Box<Sum>),
        Paid(Payment),
    }

    round_trip(&order());
    round_trip(&Tier::Gold);
    round_trip(&Mixed {
        marker: Marker,
        point: Point(0.1, -3),
        pair: ("a".into(), i64::MIN, "1E+2".parse().unwrap()),
        rgb: [0, 128, 255],
        initial: 'é',
        sizes: [1, u32::MAX].into(),
        by_tier: [(1, vec![None, Some(Tier::Plain)]), (2, vec![])].into(),
        middle: true,
        cache: 0,
        remark: String::new(),
    });
    let leaf = || Tree { children: Vec::new(), next: None };
    round_trip(&Tree { children: vec![leaf(), leaf()], next: Some(leaf().into()) });
    let paid = |payment| Box::new(Sum::Paid(payment));
    round_trip(&Sum::Add(Sum::Negate(paid(Payment::Cash)).into(), paid(Payment::Voucher("v".into()))));
}

#[test]
fn other_crates_decimals_and_dates_need_only_a_word() {
    /// As other crates' types do, it goes through serde as text, and refuses any that does not spell one.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(try_from = "String", into = "String")]
    struct Day(verete::Date);
    impl TryFrom<String> for Day {
        type Error = verete::SpellingError;
        fn try_from(text: String) -> Result<Self, Self::Error> {
            text.parse().map(Self)
        }
    }
    impl From<Day> for String {
        fn from(day: Day) -> Self {
            day.0.to_string()
        }
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Bill {
        due: Vec<Day>,
        amount: Option<String>,
        origin: Ipv4Addr,
    }

    let text = r#"rule r no-loop when $b : Bill(amount > 9.5, origin == "10.0.0.1") then
        $b.getDue().add($b.getDue().get(0).plusDays(30)); $b.setAmount($b.getAmount().add(BigDecimal.ONE)); end"#;
    let plain = || rules(text).fact::<Bill>("Bill");
    crate::assert_says(crate::refusal(plain()), "field `due`: it does not take just any text");

    let told = plain().field::<Bill>("due", Spelling::Date).field::<Bill>("amount", Spelling::Decimal);
    let day = |text: &str| Day(text.parse().unwrap());
    let bill = Bill { due: vec![day("2026-03-01")], amount: Some("10.50".into()), origin: [10, 0, 0, 1].into() };
    let answer = built(told.field::<Bill>("origin", Spelling::Like("0.0.0.0"))).decide::<Bill>(&bill).unwrap();
    assert_eq!(
        answer,
        [Bill { due: vec![day("2026-03-01"), day("2026-03-31")], amount: Some("11.50".into()), ..bill }]
    );
}

#[test]
fn an_update_changes_only_the_fields_that_differ() {
    let text = r#"rule discount when Order(discount >= 0) then end  rule lines when Order(lines != null) then end"#;
    let mut session = built(shop(text)).session();
    let mut order = order();
    let handle = session.insert(&order).unwrap();
    let mut fired_after =
        |order: &Order| session.update(handle, order).and_then(|()| session.fire_all()).unwrap().fired;
    assert_eq!(fired_after(&order), 2);
    assert_eq!(fired_after(&order), 0);
    order.discount = 0.1;
    assert_eq!(fired_after(&order), 1);
    order.lines[1].quantity += 1;
    assert_eq!(fired_after(&order), 1);
    order.total = "250".parse().unwrap();
    assert_eq!(fired_after(&order), 0);
    assert_eq!(session.get::<Order>(handle).unwrap().total.to_string(), "250");
    assert_eq!(session.facts_of::<Order>().unwrap(), [order]);
}

#[test]
fn copies_are_equal_by_their_contents() {
    let text = "rule r when $c : Customer() Order(customer == $c) then insert(new Note($c.getName())); end";
    let other = Customer { name: "Bo".into(), tier: Tier::Gold };
    assert_eq!(notes(shop(text), &(order(), [other, order().customer], None::<Line>)), ["Åsa"]);
}

#[test]
fn a_declare_may_order_widen_key_and_extend() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Gift {
        sku: String,
        quantity: i32,
        to: BTreeSet<String>,
    }
    let text = r#"package shop
        declare Line quantity : long  sku : String @key end
        declare Gift extends Line to : Set<String> end
        declare Note end
        rule r when Line($q, $sku;) then insert(new Note($sku + " " + ($q << 32))); end"#;
    let gift = Gift { sku: "pot".into(), quantity: 2, to: ["Bo".into()].into() };
    assert_eq!(notes(shop(text).fact::<Gift>("Gift"), &(line("tea", 1), &gift)), ["tea 4294967296", "pot 8589934592"]);

    let mut session = built(shop(text).fact::<Gift>("Gift")).session();
    let handle = session.insert(&gift).unwrap();
    session.insert(&Record::new("Line").with("sku", "cup")).unwrap();
    assert_eq!(session.facts_of::<Line>().unwrap(), [line("pot", 2), line("cup", 0)]);
    assert_eq!(session.get::<Gift>(handle).unwrap(), gift);
}

#[test]
fn imports_of_bound_names_resolve() {
    let text = "package rules  import com.acme.Order  import com.acme.out.*
                rule r when Order() then insert(new Note(\"a\")); insert(new com.acme.out.Note(\"b\")); end";
    assert_eq!(notes(rules(text).fact::<Order>("Order").fact::<Note>("com.acme.out.Note"), &order()), ["a", "b"]);
}

#[test]
fn queries_take_tuples_and_give_any_shape_of_row() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Row {
        quantity: i64,
        sku: String,
    }
    let text = "query lines(long least) $line : Line(quantity >= least) end
                query columns(String other, Tier level) Line($sku : sku != other, $quantity : quantity) Customer(tier == level) end";
    let mut session = built(shop(text)).session();
    session.insert(&order().customer).unwrap();
    for line in order().lines {
        session.insert(&line).unwrap();
    }
    assert_eq!(session.query_as::<Line>("lines", (2,)).unwrap(), [line("tea", 2)]);
    assert_eq!(session.query_as::<(String, i32)>("columns", ("tea", Tier::Gold)).unwrap(), [("pot".into(), 1)]);
    assert_eq!(
        session.query_as::<Row>("columns", ("pot", Tier::Gold)).unwrap(),
        [Row { quantity: 2, sku: "tea".into() }]
    );
    assert_eq!(session.query_as::<Row>("columns", ("pot", Tier::Plain)).unwrap(), []);
    crate::assert_says(session.query_as::<i32>("columns", ("", Tier::Gold)).unwrap_err(), "as a tuple or a struct");
    crate::assert_says(session.query_as::<Line>("lines", ()).unwrap_err(), "takes 1 arguments, not 0");
    crate::assert_says(session.query_as::<Line>("lines", ("2",)).unwrap_err(), "expected long, found \"2\"");
}

#[test]
fn globals_are_typed_both_ways() {
    let text = "global java.util.List results  global Customer favourite
                rule r when $l : Line() then results.add(new Note(favourite.getName() + $l.getSku())); end";
    let mut session = built(shop(text)).session();
    session.set_global_from("results", &[Note { text: "first".into() }]).unwrap();
    session.set_global_from("favourite", &order().customer).unwrap();
    let handle = session.insert(&line(":tea", 1)).unwrap();
    session.fire_all().unwrap();
    let results: Vec<Note> = session.global_as("results").unwrap();
    assert_eq!(results.iter().map(|note| &note.text).collect::<Vec<_>>(), ["first", "Åsa:tea"]);
    assert_eq!(session.fact(handle).unwrap().get("quantity").unwrap(), Data::Integer(1));
    crate::assert_says(
        session.set_global_from("favourite", &line("", 0)).unwrap_err(),
        "expected Customer, found `Line`",
    );
}
