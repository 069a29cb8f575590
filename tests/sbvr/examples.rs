//! The car-rental policy, and z3's opinion of the questions that are asked about it and about random rules.

use std::io::{Seek, Write};
use std::process::Command;

use verete::verify::{Options, OutsideSolver, SmtQuery};

use crate::{random, read, summary, verify};

pub const SOUND: &str = include_str!("../../examples/car-rental/policy.sbvr");
pub const FAULTY: &str = include_str!("../../examples/car-rental/faulty.sbvr");

#[test]
fn the_sound_policy_has_no_findings() {
    let report = verify(SOUND);
    assert_eq!((report.rules().len(), report.findings(), report.undecided()), (80, &[][..], &[][..]));
}

#[test]
fn the_faulty_policy_is_the_sound_one_with_planted_faults() {
    assert!(FAULTY.contains(&SOUND[SOUND.find("Vocabulary").unwrap()..]));
    assert_eq!(
        summary(&verify(FAULTY)),
        [
            "unsatisfiable A9",
            "conflict D1 A1",
            "conflict L8 M9 A2",
            "conflict L15 A4",
            "conflict F3 F4 A3",
            "duplicate L10 A6",
            "redundant A10",
            "subsumption F6 A7",
            "overlap D14 A1",
            "overlap I4 A5",
            "unreachable F11 A11",
            "chain-redundant C1 L2 L4 A8",
            "cycle A12 A13",
        ]
    );
}

fn queries(text: &str) -> Vec<SmtQuery> {
    read(text).verify(&Options::default().emit_smt(true)).smt_queries().to_vec()
}

/// What z3 prints for each script, which it is given without its `:status`.
fn z3(queries: &[SmtQuery]) -> Vec<String> {
    let mut file = tempfile::tempfile().unwrap();
    for query in queries {
        writeln!(file, "{}(echo \"====\")\n(reset)", query.text.replace("(set-info :status", "(set-info :source"))
            .unwrap();
    }
    file.rewind().unwrap();
    let output = Command::new("z3").args(["-smt2", "-in"]).stdin(file).output().expect("z3 should be installed");
    let replies: Vec<String> =
        String::from_utf8(output.stdout).unwrap().split_terminator("====\n").map(String::from).collect();
    assert_eq!(replies.len(), queries.len());
    replies
}

#[test]
#[ignore = "needs z3"]
fn z3_agrees_on_every_query() {
    let random = (0..20).map(|seed| random::policy(&mut fastrand::Rng::with_seed(seed), 6).0);
    let queries: Vec<SmtQuery> = random.chain([SOUND.into(), FAULTY.into()]).flat_map(|text| queries(&text)).collect();
    for (query, reply) in queries.iter().zip(z3(&queries)) {
        let status = format!("(set-info :status {})", reply.lines().next().unwrap());
        assert!(query.text.contains(&status) && !reply.contains("(error"), "{}\n{reply}", query.text);
    }
}

#[test]
#[ignore = "needs z3"]
fn z3_names_the_rules_of_a_conflict() {
    let mut queries = queries(FAULTY);
    queries.retain(|query| query.name.ends_with("can-A3-be-applied.smt2"));
    let core = z3(&queries).concat();
    assert!(["unsat", "F3", "F4", "|conclusion of A3|"].iter().all(|name| core.contains(name)), "{core}");
}

#[test]
#[ignore = "needs z3"]
fn z3_can_answer_in_place_of_the_built_in_solver() {
    let (text, _) = random::policy(&mut fastrand::Rng::with_seed(3), 5);
    let report = read(&text).verify(&Options::default().budget(0).outside_solver(OutsideSolver::z3()));
    assert!(!report.findings().is_empty() && report.undecided().is_empty());
    assert_eq!(summary(&report), summary(&verify(&text)));
}
