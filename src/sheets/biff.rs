//! What calamine does not tell of an `.xls` file: the formats of its numbers, and how much text its cells will hold.
//!
//! The records are those of Microsoft's MS-XLS. Whatever is malformed is passed over here, and left for calamine to refuse.

use std::io::{self, Cursor, Read};

use foldhash::HashMap;

use super::format::Format;

const FORMULA: u16 = 0x0006;
const CONTINUE: u16 = 0x003c;
const BOUND_SHEET: u16 = 0x0085;
const MULTIPLE_RK: u16 = 0x00bd;
const STYLE: u16 = 0x00e0;
const SHARED_STRINGS: u16 = 0x00fc;
const SHARED_LABEL: u16 = 0x00fd;
const NUMBER: u16 = 0x0203;
const RK: u16 = 0x027e;
const FORMAT: u16 = 0x041e;
const START: u16 = 0x0809;

/// The formats that a file need not spell out, as far as they bear on a number.
const BUILT_IN: [(&[u16], &str); 4] =
    [(&[1, 3, 5, 6, 37, 38, 41, 42], "0"), (&[2, 4, 7, 8, 39, 40, 43, 44], "0.00"), (&[9], "0%"), (&[10], "0.00%")];

#[derive(Default)]
pub(super) struct Survey {
    /// What the shared strings come to once each cell has its own copy.
    pub(super) text_bytes: u64,
    /// Where the records of each sheet start.
    starts: Vec<usize>,
    codes: HashMap<u16, Format>,
    styles: Vec<Format>,
    string_lengths: Vec<u16>,
    /// By the start of the sheet, the row and the column.
    formats: HashMap<(usize, u32, u32), Format>,
}

impl Survey {
    pub(super) fn of(bytes: &[u8]) -> io::Result<Self> {
        let mut file = cfb::CompoundFile::open(Cursor::new(bytes))?;
        if file.exists("EncryptedPackage") {
            return Err(io::Error::other("it has a password"));
        }
        let mut stream = Vec::new();
        let workbook = file.open_stream("Workbook").or_else(|_| file.open_stream("Book"))?;
        workbook.take(bytes.len() as u64).read_to_end(&mut stream)?;

        let built_in = BUILT_IN.iter().flat_map(|(ids, code)| ids.iter().map(|&id| (id, Format::of(code))));
        let mut survey = Self { codes: built_in.collect(), ..Self::default() };
        let (mut rest, mut sheet) = (&stream[..], 0);
        while let Some((kind, body, after)) = record(rest) {
            let offset = stream.len() - rest.len();
            if kind == START && survey.starts.contains(&offset) {
                sheet = offset;
            }
            survey.note(sheet, kind, body, after);
            rest = after;
        }
        Ok(survey)
    }

    pub(super) fn format(&self, sheet: usize, (row, column): (u32, u32)) -> Format {
        self.starts.get(sheet).and_then(|&start| self.formats.get(&(start, row, column))).copied().unwrap_or_default()
    }

    fn note(&mut self, sheet: usize, kind: u16, body: &[u8], after: &[u8]) -> Option<()> {
        match kind {
            BOUND_SHEET => self.starts.push(long(body, 0)?),
            FORMAT => {
                let step = if body.get(4)? & 1 == 1 { 2 } else { 1 };
                let code: String = body[5..].iter().step_by(step).map(|&byte| char::from(byte)).collect();
                self.codes.insert(short(body, 0)?, Format::of(&code));
            }
            STYLE => self.styles.push(self.codes.get(&short(body, 2)?).copied().unwrap_or_default()),
            SHARED_STRINGS => {
                let mut strings = Strings { body: body.get(8..)?, after };
                self.string_lengths = std::iter::from_fn(|| strings.next_length()).collect();
            }
            SHARED_LABEL => self.text_bytes += u64::from(*self.string_lengths.get(long(body, 6)?)?),
            NUMBER | RK | FORMULA | MULTIPLE_RK => {
                let count = if kind == MULTIPLE_RK { body.len().saturating_sub(6) / 6 } else { 1 };
                for place in 0..count {
                    let format = *self.styles.get(usize::from(short(body, 4 + 6 * place)?))?;
                    let column = u32::from(short(body, 2)?) + place as u32;
                    self.formats.insert((sheet, short(body, 0)?.into(), column), format);
                }
            }
            _ => {}
        }
        Some(())
    }
}

fn short(bytes: &[u8], offset: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

fn long(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

/// The kind and the body of the first record, and what follows it.
fn record(bytes: &[u8]) -> Option<(u16, &[u8], &[u8])> {
    let (body, after) = bytes.get(4..)?.split_at_checked(short(bytes, 2)?.into())?;
    Some((short(bytes, 0)?, body, after))
}

/// The shared strings, which run on through further records.
struct Strings<'a> {
    body: &'a [u8],
    after: &'a [u8],
}

impl<'a> Strings<'a> {
    fn next_length(&mut self) -> Option<u16> {
        while self.body.is_empty() {
            self.run_on()?;
        }
        let (length, flags) = (short(self.take(2)?, 0)?, self.take(1)?[0]);
        let runs = if flags & 8 == 0 { 0 } else { usize::from(short(self.take(2)?, 0)?) };
        let phonetics = if flags & 4 == 0 { 0 } else { long(self.take(4)?, 0)? };
        // Where characters run on, a flag says anew whether they take two bytes each.
        let (mut left, mut wide) = (usize::from(length), flags & 1);
        while self.take(left << wide).is_none() {
            left -= self.body.len() >> wide;
            self.run_on()?;
            wide = self.take(1)?[0] & 1;
        }
        let mut left = phonetics.checked_add(4 * runs)?;
        while self.take(left).is_none() {
            left -= self.body.len();
            self.run_on()?;
        }
        Some(length)
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.body.split_off(..count)
    }

    fn run_on(&mut self) -> Option<()> {
        (_, self.body, self.after) = record(self.after).filter(|&(kind, ..)| kind == CONTINUE)?;
        Some(())
    }
}
