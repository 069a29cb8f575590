//! The one object through which questions are asked, counted and exported.

use std::fmt::{self, Display};

use super::problem::NodeId;
use super::search::Search;
use super::smtlib::{Script, Symbols};
use super::tidy::{is_endless, tidy};
use super::{Claim, Model, Problem, Rational, Term};

/// How questions are answered.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// The steps that one question may take. A step is about one multiplication.
    pub(crate) budget: u64,
    /// Whether to keep each question as SMT-LIBv2, for [`Solver::take_queries`].
    pub(crate) export: bool,
    /// The program that gets the questions which the budget leaves undecided.
    #[cfg(feature = "smt")]
    pub(crate) outside: Option<super::OutsideSolver>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            budget: 200_000,
            export: false,
            #[cfg(feature = "smt")]
            outside: None,
        }
    }
}

/// Whether a problem's assertions and some claims can hold together.
#[derive(Clone, Debug)]
pub(crate) enum Answer {
    Sat(Model),
    /// These of the claims, in the order given, already cannot. [`Solver::minimise`] drops those that are not needed.
    #[cfg_attr(not(any(test, feature = "sbvr")), expect(dead_code, reason = "only SBVR reads cores"))]
    Unsat(Vec<Claim>),
    Unknown(Unknown),
}

/// Why a question has no answer. It displays as a reason that users can read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Unknown {
    Budget,
    /// The budget ran out, and this went wrong with the outside solver.
    #[cfg(feature = "smt")]
    Outside(String),
}

impl Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the built-in solver reached its limit")?;
        match self {
            Self::Budget => Ok(()),
            #[cfg(feature = "smt")]
            Self::Outside(trouble) => write!(f, ", and {trouble}"),
        }
    }
}

/// A question that the verifier asked, as an SMT-LIBv2 script whose `:status` is the answer that it got.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SmtQuery {
    /// A name that is unique in its report and safe for a file, such as `00012-conflict-r1-r2.smt2`.
    pub name: String,
    /// The script.
    pub text: String,
}

/// Answers questions about any number of problems.
///
/// Each question has a title, which is formatted only if it is exported: pass `format_args!`.
#[derive(Debug, Default)]
pub(crate) struct Solver {
    options: Options,
    decided: usize,
    undecided: usize,
    queries: Vec<SmtQuery>,
    trouble: Option<String>,
}

impl Solver {
    pub(crate) fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// Asks whether the claims can hold. A model is the first that was found: see [`Self::witness`].
    pub(crate) fn check(&mut self, problem: &mut Problem, title: impl Display, claims: &[Claim]) -> Answer {
        let answer = match self.search(problem, claims) {
            #[cfg(feature = "smt")]
            Answer::Unknown(_) => self.ask_outside(problem, claims),
            answer => answer,
        };
        self.record(problem, title, claims, &answer);
        answer
    }

    /// Like [`Self::check`], with a model that is fit to show: see [`Self::tidy`].
    pub(crate) fn witness(&mut self, problem: &mut Problem, title: impl Display, claims: &[Claim]) -> Answer {
        match self.check(problem, title, claims) {
            Answer::Sat(model) => Answer::Sat(self.tidy(problem, claims, model)),
            answer => answer,
        }
    }

