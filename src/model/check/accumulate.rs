//! `accumulate` and `collect`.

use super::calls::Operand;
use super::conditions::joined;
use super::{Checker, invalid};
use crate::diag::{Diagnostic, Span};
use crate::library::{self, Callee, Overload};
use crate::model::{
    Aggregate, AggregateKind, Condition, Constraint, Expr, ExprKind, Literal, Pattern, PatternSource, VarId, Watch,
};
use crate::syntax::ast;
use crate::value::{Class, Comparison, Primitive, Type};

/// Those that the library computes from a list of the inputs are given as `CollectList`.
const FUNCTIONS: [(&str, AggregateKind); 9] = [
    ("count", AggregateKind::Count),
    ("sum", AggregateKind::Sum),
    ("average", AggregateKind::Average),
    ("min", AggregateKind::Min),
    ("max", AggregateKind::Max),
    ("collectList", AggregateKind::CollectList),
    ("collectSet", AggregateKind::CollectSet),
    ("variance", AggregateKind::CollectList),
    ("standardDeviation", AggregateKind::CollectList),
];

/// A function whose result has no variable yet.
struct Function<'s> {
    binding: Option<ast::Binding<'s>>,
    kind: AggregateKind,
    input: Expr,
    returns: Type,
    /// What makes the result from the network's, if that is not it.
    finish: Option<Overload>,
}

impl<'s> Checker<'s> {
    /// Appends the accumulation and the tests on its results, and returns those results.
    pub(super) fn accumulate(
        &mut self,
        syntax: &ast::Accumulate<'s>,
        span: Span,
        out: &mut Vec<Condition>,
    ) -> Vec<Expr> {
        if !syntax.inline_code.is_empty() {
            return vec![self.inline_accumulate(syntax, span, out)];
        }
        let mut source = Vec::new();
        let functions: Vec<_> = self.scoped(|this| {
            this.condition(&syntax.source, &mut source);
            syntax.functions.iter().map(|function| this.aggregate_function(function)).collect()
        });
        source.extend(self.body.guards.drain(..).map(Condition::Eval));
        let (mut aggregates, mut results, mut tests) = (Vec::new(), Vec::new(), Vec::new());
        let mut finished = Vec::new();
        for Function { binding, kind, input, returns, finish } in functions {
            let earlier = binding.filter(|found| found.unifies).and_then(|found| self.body.scope.get(found.name.text));
            let result = match binding {
                Some(binding) if earlier.is_none() => self.bind(binding.name, returns),
                _ => self.temporary(returns, span),
            };
            tests.extend(
                earlier.map(|earlier| {
                    self.compare(Comparison::Eq, self.read(result, span), self.read(earlier, span), span)
                }),
            );
            results.push(self.read(result, span));
            let Some(finish) = finish else {
                aggregates.push(Aggregate { kind, input, result });
                continue;
            };
            let total =
                self.temporary(if kind == AggregateKind::Sum { Type::Decimal } else { collection_type(kind) }, span);
            aggregates.push(Aggregate { kind, input, result: total });
            let value = self.apply(&finish, None, vec![self.read(total, span)], span);
            finished.push(self.made_up_pattern(result, PatternSource::Whole(value), Vec::new(), span));
        }
        out.push(Condition::Accumulate { source: Box::new(joined(source)), aggregates, span });
        out.append(&mut finished);
        tests.extend(syntax.constraints.iter().map(|constraint| self.test(constraint)));
        out.extend(tests.into_iter().map(Condition::Eval));
        results
    }

    fn made_up_pattern(
        &self,
        this: VarId,
        source: PatternSource,
        constraints: Vec<Constraint>,
        span: Span,
    ) -> Condition {
        let ty = self.read(this, span).ty;
        Condition::Pattern(Pattern { this, ty, constraints, source, watch: Watch::default(), span })
    }

