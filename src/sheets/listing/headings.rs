//! Finding the row of headings, below whatever title stands above it.

use super::{Column, Known};
use crate::notation::{Conventions, fold};
use crate::sheets::grid::{Row, Sheet};

/// How many filled rows are searched.
const MOST_ROWS: usize = 50;
const LONGEST_NAME: usize = 200;

/// How much a row looks like headings.
#[derive(Clone, Copy, Default)]
pub(super) struct Likeness {
    /// How many different known names it has.
    pub(super) known: usize,
    pub(super) cells: usize,
}

impl Likeness {
    pub(super) fn of(row: &Row, conventions: &Conventions, is_known: &mut Known<'_>) -> Self {
        let columns = columns(row, conventions, is_known);
        let known = columns.iter().filter(|column| column.name.len() <= LONGEST_NAME && is_known(&column.name));
        let names: foldhash::HashSet<_> = known.map(|column| fold(&column.name)).collect();
        Self { known: names.len(), cells: columns.len() }
    }

    fn is_strong(self) -> bool {
        self.known >= 2 && self.known * 3 >= self.cells * 2
    }
}

/// The place of the headings among the filled rows: the first that is mostly known names, or else the one with most.
pub(super) fn find(sheet: &Sheet, conventions: &Conventions, is_known: &mut Known<'_>) -> Option<(usize, Likeness)> {
    let mut best: Option<(usize, Likeness)> = None;
    let rows = sheet.rows.iter().enumerate().filter(|(_, row)| !conventions.skips(row.index));
    for (place, row) in rows.take(MOST_ROWS) {
        let (likeness, so_far) = (Likeness::of(row, conventions, is_known), best.unwrap_or_default().1);
        // A strong row may still be only the names of groups, with the headings right below.
        if likeness.known > so_far.known {
            best = Some((place, likeness));
        } else if so_far.is_strong() {
            break;
        }
    }
    best
}

pub(super) fn columns(row: &Row, conventions: &Conventions, is_known: &mut Known<'_>) -> Vec<Column> {
    let columns = row.seen().filter_map(|cell| {
        let heading = cell.content.to_string();
        let name = conventions.name_of(&heading)?;
        let bare = without_unit(name).filter(|bare| name.len() <= LONGEST_NAME && !is_known(name) && is_known(bare));
        Some(Column { index: cell.column, name: bare.unwrap_or(name).into() })
    });
    columns.collect()
}

/// `Weight` of `Weight (kg)`. It is empty for a unit alone.
pub(super) fn without_unit(heading: &str) -> Option<&str> {
    let (name, _) = heading.strip_suffix([')', ']'])?.rsplit_once(['(', '['])?;
    Some(name.trim_end())
}
