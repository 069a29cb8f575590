//! Spreadsheets: decision tables in Drools' layout, the rows of facts and cases, and results as CSV.
//!
//! A decision table becomes DRL that remembers its cells, so that it is run and verified like any other rules, and
//! messages name sheet and cell.
//!
//! ```
//! let table = "\
//!     Declare,declare Order total : int  discount : double end
//!     RuleTable Discounts
//!     CONDITION,ACTION
//!     $order : Order,$order
//!     total >=,setDiscount($param)
//!     From,Discount
//!     500,10%";
//! let sources = verete::sheets::rules("discounts.csv", table.as_bytes(), &[]);
//! assert!(sources[0].text().contains("$order.setDiscount(0.10);"));
//!
//! let rules = verete::RuleBase::builder().sources(sources).build()?;
//! assert!(rules.rule_names().eq(["Discounts_7"]));
//! # Ok::<(), verete::LoadError>(())
//! ```

mod archive;
mod biff;
mod delimited;
mod format;
mod formula;
mod grid;
mod listing;
mod table;
mod workbook;
mod write;

pub(crate) use grid::{Content, Row, Sheet};
pub(crate) use listing::{Column, Listing, Reader};
pub use table::{has_rules, rules};
pub use write::CsvWriter;

use crate::diag::decode;
use crate::notation::{Complaint, quoted};

/// Whether a file of facts or cases is JSON, and not a workbook or CSV. Its extension tells, or else its start.
#[doc(hidden)]
pub fn is_json(name: &str, bytes: &[u8]) -> bool {
    const START: usize = 1 << 12;
    let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
    match extension.as_deref() {
        _ if workbook::is_workbook(bytes) => false,
        Some("json" | "jsonl" | "ndjson") => true,
        Some("csv" | "tsv") => false,
        _ => decode(&bytes[..bytes.len().min(START)], None).text.trim_start().starts_with(['[', '{']),
    }
}

fn no_such_sheet(wanted: &str, sheets: &[Sheet]) -> Complaint {
    let names: Vec<_> = sheets.iter().filter_map(Sheet::name).map(quoted).collect();
    Complaint::new(format!("the workbook has no sheet {}", quoted(wanted)), format!("it has {}", names.join(", ")))
}
