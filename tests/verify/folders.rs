//! `verete check` on a project as it lies on disk.

use serde_json::{Value, json};

use crate::command_line::Folder;

const PROJECT: &str = r#"package shop
    import shop.model.Order
    import shop.model.Status
    rule hold when $o : Order( total > 100, status == Status.OPEN ) then $o.hold(); end
    rule greet when then System.out.println( "hello" ); end
    rule nightly timer( cron: 0 0 0 * * ? ) when then end"#;

fn discount(package: &str, percent: u8) -> String {
    format!(
        "package {package};\nimport m.Order\nrule r{percent} when $o : Order() then $o.setDiscount( {percent} ); end"
    )
}

fn conflicts(folder: &Folder, path: &str) -> (Value, Vec<Value>) {
    let (_, output, errors) = folder.run(&format!("check {path} --format json"));
    let report: Value = serde_json::from_str(&output).expect(&errors);
    let findings = report["findings"].as_array().unwrap().iter().filter(|finding| finding["kind"] == "conflict");
    (report["rules"].clone(), findings.map(|finding| finding["rules"].clone()).collect())
}

#[test]
fn the_bases_of_a_kmodule_are_checked_apart() {
    let folder = Folder::with("");
    folder.write("pom.xml", "");
    folder.write("src/common/a.drl", &discount("common", 1));
    folder.write("src/north/b.drl", &discount("north", 2));
    folder.write("src/south/deep/c.drl", &discount("unnamed", 3));
    folder.write("target/classes/north/b.drl", &discount("north", 2));
    folder.write("src/notes.csv", "no,rules\n");
    assert_eq!(conflicts(&folder, ".").1.len(), 3);

    folder.write(
        "src/META-INF/kmodule.xml",
        r#"<kmodule xmlns="http://www.drools.org/xsd/kmodule">
             <kbase name="common" packages="common"/>
             <kbase name="north" packages="north" includes="common"/>
             <kbase name="south" packages="!north, south.*" includes="common"/>
           </kmodule>"#,
    );
    for path in [".", "src", "src/META-INF/kmodule.xml"] {
        assert_eq!(conflicts(&folder, path), (json!(3), vec![json!(["r1", "r2"]), json!(["r1", "r3"])]), "{path}");
    }
}

#[test]
fn a_folder_may_hold_decision_tables() {
    let folder = Folder::with(&discount("shop", 1));
    let table = "RuleSet,shop\nImport,m.Order\n\nRuleTable t\nCONDITION,ACTION\n$o : Order,\ntotal >,$o.setDiscount($1);\n\
                 Total,Discount\n100,5\n";
    folder.write("tables/discounts.csv", table);
    assert_eq!(conflicts(&folder, "."), (json!(2), vec![json!(["r1", "t_9"])]));
}

#[test]
fn rules_in_another_format_are_not_passed_over_in_silence() {
    let folder = Folder::with(&discount("shop", 1));
    folder.write("more.dslr", "");
    for flags in ["", " --format json", " --portability"] {
        assert!(folder.run(&format!("check .{flags}")).1.contains("lacks the format: ./more.dslr"), "{flags}");
    }
}

#[test]
fn a_folder_without_rules_and_a_broken_kmodule_are_bad_input() {
    let folder = Folder::with("");
    folder.write("docs/readme.txt", "");
    folder.write("src/META-INF/kmodule.xml", "<kmodule>");
    for (path, words) in [("docs", "decision table in docs"), ("src", "kmodule.xml is not XML")] {
        let (status, _, errors) = folder.run(&format!("check {path}"));
        assert!(status == 2 && errors.contains(words), "{errors}");
    }
}

#[test]
fn every_format_says_what_was_not_analysed_and_what_was_assumed() {
    let folder = Folder::with(PROJECT);
    for format in ["text", "json", "sarif", "html"] {
        let (status, output, _) = folder.run(&format!("check rules.drl --format {format}"));
        assert!(status == 0 && output.contains("`timer`") && output.contains("`Order.total` is int"), "{output}");
    }
    assert!(folder.run("check rules.drl").1.ends_with("; 2 rules fully decided, 1 construct not analysed\n"));
    let report = folder.json("");
    assert_eq!((&report["not_analysed"][0]["rule"], &report["fully_decided"]), (&json!("nightly"), &json!(2)));
    let (status, _, errors) = folder.run("run rules.drl");
    assert!(status == 2 && errors.contains("`timer`") && errors.contains("`Order`"), "{errors}");
}

#[test]
fn portability_sorts_the_rules() {
    let folder = Folder::with(PROJECT);
    let report = folder.json("--portability");
    let rules = report["portability"].as_array().unwrap();
    assert!(rules.iter().map(|rule| &rule["status"]).eq(&["needs-binding", "runs", "unsupported"]), "{report}");
    let names = rules[0]["bind"].as_array().unwrap().iter().map(|name| &name["name"]);
    let expected = ["shop.model.Order", "Order.status", "Order.total", "shop.model.Status.OPEN", "Order.hold"];
    assert!(names.eq(&expected), "{report}");
    let (status, text, _) = folder.run("check rules.drl --portability");
    assert!(
        status == 0 && text.ends_with("3 rules: 1 can run, 1 to bind, 0 not understood, 1 unsupported\n"),
        "{text}"
    );
    assert_eq!(folder.run("check rules.drl --portability --format html").0, 2);
}

#[test]
fn portability_says_that_the_type_of_a_global_is_for_the_declarations() {
    let text = Folder::with("global shop.Audit audit").run("check rules.drl --portability").1;
    assert!(text.contains("shop.Audit (declarations)"), "{text}");
}

#[test]
fn a_file_with_an_error_costs_only_itself() {
    let folder = Folder::with(&discount("shop", 1));
    folder.write("more.drl", &discount("shop", 2));
    folder.write("broken.drl", "rule r when Order( total > ) then end");
    assert_eq!(conflicts(&folder, "."), (json!(2), vec![json!(["r2", "r1"])]));
    let (status, output, errors) = folder.run("check .");
    assert!(status == 2 && errors.contains("broken.drl:1:"), "{errors}");
    assert!(output.contains("left out for errors") && output.contains(": ./broken.drl"), "{output}");
    assert_eq!(folder.run("check broken.drl").1, "");
    assert_eq!(folder.run("check . --write-baseline known").0, 2);
    assert!(!folder.0.path().join("known").exists());
}

#[test]
fn a_kmodule_can_make_equal_objects_one_fact() {
    let folder = Folder::with("declare Q v : int @key end rule a when Q() then insert( new Q(1) ); end");
    let cycles = |behaviour: &str| {
        folder.write("kmodule.xml", &format!(r#"<kmodule><kbase name="all" equalsBehavior="{behaviour}"/></kmodule>"#));
        let output = folder.run("check .").1;
        (output.contains("warning[cycle]"), output.contains("`run --equality`"))
    };
    assert_eq!([cycles("identity"), cycles("equality")], [(true, false), (false, true)]);
}
