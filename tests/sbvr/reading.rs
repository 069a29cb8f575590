//! The reader on untidy text, on wrong text and on text that is cut short.

use verete::Source;
use verete::sbvr::Policy;

use crate::{read, summary, verify};

const CLEAN: &str = "\
-- Two rules that disagree: one of them must go.
Term: driver
Term: driver's licence
Term: age
    Concept type: Integer
Term: class
Name: Extra-Large
    Concept type: class
Fact type: driver holds driver's licence
Fact type: driver can drive
r1: It is necessary that if the age is at least -1 and class is \"Extra-Large\"
    then each driver holds at least 2 driver's licences.
r2 : It is prohibited that a driver holds more than one driver's_licence
";

fn errors(text: &str) -> String {
    Policy::read([Source::new("a", text)]).expect_err("the text is wrong").to_string()
}

#[test]
fn pasted_text_reads_like_clean_text() {
    let pasted = CLEAN.replace("--", "–").replace('\'', "’").replace("\"Extra-Large\"", "“Extra\u{2011}Large”");
    let pasted = pasted.replace(' ', "\u{a0}").replace("-1", "−1").replace("necessary", "neces\u{ad}sary");
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for text in [
        Source::new("a", CLEAN),
        Source::new("a", format!("\u{feff}{}", pasted.replace('\n', "\r\n"))),
        Source::new("a", CLEAN.replace('\n', "\r").replace("    ", "\t")),
        Source::new("a", CLEAN.to_uppercase().replace("R1", "r1").replace("R2", "r2")),
        Source::from_bytes("a", &utf16),
    ] {
        let report = Policy::read([text]).unwrap().verify(&Default::default());
        assert_eq!(summary(&report), ["conflict r1 r2"]);
    }
}

#[test]
fn negations_agree() {
    for (a, b) in [
        ("driver cannot drive", "driver can not drive"),
        ("driver doesn’t hold driver's licence", "drivers hold no driver's licences"),
    ] {
        let vocabulary = CLEAN.split("r1").next().unwrap();
        let report = verify(&format!("{vocabulary}Necessity: {a}\nRule: It is necessary that {b}"));
        assert_eq!(summary(&report), ["duplicate rule-1 rule-2"]);
    }
}

#[test]
fn files_share_a_vocabulary_in_any_order() {
    let (vocabulary, rules) = CLEAN.split_at(CLEAN.find("r1").unwrap());
    let policy = Policy::read([Source::new("rules", rules), Source::new("words", vocabulary)]).unwrap();
    assert_eq!(summary(&policy.verify(&Default::default())), ["conflict r1 r2"]);
}

#[test]
fn every_error_comes_in_one_pass_with_a_suggestion() {
    let errors = errors(
        "stray words
Term: car
Term: cars
Term: driver
Term: credit card
Term: age
    Concept type: Integr
Term: price
    Concept type: Decimal
Term: colour
Name: Red
    Concept type: colour
Term: loop
    General concept: loop
Fact type: car has driver
    Synonymous form: driver pays price
Fact type: car has a driver
Fact type: driver holds credit card
Fact type: car is insured
Fact type: car is not clean
Fact type: truck is big
Fact typ: car is red
Note: the next rule has lost its label
It is necessary that car is insured.
r1: It is necessary that if car has drivr and car is insurd then driver holds at least 2 credt cards.
r1: It is necesary that car is insured.
r3: It is necessary that if car is insured, car has driver.
r4: It is necessary that car is stolen or car has 2 drivers or car has at most 1.5 drivers.
r5: It is necessary that price is grater than 5 and price is at most 1,000 and price divided by (1 minus 1) is 2.
r6: It is necessary that the price of the car is at least 5 and driver is at least 5 and colour is Redd.
r7: It is necessary that car is insured unless car has driver.
r8: It is necessary that if car is insured then",
    );
    insta::assert_snapshot!(errors);
}

#[test]
fn doubtful_text_is_read_with_a_warning() {
    let policy = read(
        "Term: car\nDefinition: a thing with wheels\nTerm: driver\nTerm: age\nConcept type: Integer\n\
         Fact type: car has drivr\nFact type: car has age\nFact type: driver has age\nNecessity: age is at least 0",
    );
    let codes: Vec<_> = policy.warnings().iter().map(|diagnostic| diagnostic.code).collect();
    assert_eq!(codes, ["definition", "misspelt-object", "ambiguous-value"]);
}

#[test]
fn limits_are_stated() {
    let start = "Term: x\nConcept type: Integer\nr: It is necessary that x is at least";
    assert!(errors(&format!("{start} {}1", "(".repeat(3_000))).contains("48 numbers, values and brackets"));
    assert!(errors(&format!("{start} 1{}", " plus 1".repeat(100_000))).contains("4000 words"));
    assert!(errors(&format!("{start} {}", "9".repeat(100_000))).contains("40 digits"));
    let tower: String = (0..100).map(|n| format!("Term: t{n}\nGeneral concept: t{}\n", (n + 1) % 100)).collect();
    assert!(errors(&tower).contains("more than 32 general concepts"));
    assert!(Policy::read([Source::from_bytes("a", b"Term: caf\xe9")]).unwrap_err().to_string().contains("a:1:10"));
}

#[test]
fn damaged_text_is_read_or_refused_with_a_place() {
    let words: Vec<&str> = CLEAN.split_inclusive([' ', '\n']).collect();
    let spares = [&words[..], &["(", ")", ", ", "not ", "of ", "that ", "times "]].concat();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut damaged = || {
        let mut text = words.clone();
        (0..3).for_each(|_| text[rng.usize(..words.len())] = spares[rng.usize(..spares.len())]);
        text.concat()
    };
    for text in (0..CLEAN.len()).map(|end| CLEAN[..end].to_owned()).chain((0..600).map(|_| damaged())) {
        match Policy::read([Source::new("a", &text)]) {
            Ok(policy) => assert_eq!(policy.verify(&Default::default()).undecided(), [], "{text}"),
            Err(error) => {
                assert!(error.diagnostics().iter().all(|error| text.get(error.span.bytes()).is_some()), "{text}")
            }
        }
    }
}
