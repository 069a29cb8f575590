//! A rule as logic: a premise and a conclusion over the variables of one case.
//!
//! Synonyms, forms and word order are gone by now. The verifier and the enforcer both start from here.

use std::collections::BTreeMap;

use super::variables::VariableId;
use crate::Span;
use crate::solve::Rational;

#[derive(Debug)]
pub(super) struct Rule {
    pub(super) name: String,
    pub(super) span: Span,
    /// False for a permission.
    pub(super) binding: bool,
    /// Each subject is present. Part of the premise.
    pub(super) subjects: Vec<Clause>,
    /// The relative clauses of the conclusion. Part of the premise.
    pub(super) restrictions: Vec<Clause>,
    /// The rest of the premise.
    pub(super) condition: Test,
    pub(super) conclusion: Test,
    /// Whether the rule requires the opposite of `conclusion`.
    pub(super) prohibits: bool,
    pub(super) obstacle: Option<Obstacle>,
}

/// Why a rule is outside the decided fragment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Obstacle {
    Nonlinear,
    TwoOfAKind,
}

impl Obstacle {
    pub(super) fn reason(self) -> &'static str {
        match self {
            Self::Nonlinear => "the rule multiplies or divides one value by another",
            Self::TwoOfAKind => "the rule needs two things of one kind, and a case has only one",
        }
    }
}

impl Rule {
    /// The clauses of the premise that the author wrote, which leaves out the subjects.
    pub(super) fn written_premise(&self) -> impl Iterator<Item = &Clause> {
        self.restrictions.iter().chain(self.condition.clauses())
    }

    pub(super) fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.subjects.iter().chain(self.written_premise()).chain(self.conclusion.clauses())
    }

    pub(super) fn variables(&self) -> impl Iterator<Item = VariableId> {
        self.clauses().flat_map(Clause::variables)
    }

    /// The clauses that hold whenever the premise does, as far as its shape tells.
    pub(super) fn required(&self) -> impl Iterator<Item = &Clause> {
        self.subjects.iter().chain(&self.restrictions).chain(self.condition.sole_branch())
    }

    /// The clauses that the rule brings about, and whether they are all that it asks.
    pub(super) fn effects(&self) -> (Vec<Clause>, bool) {
        let branches = &self.conclusion.0;
        if !self.prohibits {
            return (self.conclusion.sole_branch().to_vec(), branches.len() == 1);
        }
        let denied: Vec<Clause> =
            branches.iter().filter(|branch| branch.len() == 1).map(|branch| branch[0].denied()).collect();
        let is_all = denied.len() == branches.len();
        (denied, is_all)
    }
}

/// Branches joined by `or`, each of clauses joined by `and`.
#[derive(Debug)]
pub(super) struct Test(pub(super) Vec<Vec<Clause>>);

impl Test {
    pub(super) fn always() -> Self {
        Self(vec![Vec::new()])
    }

    pub(super) fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.0.iter().flatten()
    }

    /// Empty if there are several.
    pub(super) fn sole_branch(&self) -> &[Clause] {
        if let [branch] = &self.0[..] { branch } else { &[] }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Clause {
    pub(super) statement: Statement,
    /// False if the clause denies its statement.
    pub(super) holds: bool,
    /// Whether it was written with a number.
    pub(super) numbered: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Statement {
    /// A count, a name's number, or a Boolean taken as 0 or 1, lies in a range.
    Within { variable: VariableId, least: i64, most: Option<i64> },
    /// The left side minus the right side stands in a relation to zero.
    Compare { difference: Sum, relation: Relation },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Relation {
    Less,
    AtMost,
    Equal,
}

impl Clause {
    pub(super) fn flag(variable: VariableId, holds: bool) -> Self {
        Self { statement: Statement::Within { variable, least: 1, most: None }, holds, numbered: false }
    }

    pub(super) fn denied(&self) -> Self {
        Self { holds: !self.holds, ..self.clone() }
    }

    pub(super) fn variables(&self) -> Vec<VariableId> {
        match &self.statement {
            Statement::Within { variable, .. } => vec![*variable],
            Statement::Compare { difference, .. } => difference.variables(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Plus,
    Minus,
    Times,
    DividedBy,
}

/// Exact arithmetic. The reader limits its size, so it may be walked by recursion.
#[derive(Clone, Debug)]
pub(super) enum Sum {
    Number(Rational),
    Value(VariableId),
    Apply(Operator, Box<[Sum; 2]>),
}

impl Sum {
    pub(super) fn variables(&self) -> Vec<VariableId> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Value(variable) => vec![*variable],
            Self::Apply(_, sides) => sides.iter().flat_map(Self::variables).collect(),
        }
    }

    /// None if it multiplies two values, or divides by one or by zero.
    pub(super) fn linear(&self) -> Option<Linear> {
        let (operator, left, right) = match self {
            Self::Number(number) => return Some(Linear { constant: number.clone(), ..Linear::default() }),
            Self::Value(variable) => {
                return Some(Linear { parts: [(*variable, Rational::ONE)].into(), ..Linear::default() });
            }
            Self::Apply(operator, sides) => (operator, sides[0].linear()?, sides[1].linear()?),
        };
        Some(match (operator, left.as_constant(), right.as_constant()) {
            (Operator::Plus, ..) => left.plus(&Rational::ONE, &right),
            (Operator::Minus, ..) => left.plus(&(-1).into(), &right),
            (Operator::Times, Some(factor), _) => Linear::default().plus(factor, &right),
            (Operator::Times, _, Some(factor)) => Linear::default().plus(factor, &left),
            (Operator::DividedBy, _, Some(divisor)) if !divisor.is_zero() => {
                Linear::default().plus(&(&Rational::ONE / divisor), &left)
            }
            _ => return None,
        })
    }
}

#[derive(Debug, Default)]
pub(super) struct Linear {
    /// No coefficient is zero.
    pub(super) parts: BTreeMap<VariableId, Rational>,
    pub(super) constant: Rational,
}

impl Linear {
    pub(super) fn as_constant(&self) -> Option<&Rational> {
        self.parts.is_empty().then_some(&self.constant)
    }

    fn plus(mut self, factor: &Rational, other: &Self) -> Self {
        for (&variable, coefficient) in &other.parts {
            let sum = self.parts.entry(variable).or_default();
            *sum = &*sum + &(factor * coefficient);
        }
        self.parts.retain(|_, coefficient| !coefficient.is_zero());
        self.constant = &self.constant + &(factor * &other.constant);
        self
    }
}
