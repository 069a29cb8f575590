//! Files of facts, as people save them.

use serde_json::{Value, json};

use crate::command::{Run, verete};
use crate::workbook::{sheet, workbook, xlsx};

const RULES: &[u8] = b"import java.time.*; import java.util.*; import java.math.*;
declare enum Tier BASIC, GOLD_PLUS; end
declare Address  city : String  end
declare Order  id : int  name : String  netTotal : double  due : LocalDate  rush : boolean  end
declare Customer  id : int  tier : Tier  seen : LocalDateTime  limit : BigDecimal  home : Address  tags : List<String> end";

fn run(name: &str, bytes: &[u8], flags: &str) -> Run {
    verete(&[("a.drl", RULES), (name, bytes)], format!("run a.drl --format json --facts {name} {flags}").trim_end())
}

fn fields(run: &Run) -> Vec<Value> {
    assert_eq!(run.status, 0, "{}", run.stderr);
    run.json()["facts"].as_array().unwrap().iter().map(|fact| fact["fields"].clone()).collect()
}

fn orders() -> Vec<Value> {
    vec![
        json!({"id": 1, "name": "Zoë, Jr", "netTotal": 1234.5, "due": "2026-03-14", "rush": true}),
        json!({"id": 2, "name": "Bo", "netTotal": -0.25, "due": "2026-04-03", "rush": false}),
    ]
}

#[test]
fn every_way_to_save_a_text_gives_the_same_facts() {
    let texts = [
        ("a.csv", "id,name,netTotal,due,rush\n1,\"Zoë, Jr\",1234.5,2026-03-14,true\n2,Bo,-0.25,2026-04-03,false"),
        (
            "a.csv",
            "March\r\n\r\nID;Name;Net total (EUR);Due;Rush;\r\n1;Zoë, Jr;1.234,5;14.03.2026;ja;\r\n;;;;;\r\n2;Bo;-0,25;3.4.2026;nein;",
        ),
        (
            "a.CSV",
            "id, name, net_total, due, rush\r1, \"Zoë, Jr\", \"$1,234.50\", 3/14/2026, Y\r2.0, Bo , (0.25), 4/3/2026, N\r",
        ),
        ("a.tsv", "rush\tdue\tNETTOTAL\tname\tid\nTRUE\t14/03/2026\t1 234,5\tZoë, Jr\t1\n0\t03/04/2026\t-25%\tBo\t2\n"),
        (
            "a.txt",
            "sep=|\nid|name|netTotal|due|rush|#\n1|Zoë, Jr|1.2345e3|March 14th, 2026|x|a\n2|Bo|0.25-|20260403||b",
        ),
        (
            "a.json",
            r#"{"orders": [{"ID": "1", "Name": "Zoë, Jr", "Net Total": "1,234.5", "due": "14/03/2026", "rush": "yes"},
                      {"id": 2, "name": "Bo", "netTotal": -0.25, "due": "03/04/2026", "rush": 0}]}"#,
        ),
        (
            "a.jsonl",
            r#"{"id": 1, "name": "Zoë, Jr", "netTotal": 1234.5, "due": "14 Mar 2026", "rush": true}
                       {"type": "Order", "id": 2, "name": "Bo", "netTotal": -0.25, "due": "2026/04/03"}"#,
        ),
    ];
    for (name, text) in texts {
        let marked = format!("\u{feff}{text}");
        let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let western = text.chars().map(|c| c as u8).collect();
        for bytes in [text.into(), marked.into_bytes(), utf16, western] {
            assert_eq!(fields(&run(name, &bytes, "")), orders(), "{text}");
        }
    }
}

