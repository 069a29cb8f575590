//! Classes as `declare` blocks and as Rust. `export/types.rs` is compiled here, and checked to be what is written.

use verete::{Builder, Record, RuleBase, Source};

use crate::{built, classes_in, folder, printed, read};

mod written {
    include!("export/types.rs");
}

const RULES: &str = r#"
    import depot.Crate;
    rule r when $c : Crate(grade == Crate.Grade.FIRST_CLASS, serialURL > 1, tags.empty, price == 1.5) then
        System.out.print($c.getId() + $c.getType() + $c.getPacked());
    end"#;
const PRINTED: &str = "awood\n\\2026-03-01";

fn rules() -> Builder {
    RuleBase::builder().source("rules.drl", RULES)
}

#[test]
fn declare_blocks_load_and_keep_the_first_values() {
    let declarations = classes_in("export").types(&[]).to_drl();
    assert_eq!(declarations, read(&folder("export/types.drl")).text());
    let mut session = built(rules().source("types.drl", declarations)).session();
    session.insert(&Record::new("depot.Crate").with("id", "a")).unwrap();
    assert_eq!(printed(session), PRINTED);
}

#[test]
fn structs_compile_and_carry_facts() {
    assert_eq!(classes_in("export").types(&[]).to_rust(), include_str!("export/types.rs"));
    let inside = Some(written::DepotCrate { grade: None, ..Default::default() }.into());
    let fact = written::DepotCrate { id: Some("a".into()), inside, ..Default::default() };
    let mut session = built(written::bind(rules())).session();
    let handle = session.insert(&fact).unwrap();
    assert_eq!(session.get::<written::DepotCrate>(handle).unwrap(), fact);
    assert_eq!(printed(session), PRINTED);
}

#[test]
fn structs_can_be_bound_beside_their_classes() {
    let drl = "rule r when depot.Crate(empty, $id : id) then System.out.print($id); end";
    let mut session =
        built(written::bind(RuleBase::builder().java(&classes_in("export")).source("r.drl", drl))).session();
    session.insert(&written::DepotCrate { id: Some("a".into()), ..Default::default() }).unwrap();
    assert_eq!(printed(session), "a");
}

#[test]
fn the_declarations_of_every_case_load() {
    for case in ["beans", "idioms", "inheritance", "lombok", "reactivity", "values"] {
        let declarations = classes_in(&format!("cases/{case}")).types(&[]).to_drl();
        assert!(declarations.contains("declare"), "{case}");
        built(RuleBase::builder().source(case, declarations));
    }
}

#[test]
fn rules_narrow_it_to_what_they_need() {
    let classes = classes_in("cases/inheritance");
    let declarations = classes.types(&[Source::new("r.drl", "rule r when zoo.Bird() then end")]).to_drl();
    let declared: Vec<_> =
        declarations.lines().filter_map(|line| line.strip_prefix("declare ")?.split(' ').next()).collect();
    assert_eq!(declared, ["Named", "Animal", "Flier", "Bird", "Flamingo"]);
}
