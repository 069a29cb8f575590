//! Variables, formulas over them, and the names that people know them by.
//!
//! Everything is a node in one table, made once and after its operands. Equal formulas are therefore equal values, and a
//! walk in the order of the ids needs no recursion, however deep a formula is.

use std::ops::{Bound, Not, RangeBounds};

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use smallvec::SmallVec;

use super::search::Search;
use super::term::Parts;
use super::{Rational, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NodeId(pub(super) u32);

/// A statement about the variables of one [`Problem`]. `!` negates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Formula(u32);

impl Formula {
    pub(crate) const TRUE: Self = Self(0);
    pub(crate) const FALSE: Self = Self(1);

    pub(super) fn of(node: NodeId) -> Self {
        Self(node.0 << 1)
    }

    pub(super) fn node(self) -> NodeId {
        NodeId(self.0 >> 1)
    }

    pub(super) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// The formula if `holds`, and otherwise its negation.
    pub(crate) fn signed(self, holds: bool) -> Self {
        if holds { self } else { !self }
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<bool> for Formula {
    fn from(holds: bool) -> Self {
        Self::TRUE.signed(holds)
    }
}

/// A named formula that a question may assume, and that an unsat core may blame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Claim(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    True,
    /// A Boolean variable, with its place among the names.
    Flag(usize),
    /// A numeric variable, with its place among the names.
    Number(usize),
    Choice(Box<(Formula, Term, Term)>),
    Floor(Box<Term>),
    /// Two or more variables. The coefficients are whole and coprime, and the first is positive.
    Sum(Box<Parts>),
    /// A variable or a sum is at most, or if `strict` below, a limit. Never strict for whole numbers.
    AtMost {
        subject: NodeId,
        limit: Rational,
        strict: bool,
    },
    /// A variable or a sum has a value, which is to say that it meets both `sides`.
    Equal {
        subject: NodeId,
        value: Rational,
        sides: [Formula; 2],
    },
    And(Box<[Formula]>),
    /// A premise and a negated conclusion: kept apart from `And` only so that it can be written as an implication.
    Counterexample([Formula; 2]),
}

impl Node {
    /// The formulas of which this node is the conjunction.
    pub(super) fn conjuncts(&self) -> Option<&[Formula]> {
        match self {
            Self::And(parts) => Some(parts),
            Self::Equal { sides: parts, .. } | Self::Counterexample(parts) => Some(parts),
            _ => None,
        }
    }
}

/// What is known of a variable or a sum before anything is asserted.
#[derive(Clone, Debug, Default)]
pub(super) struct Domain {
    pub(super) whole: bool,
    pub(super) least: Option<Rational>,
    pub(super) greatest: Option<Rational>,
}

/// Formulas, assertions that always hold, and claims that hold when a question assumes them.
///
/// A question costs what it and the earlier questions mention, not what has been built.
pub(crate) struct Problem {
    nodes: IndexSet<Node, RandomState>,
    domains: HashMap<NodeId, Domain>,
    /// What ties each `Choice` and `Floor` to its operands.
    definitions: HashMap<NodeId, Formula>,
    names: Vec<String>,
    claims: Vec<(String, Formula)>,
    pub(super) assertions: Vec<Claim>,
    /// What earlier questions have learnt.
    pub(super) search: Option<Box<Search>>,
}

impl Default for Problem {
    fn default() -> Self {
        Self {
            nodes: IndexSet::from_iter([Node::True]),
            domains: HashMap::default(),
            definitions: HashMap::default(),
            names: Vec::new(),
            claims: Vec::new(),
            assertions: Vec::new(),
            search: None,
        }
    }
}

/// Variables. Each call makes a new one: names are only for people, and may repeat.
impl Problem {
    pub(crate) fn boolean(&mut self, name: impl Into<String>) -> Formula {
        self.names.push(name.into());
        Formula::of(self.intern(Node::Flag(self.names.len() - 1)))
    }

    /// A whole number within a range that is not empty, such as `..`, `0..` or `i64::MIN..=i64::MAX`.
    pub(crate) fn integer(&mut self, name: impl Into<String>, range: impl RangeBounds<i64>) -> Term {
        let end = |bound: Bound<&i64>, inwards: i128| match bound {
            Bound::Included(&value) => Some(Rational::from(value)),
            Bound::Excluded(&value) => Some(Rational::from(i128::from(value) + inwards)),
            Bound::Unbounded => None,
        };
        let (least, greatest) = (end(range.start_bound(), 1), end(range.end_bound(), -1));
        assert!(greatest.is_none() || least <= greatest, "a variable needs a value to take");
        self.number(name.into(), Domain { whole: true, least, greatest })
    }

    pub(crate) fn real(&mut self, name: impl Into<String>) -> Term {
        self.number(name.into(), Domain::default())
    }

    fn number(&mut self, name: String, domain: Domain) -> Term {
        self.names.push(name);
        let variable = self.intern(Node::Number(self.names.len() - 1));
        self.domains.insert(variable, domain);
        Term::variable(variable)
    }
}

/// Assertions and claims.
impl Problem {
    /// Makes a formula hold in every later question. Cores leave it out.
    pub(crate) fn assert(&mut self, name: impl Into<String>, formula: Formula) {
        let claim = self.claim(name, formula);
        self.assertions.push(claim);
    }

    /// Names a formula so that questions can assume it.
    pub(crate) fn claim(&mut self, name: impl Into<String>, formula: Formula) -> Claim {
        self.claims.push((name.into(), formula));
        Claim(self.claims.len() as u32 - 1)
    }

    pub(crate) fn formula(&self, claim: Claim) -> Formula {
        self.claims[claim.0 as usize].1
    }

    /// Drops the assertions and all that earlier questions have learnt. Variables, formulas and claims stay valid.
    ///
    /// Call it between questions that have little in common, so that the later do not pay for the earlier.
    #[cfg(feature = "sbvr")]
    pub(crate) fn reset(&mut self) {
        self.assertions.clear();
        self.search = None;
    }

    pub(super) fn claim_name(&self, claim: Claim) -> &str {
        &self.claims[claim.0 as usize].0
    }

    /// The formulas that a question about these claims must satisfy.
    pub(super) fn goals(&self, claims: &[Claim]) -> Vec<Formula> {
        self.assertions.iter().chain(claims).map(|&claim| self.formula(claim)).collect()
    }
}

/// Connectives.
impl Problem {
    pub(crate) fn and(&mut self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        let mut parts: SmallVec<[Formula; 8]> = parts.into_iter().filter(|&part| part != Formula::TRUE).collect();
        parts.sort_unstable();
        parts.dedup();
        match parts[..] {
            [] => Formula::TRUE,
            [only] => only,
            [Formula::FALSE, ..] => Formula::FALSE,
            _ if parts.windows(2).any(|pair| pair[0] == !pair[1]) => Formula::FALSE,
            _ => Formula::of(self.intern(Node::And(parts[..].into()))),
        }
    }

    pub(crate) fn or(&mut self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        !self.and(parts.into_iter().map(Not::not))
    }

    pub(crate) fn implies(&mut self, premise: Formula, conclusion: Formula) -> Formula {
        let nodes = [premise.node(), conclusion.node()];
        if nodes[0] == nodes[1] || nodes.contains(&Formula::TRUE.node()) {
            return self.or([!premise, conclusion]);
        }
        !Formula::of(self.intern(Node::Counterexample([premise, !conclusion])))
    }

    pub(crate) fn iff(&mut self, left: Formula, right: Formula) -> Formula {
        self.ite(left, right, !right)
    }

    /// If, then, else: for formulas.
    pub(crate) fn ite(&mut self, condition: Formula, then: Formula, otherwise: Formula) -> Formula {
        let cases = [self.implies(condition, then), self.implies(!condition, otherwise)];
        self.and(cases)
    }
}

/// Comparisons. Those that the variables' ranges settle become constants.
impl Problem {
    pub(crate) fn le(&mut self, left: impl Into<Term>, right: impl Into<Term>) -> Formula {
        match self.isolate(left.into() - right) {
            Isolated::Constant(difference) => (difference <= Rational::ZERO).into(),
            Isolated::Subject { subject, limit, flipped } => self.at_most(subject, limit, flipped).signed(!flipped),
        }
    }

    pub(crate) fn lt(&mut self, left: impl Into<Term>, right: impl Into<Term>) -> Formula {
        !self.le(right, left)
    }

    pub(crate) fn ge(&mut self, left: impl Into<Term>, right: impl Into<Term>) -> Formula {
        self.le(right, left)
    }

    pub(crate) fn gt(&mut self, left: impl Into<Term>, right: impl Into<Term>) -> Formula {
        !self.le(left, right)
    }

    pub(crate) fn eq(&mut self, left: impl Into<Term>, right: impl Into<Term>) -> Formula {
        match self.isolate(left.into() - right) {
            Isolated::Constant(difference) => difference.is_zero().into(),
            Isolated::Subject { subject, limit: value, .. } => {
                let sides = [self.at_most(subject, value.clone(), false), !self.at_most(subject, value.clone(), true)];
                if sides[0] == !sides[1] || sides.iter().any(|side| side.node() == Formula::TRUE.node()) {
                    return self.and(sides);
                }
                Formula::of(self.intern(Node::Equal { subject, value, sides }))
            }
        }
    }

    /// Rewrites `difference <= 0` with a canonical sum on the left, so that its multiples share one subject.
    fn isolate(&mut self, difference: Term) -> Isolated {
        let Some((first, leading)) = difference.parts.first().cloned() else {
            return Isolated::Constant(difference.constant);
        };
        let flipped = leading.is_negative();
        let unit = difference.parts[1..].iter().fold(leading.abs(), |unit, part| unit.gcd(&part.1));
        let Term { parts, constant } = difference * (&Rational::from(if flipped { -1 } else { 1 }) / &unit);
        let mut subject = first;
        if parts.len() > 1 {
            let sum = Term { parts, constant: Rational::ZERO };
            subject = self.intern(Node::Sum(Box::new(sum.parts.clone())));
            if !self.domains.contains_key(&subject) {
                self.domains.insert(subject, self.domain_of(&sum));
            }
        }
        Isolated::Subject { subject, limit: -&constant, flipped }
    }

    fn at_most(&mut self, subject: NodeId, limit: Rational, strict: bool) -> Formula {
        let domain = self.domain(subject);
        let (limit, strict) = match (domain.whole, strict) {
            (true, true) => (&limit.ceil() - &Rational::ONE, false),
            (true, false) => (limit.floor(), false),
            (false, _) => (limit, strict),
        };
        let admits = |value: &Rational| if strict { *value < limit } else { *value <= limit };
        if domain.greatest.as_ref().is_some_and(admits) {
            Formula::TRUE
        } else if domain.least.as_ref().is_some_and(|least| !admits(least)) {
            Formula::FALSE
        } else {
            Formula::of(self.intern(Node::AtMost { subject, limit, strict }))
        }
    }
}

enum Isolated {
    Constant(Rational),
    /// `subject <= limit`, or if `flipped`, `subject >= limit`.
    Subject {
        subject: NodeId,
        limit: Rational,
        flipped: bool,
    },
}

/// Terms beyond sums.
impl Problem {
    /// If, then, else: for terms.
    pub(crate) fn choose(&mut self, condition: Formula, then: impl Into<Term>, otherwise: impl Into<Term>) -> Term {
        let (then, otherwise) = (then.into(), otherwise.into());
        if condition == Formula::FALSE {
            return otherwise;
        } else if condition == Formula::TRUE || then == otherwise {
            return then;
        }
        let (a, b) = (self.domain_of(&then), self.domain_of(&otherwise));
        let domain = Domain {
            whole: a.whole && b.whole,
            least: a.least.zip(b.least).map(|(a, b)| a.min(b)),
            greatest: a.greatest.zip(b.greatest).map(|(a, b)| a.max(b)),
        };
        let node = Node::Choice(Box::new((condition, then.clone(), otherwise.clone())));
        self.define(node, domain, |problem, result| {
            let (then, otherwise) = (problem.eq(result, then), problem.eq(result, otherwise));
            problem.ite(condition, then, otherwise)
        })
    }

    /// The greatest whole number that is at most the term. Division and remainder by constants are built on it.
    pub(crate) fn floor(&mut self, term: Term) -> Term {
        let Domain { whole, least, greatest } = self.domain_of(&term);
        let (least, greatest) = (least.map(|least| least.floor()), greatest.map(|greatest| greatest.floor()));
        if whole {
            return term;
        } else if let Some(only) = least.as_ref().filter(|_| least == greatest) {
            return only.clone().into();
        }
        self.define(Node::Floor(Box::new(term.clone())), Domain { whole: true, least, greatest }, |problem, result| {
            let sides = [problem.le(result, &term), problem.gt(result + 1, &term)];
            problem.and(sides)
        })
    }

    /// A whole term as two's complement arithmetic of that many bits, 1 to 64, would leave it.
    pub(crate) fn wrap(&mut self, mut term: Term, bits: u32) -> Term {
        let modulus = Rational::from(1_i128 << bits);
        // Whole laps change nothing. If those of earlier results stayed, each operator in a row would double the range.
        term.parts.retain(|(variable, factor)| !(self.domain(*variable).whole && (&*factor / &modulus).is_integer()));
        let laps = self.floor((&term + (1_i128 << (bits - 1))) * (&Rational::ONE / &modulus));
        term - laps * modulus
    }

    fn define(&mut self, node: Node, domain: Domain, definition: impl FnOnce(&mut Self, &Term) -> Formula) -> Term {
        let variable = self.intern(node);
        let result = Term::variable(variable);
        if self.domains.insert(variable, domain).is_none() {
            let definition = definition(self, &result);
            self.definitions.insert(variable, definition);
        }
        result
    }
}

/// The table, as the rest of the module reads it.
impl Problem {
    fn intern(&mut self, node: Node) -> NodeId {
        NodeId(self.nodes.insert_full(node).0 as u32)
    }

    pub(super) fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    pub(super) fn name(&self, place: usize) -> &str {
        &self.names[place]
    }

    pub(super) fn domain(&self, subject: NodeId) -> &Domain {
        &self.domains[&subject]
    }

    pub(super) fn definition(&self, variable: NodeId) -> Option<Formula> {
        self.definitions.get(&variable).copied()
    }

    pub(super) fn domain_of(&self, term: &Term) -> Domain {
        let constant = Some(term.constant.clone());
        let mut sum = Domain { whole: term.constant.is_integer(), least: constant.clone(), greatest: constant };
        for (variable, coefficient) in &term.parts {
            let Domain { whole, least, greatest } = self.domain(*variable);
            let (low, high) = if coefficient.is_negative() { (greatest, least) } else { (least, greatest) };
            let add = |total: Option<Rational>, end: &Option<Rational>| Some(&total? + &(end.as_ref()? * coefficient));
            let whole = sum.whole && *whole && coefficient.is_integer();
            sum = Domain { whole, least: add(sum.least, low), greatest: add(sum.greatest, high) };
        }
        sum
    }

    /// The roots and all that they are made of, operands first. The walk stops at nodes that are `known`.
    pub(super) fn cone(&self, roots: impl IntoIterator<Item = NodeId>, known: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
        let mut pending: Vec<NodeId> = roots.into_iter().collect();
        let (mut seen, mut cone) = (HashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            if known(id) || !seen.insert(id) {
                continue;
            }
            cone.push(id);
            match self.node(id) {
                Node::Choice(choice) => {
                    pending.push(choice.0.node());
                    pending.extend(choice.1.variables().chain(choice.2.variables()));
                }
                Node::Floor(term) => pending.extend(term.variables()),
                Node::Sum(parts) => pending.extend(parts.iter().map(|part| part.0)),
                Node::AtMost { subject, .. } => pending.push(*subject),
                node => pending.extend(node.conjuncts().into_iter().flatten().map(|part| part.node())),
            }
        }
        cone.sort_unstable();
        cone
    }
}
