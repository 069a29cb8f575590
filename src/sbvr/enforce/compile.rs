//! A policy as DRL, and a case as facts for it.
//!
//! Each variable becomes two fields: `k7`, whether the case knows it, and `v7`, its value. Each binding rule becomes two
//! DRL rules that test "the premise holds and the conclusion fails": one takes every clause with an unknown value as
//! false, and so fires if the rule is surely broken; the other takes it as true, and so fires if it perhaps is.
//! None of the user's text enters the DRL.

use crate::sbvr::read::Document;
use crate::sbvr::rule::{Clause, Linear, Obstacle, Operator, Relation, Rule, Statement, Sum, Test};
use crate::sbvr::variables::{Sort, VariableId};
use crate::solve::Rational;
use crate::{Data, Decimal, Record};

/// A case is one fact for so many rules, which keeps each declared type small however large the policy is.
const RULES_PER_FACT: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Certainty {
    Surely,
    Perhaps,
}

const CERTAINTIES: [Certainty; 2] = [Certainty::Surely, Certainty::Perhaps];

pub(super) struct Program {
    enforced: Vec<usize>,
    pub(super) unenforceable: Vec<usize>,
    /// The variables of each declared type.
    parts: Vec<Vec<VariableId>>,
}

impl Program {
    /// Also gives the DRL.
    pub(super) fn new(document: &Document) -> (Self, String) {
        let binding = (0..document.rules.len()).filter(|&rule| document.rules[rule].binding);
        let (unenforceable, enforced): (Vec<_>, Vec<_>) =
            binding.partition(|&rule| document.rules[rule].obstacle == Some(Obstacle::TwoOfAKind));
        let (mut drl, mut parts) = (String::from("import java.math.BigDecimal\n"), Vec::new());
        for (part, rules) in enforced.chunks(RULES_PER_FACT).enumerate() {
            let mut variables: Vec<VariableId> =
                rules.iter().flat_map(|&rule| document.rules[rule].variables()).collect();
            variables.sort_unstable();
            variables.dedup();
            drl += &format!("declare Case{part}\n");
            for &variable in &variables {
                let ty = if is_decimal(document, variable) { "BigDecimal" } else { "long" };
                drl += &format!("  k{0} : boolean\n  v{0} : {ty}\n", variable.0);
            }
            drl += "end\n";
            for (&rule, certainty) in rules.iter().flat_map(|rule| CERTAINTIES.map(|certainty| (rule, certainty))) {
                let test = breach(&document.rules[rule], certainty);
                drl += &format!("rule \"{rule}.{}\" when Case{part}({test}) then end\n", certainty as usize);
            }
            parts.push(variables);
        }
        (Self { enforced, unenforceable, parts }, drl)
    }

    /// The rule that a DRL rule at this place says is broken, and how surely.
    pub(super) fn meaning(&self, place: usize) -> (usize, Certainty) {
        (self.enforced[place / CERTAINTIES.len()], CERTAINTIES[place % CERTAINTIES.len()])
    }

    pub(super) fn facts(&self, document: &Document, values: &[Option<Rational>]) -> impl Iterator<Item = Record> {
        let add = move |fact: Record, &variable: &VariableId| {
            let value = values[variable.0].as_ref();
            let data = match is_decimal(document, variable) {
                true => Data::Decimal(Decimal(value.and_then(Rational::to_decimal).unwrap_or_default())),
                false => Data::Integer(value.and_then(Rational::to_i64).unwrap_or_default()),
            };
            fact.with(format!("k{}", variable.0), value.is_some()).with(format!("v{}", variable.0), data)
        };
        self.parts
            .iter()
            .enumerate()
            .map(move |(part, variables)| variables.iter().fold(Record::new(format!("Case{part}")), add))
    }
}

/// Whatever may stand in a sum is a `BigDecimal`, so that arithmetic neither overflows nor rounds.
fn is_decimal(document: &Document, variable: VariableId) -> bool {
    matches!(document.variables[variable].sort, Sort::Integer | Sort::Decimal)
}

fn breach(rule: &Rule, certainty: Certainty) -> String {
    let given = rule.subjects.iter().chain(&rule.restrictions).map(|given| clause(given, true, certainty));
    let tests = [test(&rule.condition, true, certainty), test(&rule.conclusion, rule.prohibits, certainty)];
    given.chain(tests).collect::<Vec<_>>().join(", ")
}

