//! Cases judged on the network, against the truth of random rules, and through the command line.

use std::process::Command;

use verete::Data;
use verete::sbvr::{Enforcer, Verdict};
use verete::verify::Kind;

use crate::findings::policy;
use crate::random::{self, CARDS, CASES, FIELDS};
use crate::{examples, read};

fn violated(verdict: &Verdict) -> Vec<usize> {
    verdict.violated.iter().map(|rule| rule.index).collect()
}

/// A case written as `field = value, field = value`, and the verdict or error in a few words.
fn judge(enforcer: &mut Enforcer, case: &str) -> String {
    let fields = case.split(", ").filter_map(|field| field.split_once(" = "));
    match enforcer.judge(&fields.map(|(name, value)| (name, Data::from(value))).collect::<Vec<_>>()) {
        Ok(verdict) => {
            let violated = verdict.violated.iter().map(|rule| rule.name.to_string());
            violated.chain(verdict.unjudged.iter().map(ToString::to_string)).collect::<Vec<_>>().join("; ")
        }
        Err(error) => error.to_string(),
    }
}

#[test]
fn verdicts_are_true_of_every_way_to_complete_a_case() {
    let mut unjudged = 0;
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (text, rules) = random::policy(&mut rng, 10);
        let mut enforcer = read(&text).enforcer().unwrap();
        for round in 0..10 {
            // The presence of things is always given, since leaving it out means that they are present.
            let given: Vec<usize> =
                (0..FIELDS.len()).filter(|&field| round < 5 || field < 2 || rng.u8(..4) > 0).collect();
            let case = CASES[rng.usize(..CASES.len())];
            let datum = |field: usize| if field < CARDS { Data::Bool(case[field] == 1) } else { case[field].into() };
            let verdict =
                enforcer.judge(&given.iter().map(|&field| (FIELDS[field], datum(field))).collect::<Vec<_>>()).unwrap();
            assert!(round >= 5 || verdict.unjudged.is_empty());
            unjudged += verdict.unjudged.len();

            for other in (0..CASES.len()).filter(|&other| given.iter().all(|&field| CASES[other][field] == case[field]))
            {
                let is_judged = |rule: &usize| verdict.unjudged.iter().all(|unjudged| unjudged.rule.index != *rule);
                let broken = (0..rules.len()).filter(|&rule| rules[rule].binding && !rules[rule].holds().has(other));
                assert_eq!(
                    violated(&verdict),
                    broken.filter(is_judged).collect::<Vec<_>>(),
                    "{case:?} {given:?}{text}"
                );
            }
        }
    }
    assert!(unjudged > 50);
}

#[test]
fn the_witness_of_a_conflict_or_an_overlap_violates_one_of_its_rules() {
    let random = (0..60).map(|seed| random::policy(&mut fastrand::Rng::with_seed(seed), 6).0);
    let mut witnesses = 0;
    for text in random.chain([examples::FAULTY.into()]) {
        let policy = read(&text);
        let (report, mut enforcer) = (policy.verify(&Default::default()), policy.enforcer().unwrap());
        for finding in report.findings().iter().filter(|finding| matches!(finding.kind, Kind::Conflict | Kind::Overlap))
        {
            // A permission that contradicts itself has no rule to break.
            if finding.rules.iter().any(|rule| !report.sources().text(rule.span).contains("permitted")) {
                let verdict = enforcer.judge(finding.witness.as_ref().unwrap()[0].fields()).unwrap();
                assert!(finding.rules.iter().any(|rule| verdict.violated.contains(rule)), "{finding:?}{text}");
                assert!(verdict.unjudged.iter().all(|unjudged| !finding.rules.contains(&unjudged.rule)));
                witnesses += 1;
            }
        }
    }
    assert!(witnesses > 50);
}

#[test]
fn arithmetic_neither_rounds_nor_overflows_and_may_multiply_values() {
    let rules = [
        "3 times (rent divided by 3) is at most fee plus 0.1",
        "rent divided by floor area is less than fee times fee",
    ];
    let enforcer = &mut read(&policy(&rules)).enforcer().unwrap();
    assert_eq!(judge(enforcer, "rent = 0.3, fee = 0.2, floor area = 8"), "");
    assert_eq!(judge(enforcer, "rent = 0.32, fee = 0.2, floor area = 8"), "r1; r2");
    assert_eq!(judge(enforcer, "rent = -1e30, fee = 1, floor area = -99999999999999999999"), "r2");
    assert_eq!(judge(enforcer, "rent = 1, fee = 1, floor area = 0"), "`r2` divides by zero");
    assert_eq!(judge(enforcer, "rent = 1, fee = 1"), "`r2` needs `floor area`");
}

