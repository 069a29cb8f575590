//! The syntax tree. It borrows its text from the source, and keeps chains of operators flat.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use crate::diag::Span;
use crate::value::{Comparison, Operator};

/// A word, a dotted name or a quoted name, as it is spelt.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Name<'s> {
    pub(crate) text: &'s str,
    pub(crate) span: Span,
}

impl<'s> Name<'s> {
    /// The name without its quotes, or without any space around its dots.
    pub(crate) fn plain(self) -> Cow<'s, str> {
        if self.text.starts_with(['"', '\'']) {
            super::literal::unquote(self.text).unwrap_or(Cow::Borrowed(&self.text[1..self.text.len() - 1]))
        } else if self.text.contains(char::is_whitespace) {
            self.text.split_whitespace().collect()
        } else {
            Cow::Borrowed(self.text)
        }
    }
}

#[derive(Debug)]
pub(crate) enum Item<'s> {
    Package(Name<'s>),
    Unit(Name<'s>),
    /// `is_member` marks `import static` and `import function`.
    Import {
        name: Name<'s>,
        is_member: bool,
        is_wildcard: bool,
    },
    Global(Type<'s>, Name<'s>),
    /// A default for the file's rules.
    Attribute(Attribute<'s>),
    Function(Box<Function<'s>>),
    Query(Box<Query<'s>>),
    Declare(Box<Declare<'s>>),
    Rule(Box<Rule<'s>>),
    /// An item that is recognised but not parsed, and what it is.
    Opaque(&'static str, Span),
    /// An item that has been reported, with the name that it probably defines.
    Error(Name<'s>),
}

#[derive(Debug)]
pub(crate) struct Type<'s> {
    /// A wildcard stands as its upper bound.
    pub(crate) name: Name<'s>,
    /// Empty for `<>`.
    pub(crate) arguments: Option<Box<[Type<'s>]>>,
    pub(crate) dimensions: usize,
}

#[derive(Debug)]
pub(crate) struct Parameter<'s> {
    pub(crate) ty: Option<Type<'s>>,
    pub(crate) name: Name<'s>,
}

#[derive(Debug)]
pub(crate) struct Function<'s> {
    pub(crate) returns: Option<Type<'s>>,
    pub(crate) name: Name<'s>,
    pub(crate) parameters: Vec<Parameter<'s>>,
    pub(crate) body: Vec<Statement<'s>>,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) struct Query<'s> {
    pub(crate) name: Name<'s>,
    pub(crate) parameters: Vec<Parameter<'s>>,
    pub(crate) conditions: Vec<Condition<'s>>,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) struct Declare<'s> {
    pub(crate) name: Name<'s>,
    pub(crate) parents: Vec<Name<'s>>,
    pub(crate) annotations: Vec<Annotation<'s>>,
    /// Present for an enum: each constant with its arguments.
    pub(crate) constants: Option<Vec<(Name<'s>, Vec<Expr<'s>>)>>,
    pub(crate) fields: Vec<Field<'s>>,
}

#[derive(Debug)]
pub(crate) struct Field<'s> {
    pub(crate) name: Name<'s>,
    pub(crate) ty: Box<Type<'s>>,
    pub(crate) default: Option<Box<Expr<'s>>>,
    pub(crate) annotations: Vec<Annotation<'s>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Annotation<'s> {
    pub(crate) name: &'s str,
    /// The text between the brackets, trimmed.
    pub(crate) text: &'s str,
    pub(crate) span: Span,
}

#[derive(Debug)]
pub(crate) struct Attribute<'s> {
    pub(crate) name: Name<'s>,
    pub(crate) value: Option<Expr<'s>>,
}

/// What comes before a rule's `when`.
#[derive(Debug)]
pub(crate) struct Header<'s> {
    pub(crate) name: Name<'s>,
    pub(crate) parent: Option<Name<'s>>,
    pub(crate) annotations: Vec<Annotation<'s>>,
    pub(crate) attributes: Vec<Attribute<'s>>,
}

impl<'s> Header<'s> {
    pub(super) fn named(name: Name<'s>) -> Self {
        Self { name, parent: None, annotations: Vec::new(), attributes: Vec::new() }
    }
}

/// A rule whose conditions and action are still tokens, for its file's [`Reader`](super::Reader) to parse.
#[derive(Debug)]
pub(crate) struct Rule<'s> {
    pub(crate) header: Header<'s>,
    /// Absent if they could not be found.
    pub(super) conditions: Option<Range<usize>>,
    pub(super) action: Range<usize>,
    pub(super) mvel: bool,
    pub(crate) span: Span,
    pub(crate) condition_span: Span,
    pub(crate) action_span: Span,
}

#[derive(Debug)]
pub(crate) struct Action<'s> {
    pub(crate) statements: Rc<[Statement<'s>]>,
    /// Each `then[name]`.
    pub(crate) named: Vec<(Name<'s>, Vec<Statement<'s>>)>,
}

/// A condition, a statement or an expression, with its place.
#[derive(Debug)]
pub(crate) struct Node<K> {
    pub(crate) kind: K,
    pub(crate) span: Span,
}

pub(crate) type Condition<'s> = Node<ConditionKind<'s>>;
pub(crate) type Statement<'s> = Node<StatementKind<'s>>;
pub(crate) type Expr<'s> = Node<ExprKind<'s>>;

/// `name :` or `name :=`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Binding<'s> {
    pub(crate) name: Name<'s>,
    pub(crate) unifies: bool,
}

#[derive(Debug, Default)]
pub(crate) enum ConditionKind<'s> {
    #[default]
    Error,
    /// A pattern or a query call, which only its name tells apart.
    Pattern(Box<Pattern<'s>>),
    Bound(Binding<'s>, Box<Condition<'s>>),
    And(Vec<Condition<'s>>),
    Or(Vec<Condition<'s>>),
    Not(Box<Condition<'s>>),
    Exists(Box<Condition<'s>>),
    Forall(Vec<Condition<'s>>),
    Eval(Box<Expr<'s>>),
    Accumulate(Box<Accumulate<'s>>),
    Jump(Box<Jump<'s>>),
    /// A construct that is parsed but not kept, and what it is.
    Opaque(&'static str),
}

/// A call of a named action: `else if (test) do[name]`, or a part of that.
#[derive(Debug)]
pub(crate) struct Jump<'s> {
    pub(crate) is_else: bool,
    pub(crate) test: Option<Box<Expr<'s>>>,
    /// Whether it says `break`, which keeps the match from the conditions after it.
    pub(crate) breaks: bool,
    pub(crate) name: Name<'s>,
}

#[derive(Debug)]
pub(crate) struct Pattern<'s> {
    /// Whether it is written `?name(...)`.
    pub(crate) pulls: bool,
    pub(crate) name: Name<'s>,
    /// Those before a `;`.
    pub(crate) positional: Vec<Expr<'s>>,
    pub(crate) constraints: Vec<Expr<'s>>,
    pub(crate) annotations: Vec<Annotation<'s>>,
    pub(crate) window: Option<Span>,
    pub(crate) source: Option<Box<PatternSource<'s>>>,
}

#[derive(Debug)]
pub(crate) enum PatternSource<'s> {
    Expr(Expr<'s>),
    Collect(Condition<'s>),
    Accumulate(Box<Accumulate<'s>>),
    EntryPoint(Span),
}

#[derive(Debug)]
pub(crate) struct Accumulate<'s> {
    pub(crate) source: Condition<'s>,
    /// Calls, each perhaps bound.
    pub(crate) functions: Vec<Expr<'s>>,
    /// `init`, `action`, `reverse` and `result`, if they stand in place of functions.
    pub(crate) inline_code: Vec<(Name<'s>, Vec<Statement<'s>>)>,
    pub(crate) constraints: Vec<Expr<'s>>,
}

#[derive(Debug, Default)]
pub(crate) enum StatementKind<'s> {
    #[default]
    Error,
    Expr(Box<Expr<'s>>),
    Local(Box<Type<'s>>, Vec<Declarator<'s>>),
    Block(Vec<Statement<'s>>),
    If(Box<Expr<'s>>, Box<Statement<'s>>, Option<Box<Statement<'s>>>),
    Loop(Box<LoopHead<'s>>, Box<Statement<'s>>),
    Switch(Box<Expr<'s>>, Vec<Case<'s>>),
    Labelled(Name<'s>, Box<Statement<'s>>),
    Break(Option<Name<'s>>),
    Continue(Option<Name<'s>>),
    Return(Option<Box<Expr<'s>>>),
    Throw(Box<Expr<'s>>),
    Try(Box<Try<'s>>),
    Modify(Box<Expr<'s>>, Vec<Expr<'s>>),
    /// mvel's `with`: a `modify` that tells the network nothing.
    With(Box<Expr<'s>>, Vec<Expr<'s>>),
    /// A statement that is parsed but not kept, and what it is.
    Opaque(&'static str),
}

#[derive(Debug)]
pub(crate) struct Try<'s> {
    pub(crate) body: Statement<'s>,
    pub(crate) catches: Vec<Catch<'s>>,
    pub(crate) finally: Option<Statement<'s>>,
}

#[derive(Debug)]
pub(crate) struct Catch<'s> {
    pub(crate) classes: Vec<Name<'s>>,
    pub(crate) name: Name<'s>,
    pub(crate) body: Box<Statement<'s>>,
}

#[derive(Debug)]
pub(crate) struct Declarator<'s> {
    pub(crate) name: Name<'s>,
    pub(crate) dimensions: usize,
    pub(crate) value: Option<Box<Expr<'s>>>,
}

#[derive(Debug)]
pub(crate) enum LoopHead<'s> {
    /// `for` and `while`.
    TestFirst {
        start: Vec<Statement<'s>>,
        test: Option<Expr<'s>>,
        step: Vec<Expr<'s>>,
    },
    /// `do`.
    TestLast(Expr<'s>),
    Each(Parameter<'s>, Expr<'s>),
}

#[derive(Debug)]
pub(crate) struct Case<'s> {
    /// Empty for `default`.
    pub(crate) labels: Vec<Expr<'s>>,
    pub(crate) body: Vec<Statement<'s>>,
}

#[derive(Debug, Default)]
pub(crate) enum ExprKind<'s> {
    #[default]
    Error,
    Null,
    Bool(bool),
    Number(&'s str),
    /// With its quotes, of either kind.
    Text(&'s str),
    Name(&'s str),
    /// The left operand of the comparison before this one.
    Elided,
    Bound(Binding<'s>, Box<Expr<'s>>),
    Member(Box<Member<'s>>),
    Index(Box<Expr<'s>>, Box<Expr<'s>>),
    /// `a#B`.
    InlineCast(Box<Expr<'s>>, Name<'s>),
    /// `a.(b == 1, c == 2)`.
    Grouped(Box<Expr<'s>>, Vec<Expr<'s>>),
    Prefix(Prefix, Box<Expr<'s>>),
    /// `a++` or `a--`.
    Postfix(Operator, Box<Expr<'s>>),
    Cast(Box<Type<'s>>, Box<Expr<'s>>),
    /// Operators of one precedence, applied from the left.
    Chain(Box<Expr<'s>>, Vec<Link<'s>>),
    Conditional(Box<[Expr<'s>; 3]>),
    Assign(Box<Expr<'s>>, Option<Operator>, Box<Expr<'s>>),
    New(Box<Type<'s>>, Vec<Expr<'s>>),
    /// `new int[3][]`: the whole array's type, and the lengths given.
    NewArray(Box<Type<'s>>, Vec<Expr<'s>>),
    /// `{1, 2}`, with the type if it follows `new int[]`.
    Array(Option<Box<Type<'s>>>, Vec<Expr<'s>>),
    /// mvel's `[1, 2]`, or what follows `in`.
    List(Vec<Expr<'s>>),
    /// mvel's `["a" : 1]`: each key, then its value.
    Map(Vec<Expr<'s>>),
    /// mvel's `with (a) { b = 1 }` or `a.{ b = 1 }`, whose value is `a`.
    With(Box<Expr<'s>>, Vec<Expr<'s>>),
    /// What follows `instanceof`.
    Type(Box<Type<'s>>),
    Lambda(Vec<Name<'s>>, Box<Statement<'s>>),
    /// `A::b`.
    Reference(Box<Expr<'s>>, Name<'s>),
    /// An expression that is parsed but not kept, and what it is.
    Opaque(&'static str),
}

/// `a.b`, `a.b(...)` or `b(...)`.
#[derive(Debug)]
pub(crate) struct Member<'s> {
    pub(crate) target: Option<Expr<'s>>,
    /// Whether the dot is `!.`.
    pub(crate) null_safe: bool,
    pub(crate) name: Name<'s>,
    pub(crate) arguments: Option<Vec<Expr<'s>>>,
}

/// An operator and its right operand.
#[derive(Debug)]
pub(crate) struct Link<'s> {
    pub(crate) operator: Infix,
    pub(crate) operator_span: Span,
    pub(crate) operand: Expr<'s>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prefix {
    Not,
    Complement,
    Minus,
    Plus,
    /// `++a` or `--a`.
    Step(Operator),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Infix {
    Or,
    And,
    Compare(Comparison),
    Arithmetic(Operator),
    /// A word operator, and whether it is negated.
    Word(Word, bool),
    /// Stands unwritten between `a` and `(> 1 && < 5)`.
    Restrict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    In,
    InstanceOf,
    Contains,
    MemberOf,
    Matches,
    SoundsLike,
    StartsWith,
    EndsWith,
    Length,
    /// `after`, `during` and the like.
    Temporal,
    /// One that a project defines for itself, or a misspelling.
    Unknown,
}