    /// `?query(...)` collects the answers of the moment, and then matches each. `mark` is the scope's before the call.
    pub(super) fn pull(&mut self, call: Condition, mark: usize, span: Span, out: &mut Vec<Condition>) {
        let outputs: Vec<_> = self.body.scope.since(mark).map(|(_, variable)| variable).collect();
        let (input, result) = (self.pack(&outputs, span), self.temporary(collection_type(AggregateKind::Pull), span));
        let answer = self.temporary(input.ty.clone(), span);
        let aggregates = vec![Aggregate { kind: AggregateKind::Pull, input, result }];
        out.push(Condition::Accumulate { source: Box::new(call), aggregates, span });
        let bindings = self.unpack(&self.read(answer, span), &outputs);
        let bindings = bindings.into_iter().map(|(variable, value)| Constraint::Bind(variable, value)).collect();
        out.push(self.made_up_pattern(answer, PatternSource::Each(self.read(result, span)), bindings, span));
    }

    /// The result of `from accumulate`. The pattern's type narrows to it, so that `Number()` over a sum of `int`s
    /// binds an `Integer`.
    pub(super) fn accumulated(
        &mut self,
        syntax: &ast::Accumulate<'s>,
        ty: &mut Type,
        span: Span,
        out: &mut Vec<Condition>,
    ) -> Expr {
        let result = match <[_; 1]>::try_from(self.accumulate(syntax, span, out)) {
            Ok([result]) => result,
            Err(results) if results.is_empty() => return invalid(span),
            Err(_) => {
                let help = "leave out the pattern, and write `accumulate(...; $a : f(...), $b : g(...))`";
                return self.error("syntax", span, "`from accumulate` takes one function", help);
            }
        };
        if !self.could_be(&result.ty, ty) {
            let (given, wanted) = (self.show(&result.ty), self.show(ty));
            let message = format!("this `accumulate` gives `{given}`, which is never `{wanted}`");
            return self.error("type-mismatch", span, message, format!("match it with `{given}()`"));
        }
        if syntax.inline_code.is_empty() && result.ty.extends(Class::Collection) && ty.extends(Class::Collection) {
            return self.poured(result, ty);
        }
        if *ty != Type::Error && self.fits(&result.ty, ty) {
            *ty = result.ty.boxed();
        }
        result
    }

    pub(super) fn collect(
        &mut self,
        syntax: &ast::Condition<'s>,
        ty: &Type,
        span: Span,
        out: &mut Vec<Condition>,
    ) -> Expr {
        let mut source = Vec::new();
        self.scoped(|this| this.condition(syntax, &mut source));
        let Some(Condition::Pattern(pattern)) = source.last() else {
            return self.error(
                "syntax",
                syntax.span,
                "`collect` takes one pattern",
                "use `accumulate` and `collectList`",
            );
        };
        let input = Expr::new(ExprKind::Var(pattern.this), pattern.ty.clone(), pattern.span);
        let kind = if ty.extends(Class::Set) { AggregateKind::CollectSet } else { AggregateKind::CollectList };
        let result = self.temporary(collection_type(kind), span);
        let aggregates = vec![Aggregate { kind, input, result }];
        out.push(Condition::Accumulate { source: Box::new(joined(source)), aggregates, span });
        if !self.could_be(&collection_type(kind), ty) {
            let message = format!("`collect` gives a collection, which is never `{}`", self.show(ty));
            return self.error("type-mismatch", span, message, "match it with `List()` or `Set()`");
        }
        self.poured(self.read(result, span), ty)
    }

    /// The collection, copied into one of the pattern's class if it is not of that class.
    fn poured(&mut self, collection: Expr, ty: &Type) -> Expr {
        if self.fits(&collection.ty, ty) {
            return collection;
        }
        let span = collection.span;
        self.library_call(Callee::New(ty), None, vec![Operand::Checked(collection)], None, span)
    }

