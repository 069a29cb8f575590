//! Rules without their classes.

use std::collections::BTreeSet;
use std::fs;

use regex::Regex;
use verete::verify::{Finding, Kind, NameKind, Part, Report};
use verete::{Analysis, LoadError, RuleBase};

use crate::{corpus, outline};

const IMPORTS: &str = "package shop
    import shop.model.*
    import function
        shop.Risk.score
    global shop.Audit
        audit\n";

fn check(text: &str) -> Result<Analysis, LoadError> {
    RuleBase::builder().source("rules.drl", text).check()
}

fn report(rules: &str) -> Report {
    check(&format!("{IMPORTS}{rules}")).unwrap_or_else(|error| panic!("{error}\n{rules}")).report().clone()
}

/// What is said of rules `a`, `b` and so on, which have these conditions and no action.
fn of_conditions(conditions: &[&str]) -> Vec<String> {
    let rules = ('a'..).zip(conditions).map(|(name, when)| format!("rule {name} when {when} then end\n"));
    outline(&report(&rules.collect::<String>()))
}

#[test]
fn what_is_impossible_for_any_type_is_an_error() {
    for conditions in [
        "Order( total > 100, total < 50 )",
        "Order( paid, !paid )",
        "Order( status == Status.OPEN, getStatus() == Status.HELD )",
        "Order( customer.age >= 18, customer.getAge() < 18 )",
        r#"Order( tags["a"].asText() == "x", tags.get("a").asText() == "y" )"#,
        r#"Order( size > "20", size < "19" )"#,
        r#"Order( day > "01-Mar-2026", day < "01-Feb-2026" )"#,
        "Order( score(this) > 1, score(this) < 1 )",
        "Order( isLate(3), total > 1, total < 1 )",
        "$o : Order() Line( $o.total > 5, count < 0, count > 0 ) from $o.lines",
        r#"Tick( price > 5, price < 3 ) over window:time(1m) from entry-point "feed""#,
        "$a : Tick() Tick( this after[0s, 5m] $a, price > 5, price < 3 )",
    ] {
        assert_eq!(of_conditions(&[conditions]), ["error unsatisfiable a"], "{conditions}");
    }
}

#[test]
fn what_turns_on_the_class_is_undecided() {
    for conditions in [
        "Order( total > 3, total < 4 )",
        "Order( !(total > 3), !(total <= 3) )",
        r#"Order( code == Codes.FIRST, code == "1" )"#,
        "Order( code == Codes.FIRST, code == Others.FIRST )",
        "Order( total > Limits.HIGH, total < Limits.LOW )",
        r#"Order( tier > "GOLD", tier < "BRONZE" )"#,
        r#"Order( code > "10", code < "9" )"#,
        r#"Order( code >= "1.0", code < "1" )"#,
        r#"Order( day > "01-Feb-2026", day < "01-Jan-2026" )"#,
        "Order( lines.size() > 0, lines.empty )",
        "Order( isLate(3), !isLate(4) )",
        r#"Person( name : name == "Ada" ) Pet( name == "Rex" )"#,
        "Order( this instanceof Gift )",
        "$p : Person() Customer( this == $p )",
        "$a : Order() Order( this == $a, total > $a.total )",
    ] {
        assert_eq!(of_conditions(&[conditions]), ["undecided unsatisfiable a"], "{conditions}");
    }
}

#[test]
fn a_lambda_without_its_classes_says_what_it_lacks() {
    let report = report("rule a when $o : Order() then $o.getLines().forEach( line -> line.ship() ); end");
    assert!(report.not_analysed()[0].reason.contains("without the classes"), "{:?}", report.not_analysed());
}

