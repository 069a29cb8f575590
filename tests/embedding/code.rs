//! The application's functions, methods, constructors, constants and services.

use std::sync::{Arc, Mutex};

use verete::verify::Kind;
use verete::{Data, Decimal, RunError, fallible};

use crate::shop::{Customer, Line, Note, Order, Tier, line, notes, order, shop};
use crate::{assert_says, built, refusal};

#[derive(Default)]
struct Log(Mutex<Vec<String>>);

fn vat(country: &str) -> i32 {
    if country == "SE" { 25 } else { 0 }
}

#[test]
fn a_function_is_found_however_drools_would_name_it() {
    for (bound, header, call) in [
        ("vat", "", "vat"),
        ("vat", "import function com.acme.Taxes.vat", "vat"),
        ("Taxes.vat", "import function com.acme.Taxes.vat", "vat"),
        ("com.acme.Taxes.vat", "import static com.acme.Taxes.*", "vat"),
        ("com.acme.Taxes.vat", "import com.acme.Taxes", "Taxes.vat"),
        ("Taxes.vat", "", "com.acme.Taxes.vat"),
        ("Order.vat", "", "Order.vat"),
    ] {
        let text =
            format!("{header}\nrule r when Line({call}(sku) > 0) then insert(new Note(\"\" + {call}(\"SE\"))); end");
        assert_eq!(notes(shop(&text).pure_function(bound, vat), &[line("SE", 1), line("US", 1)]), ["25"], "{text}");
    }
    let elsewhere = shop("import function org.other.Taxes.vat  rule r when then vat(\"\"); end");
    assert_says(refusal(elsewhere.function("com.acme.Taxes.vat", vat)), "there is no function `vat`");
}

#[test]
fn parameters_and_results_are_typed_and_overloaded() {
    let text = r#"rule r when $o : Order() then
        insert(new Note(show(1) + show("a") + show($o.getLines(), $o.getRating()) + show($o.getTotal(), $o.getCustomer().getTier(), $o.getCustomer())));
        for (Line each : halves($o)) insert(new Note(each.getSku()));
        insert(new Note(List.of("SE").stream().map(Taxes::vat).findFirst().get().toString()));
    end"#;
    let builder = shop(text)
        .function("show", |number: i64| format!("{number};"))
        .function("show", |_: String| "text;")
        .function("show", |lines: &[Line], rating: Option<u8>| format!("{} {rating:?};", lines.len()))
        .function("show", |total: Decimal, tier: &Tier, any: Data| format!("{total} {tier:?} {any}"))
        .function("halves", |order: &Order| order.lines[..1].to_vec())
        .function("Taxes.vat", vat);
    assert_eq!(
        notes(builder, &order()),
        ["1;text;2 None;250.00 Gold Customer(name: \"Åsa\", tier: \"GOLD\")", "tea", "25"]
    );
    assert_says(refusal(shop("rule r when then vat(1); end").function("vat", vat)), "expected `String`, found `int`");
}

#[test]
fn methods_read_as_properties_and_may_write_their_receiver() {
    let text = r#"
        rule top when $l : Line(small, isSmall(), sku.shout() == "TEA") then modify($l) { setSku("tea"), add(10) } end
        rule big when Line(quantity > 10, $n : quantity) then insert(new Note("" + $n)); end"#;
    let builder = shop(text)
        .pure_method("isSmall", |line: &Line| line.quantity < 5)
        .pure_method("shout", |text: &str| text.to_uppercase())
        .method("add", |line: &mut Line, more: i32| line.quantity += more);
    assert_eq!(notes(builder, &[line("tea", 2), line("pot", 2)]), ["12"]);
}

#[test]
fn constructors_and_constants() {
    let text = r#"import com.acme.Limits
        rule r when Line(quantity > Limits.MOST, sku != NONE) Customer(tier == Limits.TIER, name memberOf FRIENDS)
        then insert(new Note(new Line("pot").getQuantity() + " " + new Line("cup", 3).getQuantity())); end"#;
    let builder = shop(text)
        .constructor(|sku: String| Line { sku, quantity: 1 })
        .constant("Limits.MOST", 5)
        .constant("Limits.TIER", Tier::Gold)
        .constant("NONE", "-")
        .constant("FRIENDS", vec!["Åsa"]);
    let stranger = Customer { name: "Bo".into(), tier: Tier::Gold };
    assert_eq!(notes(builder, &([line("a", 5), line("b", 6), line("-", 7)], order().customer, stranger)), ["1 3"]);
}

