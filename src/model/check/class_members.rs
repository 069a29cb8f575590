//! What the name of a member of a Java class means: a property, a field, a method, a constant or a nested class.
//!
//! Rules see what Java lets them see, and go through getters and setters. The class's own code sees its fields.

use std::mem::take;

use super::Checker;
use super::calls::{Operand, operands};
use super::names::{Meaning, differ_only_in_initial};
use crate::diag::Span;
use crate::library::Callee;
use crate::model::classes::{ClassId, MemberId, Method};
use crate::model::{Expr, ExprKind, Role};
use crate::syntax::ast;
use crate::value::Type;

impl<'s> Checker<'s> {
    /// The overloads of a method that may be called from here.
    fn visible_methods(&self, class: ClassId, name: &str) -> Vec<MemberId> {
        let classes = self.classes();
        let mut methods = classes.methods_named(class, name);
        methods.retain(|&method| self.java.current.is_some() || !classes.method(method).is_private);
        // An `equals` that compares keys is the engine's own.
        let has_keys = |owner: ClassId| classes[owner].keys.as_ref().is_some_and(|keys| !keys.is_empty());
        methods.retain(|&(owner, _)| name != "equals" || !has_keys(owner));
        methods
    }

    fn static_methods(&self, class: ClassId, name: &str) -> Vec<MemberId> {
        let mut methods = self.visible_methods(class, name);
        methods.retain(|&method| self.classes().method(method).is_static);
        methods
    }

    pub(super) fn has_class_method(&self, ty: &Type, name: &str) -> bool {
        self.class_behind(ty).is_some_and(|class| !self.visible_methods(class, name).is_empty())
    }

    pub(super) fn class_method_names(&self, ty: &Type) -> Option<Vec<String>> {
        let methods = self.classes().all_methods(self.class_behind(ty)?).map(|method| self.classes().method(method));
        Some(methods.filter(|method| !method.is_private).map(|method| method.name.clone()).collect())
    }

    fn accessors(&self, class: ClassId, property: &str, accesses: fn(&Method) -> Option<String>) -> Vec<MemberId> {
        let mut methods = self.classes().all_methods(class).map(|method| self.classes().method(method));
        let is_named = |own: String| differ_only_in_initial(&own, property);
        let accessor = methods.find(|method| !method.is_private && accesses(method).is_some_and(is_named));
        accessor.map(|accessor| self.visible_methods(class, &accessor.name)).unwrap_or_default()
    }

    pub(super) fn has_setter(&self, class: ClassId, property: &str) -> bool {
        !self.accessors(class, property, Method::sets).is_empty()
    }

    /// `target.name`: by its getter, or else a public field, or else a method of that very name.
    pub(super) fn class_property(&mut self, target: &Expr, name: ast::Name<'s>, span: Span) -> Option<Expr> {
        let (classes, class) = (self.classes(), self.class_behind(&target.ty)?);
        let field = classes.field_named(class, name.text);
        if self.java.current.is_some() {
            return self.class_field(Some(target.clone()), field?, span);
        }
        let mut methods = self.accessors(class, name.text, Method::gets);
        let is_open = |&field: &MemberId| classes.field(field).is_public && (self.in_java() || methods.is_empty());
        if let Some(field) = field.filter(is_open) {
            return self.class_field(Some(target.clone()), field, span);
        }
        if methods.is_empty() {
            methods = self.visible_methods(class, name.text);
            methods.retain(|&method| {
                classes.method(method).parameters.is_empty() && classes.method(method).returns.is_some()
            });
        }
        if !methods.is_empty() {
            return Some(self.class_call(class, Some(target.clone()), &methods, Vec::new(), span));
        }
        let is_reachable = self.body.scope.get(name.text).is_some()
            || self.has_setter(class, name.text)
            || self.bound_getter(&target.ty, name.text).is_some();
        let owner = &classes[field.filter(|_| !is_reachable)?.0].name;
        let message = format!("`{owner}.{}` is not public, and has no getter", name.text);
        Some(self.error("unknown-field", name.span, message, "give it one in the Java source"))
    }

