//! Cases in the rows of spreadsheets.

use super::case::Field;
use super::{Enforcer, JudgeError, Verdict};
use crate::diag::{InputError, Remarks};
use crate::notation::{Complaint, Conventions, Kind};
use crate::sbvr::variables::Sort;
use crate::sheets::{Content, Listing, Reader};
use crate::value::Data;

/// The heading of the column that names the cases, unless the vocabulary has a use for it.
const ID: &str = "id";

/// A case in a row of a spreadsheet, and what the policy says of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct JudgedRow {
    /// What the column `id` calls it.
    pub id: Option<String>,
    /// The name of its sheet. A CSV file has none.
    pub sheet: Option<String>,
    /// Counted from 1.
    pub row: usize,
    /// The rules that it breaks, or may break.
    pub verdict: Verdict,
}

impl Enforcer {
    /// Judges each row of a CSV or Excel file, which is read as a file of facts is. Returns the warnings.
    ///
    /// # Errors
    /// With the headings that are not in the vocabulary, and the values that do not fit. Other rows may have been judged.
    pub fn judge_rows(
        &mut self,
        name: &str,
        bytes: &[u8],
        conventions: &Conventions,
        mut each: impl FnMut(JudgedRow),
    ) -> Result<Remarks, InputError> {
        let mut reader = Reader::new(name, conventions);
        let mut is_known = |name: &str| name.eq_ignore_ascii_case(ID) || self.column(name).is_ok();
        let sheets = reader.open(bytes, &mut is_known);
        for listing in reader.listings(&sheets, &mut is_known) {
            self.judge_listing(&listing, conventions, &mut reader, &mut each);
        }
        reader.finish()
    }

    /// The field of a heading, which may be written like `age_of_driver` or `ageOfDriver`, and its name with spaces.
    fn column(&mut self, heading: &str) -> Result<(String, Field), JudgeError> {
        self.field(heading).map(|field| (heading.into(), field)).or_else(|error| {
            let mut name = String::new();
            for c in heading.replace('_', " ").chars() {
                name.extend((c.is_uppercase() && name.ends_with(char::is_lowercase)).then_some(' '));
                name.push(c);
            }
            self.field(&name).map(|field| (name, field)).map_err(|_| error)
        })
    }

    fn judge_listing(
        &mut self,
        listing: &Listing<'_>,
        conventions: &Conventions,
        reader: &mut Reader<'_>,
        each: &mut dyn FnMut(JudgedRow),
    ) {
        let (mut id, mut columns) = (None, Vec::new());
        for column in &listing.columns {
            match self.column(&column.name) {
                Ok((name, field)) => columns.push((column.index, name, field, kind(field.sort))),
                Err(_) if column.name.eq_ignore_ascii_case(ID) => id = Some(column.index),
                Err(error) => {
                    let help = "leave the column out with `--skip-column HEADING`, or start its heading with `#`";
                    reader.refuse(
                        listing.sheet,
                        listing.headings,
                        column.index,
                        Complaint::new(error.to_string(), help),
                    );
                }
            }
        }
        let mut notation = listing.notation(conventions);
        for (row, &(column, _, _, kind)) in listing.rows.iter().flat_map(|row| columns.iter().map(move |it| (row, it)))
        {
            row.content(column).and_then(Content::as_text).into_iter().for_each(|text| notation.observe(text, kind));
        }
        for row in &listing.rows {
            let mut case = Vec::new();
            for &(column, ref name, field, kind) in &columns {
                let read = listing.value(&notation, row.content(column), kind).and_then(|reading| {
                    let data = reading.map_or(Data::Null, |(data, _)| data);
                    let fits = field.read(&self.compiled.policy.document, name, &data);
                    fits.map(|_| data).map_err(|error| Complaint { message: error.to_string(), help: None })
                });
                match read {
                    Ok(data) => case.push((name, data)),
                    Err(complaint) => reader.refuse(listing.sheet, row, column, complaint),
                }
            }
            match self.judge(&case) {
                Ok(verdict) => each(JudgedRow {
                    id: id.and_then(|column| row.content(column)).map(Content::to_string),
                    sheet: listing.sheet.name().map(String::from),
                    row: row.index as usize + 1,
                    verdict,
                }),
                Err(error) => {
                    reader.refuse(listing.sheet, row, 0, Complaint { message: error.to_string(), help: None })
                }
            }
        }
    }
}

fn kind(sort: Sort) -> Kind<'static> {
    match sort {
        Sort::Thing | Sort::Flag => Kind::Truth,
        Sort::Count | Sort::Integer => Kind::Whole,
        Sort::Decimal => Kind::Fractional,
        Sort::Name => Kind::Text,
    }
}
