//! `new`, array initialisers, and mvel's lists and maps.

use smallvec::SmallVec;

use super::calls::{Operand, operands};
use super::operators::sequence;
use super::{Checker, invalid};
use crate::diag::Span;
use crate::library::{self, Callee};
use crate::model::{Expr, ExprKind, Literal};
use crate::syntax::ast;
use crate::value::{Class, FieldId, Type, TypeId};

impl<'s> Checker<'s> {
    pub(super) fn new_object(
        &mut self,
        written: &ast::Type<'s>,
        arguments: &[ast::Expr<'s>],
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        let ty = self.value_type(written);
        let object = self.construct(&ty, operands(arguments), expected, span);
        // Without `<>` the type is raw, and takes any items.
        if written.arguments.is_none() && object.ty != Type::Error { Expr { ty, ..object } } else { object }
    }

    pub(super) fn construct(
        &mut self,
        ty: &Type,
        mut operands: Vec<Operand<'_, 's>>,
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        if self.infers()
            && let Some(inferred) = self.inferred_object(ty, &mut operands, span)
        {
            return inferred;
        }
        let bound = self.bound_constructors(ty, operands.len());
        match *ty {
            _ if !bound.is_empty() => self.function_call(&format!("new {}", self.show(ty)), &bound, operands, span),
            _ if let Some(made) = self.class_new(ty, &mut operands, span) => made,
            Type::Record(id) => self.new_record(id, operands, span),
            _ => self.library_call(Callee::New(ty), None, operands, expected, span),
        }
    }

    /// A declared type has constructors for no fields, for all, and for its keys.
    fn new_record(&mut self, id: TypeId, operands: Vec<Operand<'_, 's>>, span: Span) -> Expr {
        let declaration = &self.program.schema[id];
        let keys = || declaration.field_ids().filter(|&field| declaration[field].key);
        let fields: SmallVec<[FieldId; 8]> = match operands.len() {
            0 => SmallVec::new(),
            count if count == declaration.fields.len() => declaration.field_ids().collect(),
            _ => keys().collect(),
        };
        if fields.len() != operands.len() {
            let mut constructors = vec![Vec::new(), keys().collect(), declaration.field_ids().collect()];
            constructors.dedup();
            let spell = |fields: &Vec<FieldId>| {
                let names: Vec<_> = fields.iter().map(|&field| declaration[field].name.as_str()).collect();
                format!("`new {}({})`", declaration.name, names.join(", "))
            };
            let help = format!("write {}", constructors.iter().map(spell).collect::<Vec<_>>().join(" or "));
            let message = format!("no constructor of `{}` takes {} values", declaration.name, operands.len());
            self.discard(operands);
            return self.error("argument-count", span, message, help);
        }
        let initialise = |(&field, operand): (&FieldId, _)| {
            let ty = self.program.schema[id][field].ty.clone();
            let value = self.settle(operand, Some(&ty));
            (field, self.coerce(value, &ty))
        };
        Expr::new(ExprKind::New(id, fields.iter().zip(operands).map(initialise).collect()), Type::Record(id), span)
    }

    pub(super) fn new_array(&mut self, written: &ast::Type<'s>, lengths: &[ast::Expr<'s>], span: Span) -> Expr {
        let array = self.value_type(written);
        let mut arguments: Vec<_> = lengths.iter().map(|length| self.value(length)).collect();
        let element = lengths.iter().try_fold(array, |ty, _| library::element_type(&ty));
        let Some(element) = element.filter(|ty| *ty != Type::Error) else { return invalid(span) };
        arguments.push(self.zero(&element, span));
        self.apply(&library::array_filled(&element, lengths.len()), None, arguments, span)
    }

    /// What a variable or an array's item holds at first.
    pub(super) fn zero(&mut self, ty: &Type, span: Span) -> Expr {
        match ty {
            _ if ty.is_nullable() => Expr::literal(Literal::Null, span),
            _ if *ty == Type::BOOLEAN => Expr::literal(Literal::Bool(false), span),
            _ => self.convert(Expr::literal(Literal::Int(0), span), ty.clone()),
        }
    }

    pub(super) fn array(
        &mut self,
        written: Option<&ast::Type<'s>>,
        elements: &[ast::Expr<'s>],
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        let element = match written.map(|ty| self.value_type(ty)).as_ref().or(expected) {
            Some(Type::Array(element)) => Type::clone(element),
            Some(Type::Error) => return invalid(span),
            _ if !self.in_java() => Type::OBJECT,
            _ => return self.error("type-mismatch", span, "this array has no type", "write `new Type[] {...}`"),
        };
        let elements = elements.iter().map(|value| self.value_for(value, Some(&element))).collect();
        self.apply(&library::array_of(&element), None, elements, span)
    }

    pub(super) fn list(&mut self, elements: &[ast::Expr<'s>], expected: Option<&Type>, span: Span) -> Expr {
        if self.in_java() {
            return self.needs_mvel(span);
        }
        let arrays = Type::Library(Class::Arrays, None);
        let items = self.library_call(Callee::Static(&arrays, "asList"), None, operands(elements), expected, span);
        self.construct(&Type::Library(Class::ArrayList, None), vec![Operand::Checked(items)], expected, span)
    }

    pub(super) fn map(&mut self, entries: &[ast::Expr<'s>], span: Span) -> Expr {
        if self.in_java() {
            return self.needs_mvel(span);
        }
        let (ty, mut steps) = (Type::Library(Class::HashMap, None), Vec::new());
        let empty = self.construct(&ty, Vec::new(), None, span);
        let map = self.stored(empty, &mut steps);
        for entry in entries.chunks(2).map(operands) {
            steps.push(self.library_call(Callee::Method(&ty, "put"), Some(map.clone()), entry, None, span));
        }
        sequence(steps, map, span)
    }

    fn needs_mvel(&mut self, span: Span) -> Expr {
        let help = "write `List.of(...)` or `Map.of(...)`, or add `dialect \"mvel\"`";
        self.error("syntax", span, "Java has no lists or maps in square brackets", help)
    }
}