#[test]
fn a_workbook_has_a_sheet_for_each_type() {
    let first = "March\nmerge A1:E1\n\n|id|name|netTotal|due|rush\n|1|Zoë, Jr|1234.5|46095@dd/mm/yyyy|TRUE\n|2|Bo|-0.25@0%|3 Apr 2026";
    let second = "id|tier|home.city|limit\n7|Gold plus|123@00000|0.30000000000000004\n8\nmerge B2:B3";
    let book = workbook(&[("About", &sheet("name|of the buyer")), ("A", &sheet(first)), ("Customers", &sheet(second))]);
    let all = run("a.xlsx", &book, "");
    assert_eq!(fields(&all)[..2], orders());
    let customers = fields(&run("a.xlsx", &book, "--sheet customers"));
    assert_eq!((&customers[0]["home"], &customers[0]["limit"]), (&json!({"city": "00123"}), &json!("0.3")));
    assert_eq!(customers[1]["tier"], "GOLD_PLUS");
    assert!(all.stderr.contains("this sheet is left out") && all.stderr.contains("a.xlsx:About!A1"), "{}", all.stderr);
}

#[test]
fn an_ambiguous_value_names_its_cell_and_the_flag_that_settles_it() {
    let cases = [
        ("name,due\na,03/04/2026", "a.csv:B2", "--dates dmy", "due", json!("2026-04-03")),
        ("name,due\na,03/04/2026", "a.csv:B2", "--dates mdy", "due", json!("2026-03-04")),
        ("name;netTotal\na;1,234", "a.csv:B2", "--decimal-mark comma", "netTotal", json!(1.234)),
        ("name;netTotal\na;1.234", "a.csv:B2", "--decimal-mark point", "netTotal", json!(1.234)),
        ("name,netTotal\na,\"1,234\"", "a.csv:B2", "--decimal-mark point", "netTotal", json!(1234.0)),
        ("id,name\n1.000,a", "a.csv:A2", "--decimal-mark comma", "id", json!(1000)),
        ("name,due\na,n/a", "a.csv:B2", "--blank n/a", "due", Value::Null),
        ("name,net totl\na,5", "a.csv:B1", "--column nettotl=netTotal", "netTotal", json!(5.0)),
        ("name,netTotal\n,EUR\na,5", "a.csv:B2", "--skip-row 2", "netTotal", json!(5.0)),
    ];
    for (text, cell, flags, field, expected) in cases {
        let refused = run("a.csv", text.as_bytes(), "");
        let flag = flags.split(' ').next().unwrap();
        assert_eq!((refused.status, refused.stdout.as_str()), (2, ""), "{text}");
        assert!(refused.stderr.contains(cell) && refused.stderr.contains(flag), "{}", refused.stderr);
        assert_eq!(fields(&run("a.csv", text.as_bytes(), flags))[0][field], expected, "{text}");
    }
}

#[test]
fn the_type_is_told_by_the_flag_the_file_or_the_fields() {
    let type_of = |name, argument: &str| {
        let run = verete(&[("a.drl", RULES), (name, b"id\n1")], &format!("run a.drl --format json --facts {argument}"));
        if run.status == 0 { run.json()["facts"][0]["type"].to_string() } else { run.stderr }
    };
    assert_eq!(type_of("orders.csv", "orders.csv"), "\"Order\"");
    assert_eq!(type_of("orders.csv", "Customer=orders.csv"), "\"Customer\"");
    assert!(type_of("a.csv", "a.csv").contains("fit Order and Customer equally well"));
}