#[test]
fn each_session_has_its_own_service() {
    let text = "import org.slf4j.Logger  global Logger log  rule r when Line($s : sku) then log.info($s); end";
    let info = |log: Arc<Log>, text: String| log.0.lock().unwrap().push(text);
    let rules = built(shop(text).service::<Log>("Logger").method("info", info));
    for sku in ["tea", "pot"] {
        let (mut session, log) = (rules.session(), Arc::new(Log::default()));
        session.set_service("log", Arc::clone(&log)).unwrap();
        session.insert(&line(sku, 1)).unwrap();
        session.fire_all().unwrap();
        assert_eq!(*log.0.lock().unwrap(), [sku]);
        assert_says(session.set_service("log", Arc::new(1)).unwrap_err(), "`i32` is not bound as the service");
        session.reset();
        assert_eq!(Arc::strong_count(&log), 1);
    }
    assert_says(rules.decide::<Note>(&line("", 1)).unwrap_err(), "has not been given to `Session::set_service`");
}

#[test]
fn a_condition_reaches_only_pure_code() {
    let refused = |text: &str| refusal(shop(text).function("now", || 1).method("stock", |_: &Line| 1));
    assert_says(refused("rule r when Line(quantity > now()) then end"), "1:29: error: a condition calls `now`, which");
    assert_says(refused("rule r when Line(stock > 1) then end"), "calls `stock`");
    assert_says(refused("rule r salience (now()) when Line() then end"), "calls `now`");
    assert_says(refused("query q eval(List.of(1).stream().anyMatch(x -> x == now())) end"), "calls `now`");
    let nested =
        "function int a() { return b(); } function int b() { return a() + now(); } rule r when eval(a() > 0) then end";
    assert_says(refused(nested), "calls `now` through `a`");
}

#[test]
fn an_error_or_a_panic_fails_one_firing_and_no_more() {
    let text = r#"rule r when Line($s : sku) then insert(new Note("before")); insert(new Note("" + check(parse($s)))); end
                  rule c when Customer(parse(name) > 0) then end"#;
    let rules = built(
        shop(text)
            .pure_function("parse", fallible(|text: &str| text.parse::<i32>()))
            .function("check", |number: i32| if number == 13 { panic!("unlucky {number}") } else { number }),
    );
    let mut session = rules.session();
    for sku in ["x", "13", "1"] {
        session.insert(&line(sku, 1)).unwrap();
    }
    for expected in ["`parse` failed: invalid digit found in string", "`check` panicked: unlucky 13"] {
        let Err(RunError::Failed(failure)) = session.fire_all() else { panic!("the action fails") };
        assert_eq!((failure.rule(), failure.message()), (Some("r"), expected));
    }
    assert_eq!(session.fire_all().unwrap().fired, 1);
    let texts: Vec<_> = session.facts_of::<Note>().unwrap().into_iter().map(|note| note.text).collect();
    assert_eq!(texts, ["before", "before", "before", "1"]);

    session.insert(&order().customer).unwrap();
    assert_says(session.fire_all().unwrap_err(), "`parse` failed");
    assert_eq!(session.fire_all().unwrap().fired, 0);
    assert_eq!(rules.decide::<Note>(&line("2", 1)).unwrap().len(), 2);
}

#[test]
fn the_verifier_sees_constants_and_assumes_nothing_of_functions() {
    let kinds = |text: &str| {
        let builder = shop(text)
            .constant("MOST", 5)
            .pure_function("weight", |sku: &str| sku.len() as i32)
            .function("roll", || 4)
            .method("restock", |line: &mut Line| line.quantity += 1);
        built(builder).report().findings().iter().map(|finding| finding.kind).collect::<Vec<_>>()
    };
    assert_eq!(kinds("rule r when Line(quantity > MOST, quantity < 5) then roll(); end"), [Kind::Unsatisfiable]);
    assert_eq!(kinds("rule r when Line(weight(sku) > 100, quantity < 5) then roll(); end"), []);

    // For all that the verifier knows, the call puts the quantity back below five.
    let setting =
        |calls| format!("rule r when $l : Line(quantity < 5) then modify($l) {{ setQuantity(9){calls} }} end");
    assert_eq!(kinds(&setting("")), []);
    assert_eq!(kinds(&setting(", restock()")), [Kind::Cycle]);
}
