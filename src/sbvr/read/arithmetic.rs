//! Numbers, values, sums and comparisons.

use super::cursor::{Cursor, Parsed};
use crate::sbvr::lexicon::Word;
use crate::sbvr::rule::{Clause, Obstacle, Operator, Relation, Statement, Sum};
use crate::sbvr::variables::{Meaning, Sort, VariableId};
use crate::sbvr::vocabulary::{Numeric, TermId};
use crate::solve::Rational;
use crate::{Decimal, Diagnostic};

/// The most numbers, values and brackets in one comparison. It bounds the depth of a [`Sum`].
const MOST_OPERANDS: usize = 48;
const MOST_DIGITS: usize = 40;

const NUMERALS: [&str; 11] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

/// Each is a relation, or the denial of one.
const COMPARISONS: [(&str, (Relation, bool)); 8] = [
    ("greater than or equal to", (Relation::Less, false)),
    ("less than or equal to", (Relation::AtMost, true)),
    ("greater than", (Relation::AtMost, false)),
    ("more than", (Relation::AtMost, false)),
    ("less than", (Relation::Less, true)),
    ("at least", (Relation::Less, false)),
    ("at most", (Relation::AtMost, true)),
    ("equal to", (Relation::Equal, true)),
];

/// Loosest first.
const OPERATORS: [[(&str, Operator); 2]; 2] = [
    [("plus", Operator::Plus), ("minus", Operator::Minus)],
    [("times", Operator::Times), ("divided by", Operator::DividedBy)],
];