/// All of the parts, or else any of them.
fn join(parts: impl IntoIterator<Item = String>, all: bool) -> String {
    match &parts.into_iter().collect::<Vec<_>>()[..] {
        [] => all.to_string(),
        [only] => only.clone(),
        parts => format!("({})", parts.join(if all { " && " } else { " || " })),
    }
}

/// That a test holds or, unless `wanted`, that it fails.
fn test(test: &Test, wanted: bool, certainty: Certainty) -> String {
    let branch = |branch: &Vec<Clause>| join(branch.iter().map(|part| clause(part, wanted, certainty)), wanted);
    join(test.0.iter().map(branch), !wanted)
}

fn clause(clause: &Clause, wanted: bool, certainty: Certainty) -> String {
    let (holds, surely) = (clause.holds == wanted, certainty == Certainty::Surely);
    let mut guards: Vec<String> =
        clause.variables().iter().map(|variable| format!("k{} == {surely}", variable.0)).collect();
    let statement = match &clause.statement {
        Statement::Within { variable: VariableId(field), least, most } => {
            let [from, to] = if holds { [">=", "<="] } else { ["<", ">"] };
            join(
                [format!("v{field} {from} {least}L")]
                    .into_iter()
                    .chain(most.map(|most| format!("v{field} {to} {most}L"))),
                holds,
            )
        }
        Statement::Compare { difference, relation } => {
            let mut divisors = Vec::new();
            let signed = difference
                .linear()
                .map_or_else(|| fraction(difference, &mut divisors).signed(), |linear| scaled(&linear));
            guards.extend(divisors.iter().map(|divisor| format!("{divisor} {} 0B", if surely { "!=" } else { "==" })));
            let operators = match relation {
                Relation::Less => [">=", "<"],
                Relation::AtMost => [">", "<="],
                Relation::Equal => ["!=", "=="],
            };
            format!("{signed} {} 0B", operators[usize::from(holds)])
        }
    };
    join(guards.into_iter().chain([statement]), surely)
}

/// A positive multiple of the sum, with whole coefficients.
fn scaled(sum: &Linear) -> String {
    let scale =
        sum.parts.values().fold(sum.constant.gcd(&Rational::ONE), |unit, factor| unit.gcd(factor)).denominator();
    let products = sum.parts.iter().map(|(variable, factor)| format!("v{} * {}B + ", variable.0, factor * &scale));
    format!("({}{}B)", products.collect::<String>(), &sum.constant * &scale)
}

/// A quotient that is never worked out, since decimal division would round.
struct Fraction {
    numerator: String,
    denominator: Option<String>,
}

impl Fraction {
    /// An expression with the same sign.
    fn signed(self) -> String {
        times(&self.numerator, self.denominator.as_deref())
    }
}

fn times(left: &str, right: Option<&str>) -> String {
    right.map_or_else(|| left.into(), |right| format!("({left} * {right})"))
}

/// Also lists what must not be zero for the sum to have a value.
fn fraction(sum: &Sum, divisors: &mut Vec<String>) -> Fraction {
    let (operator, sides) = match sum {
        Sum::Number(number) => return Fraction { numerator: format!("{number}B"), denominator: None },
        Sum::Value(variable) => return Fraction { numerator: format!("v{}", variable.0), denominator: None },
        Sum::Apply(operator, sides) => (operator, sides.each_ref().map(|side| fraction(side, divisors))),
    };
    let [(a, b), (c, d)] = sides.each_ref().map(|side| (side.numerator.as_str(), side.denominator.as_deref()));
    let common = b.map(|b| times(b, d)).or(d.map(String::from));
    let (numerator, denominator) = match operator {
        Operator::Plus => (format!("({} + {})", times(a, d), times(c, b)), common),
        Operator::Minus => (format!("({} - {})", times(a, d), times(c, b)), common),
        Operator::Times => (times(a, Some(c)), common),
        Operator::DividedBy => {
            divisors.push(c.into());
            (times(a, d), Some(times(c, b)))
        }
    };
    Fraction { numerator, denominator }
}
