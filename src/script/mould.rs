//! Reading a line that has the same form as an earlier one.
//!
//! Reading is most of the cost of a script of small commands, and programs write them all alike. So a line that has been
//! carried out becomes a *mould*: its text, with holes for the values. A line that fits needs no splitting, and no key
//! of it is looked up or checked. Any other line is read in the general way, which also words all errors.

use super::flat::{Command, Scanner};
use super::json::Json;
use super::names::Name;
use crate::eval::Machine;
use crate::value::{FieldId, Primitive, Schema, Type, TypeId, Value};

/// What a line asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Insert(TypeId),
    /// Holds only for a fact of this type.
    Modify(TypeId),
    Delete,
    Fire(u64),
}

#[derive(Clone, Copy)]
enum Hole {
    /// The name of the fact, between its quotes.
    Name,
    Int(FieldId),
    Long(FieldId),
    /// Between its quotes.
    Text(FieldId),
    Scalar(FieldId),
    /// The line has ended.
    End,
}

/// Up to sixteen bytes of fixed text, and what follows them.
struct Piece {
    bytes: u128,
    mask: u128,
    length: usize,
    hole: Option<Hole>,
}

struct Mould {
    order: Order,
    pieces: Box<[Piece]>,
}

/// A line that fits a mould.
pub(super) struct Cast<'a> {
    pub(super) order: Order,
    pub(super) name: Option<Name<'a>>,
    /// With the line's end.
    pub(super) length: usize,
}

#[derive(Default)]
pub(super) struct Moulds {
    moulds: Vec<Mould>,
    /// The fields of the last line that fitted.
    pub(super) fields: Vec<(FieldId, Value)>,
}

const WIDTH: usize = size_of::<u128>();

#[inline(always)]
fn window(bytes: &[u8], at: usize) -> Option<u128> {
    Some(u128::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

impl Moulds {
    /// Each is tried in turn, which must stay cheap beside the general way.
    const MOST: usize = 32;

    /// Makes a mould of a line that has been carried out.
    pub(super) fn learn(
        &mut self,
        schema: &Schema,
        line: &str,
        command: &Command<'_>,
        order: Order,
        name: Option<Json<'_>>,
    ) {
        if self.moulds.len() < Self::MOST
            && let Some(mould) = Mould::new(schema, line, command, order, name)
            && !self.moulds.iter().any(|known| known.is_like(&mould))
        {
            self.moulds.push(mould);
        }
    }

    /// Reads the first line of a text, if it fits a mould. Needs some text after the line.
    #[inline(always)]
    pub(super) fn cast<'a>(&mut self, text: &'a str, machine: &mut Machine, schema: &Schema) -> Option<Cast<'a>> {
        let start = window(text.as_bytes(), 0)?;
        let mut likely = self.moulds.iter().filter(|mould| start & mould.pieces[0].mask == mould.pieces[0].bytes);
        likely.find_map(|mould| {
            self.fields.clear();
            mould.cast(text, machine, schema, &mut self.fields)
        })
    }
}

impl Mould {
    fn new(schema: &Schema, line: &str, command: &Command<'_>, order: Order, name: Option<Json<'_>>) -> Option<Self> {
        let span = |value: &str| {
            let start = value.as_ptr().addr() - line.as_ptr().addr();
            start..start + value.len()
        };
        let mut holes = Vec::new();
        if let Some(name) = name {
            holes.push((span(name.plain_text()?), Hole::Name));
        }
        if let Order::Insert(ty) | Order::Modify(ty) = order {
            for &(key, value) in &command.fields {
                let field = schema[ty].field(key.plain_text()?).filter(|_| !value.is_object() && !value.is_array())?;
                holes.push(match (&schema[ty][field].ty, value.plain_text()) {
                    (Type::Primitive(Primitive::Int), None) => (span(value.0), Hole::Int(field)),
                    (Type::Primitive(Primitive::Long), None) => (span(value.0), Hole::Long(field)),
                    (Type::String, Some(text)) => (span(text), Hole::Text(field)),
                    _ => (span(value.0), Hole::Scalar(field)),
                });
            }
        }
        holes.sort_unstable_by_key(|(span, _)| span.start);
        holes.push((line.len()..line.len(), line.ends_with('\n').then_some(Hole::End)?));
        let (mut pieces, mut at) = (Vec::new(), 0);
        for (span, hole) in holes {
            pieces.extend(line.as_bytes()[at..span.start].chunks(WIDTH).map(Piece::new));
            pieces.last_mut()?.hole = Some(hole);
            at = span.end;
        }
        Some(Self { order, pieces: pieces.into() })
    }

    /// Whether it is for the same lines. Modifications of different types may look the same, and the first one wins.
    fn is_like(&self, other: &Self) -> bool {
        let text = |piece: &Piece| (piece.bytes, piece.length);
        self.pieces.iter().map(text).eq(other.pieces.iter().map(text))
    }

