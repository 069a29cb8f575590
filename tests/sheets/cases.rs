//! The cases of an SBVR policy are read as facts are.

use crate::command::verete;
use crate::workbook::xlsx;

const POLICY: &[u8] = b"Term: shop
Term: rent
    Concept type: Integer
Fact type: shop has rent
cheap: It is obligatory that the rent of the shop is at most 1500.";

#[test]
fn a_title_and_a_row_of_totals_are_no_cases() {
    let csv = b"Our shops\n\nID,Rent\n=A,\"1,200\"\nB,1600\nTotal,2800\n";
    let run = verete(&[("p.sbvr", POLICY), ("a.csv", csv)], "run p.sbvr --facts a.csv --format csv");
    let expected =
        "id,file,sheet,line,verdict,violated,unjudged\n'=A,a.csv,,4,complying,,\nB,a.csv,,5,violating,cheap,\n";
    assert_eq!((run.status, run.stdout.as_str()), (1, expected), "{}", run.stderr);
    assert!(run.stderr.contains("left out as the totals"), "{}", run.stderr);
}

#[test]
fn a_case_in_a_workbook_names_its_sheet() {
    let run = verete(
        &[("p.sbvr", POLICY), ("a.xlsx", &xlsx("rent_ofShop\n1600"))],
        "run p.sbvr --facts a.xlsx --format json",
    );
    let case = &run.json()["cases"][0];
    assert_eq!((&case["sheet"], &case["line"], &case["violated"][0]), (&"Main".into(), &2.into(), &"cheap".into()));
}
