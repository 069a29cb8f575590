//! A whole rule: its modality, and its clauses joined into a premise and a conclusion.

use super::cursor::{Cursor, Parsed};
use super::layout::{Entry, Token};
use crate::sbvr::rule::{Clause, Rule, Test};
use crate::{Diagnostic, Severity};

const MOST_WORDS: usize = 4_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Modality {
    Requires,
    Prohibits,
    Permits,
}

const MODALITIES: [(&str, Modality); 9] = [
    ("necessary", Modality::Requires),
    ("obligatory", Modality::Requires),
    ("impossible", Modality::Prohibits),
    ("not possible", Modality::Prohibits),
    ("prohibited", Modality::Prohibits),
    ("forbidden", Modality::Prohibits),
    ("not permitted", Modality::Prohibits),
    ("possible", Modality::Permits),
    ("permitted", Modality::Permits),
];

/// Whether the tokens start with `It is`, a modality and `that`.
pub(super) fn opens_rule(tokens: &[Token]) -> bool {
    let start = super::layout::join(&tokens[..tokens.len().min(5)]);
    MODALITIES.iter().any(|(modality, _)| start.starts_with(&format!("it is {modality} that")))
}

/// A clause, and the relative clause that narrows its subject.
pub(super) type Qualified = (Option<Clause>, Clause);

type Branches = Vec<Vec<Qualified>>;

impl Cursor<'_> {
    /// Reads the whole sentence. Under `Necessity:`, the modality may be left out.
    pub(super) fn rule(&mut self, name: String, entry: &Entry, is_necessity: bool) -> Option<Rule> {
        let parsed = self.modality(is_necessity).and_then(|modality| Ok((modality, self.implication()?)));
        let (modality, (premise, conclusion)) = parsed.map_err(|error| self.errors.push(error)).ok()?;
        if self.errors.iter().any(|error| error.severity == Severity::Error) {
            return None;
        }

        let flatten =
            |branch: Vec<Qualified>| branch.into_iter().flat_map(|(that, main)| that.into_iter().chain([main]));
        let condition =
            premise.map(|branches| Test(branches.into_iter().map(|branch| flatten(branch).collect()).collect()));
        let restrictions = conclusion.iter().flatten().filter_map(|(that, _)| that.clone()).collect();
        let conclusion = conclusion.into_iter().map(|branch| branch.into_iter().map(|(_, main)| main).collect());
        self.subjects.sort_unstable();
        self.subjects.dedup();
        let subjects =
            self.subjects.iter().map(|&term| Clause::flag(self.variables.presence(self.vocabulary, term), true));
        Some(Rule {
            name,
            span: entry.span,
            binding: modality != Modality::Permits,
            subjects: subjects.collect(),
            restrictions,
            condition: condition.unwrap_or_else(Test::always),
            conclusion: Test(conclusion.collect()),
            prohibits: modality == Modality::Prohibits,
            obstacle: self.obstacle,
        })
    }

    fn modality(&mut self, is_necessity: bool) -> Parsed<Modality> {
        if let Some(excess) = self.rest().get(MOST_WORDS) {
            let error =
                Diagnostic::error("too-long", excess.span, format!("a rule may have {MOST_WORDS} words at most"));
            return Err(error.with_help("split it into several rules"));
        } else if !self.eat("it is") {
            let error = || self.expected("`It is`").with_help("a rule starts like `It is obligatory that`");
            return if is_necessity { Ok(Modality::Requires) } else { Err(error()) };
        }
        let names = MODALITIES.iter().map(|modality| modality.0);
        let modality = self.eat_any(&MODALITIES).ok_or_else(|| self.expected_one_of("a modality", names))?;
        if self.eat("that") {
            Ok(modality)
        } else {
            Err(self.expected("`that`").with_help("put `that` before this word"))
        }
    }

    /// The premise, if one is written, and the conclusion.
    fn implication(&mut self) -> Parsed<(Option<Branches>, Branches)> {
        self.eat(",");
        let is_conditional = self.eat("if");
        let first = self.test();
        let sides = if is_conditional {
            if !self.eat("then") {
                return Err(self.expected("`and`, `or` or `then`").with_help("write `if ... then ...`"));
            }
            (Some(first), self.test())
        } else if self.eat("only if") {
            (Some(first), self.test())
        } else {
            (self.eat("if").then(|| self.test()), first)
        };
        if self.rest().is_empty() {
            return Ok(sides);
        } else if self.eat(".") {
            return Err(self
                .expected("nothing after the full stop")
                .with_help("a new rule needs a label, and a comment needs `--`"));
        }
        let error = self.expected("`and`, `or` or the end of the rule");
        Err(error.with_help("a rule is one sentence: `C`, `if P then C`, `C if P` or `C only if P`"))
    }

    /// After an error it goes on with the next clause.
    fn test(&mut self) -> Branches {
        let mut branches = Vec::new();
        let mut branch = Vec::new();
        loop {
            match self.clause() {
                Ok(clause) => branch.push(clause),
                Err(error) => {
                    self.errors.push(error);
                    self.suggests &= self.errors.len() < 10;
                    self.skip_clause();
                }
            }
            self.eat(",");
            if !self.eat("and") {
                branches.push(std::mem::take(&mut branch));
                if !self.eat("or") {
                    return branches;
                }
            }
        }
    }

    fn skip_clause(&mut self) {
        loop {
            self.at += self.rest_of_clause().len();
            if !(self.eat("or equal") || self.eat("and at most") || self.eat(",")) {
                return;
            }
        }
    }
}
