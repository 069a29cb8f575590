//! Errors and findings in tables point to their cells.

use serde_json::json;

use crate::command::{Run, verete};
use crate::workbook::xlsx;

/// The second rule can never match.
const TABLE: &str = "Declare|declare Order total : int  discount : int end
    RuleTable Discount
    CONDITION|CONDITION|ACTION
    $o : Order||$o
    total >=|total <|setDiscount($param)

    0|100|1
    500|200|2
    merge A4:B4";

fn on_table(table: &str, arguments: &str) -> Run {
    verete(&[("t.xlsx", &xlsx(table)), ("data.csv", b"total\n1\n")], arguments)
}

#[test]
fn every_format_names_the_sheet_and_the_cell_of_a_finding() {
    let check = |format| on_table(TABLE, &format!("check t.xlsx --format {format}"));
    let text = check("text");
    assert!(text.status == 1 && text.stdout.contains("--> t.xlsx:Main!A8\n"), "{}{}", text.stdout, text.stderr);
    assert!(!text.stdout.contains(":::"), "{}", text.stdout);
    let place = json!({"file": "t.xlsx", "line": 8, "column": 1, "sheet": "Main", "cell": "A8"});
    assert_eq!(check("json").json()["findings"][0]["locations"], json!([place]));
    let location = &check("sarif").json()["runs"][0]["results"][0]["locations"][0];
    assert_eq!(location["properties"], json!({"sheet": "Main", "cell": "A8"}));
    assert_eq!(location["physicalLocation"]["region"], json!({"startLine": 8}));
    assert!(check("html").stdout.contains(r#""cell":"A8""#));
}

#[test]
fn a_mistake_in_a_snippet_is_told_once_and_one_in_a_value_at_its_cell() {
    for command in ["run", "check"] {
        let run = on_table(&TABLE.replace("total <", "totl <").replace("500|", "many|"), &format!("{command} t.xlsx"));
        let places: Vec<_> = run.stderr.lines().filter_map(|line| line.split_once("--> ")).map(|(_, it)| it).collect();
        assert_eq!((run.status, places), (2, vec!["t.xlsx:Main!B5", "t.xlsx:Main!A8"]), "{}", run.stderr);
    }
}

#[test]
fn a_failed_action_names_its_cell() {
    let run =
        on_table(&TABLE.replace("100|1", "100|1 / ($o.getTotal() - 1)"), "run t.xlsx --facts data.csv --no-verify");
    assert!(run.status == 3 && run.stderr.contains("t.xlsx:Main!C7"), "{}", run.stderr);
}

#[test]
fn a_folder_is_checked_with_its_tables_and_without_its_data() {
    assert_eq!(on_table(TABLE, "check . --format json").json()["rules"], 2);
}

#[test]
fn a_table_is_checked_without_its_classes_and_can_be_drawn() {
    let table = TABLE.replace("Declare|declare Order total : int  discount : int end", "Import|shop.Order");
    let report =
        on_table(&table.replace("total >=|total <", "total >= $param|total < $param"), "check t.xlsx --format json")
            .json();
    assert_eq!((&report["rules"], &report["findings"][0]["rules"]), (&json!(2), &json!(["Discount_8"])));
    assert!(on_table(TABLE, "graph t.xlsx").stdout.contains("Discount_7"));
}