    #[inline(always)]
    fn cast<'a>(
        &self,
        text: &'a str,
        machine: &mut Machine,
        schema: &Schema,
        fields: &mut Vec<(FieldId, Value)>,
    ) -> Option<Cast<'a>> {
        let (bytes, mut at, mut name) = (text.as_bytes(), 0, None);
        for piece in &self.pieces {
            (window(bytes, at)? & piece.mask == piece.bytes).then_some(())?;
            at += piece.length;
            match piece.hole {
                None | Some(Hole::End) => {}
                Some(Hole::Name) => {
                    let window = window(bytes, at)?;
                    name = Some(Name::in_window(plain_text(text, &mut at)?, window));
                }
                Some(Hole::Int(field)) => fields.push((field, Value::Int(whole(bytes, &mut at)?.try_into().ok()?))),
                Some(Hole::Long(field)) => fields.push((field, Value::Long(whole(bytes, &mut at)?))),
                Some(Hole::Text(field)) => fields.push((field, machine.heap.string(plain_text(text, &mut at)?))),
                Some(Hole::Scalar(field)) => {
                    let (Order::Insert(ty) | Order::Modify(ty)) = self.order else { return None };
                    fields.push((field, scalar(text, &mut at, machine, schema, &schema[ty][field].ty)?));
                }
            }
        }
        Some(Cast { order: self.order, name, length: at })
    }
}

impl Piece {
    fn new(text: &[u8]) -> Self {
        let mut bytes = [0; WIDTH];
        bytes[..text.len()].copy_from_slice(text);
        let mask = u128::MAX >> (8 * (WIDTH - text.len()));
        Self { bytes: u128::from_le_bytes(bytes), mask, length: text.len(), hole: None }
    }
}

/// Reads up to a quote or an escape. The next piece starts with a quote, so it does not fit after an escape.
#[inline(always)]
fn plain_text<'a>(text: &'a str, at: &mut usize) -> Option<&'a str> {
    let start = *at;
    *at += text.as_bytes().get(start..)?.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '))?;
    text.get(start..*at)
}

/// Reads a whole number of up to 18 digits. No piece starts with what could be more of a number.
#[inline(always)]
fn whole(bytes: &[u8], at: &mut usize) -> Option<i64> {
    let is_negative = *bytes.get(*at)? == b'-';
    let (digits, mut number, mut count) = (bytes.get(*at + usize::from(is_negative)..)?, 0i64, 0);
    for digit in digits.iter().map(|byte| byte.wrapping_sub(b'0')).take_while(|&digit| digit < 10) {
        (number, count) = (number.wrapping_mul(10).wrapping_add(digit.into()), count + 1);
    }
    *at += usize::from(is_negative) + count;
    (count == 1 || ((2..=18).contains(&count) && digits[0] != b'0')).then(|| if is_negative { -number } else { number })
}

#[inline(never)]
fn scalar(text: &str, at: &mut usize, machine: &mut Machine, schema: &Schema, ty: &Type) -> Option<Value> {
    let mut scanner = Scanner { text, at: *at };
    let value = scanner.scalar()?.import(machine, schema, ty).ok()?;
    *at = scanner.at;
    Some(value)
}

#[cfg(test)]
mod tests {
    use crate::RuleBase;
    use crate::script::{Player, ScriptError};

    const RULES: &str = "declare P  a : int  b : long  s : String  d : double  end  declare Q  a : long  end
                         rule r when P(a > 0) then end";
    const LINES: [&str; 6] = [
        r#"{"insert":"P","fields":{"a":-10,"b":9000000000,"s":"é y","d":0.5},"as":"p"}"#,
        r#"{"insert": "Q", "as": "q", "fields": {"a": 2147483647}}"#,
        r#"{"modify":"p","fields":{"a":7}}"#,
        r#"{"modify":"q","fields":{"a":7}}"#,
        r#"{"delete":"q"}"#,
        r#"{"fire":1}"#,
    ];

    /// The facts, the firings and the first error. A text of one line without its end makes no mould.
    fn play(rules: &RuleBase, texts: &[String]) -> (Vec<String>, u64, Option<String>) {
        let mut session = rules.session();
        let mut player = Player::new(&mut session);
        let error =
            texts.iter().find_map(|text| player.play("script", text.as_bytes()).err()).map(|error| match error {
                ScriptError::Input(error) => error.diagnostics()[0].message.clone(),
                other => other.to_string(),
            });
        let facts = session.facts().map(|(_, fact)| format!("{:?}", fact.to_record())).collect();
        (facts, session.firings(), error)
    }

    #[test]
    fn moulded_lines_do_what_they_would_do_otherwise() {
        let rules = RuleBase::builder().source("test.drl", RULES).unverified().build().expect("good rules");
        let pieces: Vec<_> = "\"\\:,}0019.-e n".chars().collect();
        let (mut random, mut refused) = (fastrand::Rng::with_seed(4), 0);
        for _ in 0..1500 {
            let mut lines: Vec<_> = LINES.iter().cycle().take(14).map(|&line| line.to_owned()).collect();
            let line = &mut lines[random.usize(LINES.len()..2 * LINES.len())];
            let mut damaged: Vec<_> = line.chars().collect();
            let place = random.usize(..damaged.len());
            drop(damaged.splice(place..place + random.usize(..2), random.choice(&pieces).copied()));
            *line = damaged.into_iter().collect();
            let (moulded, plain) = (play(&rules, &[lines.join("\n")]), play(&rules, &lines));
            assert_eq!(moulded, plain, "{lines:#?}");
            refused += usize::from(plain.2.is_some());
        }
        assert!((500..1400).contains(&refused), "both good and bad lines are tried, and {refused} were bad");
    }
}
