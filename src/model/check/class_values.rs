//! The values that Java classes spell out: constants, the fields of enums, and what a field holds at first.
//!
//! Each becomes a literal if it can, so that the verifier and the indexes see it, and otherwise a call of a routine.

use super::Checker;
use super::class_routines::{Routine, Value};
use crate::model::classes::{ClassId, ClassKind, EnumConstant, MemberId, Operand, Plain};
use crate::model::{Expr, ExprKind, Literal};
use crate::syntax::ast::{self, StatementKind};
use crate::value::{FieldId, Type, TypeId};

/// Constants may name one another in any order. Those at the end of a longer chain are computed when they are used.
const MOST_ROUNDS: usize = 8;

impl<'s> Checker<'s> {
    pub(super) fn class_values(&mut self) {
        self.class_constants();
        let mut types: Vec<_> = self.java.by_type.iter().map(|(&id, &class)| (class, id)).collect();
        types.sort_by_cached_key(|&(class, id)| {
            (self.classes()[class].kind != ClassKind::Enum, self.program.schema.ancestry(id).count(), id)
        });
        self.program.defaults.resize(self.program.schema.iter().count(), Vec::new());
        for (class, id) in types {
            if self.classes()[class].kind == ClassKind::Enum {
                let constants = self.classes()[class].constants.iter();
                let values = constants.map(|constant| self.enum_fields(class, id, constant)).collect();
                self.program.classes.enum_values.insert(id, Vec::clone(&values));
                self.enum_values.insert(id, values);
            } else {
                self.program.defaults[id.index()] = self.class_defaults(class, id);
            }
        }
    }

    fn class_constants(&mut self) {
        let (classes, mut open) = (self.classes(), Vec::new());
        for id in classes.ids().flat_map(|class| (0..classes[class].fields.len()).map(move |place| (class, place))) {
            let field = classes.field(id);
            if field.is_static {
                let ty = self.written_type(id.0, &field.ty);
                // An object that equals only itself could be told from its copies.
                let is_value = !matches!(ty, Type::Record(record) if self.program.schema[record].fields.iter().all(|field| !field.key));
                let operand = field.initial.as_ref().filter(|_| field.is_constant && is_value);
                open.extend(operand.map(|operand| (id, operand, ty.clone())));
                let why = "it is state that the application keeps, and no fixed value";
                let value = self.deferred(id, operand.ok_or(why), ty);
                self.java.constants.insert(id, value);
            }
        }
        for _ in 0..MOST_ROUNDS {
            let before = open.len();
            open.retain(|(id, operand, ty)| {
                self.spelt_literal(id.0, operand, ty).map(|value| self.java.constants.insert(*id, value)).is_none()
            });
            if open.len() == before {
                break;
            }
        }
    }

    fn class_defaults(&mut self, class: ClassId, id: TypeId) -> Vec<(FieldId, Expr)> {
        let parent = self.program.schema[id].parent;
        let mut defaults = parent.map(|parent| self.program.defaults[parent.index()].clone()).unwrap_or_default();
        for (place, field) in self.classes()[class].fields.iter().enumerate() {
            let operand = field.initial.as_ref().or(field.preset.as_ref());
            let Some((operand, &slot)) = operand.zip(self.java.slots.get(&(class, place))) else { continue };
            defaults.retain(|(inherited, _)| *inherited != slot);
            defaults
                .push((slot, self.field_value((class, place), Ok(operand), self.program.schema[id][slot].ty.clone())));
        }
        defaults
    }

    /// A field is known if the constant's constructor only stores its arguments.
    fn enum_fields(&mut self, class: ClassId, id: TypeId, constant: &EnumConstant) -> Vec<Expr> {
        let classes = self.classes();
        let mut fitting = classes[class].constructors.iter().filter(|made| made.parameters.len() == constant.arguments);
        let constructor = fitting.next().filter(|only| !only.is_variadic && fitting.next().is_none());
        let stored =
            constructor.and_then(|only| if let Some(Plain::Assigns(names)) = &only.plain { Some(names) } else { None });
        let mut values = Vec::new();
        for (place, field) in classes[class].fields.iter().enumerate() {
            let Some(&slot) = self.java.slots.get(&(class, place)) else { continue };
            let ty = self.program.schema[id][slot].ty.clone();
            let argument = stored.map(|names| names.iter().position(|name| *name == field.name));
            let operand = argument.map(|place| place.map(|place| Operand { statement: constant.call.clone(), place }));
            values.push(match operand.map(|operand| operand.or_else(|| field.initial.clone())) {
                Some(None) => self.zero(&ty, self.span_of(&field.at)),
                operand => {
                    let why = "the enum's constructor has logic of its own";
                    self.field_value((class, place), operand.flatten().as_ref().ok_or(why), ty)
                }
            });
        }
        values
    }

    fn field_value(&mut self, field: MemberId, operand: Result<&Operand, &'static str>, ty: Type) -> Expr {
        let literal = operand.ok().and_then(|operand| self.spelt_literal(field.0, operand, &ty));
        literal.unwrap_or_else(|| self.deferred(field, operand, ty))
    }

    fn deferred(&mut self, field: MemberId, operand: Result<&Operand, &'static str>, ty: Type) -> Expr {
        self.java.routines.values.push(Value { field, operand: operand.cloned(), ty });
        let span = self.span_of(&self.classes().field(field).at);
        self.routine_call(Routine::Value(self.java.routines.values.len() - 1), Vec::new(), span)
    }

    fn spelt_literal(&mut self, class: ClassId, operand: &Operand, ty: &Type) -> Option<Expr> {
        if matches!(ty, Type::Record(_) | Type::Array(_) | Type::Library(..)) {
            return None;
        }
        let value = self.attempt(class, |this| this.operand_value(operand, ty)).ok()?;
        let ExprKind::Concat(parts) = &value.kind else {
            return matches!(value.kind, ExprKind::Literal(_)).then_some(value);
        };
        let spell = |part: &Expr| match self.calculator.spell(part.clone()).kind {
            ExprKind::Literal(Literal::String(text)) => Some(text.to_string()),
            _ => None,
        };
        let text: String = parts.iter().map(spell).collect::<Option<_>>()?;
        // Each of a chain of constants could double the text of the one before.
        (text.len() <= usize::from(u16::MAX)).then(|| Expr::literal(Literal::String(text.into()), value.span))
    }

    pub(super) fn operand_value(&mut self, Operand { statement, place }: &Operand, ty: &Type) -> Expr {
        let code = self.code_at(statement);
        let written = code.first().and_then(|statement| match &statement.kind {
            StatementKind::Local(_, declarators) => declarators.get(*place)?.value.as_deref(),
            StatementKind::Expr(expr) => match &expr.kind {
                ast::ExprKind::Member(call) => call.arguments.as_ref()?.get(*place),
                ast::ExprKind::Assign(_, _, value) => Some(&**value),
                _ => None,
            },
            _ => None,
        });
        match written {
            Some(written) => self.expr_as(written, ty),
            None => self.unsupported(self.span_of(statement), "a value of this form", "bind it"),
        }
    }
}