#[test]
fn a_variable_needs_no_dollar() {
    assert!(of_conditions(&["first : Order() Order( first != this, total == first.total )"]).is_empty());
    assert!(of_conditions(&[r#"Pet( name : name == "Tom" ) Pet( name == "Rex" )"#]).is_empty());
}

#[test]
fn an_unknown_call_does_not_hide_a_subsumption() {
    let found = of_conditions(&["Order( total > 100, isLate(3) )", "Order( total > 200, isLate(3), score(this) > 1 )"]);
    assert!(found.contains(&"note subsumption a b".into()), "{found:?}");
    for specific in ["Order( total > 200, isLate(4) )", r#"Order( total > 200, isLate(3) ) from entry-point "late""#] {
        let found = of_conditions(&["Order( total > 100, isLate(3) )", specific]);
        assert!(found.iter().all(|line| line.starts_with("undecided")), "{found:?}");
    }
    assert_eq!(of_conditions(&["Order( total >= 18 )", "Order( total > 17, gift )"]), ["undecided subsumption a b"]);
}

#[test]
fn a_finding_says_what_it_assumes() {
    let report = report(
        "rule large when $o : Order( total > 100 ) then $o.setStatus( Status.HELD ); audit.log( $o ); end
         rule known when $o : Order( customer.trusted ) then $o.setStatus( Status.OPEN ); end",
    );
    assert_eq!(outline(&report), ["warning conflict large known"]);
    let finding = &report.findings()[0];
    assert_eq!(finding.witness.as_ref().unwrap()[0].type_name(), "Order");
    for words in ["`Order.total` is int", "`Status.HELD`, `Status.OPEN`", "`Audit.log`", "independent"] {
        assert!(finding.assumptions.iter().any(|assumption| assumption.contains(words)), "{words}: {finding:?}");
    }
    assert_eq!(report.fully_decided(), 2);
}

#[test]
fn unknown_code_may_end_a_cycle() {
    let rule = |action| outline(&report(&format!("rule a when $o : Order( !paid ) then {action} update( $o ); end")));
    assert_eq!(rule("$o.setPaid( false );"), ["warning cycle a"]);
    assert_eq!(rule("$o.pay();"), ["undecided cycle a"]);
    assert!(rule("$o.setPaid( true );").is_empty());
}

#[test]
fn a_local_may_hold_either_of_two_facts() {
    let report = report(
        "rule a when $x : Order( total > 0 ) $y : Order( total < 0 ) then
             Order chosen = null;
             if ( $x.isGift() ) chosen = $x; else chosen = $y;
             modify( chosen ) { setTotal( 1 ) }
         end",
    );
    assert_eq!(outline(&report), ["warning cycle a"]);
}

#[test]
fn an_unreadable_action_costs_only_its_effects() {
    let analysis = check(&format!(
        "{IMPORTS}
         rule never when Order( total > 2, total < 1 ) then what is this( end
         rule low when $o : Order( total < 10 ) then $o.setBand( 1 ); end
         rule middle when $o : Order( total == 10 ) then
             # a comment of old
             $o.setBand( 2 );
         end
         rule high when $o : Order( total > 10 ) then $o.setBand( 3 ); end"
    ))
    .unwrap();
    let report = analysis.report();
    let expected = [
        "error unsatisfiable never",
        "undecided conflict never",
        "undecided conflict middle",
        "undecided gap low high",
    ];
    assert_eq!(outline(report), expected);
    assert!(report.not_analysed().iter().map(|part| (part.part, part.whole)).eq([(Part::Action, true); 2]));
    assert_eq!(analysis.warnings().len(), 2);
}

#[test]
fn constructs_that_cannot_run_are_listed_and_still_refused_by_build() {
    for (text, part, name) in [
        ("rule a timer( int: 1s ) when String() then end", Part::Attributes, "timer"),
        ("rule a when /orders[ total > 1 ] then end", Part::Conditions, "OOPath"),
        ("unit Shop; rule a when String() then end", Part::Attributes, "rule unit"),
        ("rule a when String() over window:length(2) then end", Part::Conditions, "window"),
        ("query q /orders end rule a when q() then end", Part::Conditions, "OOPath"),
    ] {
        let report = check(text).unwrap().report().clone();
        let listed = report.not_analysed().iter().find(|skipped| skipped.rule.is_some()).expect(text);
        assert!(listed.part == part && listed.unsupported && listed.reason.contains(name), "{listed:?}");
        assert_eq!(report.fully_decided(), 0, "{text}");
        let refusal = RuleBase::builder().source("rules.drl", text).build().unwrap_err();
        assert!(refusal.to_string().contains(name), "{refusal}");
    }
}

#[test]
fn rules_with_timers_are_not_duplicates() {
    let rule = |name, seconds| format!("rule {name} timer( int: {seconds}s ) when Order() then audit.log( 1 ); end\n");
    let report = report(&(rule("a", 1) + &rule("b", 2)));
    assert!(report.findings().is_empty());
    assert!(report.undecided().iter().any(|question| question.kind == Kind::Duplicate));
}

#[test]
fn a_mistake_in_a_file_that_stands_alone_is_an_error() {
    for (rule, code) in [
        ("when Ordr() then", "unknown-type"),
        ("when Order( totl > 1 ) then", "unknown-field"),
        (r#"when Order( total > "many" ) then"#, "type-mismatch"),
        ("when Order( total > $limit ) then", "unknown-name"),
        ("when Order( late(total) ) then", "unknown-function"),
        ("when $o : Order() then $o.setTotl( 1 );", "unknown-method"),
        ("when Order() then Sytem.out.println( 1 );", "unknown-name"),
        ("when Order() then int i = ;", "syntax"),
    ] {
        let error = check(&format!("package shop declare Order total : int end rule a {rule} end")).unwrap_err();
        assert_eq!(error.diagnostics()[0].code, code, "{rule}");
    }
    assert!(check(&format!("{IMPORTS}rule a when Order( total > ) then end")).is_err());
}

#[test]
fn a_slip_on_a_declared_type_is_a_warning_where_classes_are_missing() {
    let warnings = |texts: &[&str]| {
        let builder = texts.iter().fold(RuleBase::builder(), |builder, &text| builder.source(text, text));
        builder.check().unwrap().warnings().iter().map(|warning| warning.code).collect::<Vec<_>>()
    };
    let model = "package shop declare Order total : int end";
    for (rule, codes) in [
        ("when Order( totl > 1 ) then", &["unknown-field"][..]),
        ("when $o : Order() then $o.setTotl( 1 );", &["unknown-method"]),
        ("when Order( total > ceiling ) then Mailer.send();", &[]),
    ] {
        assert_eq!(warnings(&[model, &format!("package shop import acme.Mailer rule a {rule} end")]), codes, "{rule}");
    }
    assert_eq!(warnings(&[model, "package shpo rule a when Order( total > 1 ) then end"]), ["namesake"]);
}

#[test]
fn a_rule_needs_what_its_functions_and_queries_need() {
    let report = report(
        "function int twice( int n ) { return score( n ) * 2; }
         query gifts Gift() end
         rule a when gifts() then System.out.println( twice( 1 ) ); end
         rule b when then System.out.println( 1 ); end",
    );
    let names =
        report.host_names().iter().filter_map(|name| Some((&*name.rule.as_ref()?.name, name.kind, &*name.name)));
    let mut names: Vec<_> = names.collect();
    names.sort_unstable();
    assert_eq!(names, [("a", NameKind::Type, "Gift"), ("a", NameKind::Function, "shop.Risk.score")]);
}

/// Each case of the corpus is checked again with an import in place of each `declare` that neither extends nor is extended.
#[test]
fn nothing_is_found_without_the_classes_that_is_not_found_with_them() {
    let declaration = Regex::new(r"(?s)declare\s+(?:enum\s+)?(\w+).*?\bend\b").unwrap();
    let (mut kept, mut all) = (0, 0);
    for case in corpus::cases() {
        let text = fs::read_to_string(&case).unwrap();
        if text.contains(" extends ") {
            continue;
        }
        let (exact, inferred) = (check(&text).unwrap(), check(&declaration.replace_all(&text, "import model.$1")));
        let (exact, inferred) = (exact.report().findings(), inferred.unwrap().report().findings().to_vec());
        for finding in &inferred {
            let names = |finding: &Finding| BTreeSet::from_iter(finding.names().map(String::from));
            let bears_out = |known: &Finding| match (known.kind, finding.kind) {
                // A rule that cannot match is subsumed by any, but is not reported as such.
                (Kind::Unsatisfiable, Kind::Subsumption) => known.subject().name == finding.subject().name,
                (a, b) => (a, known.severity, names(known)) == (b, finding.severity, names(finding)),
            };
            assert!(exact.iter().any(bears_out), "{case:?}: {finding}");
        }
        (kept, all) = (kept + inferred.len(), all + exact.len());
    }
    assert!(kept * 3 > all * 2, "only {kept} of {all} findings are made without the classes");
}
