//! Hands a question to an SMT solver that runs as another program.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::smtlib::{Script, Symbols};
use super::{Answer, Claim, Model, Problem, Rational, Unknown};
use crate::Decimal;

/// More than any model needs; a program that says more has gone wrong.
const LONGEST_REPLY: u64 = 1 << 26;

/// An SMT solver that gets the questions which the built-in one leaves undecided.
///
/// A model that it gives is checked before it is believed. Its word that there is none is taken on trust.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutsideSolver {
    program: PathBuf,
    arguments: &'static [&'static str],
    time_limit: Duration,
}

impl OutsideSolver {
    /// The `z3` on the `PATH`.
    pub fn z3() -> Self {
        Self::new("z3", &["-smt2", "-in"])
    }

    /// The `cvc5` on the `PATH`.
    pub fn cvc5() -> Self {
        Self::new("cvc5", &["--lang=smt2"])
    }

    fn new(program: &str, arguments: &'static [&'static str]) -> Self {
        Self { program: program.into(), arguments, time_limit: Duration::from_secs(10) }
    }

    /// Runs the solver from this path instead.
    #[must_use]
    pub fn at(self, program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), ..self }
    }

    /// Sets how long one question may take. The default is 10 seconds.
    #[must_use]
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// An error says why the program is of no use for any question.
    pub(super) fn check(&self, problem: &Problem, claims: &[Claim]) -> Result<Answer, String> {
        let name = self.program.display();
        let script = Script::new(problem, claims, Symbols::Numbered);
        // By version 2.6 of the standard, a solver answers every command with `success` unless it is told not to.
        let options = "(set-option :print-success false)\n(set-option :produce-models true)";
        let mut text = format!("{options}\n(set-logic {})\n", script.logic());
        text.extend([&script.body, "(check-sat)\n"]);
        text.extend(script.variables.iter().map(|(_, symbol)| format!("(get-value ({symbol}))\n")));

        let undecided = |why: String| Ok(Answer::Unknown(Unknown::Outside(why)));
        let reply = match self.run(text) {
            Ok(Some(reply)) => reply,
            Ok(None) => return undecided(format!("`{name}` gave no answer within {:?}", self.time_limit)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(format!("`{name}` was not found")),
            Err(error) => return Err(format!("`{name}` could not be run: {error}")),
        };
        let (verdict, values) = reply.trim_start().split_once('\n').unwrap_or((&reply, ""));
        match verdict.trim() {
            "unsat" => Ok(Answer::Unsat(claims.to_vec())),
            "unknown" => undecided(format!("`{name}` could not decide it either")),
            "sat" => read_model(&script, values)
                .filter(|model| model.satisfies(problem, &problem.goals(claims)))
                .map(Answer::Sat)
                .ok_or_else(|| format!("`{name}` gave a model that does not satisfy the question")),
            "" => Err(format!("`{name}` stopped without an answer")),
            other => Err(format!("`{name}` answered {:?}", &other[..other.floor_char_boundary(200)])),
        }
    }

    /// What the program prints, unless it runs out of time.
    fn run(&self, script: String) -> io::Result<Option<String>> {
        let mut command = Command::new(&self.program);
        command.args(self.arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both were piped");
        let (sender, receiver) = mpsc::channel();
        // Either pipe may fill up, so each has a thread. A failed write shows as a missing answer.
        thread::spawn(move || input.write_all(script.as_bytes()));
        thread::spawn(move || sender.send(io::read_to_string(output.take(LONGEST_REPLY))));
        let reply = receiver.recv_timeout(self.time_limit).ok();
        child.kill()?;
        child.wait()?;
        reply.transpose()
    }
}

/// Reads one reply such as `((v1 (- (/ 1.0 3.0))))` for each variable, in order.
fn read_model(script: &Script<'_>, reply: &str) -> Option<Model> {
    let mut words = reply.split(|c: char| c.is_whitespace() || c == '(' || c == ')').filter(|word| !word.is_empty());
    let mut model = Model::default();
    for (variable, symbol) in &script.variables {
        words.next().filter(|word| word == symbol)?;
        model.set(*variable, read_value(&mut words, 3)?);
    }
    Some(model)
}

/// In a value, `-` has one operand and `/` has two, so the brackets tell nothing.
fn read_value<'a>(words: &mut impl Iterator<Item = &'a str>, depth: usize) -> Option<Rational> {
    let word = words.next()?;
    let mut operand = || read_value(words, depth.checked_sub(1)?);
    Some(match word {
        "true" => Rational::ONE,
        "false" => Rational::ZERO,
        "-" => -&operand()?,
        "/" => &operand()? / &operand().filter(|divisor| !divisor.is_zero())?,
        digits => Rational::from(&Decimal::from_str(digits).ok()?.0),
    })
}
