//! Judges cases: the rules are compiled onto the engine's network, and each case is matched in a session.

mod case;
mod compile;
#[cfg(feature = "sheets")]
mod rows;

use std::fmt;
use std::sync::{Arc, mpsc};

use foldhash::HashMap;

use super::Policy;
use super::rule::Obstacle;
use super::variables::VariableId;
use crate::solve::Rational;
use crate::verify::RuleRef;
use crate::{Data, Event, RuleBase, Session};
use case::{Field, Inference};
use compile::{Certainty, Program};
#[cfg(feature = "sheets")]
pub use rows::JudgedRow;

/// Says which obligations of a [`Policy`] a case violates.
///
/// It holds one session, which every case reuses. For another thread, clone it: the compiled rules are shared.
///
/// ```
/// use verete::Source;
/// use verete::sbvr::Policy;
///
/// let text = "
///     Term: driver
///     Term: age
///         Concept type: Integer
///     Fact type: driver has age
///     Fact type: driver is insured
///     adult: It is obligatory that the age of the driver is at least 18.
///     covered: It is obligatory that each driver is insured.";
/// let mut enforcer = Policy::read([Source::new("drivers.sbvr", text)])?.enforcer()?;
///
/// let verdict = enforcer.judge(&[("age of driver", 17.into())])?;
/// assert_eq!(&*verdict.violated[0].name, "adult");
/// assert_eq!(verdict.unjudged[0].to_string(), "`covered` needs `driver is insured`");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Enforcer {
    compiled: Arc<Compiled>,
    session: Session,
    firings: mpsc::Receiver<usize>,
    /// The field names that have been met.
    fields: HashMap<String, Field>,
}

struct Compiled {
    policy: Policy,
    program: Program,
    network: RuleBase,
    inference: Inference,
    rules: Vec<RuleRef>,
    /// By variable.
    labels: Vec<Arc<str>>,
    /// Witnesses use labels, and one may read as something else: the count `driver has age`, say, as the value.
    by_label: HashMap<Arc<str>, VariableId>,
}

/// What a policy says of one case. The binding rules that it does not list are met.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verdict {
    /// The rules that the case breaks, whatever the values that it does not give. In file order.
    pub violated: Vec<RuleRef>,
    /// The rules that it may or may not break. In file order.
    pub unjudged: Vec<Unjudged>,
}

/// A rule that a case neither clearly meets nor clearly breaks. It displays as the reason.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unjudged {
    /// The rule.
    pub rule: RuleRef,
    /// The fields of the rule that the case does not give. Empty if more data would not help.
    pub missing: Vec<Arc<str>>,
    obstacle: Option<Obstacle>,
}

