//! Code that is beyond the action language: it is named, and the application can supply it.

use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use verete::{Builder, Data, Record};

use crate::{assert_says, built, printed, printing, refusal, rules, value};

const CARDS: &str = r#"
    import com.acme.*;
    class Card {
        static final int LIMIT = Settings.read("limit");
        static final java.util.List<String> SEEN = new java.util.ArrayList<>();
        static int count = 0;
        private String number;
        private int uses;
        public String getNumber() { return number; }
        public int getUses() { return uses; }
        public boolean isValid() { return Luhn.check(number); }
        public boolean isUsable() { return uses < 3 && isValid(); }
        public void use() { Ledger.book(this); }
        public static String mask(String number) { return Masks.apply(number); }
        public String toString() { return Strings.of(this); }
    }
    class GiftCard extends Card { public boolean isValid() { return true; } }
    class Token {
        private Serial serial = Serial.next();
        private String owner;
        Token(String owner) { this.owner = owner; }
        public Serial getSerial() { return serial; }
    }
    interface Audit { void note(String text); }
"#;

#[derive(Serialize, Deserialize)]
struct Card {
    number: String,
    uses: i32,
}

fn with_validity(builder: Builder) -> Builder {
    builder.fact::<Card>("Card").pure_method("isValid", |card: &Card| card.number.ends_with('0'))
}

#[test]
fn code_that_no_rule_reaches_costs_nothing() {
    let rules = built(rules(CARDS, "rule r when Card(uses > 1, $n : number) then System.out.print($n); end"));
    let mut session = rules.session();
    session.insert(&Record::new("Card").with("number", "42").with("uses", 2)).unwrap();
    assert_eq!(rules.warnings(), []);
    assert_eq!(printed(session), "42");
}

#[test]
fn each_kind_of_name_is_reported_with_the_way_to_bind_it() {
    for (expression, name, binder) in [
        ("new Card().isValid()", "`Card.isValid()` needs binding: its code is beyond", "Builder::method"),
        ("new Card().isUsable()", "`Card.isUsable()` needs binding: it needs `Card.isValid()`", "Builder::method"),
        ("Card.mask(\"1\")", "`Card.mask(String)` needs binding", "Builder::function"),
        ("Card.LIMIT", "`Card.LIMIT` needs binding", "Builder::constant"),
        ("Card.SEEN", "`Card.SEEN` needs binding: it is state", "Builder::constant"),
        ("Card.count", "`Card.count` needs binding: it is state", "Builder::constant"),
        ("\"\" + new Card()", "`Card.toString()` needs binding", "Builder::method"),
        ("new Token(\"Ada\") == null", "`new Token` needs binding: it needs `Token.serial`", "Builder::constructor"),
    ] {
        let refusal = refusal(rules(CARDS, &printing(expression)));
        assert_says(&refusal, name);
        assert_says(&refusal, binder);
    }
}

#[test]
fn the_report_points_to_the_rule_and_to_the_java() {
    let error = rules(CARDS, "rule r when Card(valid) then end").build().unwrap_err();
    let [unbound] = error.diagnostics() else { panic!("{error}") };
    assert_eq!(unbound.code, "unbound");
    assert_eq!(error.sources().locate(unbound.span), "rules.drl:1:18");
    assert_eq!(error.sources().text(unbound.related[0].span), "Luhn");
    assert_says(error, "Builder::pure_method");
}

#[test]
fn bound_code_is_called_from_java_and_gives_way_to_an_override() {
    let drl = "rule r when Card(usable, $n : number) then System.out.print($n); end";
    let mut session = built(with_validity(rules(CARDS, drl))).session();
    for (number, uses) in [("10", 0), ("11", 0), ("20", 3)] {
        session.insert(&Card { number: number.into(), uses }).unwrap();
    }
    session.insert(&Record::new("GiftCard").with("number", "7")).unwrap();
    assert_eq!(printed(session), "107");
}

#[test]
fn functions_constants_and_methods_that_write_can_be_bound() {
    let drl = "rule r when $c : Card(uses < Card.LIMIT) then modify($c) { use() } System.out.print(Card.mask(\"\" + $c)); end";
    let builder = rules(CARDS, drl)
        .fact::<Card>("Card")
        .constant("Card.LIMIT", 2)
        .function("Card.mask", |text: &str| format!("[{text}]"))
        .method("use", |card: &mut Card| card.uses += 1)
        .pure_method("toString", |card: &Card| card.uses.to_string());
    let mut session = built(builder).session();
    session.insert(&Card { number: "1".into(), uses: 0 }).unwrap();
    assert_eq!(printed(session), "[1][2]");
}

#[test]
fn a_method_can_be_bound_without_a_struct() {
    let builder = rules(CARDS, &printing("new Card().isValid()"))
        .pure_method("isValid", |card: Data| matches!(card, Data::Record(_)));
    assert_eq!(printed(built(builder).session()), "true");
}

#[test]
fn an_interface_can_be_a_service() {
    type Notes = Mutex<Vec<String>>;
    let builder = || rules(CARDS, "global Audit audit; rule r when then audit.note(\"seen\"); end");
    assert_says(refusal(builder()), "`Audit.note(String)` needs binding: the Java source has no one body");

    let note = |notes: Arc<Notes>, text: String| notes.lock().unwrap().push(text);
    let mut session = built(builder().service::<Notes>("Audit").method("note", note)).session();
    let notes = Arc::new(Notes::default());
    session.set_service("audit", Arc::clone(&notes)).unwrap();
    session.fire_all().unwrap();
    assert_eq!(*notes.lock().unwrap(), ["seen"]);
}

#[test]
fn a_condition_may_not_reach_impure_code_through_java() {
    let builder = rules(CARDS, "rule r when Card(usable) then end").method("isValid", |_: &Card| true);
    assert_says(refusal(builder), "a condition calls `isValid` through `isUsable`, which is not bound as pure");
}

#[test]
fn a_struct_must_agree_with_its_class() {
    #[derive(Serialize, Deserialize)]
    struct Wrong {
        number: i32,
        colour: String,
    }
    let refusal = refusal(rules(CARDS, "").fact::<Wrong>("Card"));
    assert_says(&refusal, "`Card.number` is `String` here, but `int` in the application");
    assert_says(&refusal, "has a field `colour`");
}

#[test]
fn a_first_value_that_cannot_be_computed_is_warned_of_if_it_is_read() {
    assert_eq!(built(rules(CARDS, "rule r when Token() then end")).warnings(), []);
    let reading = built(rules(CARDS, "rule r when Token(serial != null) then end"));
    assert_says(&reading.warnings()[0].message, "the first value of `Token.serial` cannot be computed");
}

#[test]
fn printing_an_object_fails_only_when_it_meets_text_that_cannot_be_made() {
    assert_eq!(value(CARDS, "(Object) 1"), "1");
    let error = built(rules(CARDS, &printing("(Object) new Card()"))).session().fire_all().unwrap_err();
    assert_says(error, "`Card.toString()` has not been bound");
}
