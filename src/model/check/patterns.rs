//! Patterns: their sources, positional arguments, constraints, bindings and `@watch`.

use super::operators::all;
use super::{Checker, invalid};
use crate::diag::Span;
use crate::library;
use crate::model::{Condition, Constraint, Expr, Pattern, PatternSource, VarId, Watch};
use crate::syntax::ast::{self, Infix, Prefix, Word};
use crate::value::{Comparison, Type};

/// Which of `#` and `!.` a constraint has used.
#[derive(Clone, Copy, Default)]
pub(super) struct SafeSteps {
    pub(super) casts: bool,
    /// The name after the last `!.`.
    pub(super) null_test: Option<Span>,
}

impl SafeSteps {
    /// Whether Drools makes their test a constraint of its own. It finds no field in that, and so hears every change.
    fn stand_alone_in(self, constraint: &ast::Expr<'_>) -> bool {
        let is_abbreviated = |link: &ast::Link<'_>| match &link.operand.kind {
            ast::ExprKind::Chain(first, _) => matches!(first.kind, ast::ExprKind::Elided),
            _ => false,
        };
        let has_null_test =
            |part: &&ast::Expr<'_>| self.null_test.is_some_and(|name| part.span.bytes().contains(&name.bytes().start));
        match &constraint.kind {
            ast::ExprKind::Prefix(Prefix::Not, _) => false,
            ast::ExprKind::Chain(first, links) => match links[0].operator {
                Infix::Or | Infix::Word(Word::In, _) => false,
                Infix::And if !is_abbreviated(&links[0]) => {
                    let mut parts = std::iter::once(&**first).chain(links.iter().map(|link| &link.operand));
                    parts.find(has_null_test).is_some_and(|part| self.stand_alone_in(part))
                }
                _ => self.casts || self.null_test.is_some(),
            },
            _ => self.casts || self.null_test.is_some(),
        }
    }
}

impl<'s> Checker<'s> {
    /// Appends the pattern, after any conditions that its source needs.
    pub(super) fn pattern(
        &mut self,
        binding: Option<ast::Binding<'s>>,
        syntax: &ast::Pattern<'s>,
        mut ty: Type,
        span: Span,
        out: &mut Vec<Condition>,
    ) {
        let source = if self.infers() { Self::excusable_source } else { Self::source };
        let source = source(self, syntax, &mut ty, span, out);
        self.body.constraints = Some(Vec::with_capacity(syntax.positional.len() + syntax.constraints.len()));
        let this = self.matched_variable(binding, &ty, syntax.name.span);
        let mut everything = false;
        self.within(self.read(this, syntax.name.span), |checker| {
            checker.positional(this, &syntax.positional);
            for written in &syntax.constraints {
                checker.body.safe_steps = SafeSteps::default();
                if let Some(constraint) = checker.constraint(this, written) {
                    checker.constrain(constraint);
                }
                everything |= checker.body.safe_steps.stand_alone_in(written);
            }
        });
        self.body.narrowings.clear();
        let mut constraints = self.body.constraints.take().unwrap_or_default();
        constraints.shrink_to_fit();
        let watch = Watch { everything, ..self.watch(&ty, &syntax.annotations) };
        out.push(Condition::Pattern(Pattern { this, ty, constraints, source, watch, span }));
    }

    fn matched_variable(&mut self, binding: Option<ast::Binding<'s>>, ty: &Type, span: Span) -> VarId {
        match binding {
            Some(binding) if self.unified(binding).is_none() => self.bind(binding.name, ty.clone()),
            _ => {
                let this = self.temporary(ty.clone(), span);
                if let Some(earlier) = binding.and_then(|binding| self.unified(binding)) {
                    self.unify(earlier, self.read(this, span), span);
                }
                this
            }
        }
    }

    pub(super) fn source(
        &mut self,
        syntax: &ast::Pattern<'s>,
        ty: &mut Type,
        span: Span,
        out: &mut Vec<Condition>,
    ) -> PatternSource {
        if let Some(window) = syntax.window {
            self.unsupported(window, "a sliding window", "keep the time in a field, and constrain that");
        }
        match syntax.source.as_deref() {
            None => PatternSource::WorkingMemory,
            Some(ast::PatternSource::Expr(source)) => PatternSource::Each(self.items(source, ty, out)),
            Some(ast::PatternSource::Collect(source)) => PatternSource::Whole(self.collect(source, ty, span, out)),
            Some(ast::PatternSource::Accumulate(accumulate)) => {
                PatternSource::Whole(self.accumulated(accumulate, ty, span, out))
            }
            Some(ast::PatternSource::EntryPoint(span)) => {
                self.unsupported(*span, "an entry point or a named window", "keep the stream's name in a field");
                PatternSource::WorkingMemory
            }
        }
    }