    fn class_field(&mut self, target: Option<Expr>, field: MemberId, span: Span) -> Option<Expr> {
        let value = match self.java.constants.get(&field) {
            Some(constant) => {
                let (constant, classes) = (Expr { span, ..constant.clone() }, self.classes());
                let bound = self.bound_static(Role::Constant, &classes[field.0].qualified, &classes.field(field).name);
                self.bound_constant(&bound, span).unwrap_or(constant)
            }
            None => self.field(span, target?, self.java.types[field.0.0]?, *self.java.slots.get(&field)?),
        };
        Some(self.note_uses(value))
    }

    /// Assigning to a property, which mvel allows, calls its setter.
    pub(super) fn class_store(&mut self, place: &Expr, value: &Expr, span: Span) -> Option<Expr> {
        let (target, property) = match &place.kind {
            _ if self.java.current.is_some() => return None,
            ExprKind::Field(target, field) => {
                let Type::Record(id) = target.ty else { return None };
                (&**target, self.program.schema[id][*field].name.clone())
            }
            ExprKind::Call(getter, arguments) => (arguments.first()?, self.called_method(*getter)?.gets()?),
            _ => return None,
        };
        let class = self.class_behind(&target.ty)?;
        let is_public =
            self.classes().field_named(class, &property).is_some_and(|field| self.classes().field(field).is_public);
        let setters = self.accessors(class, &property, Method::sets);
        let given = vec![Operand::Checked(value.clone())];
        (!(setters.is_empty() || is_public && self.in_java()))
            .then(|| self.class_call(class, Some(target.clone()), &setters, given, span))
    }

    /// `target.name(...)`. The operands are taken only if it is the class's to answer.
    pub(super) fn class_method_call(
        &mut self,
        target: &Expr,
        name: ast::Name<'s>,
        given: &mut Vec<Operand<'_, 's>>,
        span: Span,
    ) -> Option<Expr> {
        let class = self.class_behind(&target.ty)?;
        let methods = self.visible_methods(class, name.text);
        let is_elsewhere =
            !self.bound_methods(&target.ty, name.text).is_empty() || self.has(Callee::Method(&target.ty, name.text));
        if methods.iter().any(|&method| !is_elsewhere || self.classes().method(method).parameters.len() == given.len())
        {
            return Some(self.class_call(class, Some(target.clone()), &methods, take(given), span));
        }
        // Only the fields of a `declare` have accessors that are not written.
        let is_accessor =
            |ty: &Type| ["get", "is", "set"].iter().any(|prefix| self.accessed_field(ty, name.text, prefix).is_some());
        if is_elsewhere || (is_accessor(&target.ty) && !is_accessor(&self.type_of(class))) {
            return None;
        }
        if self.infers() && !self.classes().is_complete(class) {
            return Some(self.inherited_call(target, name.text, take(given), span));
        }
        self.discard(take(given));
        Some(self.unknown_method(&target.ty, name.text, span))
    }