impl fmt::Display for Unjudged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` ", self.rule.name)?;
        match (self.obstacle, &self.missing[..]) {
            (Some(Obstacle::TwoOfAKind), _) => f.write_str("needs two things of one kind, and a case has only one"),
            (_, []) => f.write_str("divides by zero"),
            (_, missing) => write!(f, "needs `{}`", missing.join("`, `")),
        }
    }
}

/// Why a case could not be judged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum JudgeError {
    /// The vocabulary has no such field.
    #[error("the field `{}` is not in the vocabulary: {reason}", .field.escape_debug())]
    #[non_exhaustive]
    UnknownField {
        /// As the case spells it.
        field: String,
        /// What is wrong with it, with a suggestion if there is one.
        reason: String,
    },
    /// A value does not fit its field.
    #[error("`{}` is {value}, but must be {expected}", .field.escape_debug())]
    #[non_exhaustive]
    BadValue {
        /// As the case spells it.
        field: String,
        /// The value.
        value: String,
        /// What would fit.
        expected: String,
    },
    /// Two fields contradict each other under the vocabulary, or are the same field.
    #[error("{0}")]
    Inconsistent(String),
    /// The rules or the case are past a limit of the engine.
    #[error("the engine stopped: {0}")]
    Engine(String),
}

impl JudgeError {
    fn engine(error: impl fmt::Display) -> Self {
        Self::Engine(error.to_string())
    }
}

impl Enforcer {
    pub(super) fn new(policy: &Policy) -> Result<Self, JudgeError> {
        let (program, drl) = Program::new(&policy.document);
        let labels: Vec<Arc<str>> =
            policy.document.variables.iter().map(|(_, variable)| variable.label.as_str().into()).collect();
        Ok(Self::open(Arc::new(Compiled {
            network: RuleBase::builder()
                .source("compiled policy", drl)
                .unverified()
                .build()
                .map_err(JudgeError::engine)?,
            program,
            inference: Inference::new(&policy.document),
            rules: policy.document.rule_refs(),
            by_label: labels.iter().cloned().zip((0..).map(VariableId)).collect(),
            labels,
            policy: policy.clone(),
        })))
    }

    fn open(compiled: Arc<Compiled>) -> Self {
        let (mut session, (sender, firings)) = (compiled.network.session(), mpsc::channel());
        session.listen(move |event| {
            if let Event::Firing(firing) = event {
                let _ = sender.send(firing.rule_index());
            }
        });
        Self { compiled, session, firings, fields: HashMap::default() }
    }

    /// Checks that cases may have a field, such as the heading of a column.
    ///
    /// # Errors
    ///
    /// If it is no term, value or fact type of the vocabulary.
    pub fn check_field(&mut self, name: &str) -> Result<(), JudgeError> {
        self.field(name).map(drop)
    }

    fn field(&mut self, name: &str) -> Result<Field, JudgeError> {
        if let Some(&field) = self.fields.get(name) {
            return Ok(field);
        }
        let field = match self.compiled.by_label.get(name) {
            Some(&variable) => Field::of(&self.compiled.policy.document, variable),
            None => Field::named(&self.compiled.policy.document, name)?,
        };
        self.fields.insert(name.into(), field);
        Ok(field)
    }

    /// Judges one case, such as the [fields](crate::Record::fields) of a witness. The cost is linear in the policy.
    ///
    /// A field is a term (`driver`), a fact type (`driver is insured`, `car has driver`) or a value (`age of driver`), in
    /// any form that the vocabulary has. Values may be given as text. One that is null, empty or left out is unknown,
    /// except that a thing is taken to be present unless the case says otherwise.
    ///
    /// # Errors
    ///
    /// If a field is unknown, a value does not fit, or the case contradicts the vocabulary.
    pub fn judge(&mut self, case: &[(impl AsRef<str>, Data)]) -> Result<Verdict, JudgeError> {
        let compiled = Arc::clone(&self.compiled);
        let document = &compiled.policy.document;
        let mut values: Vec<Option<Rational>> = vec![None; document.variables.len()];
        for (name, data) in case {
            let field = self.field(name.as_ref())?;
            if let (Some(value), Some(variable)) = (field.read(document, name.as_ref(), data)?, field.variable)
                && values[variable.0].replace(value).is_some()
            {
                return Err(JudgeError::Inconsistent(format!("`{}` is given twice", compiled.labels[variable.0])));
            }
        }
        compiled.inference.complete(document, &mut values)?;

        self.session.reset();
        let inserted =
            compiled.program.facts(document, &values).try_for_each(|fact| self.session.insert(&fact).map(drop));
        let outcome = inserted.and_then(|()| self.session.fire_all());
        let mut fired: Vec<_> = self.firings.try_iter().map(|place| compiled.program.meaning(place)).collect();
        outcome.map_err(JudgeError::engine)?;
        fired.extend(compiled.program.unenforceable.iter().map(|&rule| (rule, Certainty::Perhaps)));
        fired.sort_unstable();
        fired.dedup_by_key(|&mut (rule, _)| rule);

        let mut verdict = Verdict::default();
        for (rule, certainty) in fired {
            match certainty {
                Certainty::Surely => verdict.violated.push(compiled.rules[rule].clone()),
                Certainty::Perhaps => verdict.unjudged.push(compiled.unjudged(rule, &values)),
            }
        }
        Ok(verdict)
    }
}

impl Compiled {
    fn unjudged(&self, index: usize, values: &[Option<Rational>]) -> Unjudged {
        let rule = &self.policy.document.rules[index];
        let is_missing =
            |variable: &VariableId| values[variable.0].is_none() && rule.obstacle != Some(Obstacle::TwoOfAKind);
        let missing: indexmap::IndexSet<VariableId, foldhash::fast::RandomState> =
            rule.variables().filter(is_missing).collect();
        let missing = missing.into_iter().map(|variable| Arc::clone(&self.labels[variable.0])).collect();
        Unjudged { rule: self.rules[index].clone(), missing, obstacle: rule.obstacle }
    }
}

impl Clone for Enforcer {
    fn clone(&self) -> Self {
        Self::open(Arc::clone(&self.compiled))
    }
}

impl fmt::Debug for Enforcer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Enforcer").field("rules", &self.compiled.rules.len()).finish_non_exhaustive()
    }
}
