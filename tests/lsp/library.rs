//! Completion and definitions. A `§` marks the cursor.

use verete::Source;
use verete::editor::{Document, Language};

use crate::{DRL, SBVR};

fn document(language: Language, typed: &str) -> (Document, String, usize) {
    let text = format!("{}{typed}", if language == Language::Drl { DRL } else { SBVR });
    let (offset, text) = (text.find('§').unwrap(), text.replace('§', ""));
    (Document::new(language, Source::new("a", &text)), text, offset)
}

/// The first few completions, each with what it replaces.
fn complete(language: Language, typed: &str, count: usize) -> Vec<String> {
    let (document, text, offset) = document(language, typed);
    document
        .completions(offset)
        .into_iter()
        .take(count)
        .map(|found| format!("{}>{}", &text[found.replaces], found.label))
        .collect()
}

/// The line and the text of the definition.
fn define(language: Language, typed: &str) -> Option<String> {
    let (document, _, offset) = document(language, typed);
    let span = document.definition(offset)?;
    Some(format!(
        "{} {}",
        document.sources()[span.source()].position(span.bytes().start).line,
        document.sources().text(span)
    ))
}

#[test]
fn a_term_is_followed_by_its_fact_types() {
    let start = "r3: It is necessary that each";
    let expected = ["is s>is secured by credit card", "s>rental"];
    assert_eq!(complete(Language::Sbvr, &format!("{start} rental is s§"), 2), expected);
    assert_eq!(
        complete(Language::Sbvr, &format!("{start} rentals that §"), 2),
        [">is secured by credit card", ">is confirmed"]
    );
    assert_eq!(complete(Language::Sbvr, &format!("{start} Credit c§"), 2)[1], "Credit c>credit card");
    assert!(complete(Language::Sbvr, "Fact t§", 99).contains(&"Fact t>Fact type:".into()));
    assert_eq!(complete(Language::Sbvr, "-- rental §", 9), [""; 0]);
}

#[test]
fn sbvr_words_lead_to_their_declarations() {
    let rule = |rest: &str| define(Language::Sbvr, &format!("r3: It is necessary that nonsense and {rest}"));
    assert_eq!(rule("rental is secured by 2 cre§dit cards"), None);
    assert_eq!(rule("rental is secured by at least 2 cre§dit cards").unwrap(), "2 credit card");
    assert_eq!(rule("rental is not conf§irmed and").unwrap(), "4 rental is confirmed");
}

#[test]
fn drl_offers_the_members_of_the_type_at_hand() {
    let rule = |rest: &str, count| complete(Language::Drl, &format!("rule r when {rest}"), count);
    assert_eq!(rule("RushOrder(hours > (1 + 2), to§", 3), ["to>hours", "to>customer", "to>total"]);
    assert_eq!(rule("Order(customer.§", 2), [">tier", ">active"]);
    assert_eq!(rule("Order($c : customer) Customer(tier == $c.§) then end", 1), [">tier"]);
    assert_eq!(rule("Customer(tier == Tier.§", 9), [">GOLD", ">SILVER"]);
    assert_eq!(
        rule("$o : Order() then $o.getCustomer().§", 9)[2..],
        [">getTier", ">setTier", ">isActive", ">setActive"]
    );
    assert!(rule("$o : Order() then modify($o) { set§", 99).contains(&"set>setTotal".into()));
    assert_eq!(rule("$o : Order() §", 3), [">$o", ">Tier", ">Customer"]);
    assert_eq!(rule("Order(total == \"a §", 9), [""; 0]);
}

#[test]
fn drl_names_lead_to_their_declarations() {
    let rule = |rest: &str| define(Language::Drl, &format!("rule r {rest}"));
    assert_eq!(rule("when Rush§Order(").unwrap(), "4 RushOrder");
    assert_eq!(rule("when RushOrder(to§tal > ").unwrap(), "3 total");
    assert_eq!(rule("when $o : Order() then $§o.").unwrap(), "9 $o");
    assert_eq!(rule("when then house.setTi§er(null); end").unwrap(), "2 tier");
    assert_eq!(rule("when then Order o = null; o.getTot§al(); ha").unwrap(), "3 total");
    assert_eq!(rule("when then ha§lf(2); end").unwrap(), "6 half");
    assert_eq!(rule("extends \"lar§ger\" when then end").unwrap(), "8 \"larger\"");
    assert_eq!(rule("when Customer(to§tal > 1) then end"), None);
}

#[test]
fn every_prefix_of_a_file_gets_answers_that_lie_within_it() {
    for (language, text) in [(Language::Sbvr, SBVR), (Language::Drl, DRL)] {
        for end in 0..=text.len() {
            let document = Document::new(language, Source::new("a", &text[..end]));
            let spans =
                document.diagnostics().into_iter().map(|diagnostic| diagnostic.span).chain(document.definition(end));
            let completions = document.completions(end).into_iter().map(|completion| completion.replaces);
            assert!(spans.map(|span| span.bytes()).chain(completions).all(|bytes| text[..end].get(bytes).is_some()));
        }
    }
}

#[test]
fn imported_classes_are_inferred() {
    let text = "import shop.Order
        rule never when Order( total > 100, total < 50 ) then end
        rule nightly timer( int: 1s ) when then end";
    let diagnostics = Document::new(Language::Drl, Source::new("a", text)).diagnostics();
    let codes: Vec<_> = diagnostics.iter().map(|diagnostic| diagnostic.code).collect();
    assert_eq!(codes, ["unsatisfiable", "undecided", "not-analysed"]);
}