impl Cursor<'_> {
    pub(super) fn starts_sum(&self) -> bool {
        self.rest()
            .first()
            .is_some_and(|token| token.text == "(" || token.is_number() || NUMERALS.contains(&&*token.text))
    }

    pub(super) fn operator_or_comparison_follows(&mut self) -> bool {
        let start = self.at;
        let follows = self.eat_any(OPERATORS.as_flattened()).is_some()
            || (self.relation().is_some()
                && (self.starts_sum() || self.vocabulary.term_at(self.words()).is_some() || self.eat("the")));
        self.at = start;
        follows
    }

    pub(super) fn comparison(&mut self) -> Parsed<Clause> {
        let mut operands = 0;
        let left = self.sum(0, &mut operands)?;
        let Some((relation, holds)) = self.relation() else {
            let phrases = COMPARISONS.iter().map(|comparison| comparison.0);
            return Err(self.expected_one_of("`is` and a comparison", phrases));
        };
        let difference = Sum::Apply(Operator::Minus, Box::new([left, self.sum(0, &mut operands)?]));
        if difference.linear().is_none() {
            self.obstacle.get_or_insert(Obstacle::Nonlinear);
        }
        Ok(Clause { statement: Statement::Compare { difference, relation }, holds, numbered: true })
    }

    /// `is [not] comparison`. Before a number, `equal to` may be left out.
    fn relation(&mut self) -> Option<(Relation, bool)> {
        let negated = self.eat_word(Word::IS).then(|| self.eat("not"))?;
        let (relation, holds) =
            self.eat_any(&COMPARISONS).or_else(|| self.starts_sum().then_some((Relation::Equal, true)))?;
        Some((relation, holds != negated))
    }

    fn sum(&mut self, level: usize, operands: &mut usize) -> Parsed<Sum> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand(operands) };
        let mut sum = self.sum(level + 1, operands)?;
        while let Some(operator) = self.eat_any(operators) {
            let start = self.at;
            let right = self.sum(level + 1, operands)?;
            let is_zero = || right.linear().is_some_and(|right| right.as_constant() == Some(&Rational::ZERO));
            if operator == Operator::DividedBy && is_zero() {
                return Err(Diagnostic::error("division-by-zero", self.span_from(start), "this divisor is zero"));
            }
            sum = Sum::Apply(operator, Box::new([sum, right]));
        }
        Ok(sum)
    }

    fn operand(&mut self, operands: &mut usize) -> Parsed<Sum> {
        let start = self.at;
        *operands += 1;
        if *operands > MOST_OPERANDS {
            let message = format!("a comparison may have {MOST_OPERANDS} numbers, values and brackets at most");
            let error = Diagnostic::error("too-long", self.span_from(start - 1), message);
            Err(error.with_help("give part of the sum a term and a rule of its own"))
        } else if self.eat("(") {
            let sum = self.sum(0, operands)?;
            if self.eat(")") { Ok(sum) } else { Err(self.expected("`)`")) }
        } else if self.starts_sum() && self.vocabulary.term_at(self.words()).is_none() {
            self.number().map(Sum::Number)
        } else {
            let (term, variable) = self.value()?;
            if self.vocabulary.numeric(term).is_some() {
                return Ok(Sum::Value(variable));
            }
            let term = &self.vocabulary.term(term).text;
            Err(Diagnostic::error("not-a-number", self.span_from(start), format!("`{term}` is not a number"))
                .with_help(format!("put `Concept type: Integer` or `Decimal` under `Term: {term}`")))
        }
    }

    fn number(&mut self) -> Parsed<Rational> {
        if let Some(whole) = self.whole_number() {
            return Ok(whole.into());
        }
        let token = &self.rest()[0];
        let error = |message: String, help: &str| Diagnostic::error("bad-number", token.span, message).with_help(help);
        let number = match token.text.parse::<Decimal>() {
            _ if token.text.len() > MOST_DIGITS => {
                Err(error(format!("a number may have {MOST_DIGITS} digits at most"), "round it"))
            }
            Ok(decimal) => Ok(Rational::from(&decimal.0)),
            Err(_) => Err(error(
                format!("`{}` is ambiguous", token.text),
                "write no separator between thousands, and a point before decimals",
            )),
        };
        self.at += 1;
        number
    }

    /// Digits, or `zero` to `ten`.
    pub(super) fn whole_number(&mut self) -> Option<i64> {
        let text = &self.rest().first()?.text;
        let numeral = NUMERALS.iter().position(|numeral| numeral == text).map(|number| number as i64);
        let number = numeral.or_else(|| text.parse().ok()).filter(|number| (0..i64::MAX).contains(number))?;
        self.at += 1;
        Some(number)
    }

    /// `[article] term ["of" [article] term]`
    pub(super) fn value(&mut self) -> Parsed<(TermId, VariableId)> {
        let (vocabulary, start) = (self.vocabulary, self.at);
        let term = self.noun()?;
        if self.eat("of") {
            let owner = self.noun()?;
            self.subjects.push(owner);
            return Ok((term, self.owned_value(term, owner, start)?));
        }
        let owners = vocabulary.owners.get(&term).map_or(&[][..], Vec::as_slice);
        let owner = |form: usize| vocabulary.forms[form].wording.subject;
        if let [first, _, ..] = owners {
            let (text, example) = (&vocabulary.term(term).text, &vocabulary.term(owner(*first)).text);
            let message = format!("several things have `{text}`, and this is the `{text}` of none of them");
            let warning = Diagnostic::warning("ambiguous-value", self.span_from(start), message);
            self.errors.push(warning.with_help(format!("say whose it is, as in `the {text} of the {example}`")));
        }
        Ok((term, self.value_variable(term, if let [only] = owners { Some(owner(*only)) } else { None })))
    }

    pub(super) fn owned_value(&mut self, term: TermId, owner: TermId, start: usize) -> Parsed<VariableId> {
        let Some(form) = self.vocabulary.ownership(owner, term) else {
            let needed = format!("{} has {}", self.vocabulary.term(owner).text, self.vocabulary.term(term).text);
            let error =
                Diagnostic::error("unknown-fact-type", self.span_from(start), format!("no fact type reads `{needed}`"));
            return Err(error.with_help(format!("declare it with `Fact type: {needed}`")));
        };
        Ok(self.value_variable(term, Some(form.wording.subject)))
    }

    fn value_variable(&mut self, term: TermId, owner: Option<TermId>) -> VariableId {
        let vocabulary = self.vocabulary;
        let sort = match vocabulary.numeric(term) {
            Some(Numeric::Integer) => Sort::Integer,
            Some(Numeric::Decimal) => Sort::Decimal,
            None => Sort::Name,
        };
        let text = |term| &vocabulary.term(term).text;
        let label = || owner.map_or_else(|| text(term).clone(), |owner| format!("{} of {}", text(term), text(owner)));
        self.variables.intern(Meaning::Value { term, owner: owner.map(|owner| vocabulary.root(owner)) }, sort, label)
    }
}
