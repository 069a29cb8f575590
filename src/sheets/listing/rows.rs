//! Telling the rows of a listing from the units, totals and notes that people put among them.

use foldhash::HashMap;

use super::headings::without_unit;
use crate::notation::{Complaint, DecimalMark, Numeral, fold};
use crate::sheets::grid::{Content, Row};

const TOTALS: &str = "total totals subtotal grandtotal sum average avg mean count summe summa gesamt gesamtergebnis totalt totaal totale somme suma";

/// What to do with a row.
pub(super) enum Verdict {
    Keep,
    /// It is kept, although it looks odd.
    Doubt(Complaint),
    Skip(Complaint),
}

/// Judges the filled rows below the headings, in order.
pub(super) struct Sieve<'s> {
    headings: &'s Row,
    mark: DecimalMark,
    /// From this row on, each has a single text, and an empty row comes before them.
    notes_from: Option<u32>,
    /// The last row with more than a single text. Any below it may be a footer.
    last_row: u32,
    /// From this row on, each has a label such as `Total`, or a single text.
    summary_from: u32,
    kept: usize,
    /// By column, over the rows that were kept.
    tallies: HashMap<u32, Tally>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    filled: usize,
    numbers: usize,
    sum: f64,
    since_subtotal: f64,
    /// How many numbers were not zero.
    terms: usize,
}

impl<'s> Sieve<'s> {
    pub(super) fn new(headings: &'s Row, rows: &[&Row], mark: DecimalMark) -> Self {
        let tail = rows.iter().rposition(|row| lone_text(row).is_none()).map_or(&[][..], |last| &rows[last..]);
        let notes_from = tail.windows(2).find(|pair| pair[1].index > pair[0].index + 1).map(|pair| pair[1].index);
        let last_row = tail.first().map_or(u32::MAX, |row| row.index);
        let last_plain = rows.iter().rfind(|row| !is_labelled(row) && lone_text(row).is_none());
        let summary_from = last_plain.map_or(u32::MAX, |row| row.index + 1);
        Self { headings, mark, notes_from, last_row, summary_from, kept: 0, tallies: HashMap::default() }
    }

    pub(super) fn judge(&mut self, row: &Row) -> Verdict {
        let skip = |what| {
            let help = "`--skip-row` leaves a row out without this warning";
            Verdict::Skip(Complaint::new(format!("this row is left out as {what}"), help))
        };
        let is_note = lone_text(row).is_some_and(|text| text.starts_with("# ") || text.starts_with("```"));
        let may_be_footer = row.index > self.last_row && self.lacks_what_all_have(row);
        let is_note = is_note || may_be_footer && self.is_no_data(row);
        if self.headings.cells.len() > 1 && (is_note || self.notes_from.is_some_and(|from| row.index >= from)) {
            return skip("a note");
        } else if self.repeats_headings(row) {
            return skip("a repetition of the headings");
        } else if self.kept == 0 && row.cells.iter().all(|cell| is_unit(&cell.content)) {
            return skip("the units of the columns");
        }
        if self.adds_up(row) {
            self.tallies.values_mut().for_each(|tally| tally.since_subtotal = 0.0);
            return skip("the totals of the rows above");
        }
        let message = if row.index >= self.summary_from && is_labelled(row) {
            "this row looks like totals, but is read as the others are, since nothing in it adds up"
        } else if may_be_footer {
            "this row may be a note below the table, but is read as the others are"
        } else {
            self.count(row);
            return Verdict::Keep;
        };
        Verdict::Doubt(Complaint::new(message, format!("leave it out with `--skip-row {}`", row.index + 1)))
    }

    fn lacks_what_all_have(&self, row: &Row) -> bool {
        self.tallies.iter().any(|(&column, tally)| tally.filled == self.kept && row.cell(column).is_none())
    }

    /// Whether a single text stands on a line without separators, or below nothing but numbers.
    fn is_no_data(&self, row: &Row) -> bool {
        let above = self.tallies.get(&row.cells[0].column);
        row.width == Some(1)
            || self.number(&row.cells[0].content).is_none() && above.is_some_and(|it| it.numbers == it.filled)
    }

    fn repeats_headings(&self, row: &Row) -> bool {
        let same =
            |(own, heading): (&_, &_)| Content::as_text(own).is_some_and(|own| Content::as_text(heading) == Some(own));
        let mut pairs =
            row.cells.iter().zip(&self.headings.cells).map(|(own, heading)| (&own.content, &heading.content));
        row.cells.len() > 1 && row.cells.len() == self.headings.cells.len() && pairs.all(same)
    }

    /// With a label, one sum is enough. Without, it is the last row, has only sums, and lacks what all others have.
    fn adds_up(&self, row: &Row) -> bool {
        let is_sum = |column, content, least_terms| {
            let (Some(number), Some(tally)) = (self.number(content), self.tallies.get(column)) else { return false };
            let is_close = |sum: f64| (sum - number).abs() <= 0.005 + 1e-9 * number.abs();
            tally.terms >= least_terms && (is_close(tally.sum) || is_close(tally.since_subtotal))
        };
        if is_labelled(row) {
            return row.cells.iter().any(|cell| is_sum(&cell.column, &cell.content, 1));
        }
        row.index == self.last_row
            && row.cells.iter().all(|cell| is_sum(&cell.column, &cell.content, 2))
            && self.lacks_what_all_have(row)
    }

    fn count(&mut self, row: &Row) {
        self.kept += 1;
        for cell in &row.cells {
            let number = self.number(&cell.content);
            let tally = self.tallies.entry(cell.column).or_default();
            tally.numbers += usize::from(number.is_some());
            let number = number.unwrap_or(0.0);
            tally.filled += 1;
            tally.sum += number;
            tally.since_subtotal += number;
            tally.terms += usize::from(number != 0.0);
        }
    }

    fn number(&self, content: &Content) -> Option<f64> {
        match content {
            Content::Number(number, _) => Some(*number),
            Content::Text(text) if !text.starts_with(char::is_alphabetic) => text.parse().ok().or_else(|| {
                let [point, comma] = Numeral::of(text).readings;
                if self.mark == DecimalMark::Point { point.or(comma) } else { comma.or(point) }?.parse().ok()
            }),
            _ => None,
        }
    }
}

fn lone_text(row: &Row) -> Option<&str> {
    let mut cells = row.seen();
    cells.next().filter(|_| cells.next().is_none())?.content.as_text().filter(|text| text.contains([' ', ':', '`']))
}

/// Such as `(kg)`, but not a loss such as `(12)` or a list such as `["a"]`.
fn is_unit(content: &Content) -> bool {
    let is_bracketed = |text| without_unit(text) == Some("");
    content.as_text().is_some_and(|text| {
        is_bracketed(text) && text.len() > 2 && !text.contains(|c: char| c.is_ascii_digit() || c == '"')
    })
}

fn is_labelled(row: &Row) -> bool {
    row.cells.iter().find_map(|cell| cell.content.as_text()).is_some_and(is_label)
}

fn is_label(text: &str) -> bool {
    const LONGEST: usize = 40;
    let is_total = |word: &str| {
        text.len() <= LONGEST && {
            let word = fold(word);
            TOTALS.split(' ').any(|total| total == word)
        }
    };
    let mut words = text.split(' ');
    words.next().is_some_and(is_total) || words.next_back().is_some_and(is_total)
}