    fn items(&mut self, source: &ast::Expr<'s>, ty: &Type, out: &mut Vec<Condition>) -> Expr {
        let items = self.value(source);
        out.extend(self.body.guards.drain(..).map(Condition::Eval));
        let item = library::element_type(&items.ty).unwrap_or_else(|| items.ty.clone());
        if !self.could_be(&item.boxed(), ty) {
            if self.infers()
                && let Some(inferred) = self.inferred_source(&items)
            {
                return inferred;
            }
            let message = format!("this gives `{}`, which is never `{}`", self.show(&item), self.show(ty));
            return self.error("type-mismatch", items.span, message, "change the pattern's type, or its source");
        }
        items
    }

    fn constrain(&mut self, constraint: Constraint) {
        self.body.constraints.get_or_insert_default().push(constraint);
    }

    /// A name that a positional argument binds, because it means nothing yet.
    pub(super) fn free_name(&mut self, argument: &ast::Expr<'s>) -> Option<ast::Name<'s>> {
        let ast::ExprKind::Name(text) = argument.kind else { return None };
        let is_known = self.body.scope.get(text).is_some() || self.globals.contains_key(text);
        (!is_known && self.imported_constant(text, argument.span).is_none())
            .then_some(ast::Name { text, span: argument.span })
    }

    fn positional(&mut self, this: VarId, arguments: &[ast::Expr<'s>]) {
        for (place, argument) in arguments.iter().enumerate() {
            let span = argument.span;
            let field = self.field_at(self.read(this, span), place);
            let variable = self.variable_named(argument);
            if let Some(name) = self.free_name(argument) {
                let variable = self.bind(name, field.ty.clone());
                self.constrain(Constraint::Bind(variable, field));
            } else if let Some(variable) = variable {
                self.unify(variable, field, span);
            } else {
                let value = self.value(argument);
                let mut tests = std::mem::take(&mut self.body.guards);
                tests.push(self.compare(Comparison::Eq, field, value, span));
                self.constrain(Constraint::Test(all(tests, span)));
            }
        }
    }

    fn field_at(&mut self, this: Expr, place: usize) -> Expr {
        let fields = if let Type::Record(id) = this.ty { &self.positions[&id][..] } else { &[] };
        match (&this.ty, fields.get(place)) {
            (&Type::Record(id), Some(&field)) => self.field(this.span, this, id, field),
            (Type::Error, _) => this,
            _ if self.is_inferred(&this.ty) => self.inferred_position(this, place),
            _ => {
                let message = format!("`{}` has only {} fields to give by position", self.show(&this.ty), fields.len());
                self.error("argument-count", this.span, message, "put named constraints after the `;`")
            }
        }
    }

    /// The variable that a binding must agree with, if it does not make a new one.
    fn unified(&self, binding: ast::Binding<'s>) -> Option<VarId> {
        self.body.scope.get(binding.name.text).filter(|&variable| binding.unifies || self.is_query_parameter(variable))
    }

    fn unify(&mut self, variable: VarId, value: Expr, span: Span) {
        let earlier = self.read(variable, span);
        let ty = earlier.ty.clone();
        if !self.is_query_parameter(variable) {
            let test = self.compare(Comparison::Eq, value, earlier, span);
            return self.constrain(Constraint::Test(test));
        }
        let test = self.compare(Comparison::Eq, value.clone(), earlier, span);
        let value = if test.ty == Type::Error { invalid(span) } else { self.cast(value, ty, span) };
        self.constrain(Constraint::Unify { parameter: variable, value, test: test.into() });
    }

    /// A binding within a constraint, which stands for the value that it binds.
    pub(super) fn bound_value(&mut self, binding: ast::Binding<'s>, value: &ast::Expr<'s>) -> Expr {
        let (value, name) = (self.value(value), binding.name);
        if self.body.constraints.is_none() {
            self.introduce(name, Type::Error);
            return self.error("syntax", name.span, "a binding belongs inside a pattern", "move it into one");
        }
        if let Some(variable) = self.unified(binding) {
            self.unify(variable, value, name.span);
            return self.read(variable, name.span);
        }
        let (variable, span) = (self.bind(name, value.ty.clone()), name.span.to(value.span));
        self.constrain(Constraint::Bind(variable, value));
        self.read(variable, span)
    }

    fn watch(&mut self, ty: &Type, annotations: &[ast::Annotation<'s>]) -> Watch {
        let mut watch = Watch::default();
        let &Type::Record(id) = ty else { return watch };
        for annotation in annotations.iter().filter(|annotation| annotation.name.eq_ignore_ascii_case("watch")) {
            for entry in annotation.text.split(',').map(str::trim).filter(|entry| !entry.is_empty()) {
                let (text, removes) = entry.strip_prefix('!').map_or((entry, false), |name| (name.trim(), true));
                match (text, removes, self.program.schema[id].field(text)) {
                    ("*", true, _) => watch.only_listed = true,
                    ("*", false, _) => watch.add.extend(self.program.schema[id].field_ids()),
                    (_, true, Some(field)) => watch.remove.push(field),
                    (_, false, Some(field)) => watch.add.push(field),
                    (_, _, None) => drop(self.unknown_field(ty, ast::Name { text, span: annotation.span })),
                }
            }
        }
        watch
    }
}