    /// What follows the name of a class, or `super`.
    pub(super) fn class_member(
        &mut self,
        target: &Meaning<'s>,
        member: &ast::Member<'s>,
        span: Span,
    ) -> Option<Meaning<'s>> {
        let (classes, name) = (self.classes(), member.name.text);
        let class = match target {
            Meaning::Unknown(_, path) if path == "super" => {
                return self.inherited_member(member, span).map(Meaning::Value);
            }
            Meaning::Unknown(_, path) => self.class_named(path)?,
            Meaning::Type(ty) if let Some(class) = self.class_behind(ty) => class,
            Meaning::Type(Type::Record(id)) if member.arguments.is_none() => {
                let (_, outer, _) = self.program.schema.iter().nth(id.index())?;
                return self
                    .program
                    .schema
                    .qualified(&format!("{outer}.{name}"))
                    .map(|id| Meaning::Type(self.declared_type(id)));
            }
            _ => return None,
        };
        if let Some(arguments) = &member.arguments {
            return self.static_call(class, name, &mut operands(arguments), span).map(Meaning::Value);
        }
        let constant = classes.field_named(class, name).and_then(|field| self.class_field(None, field, span));
        constant.map(Meaning::Value).or_else(|| {
            let nested = classes.resolve_with(&format!("_.{name}"), |_| Some(class))?;
            self.class_type(&classes[nested].qualified).map(Meaning::Type)
        })
    }

    /// `Class::name`, if that is a static method of so many parameters.
    pub(super) fn static_reference(&mut self, ty: &Type, name: &str, given: &[Expr], span: Span) -> Option<Expr> {
        let takes_them = |method: MemberId| self.classes().method(method).parameters.len() == given.len();
        let class =
            self.class_behind(ty).filter(|&class| self.static_methods(class, name).into_iter().any(takes_them))?;
        self.static_call(class, name, &mut given.iter().cloned().map(Operand::Checked).collect(), span)
    }

    fn static_call(
        &mut self,
        class: ClassId,
        name: &str,
        given: &mut Vec<Operand<'_, 's>>,
        span: Span,
    ) -> Option<Expr> {
        let methods = self.static_methods(class, name);
        (!methods.is_empty()).then(|| self.class_call(class, None, &methods, take(given), span))
    }

    fn inherited_member(&mut self, member: &ast::Member<'s>, span: Span) -> Option<Expr> {
        let (parent, this) = (self.classes()[self.java.current?].superclass?, self.own_object(span)?);
        let Some(arguments) = &member.arguments else {
            return self.class_field(Some(this), self.classes().field_named(parent, member.name.text)?, span);
        };
        let methods = self.classes().methods_named(parent, member.name.text);
        (!methods.is_empty()).then(|| self.exact_call(parent, this, &methods, operands(arguments), span))
    }

    pub(super) fn own_object(&self, span: Span) -> Option<Expr> {
        self.body.scope.get("this").map(|this| self.read(this, span))
    }

    /// The classes whose members need no qualifier here: those around the code, then those that are imported from.
    fn unqualified_owners(&self, member: &str) -> Vec<ClassId> {
        let imported = self.member_owners(member).filter_map(|owner| self.class_named(owner));
        self.classes().enclosing(self.java.current).chain(imported).collect()
    }

    /// A field or a constant that is named by itself.
    pub(super) fn class_variable(&mut self, name: &str, span: Span) -> Option<Expr> {
        self.unqualified_owners(name).into_iter().find_map(|class| {
            let this = self.own_object(span).filter(|_| Some(class) == self.java.current);
            let constant = self.java.types[class.0].and_then(|id| self.enum_literal(id, name, span));
            constant.or_else(|| self.class_field(this, self.classes().field_named(class, name)?, span))
        })
    }

    /// A call with no dot before it.
    pub(super) fn class_bare_call(
        &mut self,
        call: &ast::Member<'s>,
        expected: Option<&Type>,
        span: Span,
    ) -> Option<Expr> {
        let (name, given) = (call.name.text, &mut operands(call.arguments.as_deref()?));
        if let Some((class, this)) = self.java.current.zip(self.own_object(call.name.span)) {
            if let "this" | "super" = name {
                let made = if name == "this" { class } else { self.classes()[class].superclass? };
                return Some(self.delegation(made, this, take(given), span));
            }
            if self.has_class_method(&this.ty, name) || self.has(Callee::Method(&this.ty, name)) {
                return Some(self.method_call(this, call.name, take(given), expected, span));
            }
        }
        let is_taken = !self.functions_named(name).is_empty() || !self.bound_bare(Role::Function, name).is_empty();
        if is_taken && self.java.current.is_none() {
            return None;
        }
        let owners = self.unqualified_owners(name);
        owners.iter().find_map(|&class| self.static_call(class, name, given, span)).or_else(|| {
            let ty = self.type_of(self.java.current?);
            let callee = Callee::Static(&ty, name);
            self.has(callee).then(|| self.library_call(callee, None, take(given), expected, span))
        })
    }
}