#[test]
fn what_is_left_out_or_assumed_gets_a_warning() {
    let cases: [(&[u8], usize, &str, &str); 15] = [
        (b"name,netTotal,colour\na,1,red", 1, "C1", "no field `colour`, so the column is left out"),
        (b",name,netTotal\n0,a,1", 1, "A2", "this column has no heading"),
        (b"name,netTotal\na,1\nb,2\nTotal,3", 2, "A4", "left out as the totals"),
        (b"name,netTotal\na,1\nb,2\n,3", 2, "B4", "left out as the totals"),
        (b"name,netTotal\na,1\nb,2\nTotal,9", 3, "A4", "--skip-row 4"),
        (b"name,netTotal\na,1\nb,2\nMade on Monday", 2, "A4", "left out as a note"),
        (b"id,name\n1,a\n2,b\nMade on Monday,", 2, "A4", "left out as a note"),
        (b"name,netTotal\na,1\nb,2\nMade on Monday,", 3, "A4", "may be a note below the table"),
        (b"name,netTotal\na,1\nb,2\n,3\nMade on Monday", 2, "B4", "left out as the totals"),
        (b"name,netTotal\na,1\nb,2\nAverage,1.5\nTotal,3", 3, "A4", "looks like totals"),
        (b"name,netTotal\n(text),(EUR)\na,1\n\nMade on Monday", 1, "A2", "left out as the units"),
        (b"name,netTotal\na,", 1, "B2", "takes its default"),
        (b"name,due\na,14-Mar-26", 1, "B2", "is read as 2026-03-14"),
        (b"name,due\na,46095", 1, "B2", "which is 2026-03-14"),
        (b"name,due\nZo\xeb,", 1, "A2", "read as Windows-1252"),
    ];
    for (bytes, count, cell, message) in cases {
        let run = run("a.csv", bytes, "");
        assert_eq!(fields(&run).len(), count, "{message}");
        assert!(run.stderr.contains(&format!("a.csv:{cell}")) && run.stderr.contains(message), "{}", run.stderr);
    }
    assert_eq!(fields(&run("a.csv", b"name,due\n\xc4\xe0,", "--encoding windows-1251"))[0]["name"], "Да");
}

#[test]
fn a_value_that_does_not_fit_is_refused_at_its_cell() {
    let cases = [
        ("name,netTotal\na,1,5".into(), "C2", "more cells than there are headings"),
        ("name,netTotal\n\"a,1\nb,2".into(), "A2", "never closed"),
        ("name,Name,due\na,b,".into(), "B1", "same field"),
        ("name,id\na,1.5".into(), "B2", "expected int, found 1.5"),
        ("name,id\na,3000000000".into(), "B2", "expected int"),
        ("name,due\na,2026-03-14 08:30".into(), "B2", "has a time of day"),
        ("name,due\na,31/02/2026".into(), "B2", "is not a date"),
        ("name,due\na,14/03/2026\nb,03/14/2026\nc,03/04/2026".into(), "B4", "is ambiguous"),
        ("tier,seen\nbasic,2026-03-14T08:30:00Z".into(), "B2", "with no zone"),
        ("tier,seen\nbasik,".into(), "A2", "did you mean `BASIC`?"),
        ("name,due\na,\n\ntier,seen\nBASIC,".into(), "A4", "headings of another table"),
        ("1,2\n3,4".into(), "A1", "no row has the name of a field"),
        (xlsx("name|id\na|1@0%"), "Main!B2", "`100%` is a fraction"),
        (xlsx("name|id\n1234567890123456|1"), "Main!A2", "may have lost digits"),
        (xlsx("name|id\n#N/A|1"), "Main!A2", "the error #N/A"),
        (xlsx("name|id\na|=1+1"), "Main!B2", "saved without its result"),
    ];
    for (bytes, cell, message) in cases {
        let run = run("a.csv", &bytes, "");
        assert_eq!((run.status, run.stdout.as_str()), (2, ""), "{message}");
        assert!(run.stderr.contains(&format!("a.csv:{cell}")) && run.stderr.contains(message), "{}", run.stderr);
    }
}

#[test]
fn times_are_read_in_the_usual_spellings() {
    let text = "tier;seen\nbasic;2026-03-14 20:30\nbasic;3/14/2026 8:30:00 PM\nbasic;Sat, 14 March 2026 at 20:30";
    let seen: Vec<_> = fields(&run("a.csv", text.as_bytes(), "")).iter().map(|fields| fields["seen"].clone()).collect();
    assert_eq!(seen, ["2026-03-14T20:30:00"; 3]);
}