    fn aggregate_function(&mut self, written: &ast::Expr<'s>) -> Function<'s> {
        let (binding, call) = match &written.kind {
            ast::ExprKind::Bound(binding, call) => (Some(*binding), &**call),
            _ => (None, written),
        };
        let (kind, input) = self.aggregate_call(call);
        if let ast::ExprKind::Member(member) = &call.kind
            && let Some(statistic) = library::statistic(member.name.text)
        {
            let number = self.aggregate_input(AggregateKind::Average, input);
            let (input, returns) = (self.convert(number, Type::DOUBLE.boxed()), Type::DOUBLE.boxed());
            return Function { binding, kind, input, returns, finish: Some(statistic) };
        }
        if kind == AggregateKind::Sum && input.ty == Type::BIG_INTEGER {
            let (input, finish) = (self.as_decimal(input), Some(library::to_big_integer()));
            return Function { binding, kind, input, returns: Type::BIG_INTEGER, finish };
        }
        let input = self.aggregate_input(kind, input);
        let returns = match kind {
            _ if input.ty == Type::Error => Type::Error,
            AggregateKind::Count => Type::Boxed(Primitive::Long),
            AggregateKind::CollectList | AggregateKind::CollectSet => collection_type(kind),
            _ => input.ty.boxed(),
        };
        Function { binding, kind, input, returns, finish: None }
    }

    fn aggregate_call(&mut self, call: &ast::Expr<'s>) -> (AggregateKind, Expr) {
        let failed = |error| (AggregateKind::Count, error);
        let member = if let ast::ExprKind::Member(member) = &call.kind { Some(&**member) } else { None };
        let Some(ast::Member { target: None, name, arguments: Some(arguments), .. }) = member else {
            return failed(self.error("syntax", call.span, "expected a function", "write one such as `$t : sum($x)`"));
        };
        // Drools has such names as `sumBD` for the functions on one type.
        let is_named =
            |known: &str| matches!(name.text.strip_prefix(known), Some("" | "I" | "L" | "D" | "N" | "BD" | "BI"));
        let Some(&(_, kind)) = FUNCTIONS.iter().find(|(known, _)| is_named(known)) else {
            return failed(self.unknown_aggregate(*name));
        };
        match &arguments[..] {
            [] if kind == AggregateKind::Count => (kind, Expr::literal(Literal::Int(1), call.span)),
            [input] => (kind, self.value(input)),
            _ => {
                failed(self.error("argument-count", call.span, format!("`{}` takes one value", name.text), "give one"))
            }
        }
    }

    fn unknown_aggregate(&mut self, name: ast::Name<'s>) -> Expr {
        let names = FUNCTIONS.map(|(name, _)| name);
        let message = format!("the accumulate function `{}` is not supported", name.text);
        let error = Diagnostic::error("unsupported", name.span, message).with_help(format!("use {}", names.join(", ")));
        self.unknown(error, name.text, |_| names.map(String::from).into())
    }

    fn aggregate_input(&mut self, kind: AggregateKind, input: Expr) -> Expr {
        let promoted = library::promote(&input.ty, &input.ty);
        let ty = match (kind, promoted) {
            (AggregateKind::Count | AggregateKind::CollectList | AggregateKind::CollectSet, _) => return input,
            (_, Some(Type::Decimal | Type::Error)) => return input,
            _ if self.is_inferred(&input.ty) => return self.inferred_number(input),
            (AggregateKind::Min | AggregateKind::Max, _) if self.is_ordered(&input.ty) => return input,
            (AggregateKind::Sum, Some(ty @ Type::Primitive(Primitive::Int | Primitive::Long))) => ty,
            (_, Some(_)) => Type::DOUBLE,
            _ if input.ty == Type::BIG_INTEGER => {
                let decimal = self.as_decimal(input);
                return self.convert(decimal, Type::DOUBLE.boxed());
            }
            _ if self.fits(&Type::Library(Class::Number, None), &input.ty) => Type::DOUBLE,
            _ => {
                let message = format!("this function cannot take `{}`", self.show(&input.ty));
                return self.error("type-mismatch", input.span, message, "give it a number");
            }
        };
        let ty = if input.ty.is_nullable() { ty.boxed() } else { ty };
        let number = self.as_number(input);
        self.convert(number, ty)
    }
}

fn collection_type(kind: AggregateKind) -> Type {
    Type::Library(if kind == AggregateKind::CollectSet { Class::HashSet } else { Class::ArrayList }, None)
}
