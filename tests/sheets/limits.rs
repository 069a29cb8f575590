//! Small files that stand for enormous ones are refused, and damaged ones do no harm.

use verete::script::{Conventions, FactFile};
use verete::{RuleBase, Sources, sheets};

use crate::workbook::{sheet, workbook, xlsx};

fn refusal(bytes: &[u8]) -> String {
    RuleBase::builder().sources(sheets::rules("t", bytes, &[])).build().expect_err("it is refused").to_string()
}

/// An archive whose first part states this size.
fn stating(size: u32) -> Vec<u8> {
    let mut bytes = workbook(&[("Main", &(sheet("RuleTable T") + &" ".repeat(100_000)))]);
    let entry = bytes.windows(4).position(|start| start == b"PK\x01\x02").expect("a directory");
    bytes[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
    bytes
}

#[test]
fn an_archive_is_refused_by_its_stated_size_and_held_to_it() {
    let message = refusal(&stating(4_000_000_000));
    assert!(message.contains("unpacks to more than 16 MiB") && message.contains("256 MiB"), "{message}");
    assert!(refusal(&stating(100)).contains("cannot be read as a workbook"));
}

#[test]
fn what_merges_shared_texts_and_snippets_stand_for_is_counted() {
    let far = r#"<row r="1000000"><c r="XFD1000000"><v>1</v></c></row></sheetData>"#;
    let merged = sheet("1\nmerge A1:XFD1048576").replace("</sheetData>", far);
    assert!(refusal(&workbook(&[("Main", &merged)])).contains("has more than 5000000 cells"));
    assert!(refusal(include_bytes!("files/one-text-many-times.xls")).contains("unpacks to more than 16 MiB"));
    let table = format!("RuleTable T\nA\n\n{}\n\n{}", "$param ".repeat(700), "x".repeat(100_000));
    assert!(refusal(table.as_bytes()).contains("more than 64 MiB of rules"));
}

#[test]
fn damaged_files_never_panic() {
    let rules =
        RuleBase::builder().source("model.drl", include_str!("../../examples/tables/model.drl")).build().unwrap();
    let book = xlsx("id|kilos\n1|2");
    let samples: [&[u8]; 4] = [
        include_bytes!("files/shipping.xls"),
        include_bytes!("files/shipping.csv"),
        include_bytes!("../../examples/tables/parcels.csv"),
        &book,
    ];
    let (mut random, mut refused) = (fastrand::Rng::with_seed(7), 0);
    for sample in samples.iter().cycle().take(200) {
        let mut bytes = sample.to_vec();
        for _ in 0..random.usize(1..=4) {
            let place = random.usize(..bytes.len());
            bytes[place] = if random.bool() { random.u8(..) } else { sample[random.usize(..sample.len())] };
        }
        let sources = Sources::from_iter(sheets::rules("t", &bytes, &[]));
        assert!(sources.remarks().all(|remark| remark.to_line(&sources).starts_with("t:")));
        refused +=
            usize::from(FactFile::new("t", &bytes).insert_into(&mut rules.session(), &Conventions::default()).is_err());
    }
    assert!((1..200).contains(&refused));
}
