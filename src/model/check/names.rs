//! What names and dotted paths mean: variables, fields, globals, types and their constants.

use super::calls::{Operand, operands};
use super::engine::Engine;
use super::{Checker, invalid};
use crate::diag::{Diagnostic, Span};
use crate::library::{self, Callee};
use crate::model::{Expr, ExprKind, Literal, Role, VarId};
use crate::syntax::ast;
use crate::value::{Class, Comparison, FieldId, Type, TypeId};

/// What may stand before a dot.
pub(super) enum Meaning<'s> {
    Value(Expr),
    Type(Type),
    Engine(Engine),
    /// Nothing yet, but perhaps the start of a qualified name. Holds the first word, and all so far.
    Unknown(ast::Name<'s>, String),
}

impl<'s> Checker<'s> {
    pub(super) fn named_value(&mut self, expr: &ast::Expr<'s>, expected: Option<&Type>) -> Expr {
        match self.meaning(expr, expected) {
            Meaning::Value(value) => value,
            Meaning::Unknown(first, path) => {
                let inferred = self.infers().then(|| self.inferred_name(first, &path, expr.span)).flatten();
                inferred.unwrap_or_else(|| self.unknown_name(first))
            }
            Meaning::Type(ty) => {
                let message = format!("`{}` is a type, not a value", self.show(&ty));
                self.error("type-mismatch", expr.span, message, "name one of its constants, or make one with `new`")
            }
            Meaning::Engine(_) => self.unsupported_engine_use(expr.span),
        }
    }

