//! A question as an SMT-LIBv2 script that both people and solvers can read.

use std::fmt::Write;

use foldhash::{HashMap, HashSet};

use super::problem::{Node, NodeId};
use super::{Answer, Claim, Formula, Problem, Rational, Term};

/// An operand longer than this gets a definition of its own, so that shared formulas cannot blow the script up.
const LONGEST_OPERAND: usize = 300;

/// Quoting does not free a symbol that the language or its arithmetic has taken.
const RESERVED: &str = "! _ * + - / < <= = => > >= ^ ~ Bool Int Real BINARY DECIMAL HEXADECIMAL NUMERAL STRING abs and as \
    assert distinct div divisible echo equals equiv exists exit false forall if iff implies is_int ite lambda let match \
    mod not or par pop push rem reset to_int to_real true xor";

/// What the variables and assertions are called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Symbols {
    /// By the names that they were given, made safe and distinct.
    Named,
    /// `v1`, `v2` and so on, for a reply that is simple to read.
    #[cfg(feature = "smt")]
    Numbered,
}

pub(super) struct Script<'a> {
    problem: &'a Problem,
    symbols: Symbols,
    taken: HashSet<String>,
    /// The next suffix to try for a name.
    repeats: HashMap<String, usize>,
    /// The text of each variable.
    terms: HashMap<NodeId, String>,
    formulas: HashMap<Formula, String>,
    /// The variables that a model must give a value.
    pub(super) variables: Vec<(NodeId, String)>,
    /// Declarations and assertions.
    pub(super) body: String,
}

impl<'a> Script<'a> {
    pub(super) fn new(problem: &'a Problem, claims: &[Claim], symbols: Symbols) -> Self {
        let (repeats, terms, formulas, variables, body) = Default::default();
        let taken = RESERVED.split_whitespace().map(String::from).collect();
        let mut script = Self { problem, symbols, taken, repeats, terms, formulas, variables, body };
        // Assertions pick their names first, since cores show them.
        let claims: Vec<Claim> = problem.assertions.iter().chain(claims).copied().collect();
        let names: Vec<String> = claims.iter().map(|&claim| script.symbol(problem.claim_name(claim))).collect();
        for id in problem.cone(claims.iter().map(|&claim| problem.formula(claim).node()), |_| false) {
            script.add(id);
        }
        for (claim, name) in claims.into_iter().zip(names) {
            let _ = writeln!(script.body, "(assert (! {} :named {name}))", script.formulas[&problem.formula(claim)]);
        }
        script
    }

    /// The whole script, which asks for the evidence that fits the answer.
    pub(super) fn exported(&self, title: &str, answer: &Answer) -> String {
        let (status, evidence) = match answer {
            Answer::Sat(_) => ("sat", "(get-model)\n"),
            Answer::Unsat(_) => ("unsat", "(get-unsat-core)\n"),
            Answer::Unknown(_) => ("unknown", ""),
        };
        format!(
            "; {}\n(set-info :smt-lib-version 2.6)\n(set-option :produce-models true)\n\
             (set-option :produce-unsat-cores true)\n(set-logic {})\n(set-info :status {status})\n{}(check-sat)\n{evidence}",
            title.replace(is_unprintable, " "),
            self.logic(),
            self.body,
        )
    }