#[test]
fn the_vocabulary_names_fields_and_fills_gaps() {
    let rules = [
        "each shop employs at most 1 manager",
        "the grade of the shop is not Top if clerk is a manager",
        "each manager trains a clerk",
    ];
    let enforcer = &mut read(&policy(&rules)).enforcer().unwrap();
    let two = "`r3` needs two things of one kind, and a case has only one";
    assert_eq!(judge(enforcer, "Stores employ managers = 2, shop has grade = top"), format!("r1; r2; {two}"));
    assert_eq!(judge(enforcer, "clerk = no"), two);
    assert_eq!(judge(enforcer, "shop = no, shop is lit = yes"), two);
    for (case, error) in [
        ("shop is opn = yes", "did you mean `shop is open`?"),
        ("shop is not open = yes", "a field has no `not`"),
        ("shop is open = maybe", "must be yes or no"),
        ("grade = Tpo", "such as `Top`"),
        ("shop employs manager = -1", "must be a count"),
        ("floor area = 1.000", "without separators"),
        ("grade = Top, the grade of the store = Top", "`grade of shop` is given twice"),
        ("shop employs manager = 1, clerk = false", "`shop employs manager` is 1, although `clerk` is false"),
    ] {
        assert!(judge(enforcer, case).contains(error), "{}", judge(enforcer, case));
    }
}

#[test]
fn the_longest_rules_compile() {
    let long = vec!["shop is open"; 900].join(" or ");
    let deep = format!("rent{} is at least 0", " divided by fee plus 1".repeat(23));
    let enforcer = &mut read(&policy(&[&long, &deep])).enforcer().unwrap();
    assert_eq!(judge(enforcer, "shop is open = no, rent = -24, fee = 1"), "r1; r2");
}

/// The exit status, and both outputs.
fn run(name: &str, cases: &str, format: &str) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("policy.sbvr"), policy(&["rent is at most 10.5 if shop is open"])).unwrap();
    std::fs::write(folder.path().join(name), cases).unwrap();
    let arguments = ["run", "policy.sbvr", "--facts", name, "--format"];
    let arguments = arguments.into_iter().chain(format.split(' '));
    let output = Command::new(env!("CARGO_BIN_EXE_verete")).args(arguments).current_dir(&folder).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn csv_and_json_give_the_same_verdicts() {
    let files = [
        ("a.csv", "id,shop is open,rent,# note\nA,yes,10.5,fine\nB,yes,10.51,\"dear, very\"\nC,yes,,\n"),
        ("a.csv", "\u{feff}\r\nID; Shop is open ;Rent;\r\nA;TRUE;10,5;\r\n;;;\r\nB;1;10,51;\r\nC;y;;\r\n"),
        (
            "a.json",
            r#"[{"shop is open": true, "rent": 10.5}, {"shop is open": true, "rent": 10.500000000000000001}, {"rent": null}]"#,
        ),
        ("a.jsonl", "{\"type\": \"case\", \"fields\": {\"shop\": false}}\n{\"shop is open\": 1, \"rent\": \"11\"}\n{}"),
    ];
    for (name, cases) in files {
        let (status, output) = run(name, cases, "json");
        let cases = &serde_json::from_str::<serde_json::Value>(&output).unwrap()["cases"];
        let counts =
            [0, 1, 2].map(|case| ["violated", "unjudged"].map(|key| cases[case][key].as_array().unwrap().len()));
        assert_eq!((status, counts), (1, [[0, 0], [1, 0], [0, 1]]), "{output}");
    }
    insta::assert_snapshot!(run(files[0].0, files[0].1, "text").1);
    assert_eq!(run("a.csv", "rent\n3\n", "count"), (0, "{\"cases\":1,\"incomplete\":0,\"violating\":0}\n".into()));
}

#[test]
fn bad_cases_are_all_listed_and_nothing_is_judged() {
    let outputs = [
        run("a.csv", "rnet;shop is open;fee\n1;yes;2\n\n1;perhaps;2\n1;no\n1;no;1.500\n1;no;2;3\n", "text"),
        run("a.json", "[{\"rent\": 1},\n 7,\n {\"rent\": 1, \"rent\": 2},\n {\"rent\": [1]}]\n{\"rent\"", "text"),
        run("a.csv", "", "text"),
    ];
    assert!(outputs.iter().all(|output| output.0 == 2));
    insta::assert_snapshot!(outputs.map(|output| output.1).concat());
}

#[test]
fn flags_that_only_drl_can_use_are_refused() {
    for (flag, named) in [("--max-firings 1", "--max"), ("--seed 1", "--seed"), ("--java .", "--java")] {
        let (status, output) = run("a.csv", "rent\n3\n", &format!("text {flag}"));
        assert!(status == 2 && output.contains(named) && output.contains("for DRL"), "{output}");
    }
}

#[test]
fn a_footer_is_no_case() {
    let (_, output) = run("a.csv", "id,rent\nA,3\nB,4\nTotal,7\nExported on Monday\n", "count");
    assert!(output.starts_with("{\"cases\":2,") && output.contains("left out as"), "{output}");
}
