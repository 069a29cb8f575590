//! The `toString` of Java classes, wherever a value is turned into text without a call being written.
//!
//! The library prints values without running any code. So a value that may be of such a class, or hold one, is first
//! replaced by one that holds the text instead.

use super::Checker;
use super::calls::Operand;
use super::class_routines::{Routine, if_instance};
use crate::library::{self, Callee};
use crate::model::classes::{ClassId, MemberId};
use crate::model::{Expr, Statement};
use crate::value::{Class, Type};

/// The library's methods that print any object among their arguments.
const PRINTERS: [&str; 8] = ["append", "format", "formatted", "print", "printf", "println", "toString", "valueOf"];

impl Checker<'_> {
    /// A value that prints as Java would print this one.
    pub(super) fn printable(&mut self, value: Expr) -> Expr {
        if !self.has_own_text(&value.ty) {
            return value;
        }
        let (routine, span) = (Routine::Text(value.ty.clone()), value.span);
        let text = self.routine_call(routine, vec![value], span);
        self.note_uses(text)
    }

    /// Makes what a method of the library is given printable, if it is going to print it.
    pub(super) fn print_through(&mut self, method: &str, receiver: &mut Option<Expr>, arguments: &mut Vec<Expr>) {
        if PRINTERS.contains(&method) && !self.java.types.is_empty() {
            *receiver = receiver.take().map(|this| if method == "toString" { self.printable(this) } else { this });
            *arguments = arguments.drain(..).map(|argument| self.printable(argument)).collect();
        }
    }

    fn has_own_text(&self, ty: &Type) -> bool {
        match ty {
            _ if self.java.types.is_empty() => false,
            _ if *ty == Type::OBJECT => self.classes().ids().any(|class| self.own_text_method(class).is_some()),
            _ if ty.extends(Class::Collection) => self.has_own_text(ty.argument(0)),
            _ if ty.extends(Class::Map) => self.has_own_text(ty.argument(0)) || self.has_own_text(ty.argument(1)),
            _ => self.class_behind(ty).is_some_and(|class| !self.text_methods(class).is_empty()),
        }
    }

    fn own_text_method(&self, class: ClassId) -> Option<MemberId> {
        let mut methods = self.classes()[class].methods.iter();
        let place = methods
            .position(|method| method.name == "toString" && method.parameters.is_empty() && method.body.is_some());
        Some((class, place?))
    }

    /// Each `toString` that a value of the class may have. A subclass's comes before its parent's.
    fn text_methods(&self, class: ClassId) -> Vec<MemberId> {
        let classes = self.classes();
        let nearest = |other| classes.superclasses(other).find_map(|owner| self.own_text_method(owner));
        let mut methods: Vec<_> = classes.progeny(class).into_iter().filter_map(nearest).collect();
        methods.sort_by_cached_key(|&method| (std::cmp::Reverse(classes.superclasses(method.0).count()), method));
        methods.dedup();
        methods
    }

    pub(super) fn text_body(&mut self, value: &Expr) -> Vec<Statement> {
        let (span, mut body) = (value.span, Vec::new());
        if let Some(class) = self.class_behind(&value.ty) {
            for method in self.text_methods(class) {
                let target = self.target(method.0, method);
                let text = self.invoke(&target, vec![value.clone()], span);
                body.push(if_instance(value, self.type_of(method.0), vec![Statement::Return(Some(text))]));
            }
        } else if value.ty == Type::OBJECT {
            let classes = self.classes();
            let has_text = |&class: &ClassId| self.own_text_method(class).is_some();
            let is_first = |&class: &ClassId| !classes.superclasses(class).skip(1).any(|above| has_text(&above));
            let types = classes.ids().filter(has_text).filter(is_first).map(|class| self.type_of(class));
            for ty in
                types.chain([Class::Collection, Class::Map].map(|class| Type::Library(class, None))).collect::<Vec<_>>()
            {
                let text = self.routine_call(Routine::Text(ty.clone()), vec![value.clone()], span);
                body.push(if_instance(value, ty, vec![Statement::Return(Some(text))]));
            }
        } else {
            let copy = self.printable_copy(value);
            body.push(if_instance(value, Type::OBJECT, copy));
        }
        body.push(Statement::Return(Some(value.clone())));
        body
    }

    /// Returns a collection or a map with the same order, of printable values.
    fn printable_copy(&mut self, whole: &Expr) -> Vec<Statement> {
        let (span, is_map, mut steps) = (whole.span, whole.ty.extends(Class::Map), Vec::new());
        let empty = self.construct(
            &Type::Library(if is_map { Class::LinkedHashMap } else { Class::ArrayList }, None),
            Vec::new(),
            None,
            span,
        );
        let copy = self.stored(empty, &mut steps);
        let items = if is_map { self.plain_call(whole, "keySet", Vec::new()) } else { whole.clone() };
        let element = self.temporary(library::element_type(&items.ty).unwrap_or(Type::OBJECT), span);
        let mut parts = vec![self.read(element, span)];
        parts.extend(is_map.then(|| self.plain_call(whole, "get", vec![self.read(element, span)])));
        let parts = parts.into_iter().map(|part| self.printable(part)).collect();
        let store = Statement::Expr(self.plain_call(&copy, if is_map { "put" } else { "add" }, parts));
        let body = self.item_check(element, span).into_iter().chain([store]).collect();
        let rest = [Statement::ForEach { element, items, body }, Statement::Return(Some(copy))];
        steps.into_iter().map(Statement::Expr).chain(rest).collect()
    }

    fn plain_call(&mut self, receiver: &Expr, method: &str, arguments: Vec<Expr>) -> Expr {
        let operands = arguments.into_iter().map(Operand::Checked).collect();
        self.library_call(Callee::Method(&receiver.ty, method), Some(receiver.clone()), operands, None, receiver.span)
    }
}
