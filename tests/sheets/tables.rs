//! What DRL a decision table stands for.

use std::path::Path;

use verete::{Sources, sheets};

use crate::command::{verete, verete_in};
use crate::workbook::{sheet, workbook, xlsx};

/// The DRL with its lines joined, and the remarks.
fn translate(bytes: &[u8], names: &[&str]) -> (String, String) {
    let sources = Sources::from_iter(sheets::rules("t", bytes, names));
    let lines = sources.iter().flat_map(|(_, source)| source.text().lines()).map(str::trim);
    let drl: Vec<_> = lines.filter(|line| !line.is_empty() && !line.starts_with("//")).collect();
    (drl.join(" "), Vec::from_iter(sources.remarks().map(|remark| remark.to_line(&sources))).join("\n"))
}

/// The condition that one cell makes.
fn condition(bytes: &[u8]) -> String {
    let (drl, remarks) = translate(bytes, &[]);
    assert_eq!(remarks, "");
    drl.split_once("when ").and_then(|(_, rest)| rest.split_once(" then")).expect("a rule").0.into()
}

#[test]
fn snippets_are_filled_as_in_drools() {
    let cases = [
        ("P", "age", "18", r#"P(age == "18")"#),
        ("P()", "age <", "18", r#"P(age < "18")"#),
        ("$p : P", "name not matches", "“A.*”", r#"$p : P(name not matches "A.*")"#),
        ("P", "adult?", "x", "P(adult)"),
        ("P", "age > $1, age < $2", "1, f(2, 3)", "P(age > 1, age < f(2, 3))"),
        ("P", r#"a == "$1", b == "$2""#, r"O'Brien, x\,y", r#"P(a == "O'Brien", b == "x,y")"#),
        ("P", "name in ($param)", r#""a", "b""#, r#"P(name in ("a", "b"))"#),
        ("P", "size == “$param”", r#"12" wide"#, r#"P(size == "12\" wide")"#),
        ("P", r#"forall(&&){a != "$"}"#, "x, y", r#"P(a != "x" && a != "y")"#),
        ("P from $all", "a", "1", r#"P(a == "1") from $all"#),
        ("P() from $all", "a", "1", r#"P(a == "1") from $all"#),
        ("P @watch(b)", "a", "1", r#"P(a == "1") @watch(b)"#),
        ("not P()", "a > $param", "1", "not P(a > 1)"),
        ("$p : P() eval", "f($p, $param)", "1", "$p : P() eval(f($p, 1))"),
        ("$p : /people", "age > $param", "1", "$p : /people[age > 1]"),
        ("P(adult)", "", "x", "P(adult)"),
        ("", "exists P(a == $param)", "1", "exists P(a == 1)"),
    ];
    for (pattern, snippet, value, expected) in cases {
        assert_eq!(condition(&xlsx(&format!("RuleTable T\nC\n{pattern}\n{snippet}\n\n{value}"))), expected);
    }
}

#[test]
fn formatted_cells_keep_their_meaning() {
    let cases = [
        ("a > $param", "0.125@0%", "a > 0.125"),
        ("a > $param", "1@0%", "a > 1.00"),
        ("a > $param", "0.30000000000000004", "a > 0.3"),
        ("a > $param", "5@0.00", "a > 5.00"),
        ("a > $param", "12000@[$$-409]#,##0", "a > 12000"),
        ("a > $param", "123@00000", "a > 123"),
        ("a", "123@00000", r#"a == "00123""#),
        ("a == $param", "TRUE", "a == true"),
        ("a <", "46095@dd/mm/yyyy", r#"a < "14-Mar-2026""#),
        ("a < $param", "46095@yyyy\\-mm\\-dd", r#"a < "2026-03-14""#),
        (r#"a < D.parse("$param")"#, "46095@dd/mm/yyyy", r#"a < D.parse("2026-03-14")"#),
    ];
    for (snippet, value, expected) in cases {
        assert_eq!(condition(&xlsx(&format!("RuleTable T\nC\nP\n{snippet}\n\n{value}"))), format!("P({expected})"));
    }
}

#[test]
fn values_keep_their_meaning_in_a_table_that_was_saved_as_csv() {
    let cases = [
        (',', "a > $param", "12.5%", "a > 0.125"),
        (',', "a > $1", "\"$1,200.50\"", "a > 1200.50"),
        (',', "a in ($param)", "\"100,200\"", "a in (100,200)"),
        (',', "a", "10%", r#"a == "10%""#),
        (',', "a == $param", "FALSE", "a == false"),
        (',', "a >=", "3/14/2026", r#"a >= "14-Mar-2026""#),
        (';', "a >", "1.200,5", r#"a > "1200.5""#),
        (';', "a > $param", "0.5", "a > 0.5"),
        ('\t', "a <", "14.03.2026", r#"a < "14-Mar-2026""#),
    ];
    for (separator, snippet, value, expected) in cases {
        let csv = format!("RuleTable T\r\nCONDITION{separator}ACTION\r\nP\r\n{snippet}\r\n\r\n{value}");
        assert_eq!(condition(csv.as_bytes()), format!("P({expected})"));
    }
}

#[test]
fn columns_under_a_merged_pattern_make_one_pattern() {
    let expected = r#"P(a == "1", b == "2") P(c == "3")"#;
    assert_eq!(condition(&xlsx("RuleTable T\nC|C|C\nP||P\na|b|c\n\n1|2|3\nmerge A3:B3")), expected);
    assert_eq!(condition(b"RuleTable T\nC,C,C\nP...,P...,P\na,b,c\n\n1,2,3"), expected);
    let (drl, remarks) = translate(b"RuleTable T\nC,C,C\nP,,P\na,b,c\n\n1,2,3", &[]);
    assert!(drl.contains(expected) && remarks.starts_with("t:A3: warning: this is taken to reach over"), "{remarks}");
    assert_eq!(condition(b"RuleTable T\nC,C\nP,\na,Q(b == $param)\n\n1,2"), r#"P(a == "1") Q(b == 2)"#);
}

#[test]
fn a_title_that_is_merged_downwards_starts_the_table_in_its_last_row() {
    let (drl, remarks) = translate(&xlsx("RuleTable T\n\nA\n\nf($param);\n\n1\nmerge A1:B2"), &[]);
    assert!(drl.ends_with(r#"rule "T_7" when then f(1); end"#) && remarks.is_empty(), "{drl}\n{remarks}");
}

#[test]
fn single_quotes_in_an_action_make_a_string() {
    let table = b"RuleTable T\nA\n\nSystem.out.println($param);\n\n'two words'";
    assert_eq!(verete(&[("t.csv", table)], "run t.csv --format json").json()["output"][0], "two words");
}

#[test]
fn settings_and_every_kind_of_column() {
    let table = r#"RuleSet|my rules
        Import|a.B, c.D
        Variables|Map<String, B> all, Integer most
        Functions|function int one() { return 1; }
        Dialect|mvel
        no-loop|yes
        Notes|anything

        |RuleTable T
        |NAME|I|METADATA|PRIORITY|G|X|R|L|F|ENABLED|TIMER|DURATION|CALENDARS|V|Z|ACTION|ACTION
        ||||||||||||||||$p
        |||author($param)|||||||||||||setA($param)|log("$param");

        a note|a "b"|why|me|-5|g|x|r|Y|on|no|int: 1s|10|c|46095@dd/mm/yyyy|2027-01-02|1|hi
        ||||(1 + 1)
        |Queries"#;
    let expected = concat!(
        "package my_rules; import a.B; import c.D; global Map<String, B> all; global Integer most; ",
        r#"function int one() { return 1; } dialect "mvel" no-loop true "#,
        r#"rule "a \"b\"" @author(me) salience -5 agenda-group "g" activation-group "x" ruleflow-group "r" "#,
        r#"lock-on-active true auto-focus true enabled false timer (int: 1s) duration 10 calendars "c" "#,
        r#"date-effective "14-Mar-2026" date-expires "02-Jan-2027" when then $p.setA(1); log("hi"); end "#,
        r#"rule "T_15" salience (1 + 1) when then end rule "Queries" when then end"#,
    );
    assert_eq!(translate(&xlsx(table), &[]), (expected.into(), String::new()));
}

#[test]
fn sequential_saliences_count_down_through_all_tables() {
    let table = |name| format!("RuleTable {name}\nA,P\n\nf($param);\n\n1,7\n2\n\n");
    let (drl, _) =
        translate(format!("Sequential,true\nSequentialMaxPriority,9\n{}{}", table("A"), table("B")).as_bytes(), &[]);
    let heads: Vec<_> = drl.split("rule \"").skip(1).filter_map(|rule| rule.split(" when").next()).collect();
    assert_eq!(heads, ["A_8\" salience 9", "A_9\" salience 8", "B_16\" salience 7", "B_17\" salience 6"]);
}

#[test]
fn only_the_first_sheet_with_a_table_is_read_unless_others_are_named() {
    let table = sheet("RuleTable T\nA\n\nSystem.out.println($param);\n\n1");
    let book = workbook(&[("Notes", &sheet("Read me")), ("One", &table), ("Two", &table)]);
    let first = verete(&[("t.xlsx", &book)], "run t.xlsx --format json");
    assert_eq!(first.json()["fired"], serde_json::json!(["T_6"]));
    assert!(first.stderr.contains("tables in `Two`") && first.stderr.contains("t.xlsx.properties"), "{}", first.stderr);

    let both = verete(&[("t.xlsx", &book), ("t.xlsx.properties", b"sheets = Two, One")], "run t.xlsx --format json");
    assert_eq!(both.json()["fired"], serde_json::json!(["T Two_6", "T One_6"]));
    assert!(translate(&book, &["Three"]).1.contains("no sheet `Three` (it has `Notes`, `One`, `Two`)"));
}

#[test]
fn a_mistake_in_the_layout_names_its_cell() {
    let cases = [
        ("RuleTable T\nC|SALIENCE", "t:Main!B2: error: `SALIENCE` is no kind of column"),
        ("RuleTable T\nNAME|NAME", "t:Main!B2: error: the table has such a column already"),
        ("RuleTable T\n\nC", "t:Main!A1: error: this table has no columns"),
        ("RuleTable T\nC\nP(a == $param)", "t:Main!A3: error: this snippet is in the row for patterns"),
        ("RuleTable T\nC\nP\na|b", "t:Main!B4: error: this snippet is in a column of no kind"),
        ("RuleTable T\nA\n\n\n\n1", "t:Main!A6: error: this column has no snippet"),
        ("RuleTable T\nP\n\n\n\nhigh", "t:Main!A6: error: `high` is not a whole number"),
        ("RuleTable T\nC\nP\na\n\n#N/A", "t:Main!A6: error: the cell shows the error #N/A"),
        ("RuleTable T\nC\nP\na\n\n=B1*2", "t:Main!A6: error: the formula in this cell was saved without its result"),
        ("RuleTable T\nC|Notes", "t:Main!B2: warning: `Notes` is read as NAME"),
        ("RuleTable T\nU\n\n\n\nx", "t:Main!A6: warning: `x` counts as false"),
        ("RuleTable T\nC\nP\na\n\n1|2", "t:Main!B6: warning: this column is of no kind"),
        ("RuleTable T\nC\nP\na > $1, a < $2\n\n1", "t:Main!A6: warning: the cell has no value for the `$2`"),
        ("RuleTable T\nC|C\nP|Q\na|b\n\n1|2\n\n3|4", "t:Main!A8: warning: the empty row above ends the table"),
        ("RuleSet|a\nImports|a.B\nRuleTable T\nC", "t:Main!A2: warning: `Imports` is no keyword"),
        ("|RuleTable T\nCONDITION|ACTION", "t:Main!A2: warning: this column is left out"),
        ("Prices", "t:1:1: error: the file has no decision table"),
    ];
    for (table, expected) in cases {
        let (_, remarks) = translate(&xlsx(table), &[]);
        assert!(remarks.starts_with(expected), "{expected}\n{remarks}");
    }
    let (_, remarks) = translate(b"RuleTable T\nC\nP\na <\n\n03/04/2026", &[]);
    assert!(remarks.starts_with("t:A6: error: `03/04/2026` is ambiguous"), "{remarks}");
}

#[test]
fn the_example_gives_the_same_prices_in_every_format() {
    let expected = "type,id,recipient,zone,kilos,posted,express,price,discount
Parcel,1,Åsa Öberg,HOME,1.2,2026-03-09,false,4.9,0.0
Parcel,2,Café Zoë,EUROPE,12.5,2026-03-15,false,19.0,0.1
Parcel,3,Ito & Sons,WORLD,0.4,2026-03-15,true,14.9,0.0
";
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/tables");
    for table in ["shipping.xlsx", "../../tests/sheets/files/shipping.csv", "../../tests/sheets/files/shipping.xls"] {
        let run = verete_in(&folder, &format!("run model.drl {table} --facts parcels.csv --format csv --deny warning"));
        assert_eq!((run.status, run.stdout.as_str()), (0, expected), "{table}: {}", run.stderr);
    }
}
