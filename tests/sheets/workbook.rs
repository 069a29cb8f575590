//! Writing small `.xlsx` files.

use std::fmt::Write as _;
use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

/// The number formats that a cell may name after an `@`.
const FORMATS: [&str; 7] = ["General", "0%", "0.00", "00000", "dd/mm/yyyy", "yyyy\\-mm\\-dd", "[$$-409]#,##0"];

/// The XML of a sheet whose cells are parted by `|`. A cell is a number, perhaps with a format as in `0.1@0%`, or
/// `TRUE`, `#N/A`, a formula without a result, or text. A line such as `merge A1:B1` is no row.
pub fn sheet(text: &str) -> String {
    let (merges, rows): (Vec<_>, Vec<_>) = text.lines().map(str::trim).partition(|line| line.starts_with("merge "));
    // Some versions of LibreOffice write the extent so.
    let mut xml = String::from(r#"<worksheet><dimension ref="1:38"/><sheetData>"#);
    for (row, line) in (1..).zip(rows) {
        let cells = ('A'..).zip(line.split('|')).filter(|(_, text)| !text.trim().is_empty());
        let cells: String =
            cells.map(|(column, text)| format!(r#"<c r="{column}{row}" {}</c>"#, cell(text.trim()))).collect();
        write!(xml, r#"<row r="{row}">{cells}</row>"#).unwrap();
    }
    let merges: String = merges.iter().map(|line| format!(r#"<mergeCell ref="{}"/>"#, &line[6..])).collect();
    format!("{xml}</sheetData><mergeCells>{merges}</mergeCells></worksheet>")
}

fn cell(text: &str) -> String {
    let (number, format) = text.split_once('@').unwrap_or((text, "General"));
    match FORMATS.iter().position(|&known| known == format).filter(|_| number.parse::<f64>().is_ok()) {
        Some(style) => format!(r#"s="{style}"><v>{number}</v>"#),
        None if text == "TRUE" => r#"t="b"><v>1</v>"#.into(),
        None if text == "#N/A" => r#"t="e"><v>#N/A</v>"#.into(),
        None if text.starts_with('=') => format!("><f>{}</f><v></v>", &text[1..]),
        None => format!(r#"t="inlineStr"><is><t>{}</t></is>"#, text.replace('&', "&amp;").replace('<', "&lt;")),
    }
}

/// A workbook of one sheet, which is called `Main`.
pub fn xlsx(text: &str) -> Vec<u8> {
    workbook(&[("Main", &sheet(text))])
}

/// A workbook of sheets with these names and this XML.
pub fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    const TYPES: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: &str| {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    };
    let (mut names, mut links) = (String::new(), String::new());
    for (id, (name, xml)) in (1..).zip(sheets) {
        write!(names, r#"<sheet name="{name}" sheetId="{id}" r:id="r{id}"/>"#).unwrap();
        write!(links, r#"<Relationship Id="r{id}" Type="{TYPES}/worksheet" Target="worksheets/{id}.xml"/>"#).unwrap();
        add(&format!("xl/worksheets/{id}.xml"), xml);
    }
    let book = format!(r#"<Relationship Id="r" Type="{TYPES}/officeDocument" Target="xl/workbook.xml"/>"#);
    add("_rels/.rels", &format!("<Relationships>{book}</Relationships>"));
    add("xl/_rels/workbook.xml.rels", &format!("<Relationships>{links}</Relationships>"));
    add("xl/workbook.xml", &format!(r#"<workbook xmlns:r="{TYPES}"><sheets>{names}</sheets></workbook>"#));
    let formats = || (200..).zip(FORMATS);
    let codes: String =
        formats().map(|(id, code)| format!(r#"<numFmt numFmtId="{id}" formatCode="{code}"/>"#)).collect();
    let styles: String = formats().map(|(id, _)| format!(r#"<xf numFmtId="{id}"/>"#)).collect();
    add("xl/styles.xml", &format!("<styleSheet><numFmts>{codes}</numFmts><cellXfs>{styles}</cellXfs></styleSheet>"));
    zip.finish().unwrap().into_inner()
}