    /// Another model of the same claims, with few flags set, and small numbers that are not negative and have few
    /// decimal places, as far as that is easily had. It counts as no question.
    pub(crate) fn tidy(&self, problem: &mut Problem, claims: &[Claim], model: Model) -> Model {
        const MODEST: i64 = 1_000_000;
        let goals = problem.goals(claims);
        let Some((tidied, values)) = tidy(problem, &goals, &model) else { return model };
        let (low, high) = (Rational::from(-MODEST), Rational::from(MODEST));
        let flaws = |values: &[(NodeId, Rational)]| {
            let count = |flawed: &dyn Fn(&Rational) -> bool| values.iter().filter(|(_, value)| flawed(value)).count();
            [count(&is_endless), count(&|value| value.abs() > high), count(&Rational::is_negative)]
        };
        let [_, large, negative] = flaws(&values);
        let floors = [(large + negative > 0).then_some(Rational::ZERO), (large > 0).then_some(low)];
        for floor in floors.into_iter().flatten() {
            let sides = values.iter().map(|&(variable, _)| Term::variable(variable));
            let sides = sides.flat_map(|variable| [problem.ge(&variable, floor.clone()), problem.le(variable, MODEST)]);
            let sides: Vec<_> = sides.collect();
            let modest = problem.and(sides);
            let claims = [claims, &[problem.claim("modest values", modest)]].concat();
            if let Answer::Sat(model) = self.search(problem, &claims)
                && let Some((better, others)) = tidy(problem, &goals, &model)
                && flaws(&others) < flaws(&values)
            {
                return better;
            }
        }
        tidied
    }

    /// Shrinks claims that cannot hold together with `kept` until each is needed. Earlier claims are the likelier to stay.
    #[cfg(any(test, feature = "sbvr"))]
    pub(crate) fn minimise(
        &mut self,
        problem: &mut Problem,
        title: impl Display,
        kept: &[Claim],
        core: &[Claim],
    ) -> Result<Vec<Claim>, Unknown> {
        let mut untried: Vec<Claim> = core.iter().copied().filter(|claim| !kept.contains(claim)).collect();
        let mut needed = Vec::new();
        while let Some(candidate) = untried.pop() {
            match self.check(problem, &title, &[kept, &needed, &untried].concat()) {
                Answer::Sat(_) => needed.push(candidate),
                Answer::Unsat(smaller) => untried.retain(|claim| smaller.contains(claim)),
                Answer::Unknown(reason) => return Err(reason),
            }
        }
        needed.reverse();
        Ok(needed)
    }

    /// How many questions were answered.
    #[cfg(any(test, feature = "sbvr"))]
    pub(crate) fn decided(&self) -> usize {
        self.decided
    }

    /// How many questions were not. Reports count those by the findings that they leave open.
    #[cfg(test)]
    pub(super) fn undecided(&self) -> usize {
        self.undecided
    }

    /// Why the outside solver is of no use, if it is missing or has failed. It is not asked again after that.
    pub(crate) fn trouble(&self) -> Option<&str> {
        self.trouble.as_deref()
    }

    /// The questions that have been exported since the last call.
    pub(crate) fn take_queries(&mut self) -> Vec<SmtQuery> {
        std::mem::take(&mut self.queries)
    }

    fn search(&self, problem: &mut Problem, claims: &[Claim]) -> Answer {
        let mut search = problem.search.take().unwrap_or_else(|| Box::new(Search::new()));
        let answer = search.check(problem, claims, self.options.budget);
        problem.search = Some(search);
        answer
    }

    fn record(&mut self, problem: &Problem, title: impl Display, claims: &[Claim], answer: &Answer) {
        *(if matches!(answer, Answer::Unknown(_)) { &mut self.undecided } else { &mut self.decided }) += 1;
        if self.options.export {
            let title = title.to_string();
            let name = format!("{:05}-{}.smt2", self.decided + self.undecided, slug(&title));
            let text = Script::new(problem, claims, Symbols::Named).exported(&title, answer);
            self.queries.push(SmtQuery { name, text });
        }
    }

    #[cfg(feature = "smt")]
    fn ask_outside(&mut self, problem: &Problem, claims: &[Claim]) -> Answer {
        let Some(outside) = &self.options.outside else { return Answer::Unknown(Unknown::Budget) };
        let outcome = self.trouble.clone().map_or_else(|| outside.check(problem, claims), Err);
        outcome.unwrap_or_else(|trouble| Answer::Unknown(Unknown::Outside(self.trouble.insert(trouble).clone())))
    }
}

fn slug(title: &str) -> String {
    const LONGEST: usize = 60;
    let words: Vec<&str> = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").chars().take(LONGEST).collect()
}
