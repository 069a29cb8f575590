//! Tests over words: fields reduced to 64-bit numbers, which are compared without the heap and cannot fail.

use std::cmp::Ordering;

use crate::value::{Comparison, Operator, Value};

/// A whole number, the bits of a floating one, or the id of a string, a constant or a record.
pub(crate) type Word = i64;

/// No value has this word but a `long` or a `double`, whose presence is therefore kept apart.
pub(crate) const NULL: Word = Word::MIN;

pub(crate) const MOST_SLOTS: usize = 16;

/// By slot, where the words of the fact in it start.
pub(crate) type Frame = [u32; MOST_SLOTS];

/// A bit for each slot.
pub(crate) type Slots = u16;

#[inline(always)]
pub(crate) fn each(mut slots: Slots) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (slots != 0).then(|| slots.trailing_zeros() as usize)?;
        slots &= slots - 1;
        Some(slot)
    })
}

#[inline(always)]
pub(crate) fn word(value: &Value) -> Word {
    match *value {
        Value::Int(value) => value.into(),
        Value::Long(value) => value,
        Value::Str(id) => id.bits().into(),
        Value::Date(days) => days.into(),
        Value::Bool(value) => value.into(),
        Value::Char(value) => value.into(),
        Value::Enum(_, place) => place.into(),
        Value::Record(record) => record.bits().into(),
        Value::Float(value) => from_real(value.into()),
        Value::Double(value) => from_real(value),
        _ => NULL,
    }
}

/// Arithmetic on `int`s, or else on `long`s.
#[inline(always)]
pub(super) fn whole(operator: Operator, is_long: bool, left: Word, right: Word) -> Word {
    let result = match operator {
        Operator::Add => left.wrapping_add(right),
        Operator::Subtract => left.wrapping_sub(right),
        Operator::Multiply => left.wrapping_mul(right),
        Operator::Divide => left.wrapping_div(right),
        _ => left.wrapping_rem(right),
    };
    if is_long { result } else { (result as i32).into() }
}

fn from_real(number: f64) -> Word {
    number.to_bits().cast_signed()
}

fn real(word: Word) -> f64 {
    f64::from_bits(word.cast_unsigned())
}

/// One word of the fact in a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Column {
    pub(super) slot: u8,
    pub(crate) index: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Term {
    Column(Column),
    Constant(Word),
    Formula(Box<Formula>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Formula {
    /// On `int`s, or else on `long`s. No divisor is zero.
    Whole {
        operator: Operator,
        is_long: bool,
        operands: [Term; 2],
    },
    Real(Operator, [Term; 2]),
    ToReal(Term),
    /// This and the rest are 1 or 0.
    CompareReals(Comparison, [Term; 2]),
    All(Vec<Check>),
    Any(Vec<Check>),
}

/// A comparison of two words as whole numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Check {
    pub(super) verdicts: Verdicts,
    pub(super) comparison: Comparison,
    pub(super) sides: [Term; 2],
}

/// A bit for each of less, equal and greater that passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Verdicts(u8);

impl Verdicts {
    #[inline(always)]
    pub(super) fn of(self, left: Word, right: Word) -> bool {
        self.0 >> (u8::from(left >= right) + u8::from(left > right)) & 1 == 1
    }
}

impl Term {
    pub(super) fn formula(formula: Formula) -> Self {
        Self::Formula(Box::new(formula))
    }

    #[inline(always)]
    pub(crate) fn get(&self, words: &[Word], frame: &Frame) -> Word {
        match self {
            Self::Column(column) => words[(frame[usize::from(column.slot) % MOST_SLOTS] + column.index) as usize],
            Self::Constant(word) => *word,
            Self::Formula(formula) => formula.get(words, frame),
        }
    }

    pub(super) fn column(&self) -> Option<Column> {
        if let Self::Column(column) = *self { Some(column) } else { None }
    }

    pub(super) fn each_column(&mut self, visit: &mut dyn FnMut(&mut Column)) {
        let Self::Formula(formula) = self else {
            return if let Self::Column(column) = self {
                visit(column)
            };
        };
        match &mut **formula {
            Formula::Whole { operands, .. } | Formula::Real(_, operands) | Formula::CompareReals(_, operands) => {
                operands.iter_mut().for_each(|operand| operand.each_column(visit));
            }
            Formula::ToReal(operand) => operand.each_column(visit),
            Formula::All(checks) | Formula::Any(checks) => checks.iter_mut().for_each(|check| check.each_column(visit)),
        }
    }

    pub(super) fn reads(&mut self) -> Slots {
        let mut slots = 0;
        self.each_column(&mut |column| slots |= 1 << column.slot);
        slots
    }
}

impl Formula {
    pub(super) fn get(&self, words: &[Word], frame: &Frame) -> Word {
        match self {
            Self::Whole { operator, is_long, operands: [left, right] } => {
                whole(*operator, *is_long, left.get(words, frame), right.get(words, frame))
            }
            _ => self.get_other(words, frame),
        }
    }

    #[inline(never)]
    fn get_other(&self, words: &[Word], frame: &Frame) -> Word {
        let reals = |terms: &[Term; 2]| terms.each_ref().map(|term| real(term.get(words, frame)));
        match self {
            Self::Whole { .. } => self.get(words, frame),
            Self::Real(operator, operands) => {
                let [left, right] = reals(operands);
                from_real(match operator {
                    Operator::Add => left + right,
                    Operator::Subtract => left - right,
                    Operator::Multiply => left * right,
                    Operator::Divide => left / right,
                    _ => left % right,
                })
            }
            Self::ToReal(operand) => from_real(operand.get(words, frame) as f64),
            Self::CompareReals(comparison, sides) => {
                let [left, right] = reals(sides);
                comparison.accepts(left.partial_cmp(&right)).into()
            }
            Self::All(checks) => Check::all(checks, words, frame).into(),
            Self::Any(checks) => checks.iter().any(|check| check.holds(words, frame)).into(),
        }
    }
}

impl Check {
    pub(super) fn new(left: Term, comparison: Comparison, right: Term) -> Self {
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
        let passing = (0..).zip(orders).map(|(bit, order)| u8::from(comparison.accepts(Some(order))) << bit).sum();
        Self { verdicts: Verdicts(passing), comparison, sides: [left, right] }
    }

    /// The same check with its sides swapped.
    pub(super) fn mirrored(self) -> Self {
        let [left, right] = self.sides;
        Self::new(right, self.comparison.mirrored(), left)
    }

    #[inline(always)]
    pub(crate) fn holds(&self, words: &[Word], frame: &Frame) -> bool {
        self.verdicts.of(self.sides[0].get(words, frame), self.sides[1].get(words, frame))
    }

    #[inline(always)]
    pub(crate) fn all(checks: &[Self], words: &[Word], frame: &Frame) -> bool {
        for check in checks {
            if !check.holds(words, frame) {
                return false;
            }
        }
        true
    }

    pub(super) fn each_column(&mut self, visit: &mut dyn FnMut(&mut Column)) {
        self.sides.iter_mut().for_each(|side| side.each_column(visit));
    }
}