    /// No linear logic of the standard has `div`, even by a constant.
    pub(super) fn logic(&self) -> &'static str {
        if self.terms.keys().any(|&id| matches!(self.problem.node(id), Node::Floor(_))) {
            "ALL"
        } else if self.terms.keys().all(|&id| self.problem.domain(id).whole) {
            "QF_LIA"
        } else {
            "QF_LIRA"
        }
    }

    fn symbol(&mut self, name: &str) -> String {
        if self.symbols != Symbols::Named {
            let symbol = format!("v{}", self.taken.len());
            self.taken.insert(symbol.clone());
            return symbol;
        }
        let mut base = name.replace(|c| c == '|' || c == '\\' || is_unprintable(c), "_");
        if !base.starts_with(char::is_alphanumeric) {
            base.insert(0, '_');
        }
        let mut symbol = base.clone();
        let repeats = self.repeats.entry(base.clone()).or_insert(1);
        while !self.taken.insert(symbol.clone()) {
            *repeats += 1;
            symbol = format!("{base} #{repeats}");
        }
        format!("|{symbol}|")
    }

    fn add(&mut self, id: NodeId) {
        let [holds, fails] = match self.problem.node(id) {
            Node::Sum(_) => return,
            Node::Number(_) | Node::Choice(_) | Node::Floor(_) => return self.add_number(id),
            Node::True => ["true".into(), "false".into()],
            Node::Flag(name) => with_negation(self.declare(id, *name, "Bool")),
            Node::AtMost { subject, limit, strict } => {
                let operators = if *strict { ["<", ">="] } else { ["<=", ">"] };
                let mut texts = operators.map(|operator| self.comparison(operator, *subject, limit));
                // People write "at least 25" and "more than 0".
                if self.problem.domain(*subject).whole && !matches!(self.problem.node(*subject), Node::Sum(_)) {
                    texts[1] = self.comparison(">=", *subject, &(limit + &Rational::ONE));
                }
                texts
            }
            Node::Equal { subject, value, .. } => with_negation(self.comparison("=", *subject, value)),
            Node::And(parts) => {
                let holding: Vec<String> = parts.iter().map(|&part| self.operand(part)).collect();
                let failing: Vec<String> = parts.iter().map(|&part| self.operand(!part)).collect();
                [format!("(and {})", holding.join(" ")), format!("(or {})", failing.join(" "))]
            }
            &Node::Counterexample([premise, denial]) => {
                let [premise, denial, conclusion] = [premise, denial, !denial].map(|part| self.operand(part));
                [format!("(and {premise} {denial})"), format!("(=> {premise} {conclusion})")]
            }
        };
        self.formulas.extend([(Formula::of(id), holds), (!Formula::of(id), fails)]);
    }

    fn add_number(&mut self, id: NodeId) {
        let domain = self.problem.domain(id);
        let sort = if domain.whole { "Int" } else { "Real" };
        let symbol = match self.problem.node(id) {
            Node::Number(name) => {
                let symbol = self.declare(id, *name, sort);
                for (operator, end) in [(">=", &domain.least), ("<=", &domain.greatest)] {
                    if let Some(end) = end {
                        let _ = writeln!(self.body, "(assert ({operator} {symbol} {}))", number(end, domain.whole));
                    }
                }
                symbol
            }
            Node::Choice(choice) => {
                let (then, otherwise) = (self.term(&choice.1, domain.whole), self.term(&choice.2, domain.whole));
                let condition = self.operand(choice.0);
                self.define("choice", sort, &format!("(ite {condition} {then} {otherwise})"))
            }
            Node::Floor(term) if term.variables().all(|variable| self.problem.domain(variable).whole) => {
                let divisor = term.parts.iter().fold(term.constant.gcd(&Rational::ONE), |unit, part| unit.gcd(&part.1));
                let dividend = self.term(&(&**term * divisor.denominator()), true);
                self.define("quotient", sort, &format!("(div {dividend} {})", divisor.denominator()))
            }
            Node::Floor(term) => self.define("floor", sort, &format!("(to_int {})", self.term(term, false))),
            _ => unreachable!("only variables are passed"),
        };
        self.terms.insert(id, symbol);
    }

    fn declare(&mut self, id: NodeId, name: usize, sort: &str) -> String {
        let symbol = self.symbol(self.problem.name(name));
        let _ = writeln!(self.body, "(declare-const {symbol} {sort})");
        self.variables.push((id, symbol.clone()));
        symbol
    }

    fn define(&mut self, name: &str, sort: &str, value: &str) -> String {
        let symbol = self.symbol(name);
        let _ = writeln!(self.body, "(define-fun {symbol} () {sort} {value})");
        symbol
    }

    fn operand(&mut self, formula: Formula) -> String {
        if self.formulas[&formula].len() > LONGEST_OPERAND && self.problem.node(formula.node()).conjuncts().is_some() {
            let [holds, fails] = with_negation(self.define("part", "Bool", &self.formulas[&formula].clone()));
            self.formulas.extend([(formula, holds), (!formula, fails)]);
        }
        self.formulas[&formula].clone()
    }

    /// Moves what is subtracted to the right, to give `(<= x (+ y 3))`.
    fn comparison(&self, operator: &str, subject: NodeId, limit: &Rational) -> String {
        let (mut left, mut right) = (Term::variable(subject), Term::from(limit.clone()));
        if let Node::Sum(parts) = self.problem.node(subject) {
            left.parts = parts.iter().filter(|part| !part.1.is_negative()).cloned().collect();
            right.parts = parts.iter().filter(|part| part.1.is_negative()).map(|part| (part.0, -&part.1)).collect();
        }
        let whole = self.problem.domain(subject).whole;
        format!("({operator} {} {})", self.term(&left, whole), self.term(&right, whole))
    }

    fn term(&self, term: &Term, whole: bool) -> String {
        let product = |(variable, factor): &(NodeId, Rational)| {
            let mut text = self.terms[variable].clone();
            if !whole && self.problem.domain(*variable).whole {
                text = format!("(to_real {text})");
            }
            if *factor == Rational::ONE { text } else { format!("(* {} {text})", number(factor, whole)) }
        };
        let mut addends: Vec<String> = term.parts.iter().map(product).collect();
        if addends.is_empty() || !term.constant.is_zero() {
            addends.push(number(&term.constant, whole));
        }
        if addends.len() == 1 { addends.remove(0) } else { format!("(+ {})", addends.join(" ")) }
    }
}

fn with_negation(holds: String) -> [String; 2] {
    let fails = format!("(not {holds})");
    [holds, fails]
}

fn is_unprintable(c: char) -> bool {
    c.is_control() || (c.is_whitespace() && c != ' ')
}

fn number(value: &Rational, whole: bool) -> String {
    let digits = value.abs().to_string();
    let size = match digits.split_once('/') {
        Some((numerator, denominator)) => format!("(/ {numerator}.0 {denominator}.0)"),
        None if value.is_integer() && !whole => format!("{digits}.0"),
        None => digits,
    };
    if value.is_negative() { format!("(- {size})") } else { size }
}
