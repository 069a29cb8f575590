//! Rules, queries, functions and their conditions.

use std::sync::Arc;

use super::classes::Usage;
use super::{Expr, FieldTest, Gist, Layouts, Native, Statement};
use crate::diag::Span;
use crate::value::{DateTime, FieldId, Schema, Type};

/// A variable's place among those of its rule, query or function. Each has one type, and inner scopes reuse none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct VarId(pub(crate) u32);

impl VarId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GlobalId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FunctionId(pub(crate) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct QueryId(pub(crate) u32);

/// Everything that a set of sources defines.
#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub(crate) schema: Schema,
    /// By [`TypeId`](crate::value::TypeId), the declared default values of a record type's fields, inherited ones too.
    /// They use no variables. A type past the end of the list has none.
    pub(crate) defaults: Vec<Vec<(FieldId, Expr)>>,
    pub(crate) layouts: Arc<Layouts>,
    pub(crate) globals: Vec<Global>,
    pub(crate) functions: Vec<Function>,
    pub(crate) classes: Usage,
    pub(crate) queries: Vec<Query>,
    /// In load order, disabled ones too.
    pub(crate) rules: Vec<Rule>,
    /// Whether equal objects are one fact. Otherwise only an object is the fact that it is.
    pub(crate) equal_facts_merge: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Global {
    pub(crate) name: String,
    pub(crate) ty: Type,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    /// Absent if the checker made the variable up.
    pub(crate) name: Option<String>,
    pub(crate) ty: Type,
    pub(crate) span: Span,
}

/// A DRL `function`, code that the application has bound, or the body of a lambda, whose captured values come before
/// its parameters.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub(crate) name: String,
    /// How many of the first variables are parameters.
    pub(crate) parameters: usize,
    pub(crate) variables: Vec<Variable>,
    pub(crate) returns: Type,
    pub(crate) body: Vec<Statement>,
    /// If present, the body is empty and the spans mean nothing.
    pub(crate) native: Option<Native>,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Query {
    pub(crate) name: String,
    /// How many of the first variables are parameters.
    pub(crate) parameters: usize,
    pub(crate) variables: Vec<Variable>,
    /// The named variables, parameters aside, that every branch binds: the columns of a row.
    pub(crate) columns: Vec<VarId>,
    pub(crate) condition: Condition,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub(crate) name: String,
    pub(crate) attributes: Attributes,
    pub(crate) annotations: Vec<Annotation>,
    /// The bindings of the condition, then the locals of the action.
    pub(crate) variables: Vec<Variable>,
    /// Includes the conditions of the rule that it extends.
    pub(crate) condition: Condition,
    pub(crate) action: Vec<Statement>,
    /// Of the action.
    pub(crate) gist: Gist,
    /// From `rule` to `end`.
    pub(crate) span: Span,
    pub(crate) name_span: Span,
    pub(crate) condition_span: Span,
}

/// Metadata such as `@allow(overlap)`.
#[derive(Clone, Debug)]
pub(crate) struct Annotation {
    pub(crate) name: String,
    /// The text between the brackets, trimmed.
    pub(crate) text: String,
    pub(crate) span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Attributes {
    pub(crate) salience: Salience,
    pub(crate) enabled: bool,
    pub(crate) no_loop: bool,
    pub(crate) lock_on_active: bool,
    pub(crate) auto_focus: bool,
    /// Absent for `MAIN`.
    pub(crate) agenda_group: Option<String>,
    pub(crate) activation_group: Option<String>,
    pub(crate) period: Period,
}

/// When a rule is in effect. A match whose turn comes at any other time is used up without firing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Period {
    /// The first moment.
    pub(crate) effective: Option<DateTime>,
    /// The moment after the last.
    pub(crate) expires: Option<DateTime>,
}

impl Period {
    pub(crate) fn is_bounded(self) -> bool {
        self != Self::default()
    }

    /// Whether it lasts through all of the other.
    pub(crate) fn spans(self, other: Self) -> bool {
        self.effective <= other.effective
            && self.expires.is_none_or(|end| other.expires.is_some_and(|other| other <= end))
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        let end = self.expires.into_iter().chain(other.expires).min();
        self.effective.max(other.effective).zip(end).is_none_or(|(first, end)| first < end)
    }

    pub(crate) fn contains(self, time: DateTime) -> bool {
        self.effective.is_none_or(|first| first <= time) && self.expires.is_none_or(|end| time < end)
    }
}

impl Default for Attributes {
    fn default() -> Self {
        Self {
            salience: Salience::Fixed(0),
            enabled: true,
            no_loop: false,
            lock_on_active: false,
            auto_focus: false,
            agenda_group: None,
            activation_group: None,
            period: Period::default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Salience {
    Fixed(i32),
    /// An `int` expression over the bindings.
    Computed(Expr),
}

/// A condition element. `forall` is nested `Not`; `collect` and `from accumulate` are an `Accumulate` followed by a
/// pattern on its result.
#[derive(Clone, Debug)]
pub(crate) enum Condition {
    Pattern(Pattern),
    /// Holds once if it is empty.
    And(Vec<Condition>),
    /// A variable that several branches bind under one name is one variable.
    Or(Vec<Condition>),
    Not(Box<Condition>, Span),
    Exists(Box<Condition>, Span),
    /// A `boolean` expression: `eval`, or a constraint on the results of `accumulate`.
    Eval(Expr),
    Accumulate {
        source: Box<Condition>,
        aggregates: Vec<Aggregate>,
        span: Span,
    },
    Call {
        query: QueryId,
        arguments: Vec<Argument>,
        span: Span,
    },
    /// Stands only among a rule's outermost conditions.
    Exit(Box<Exit>),
}

/// A call of a named action. What has matched so far is a match of the rule too, if it passes the test.
#[derive(Clone, Debug)]
pub(crate) struct Exit {
    pub(crate) test: Option<Expr>,
    /// Whether a match that passes the test goes no further.
    pub(crate) breaks: bool,
    /// An `int` that tells the action where its match has left the conditions: it is `number` here, and 0 at their end.
    pub(crate) selector: VarId,
    pub(crate) number: i32,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    /// The matched value. Constraints read fields through it, so every pattern has one.
    pub(crate) this: VarId,
    /// Matches values of this type and its subtypes, and never null.
    pub(crate) ty: Type,
    pub(crate) constraints: Vec<Constraint>,
    pub(crate) source: PatternSource,
    pub(crate) watch: Watch,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum PatternSource {
    WorkingMemory,
    /// `from`: each element of a collection or an array, or else the value itself.
    Each(Expr),
    /// The value itself, even if it is a collection.
    Whole(Expr),
}

#[derive(Clone, Debug)]
pub(crate) enum Constraint {
    /// A `boolean` expression.
    Test(Expr),
    /// A test that compares a field of the matched record with a literal.
    Field(FieldTest),
    /// The variable stands for the expression, which has its type.
    Bind(VarId, Expr),
    /// A query's parameter in a positional argument or before `:=`. Only the caller knows whether it has a value: if
    /// it has none it is bound to `value`, and otherwise `test` must hold.
    Unify { parameter: VarId, value: Expr, test: Box<Expr> },
}

impl Constraint {
    /// What must hold, if every variable has a value.
    pub(crate) fn test(&self) -> Option<&Expr> {
        match self {
            Self::Test(test) => Some(test),
            Self::Field(test) => Some(test.expr()),
            Self::Unify { test, .. } => Some(test),
            Self::Bind(..) => None,
        }
    }
}

/// How `@watch` changes the fields that a pattern listens to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Watch {
    /// Every change counts, whatever is listed.
    pub(crate) everything: bool,
    /// `!*`: the fields that the pattern reads do not count.
    pub(crate) only_listed: bool,
    /// `*` lists every field.
    pub(crate) add: Vec<FieldId>,
    pub(crate) remove: Vec<FieldId>,
}

/// An argument of a query call, of its parameter's type.
#[derive(Clone, Debug)]
pub(crate) enum Argument {
    Value(Expr),
    /// Passed in if it has a value here, and otherwise bound by the call.
    Variable(VarId),
}

#[derive(Clone, Debug)]
pub(crate) struct Aggregate {
    pub(crate) kind: AggregateKind,
    /// Over the source's variables. `Count` ignores it, and `Average` takes a boxed or plain `double`.
    pub(crate) input: Expr,
    pub(crate) result: VarId,
}

/// A function of `accumulate`. All but the collecting ones and `Count` skip null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AggregateKind {
    Count,
    /// In the input's type: `int`, `long`, `double` or `BigDecimal`.
    Sum,
    Average,
    Min,
    Max,
    CollectList,
    CollectSet,
    /// For inline code that can take a match back: an array that lasts as long as the total does. It holds whatever the
    /// code keeps there, a list of the inputs that have left, and a list of those that have come. The code empties both.
    Journal,
    /// For `?query`: as `CollectList`, but taken only when the conditions before it match, or hear a change.
    Pull,
}