    pub(super) fn meaning(&mut self, expr: &ast::Expr<'s>, expected: Option<&Type>) -> Meaning<'s> {
        let span = expr.span;
        match &expr.kind {
            ast::ExprKind::Name(text) => self.simple_name(ast::Name { text, span }),
            ast::ExprKind::Member(member) => match &member.target {
                None => Meaning::Value(self.bare_call(member, expected, span)),
                Some(target) => {
                    // In `Comparator.comparing(...).reversed()` only the whole knows what is compared.
                    let target = self.qualifier(target, expected.filter(|ty| ty.extends(Class::Comparator)));
                    self.member(target, member, expected, span)
                }
            },
            ast::ExprKind::InlineCast(target, name) => Meaning::Value(self.inline_cast(target, *name, span)),
            _ => Meaning::Value(self.value(expr)),
        }
    }

    /// Before a dot, a variable hides a field.
    fn qualifier(&mut self, expr: &ast::Expr<'s>, expected: Option<&Type>) -> Meaning<'s> {
        match self.variable_named(expr) {
            Some(variable) => Meaning::Value(self.read(variable, expr.span)),
            None => self.meaning(expr, expected),
        }
    }

    pub(super) fn variable_named(&self, expr: &ast::Expr<'s>) -> Option<VarId> {
        if let ast::ExprKind::Name(name) = expr.kind { self.body.scope.get(name) } else { None }
    }

    /// In a constraint a field hides a variable, as in Drools; in `modify` it is the other way round.
    fn simple_name(&mut self, name: ast::Name<'s>) -> Meaning<'s> {
        let ast::Name { text, span } = name;
        let variable = self.body.scope.get(text);
        let field = if variable.is_none() || self.in_condition() { self.own_property(name) } else { None };
        if let Some(variable) = variable.filter(|_| field.is_some()) {
            self.warn_if_hidden(variable, name);
        }
        let global = |this: &Self| {
            let id = *this.globals.get(text)?;
            Some(Expr::new(ExprKind::Global(id), this.program.globals[id.0 as usize].ty.clone(), span))
        };
        let value = field.or_else(|| variable.map(|variable| self.read(variable, span))).or_else(|| global(self));
        if let Some(value) = value.or_else(|| self.imported_constant(text, span)) {
            return Meaning::Value(value);
        }
        match (text, self.find_type(text)) {
            (_, Some(ty)) if !(self.infers() && self.is_inferred(&ty)) => Meaning::Type(ty),
            ("nil", _) if !self.in_java() => Meaning::Value(Expr::literal(Literal::Null, span)),
            ("drools" | "kcontext", _) => Meaning::Engine(Engine::Helper),
            _ => Meaning::Unknown(name, text.into()),
        }
    }

    /// `name == name` looks like a join, but compares the field with itself. The pattern's own bindings do no harm.
    fn warn_if_hidden(&mut self, variable: VarId, name: ast::Name<'s>) {
        if matches!(self.body.this, Some(Expr { kind: ExprKind::Var(this), .. }) if variable < this) {
            let message = format!("`{}` is the field here, and not the variable of that name", name.text);
            let warning = Diagnostic::warning("hidden-variable", name.span, message);
            self.diagnostics.push(warning.with_help(format!("rename the variable to `${}`", name.text)));
        }
    }

    /// `this`, or one of its properties.
    fn own_property(&mut self, name: ast::Name<'s>) -> Option<Expr> {
        let this = Expr { span: name.span, ..self.body.this.clone()? };
        if name.text == "this" {
            return Some(this);
        }
        // `DayOfWeek` is the type, though it could spell the property `dayOfWeek`.
        let is_type = name.text.starts_with(char::is_uppercase) && self.find_type(name.text).is_some();
        let is_field = || matches!(this.ty, Type::Record(id) if self.program.schema[id].field(name.text).is_some());
        let is_other = (is_type && !is_field()) || (self.infers() && self.is_no_property(&this.ty, name));
        if is_other { None } else { self.property(this, name, name.span).ok() }
    }

    pub(super) fn imported_constant(&mut self, name: &str, span: Span) -> Option<Expr> {
        if let Some(value) = self.class_variable(name, span) {
            return Some(value);
        }
        self.bound_constant(&self.bound_bare(Role::Constant, name), span).or_else(|| {
            self.member_owners(name).find_map(|owner| self.static_constant(&self.find_type(owner)?, name, span))
        })
    }

    /// The class that this names, if it may name one. A class that only holds bound code is no type.
    pub(super) fn class_of(&self, meaning: &Meaning<'s>) -> Option<String> {
        match meaning {
            _ if self.bindings.code.is_empty() => None,
            Meaning::Type(ty) => Some(self.show(ty)),
            Meaning::Unknown(_, path) => Some(path.clone()),
            Meaning::Value(_) | Meaning::Engine(_) => None,
        }
    }

    /// A function or a constant that the application has bound under the name of a class.
    fn bound_member(&mut self, target: &Meaning<'s>, member: &ast::Member<'s>, span: Span) -> Option<Expr> {
        let (class, name) = (self.class_of(target)?, member.name.text);
        let Some(arguments) = &member.arguments else {
            return self.bound_constant(&self.bound_static(Role::Constant, &class, name), span);
        };
        let functions = self.bound_static(Role::Function, &class, name);
        (!functions.is_empty()).then(|| self.function_call(name, &functions, operands(arguments), span))
    }

    fn member(
        &mut self,
        target: Meaning<'s>,
        member: &ast::Member<'s>,
        expected: Option<&Type>,
        span: Span,
    ) -> Meaning<'s> {
        if let Some(value) = self.bound_member(&target, member, span) {
            return Meaning::Value(value);
        }
        if let Some(meaning) = self.class_member(&target, member, span) {
            return meaning;
        }
        let name = member.name;
        Meaning::Value(match (target, member.arguments.as_deref()) {
            (Meaning::Value(target), _) => self.instance_member(target, member, expected, span),
            (Meaning::Engine(engine), _) => return self.engine_member(engine, member, span),
            (Meaning::Type(ty), None) => return self.static_member(&ty, name, span),
            (Meaning::Type(ty), Some(arguments)) => {
                self.library_call(Callee::Static(&ty, name.text), None, operands(arguments), expected, span)
            }
            (Meaning::Unknown(first, path), None) => {
                let path = format!("{path}.{}", name.text);
                return self.qualified_type(&path).map_or(Meaning::Unknown(first, path), Meaning::Type);
            }
            (Meaning::Unknown(first, path), Some(_))
                if self.infers()
                    && let Some(call) = self.inferred_static_call(first, &path, member, span) =>
            {
                call
            }
            (Meaning::Unknown(first, path), Some(arguments)) => {
                self.discard(operands(arguments));
                if path.starts_with("java.") {
                    self.unknown_type(ast::Name { text: &path, span: first.span });
                    invalid(span)
                } else {
                    self.unknown_name(first)
                }
            }
        })
    }

    fn instance_member(
        &mut self,
        mut target: Expr,
        member: &ast::Member<'s>,
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        let name = member.name;
        if member.null_safe && target.ty.is_nullable() {
            let null = Expr::literal(Literal::Null, target.span);
            self.body.safe_steps.null_test = Some(name.span);
            target = self
                .guarded_target(target, |this, tested| this.compare(Comparison::Ne, tested, null.clone(), null.span));
        }
        let target = self.late_target(target, member);
        if let Some(arguments) = &member.arguments {
            return self.method_call(target, name, operands(arguments), expected, span);
        }
        self.property(target, name, span).unwrap_or_else(|target| {
            if target.ty.extends(Class::Map) && !self.in_java() {
                self.element(target, Expr::literal(Literal::String(name.text.into()), name.span), span)
            } else {
                self.unknown_field(&target.ty, name)
            }
        })
    }

    fn static_member(&mut self, ty: &Type, name: ast::Name<'s>, span: Span) -> Meaning<'s> {
        if let Some(constant) = self.static_constant(ty, name.text, span) {
            return Meaning::Value(self.calculator.fold(constant));
        }
        let nested = format!("{}.{}", self.show(ty), name.text);
        match library::class(&nested).or_else(|| self.bound_nested_type(&nested)) {
            Some(nested) => Meaning::Type(nested),
            None if name.text == "class" => {
                let text = Literal::String(library::class_text(&self.program.schema, ty).into());
                Meaning::Value(Expr::new(ExprKind::Literal(text), Type::Library(Class::Class, None), span))
            }
            None => Meaning::Value(self.unknown_static(ty, name.text, name.span)),
        }
    }

    fn static_constant(&self, ty: &Type, name: &str, span: Span) -> Option<Expr> {
        if let Type::Enum(id) = ty {
            return self.enum_literal(*id, name, span);
        }
        let constant = library::constant(&self.program.schema, ty, name).filter(|found| !found.builtin.has_receiver)?;
        Some(Expr::new(ExprKind::Library(constant.builtin.into(), Vec::new()), constant.returns, span))
    }

    pub(super) fn enum_literal(&self, id: TypeId, name: &str, span: Span) -> Option<Expr> {
        let place = self.program.schema[id].constants().iter().position(|constant| constant == name)?;
        Some(Expr::literal(Literal::Enum(id, place as u32), span))
    }

    /// A field, or a library method with no arguments, by the name of a property. Fails with the target.
    pub(super) fn property(&mut self, target: Expr, name: ast::Name<'s>, span: Span) -> Result<Expr, Expr> {
        let target = self.narrowed(target, name.text);
        if let Some(value) = self.class_property(&target, name, span) {
            return Ok(value);
        }
        if self.infers()
            && let Some(inferred) = self.inferred_property(&target, name.text, span)
        {
            return Ok(inferred);
        }
        if let Some((ty, field)) = self.find_field(&target.ty, name.text) {
            return Ok(self.field(span, target, ty, field));
        }
        if matches!(target.ty, Type::Error) || name.text.starts_with('$') {
            return Err(target);
        }
        if let Some(getter) = self.bound_getter(&target.ty, name.text) {
            return Ok(self.function_call(name.text, &[getter], vec![Operand::Checked(target)], span));
        }
        if matches!(target.ty, Type::Record(_)) && !matches!(name.text, "hashCode" | "toString") {
            return Err(target);
        }
        let (schema, capitalised) = (&self.program.schema, capitalised(name.text));
        let method = |name: &str| library::resolve(schema, Callee::Method(&target.ty, name), &[], None).ok();
        let getter = method(&format!("get{capitalised}"))
            .or_else(|| method(&format!("is{capitalised}")))
            .or_else(|| method(name.text).filter(|found| found.returns != Type::Void))
            .or_else(|| library::constant(schema, &target.ty, name.text).filter(|found| found.builtin.has_receiver));
        match getter {
            Some(getter) => Ok(self.apply(&getter, Some(target), Vec::<Expr>::new(), span)),
            None => Err(target),
        }
    }

    /// As with JavaBeans, the case of the first letter does not count.
    pub(super) fn find_field(&self, ty: &Type, name: &str) -> Option<(TypeId, FieldId)> {
        let (&Type::Record(id) | &Type::Enum(id)) = ty else { return None };
        let declaration = &self.program.schema[id];
        let loosely = || declaration.field_ids().find(|&field| differ_only_in_initial(&declaration[field].name, name));
        declaration.field(name).or_else(loosely).map(|field| (id, field))
    }

    /// The field that `get`, `is` or `set` and a name stand for.
    pub(super) fn accessed_field(&self, ty: &Type, method: &str, prefix: &str) -> Option<(TypeId, FieldId)> {
        let (&Type::Record(id) | &Type::Enum(id)) = ty else { return None };
        let (declaration, name) = (&self.program.schema[id], method.strip_prefix(prefix)?);
        let is_named = |&field: &FieldId| differ_only_in_initial(&declaration[field].name, name);
        declaration.field_ids().find(is_named).map(|field| (id, field))
    }

    /// After `a instanceof B` in a pattern, `a` has the fields of `B` too.
    fn narrowed(&mut self, target: Expr, field: &str) -> Expr {
        let helps = |(value, ty): &&(Expr, Type)| *value == target && self.find_field(ty, field).is_some();
        match self.body.narrowings.iter().rev().find(helps) {
            Some((_, ty)) if self.find_field(&target.ty, field).is_none() => {
                let (ty, span) = (ty.clone(), target.span);
                Expr::new(ExprKind::Cast(target.into()), ty, span)
            }
            _ => target,
        }
    }

    pub(super) fn field(&mut self, span: Span, target: Expr, owner: TypeId, field: FieldId) -> Expr {
        let ty = self.program.schema[owner][field].ty.clone();
        if matches!(target.ty, Type::Record(_)) {
            return Expr::new(ExprKind::Field(target.into(), field), ty, span);
        }
        let Some(constants) = self.enum_values.get(&owner) else {
            return self.error("cycle", span, "the fields of this enum have no values yet", "declare it earlier");
        };
        let value = |values: &Vec<Expr>| values.get(field.index()).cloned().unwrap_or_else(|| invalid(span));
        let mut choices: Vec<_> = constants.iter().map(value).collect();
        choices.iter_mut().for_each(|choice| *choice = self.repeat(choice));
        match target.kind {
            ExprKind::Literal(Literal::Enum(_, place)) if choices[place as usize].ty == ty => {
                Expr { span, ..choices.swap_remove(place as usize) }
            }
            _ => Expr::new(ExprKind::Select(target.into(), choices), ty, span),
        }
    }

    /// Checks operands that nothing will take, for the mistakes within them.
    pub(super) fn discard(&mut self, operands: Vec<Operand<'_, 's>>) {
        for operand in operands {
            self.settle(operand, Some(&Type::Error));
        }
    }
}

pub(crate) fn capitalised(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub(super) fn differ_only_in_initial(one: &str, other: &str) -> bool {
    let (mut one, mut other) = (one.chars(), other.chars());
    one.next()
        .zip(other.next())
        .is_some_and(|(a, b)| one.as_str() == other.as_str() && a.to_uppercase().eq(b.to_uppercase()))
}
