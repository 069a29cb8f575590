//! Calls of the methods and constructors of Java classes: the overload, the override, and what the call comes to.
//!
//! A call of a plain accessor is an access to the field, and one of a plain constructor is a new record. Only code
//! with logic of its own stays a call.

use std::cmp::Reverse;

use super::Checker;
use super::calls::Operand;
use super::class_routines::Routine;
use crate::diag::Span;
use crate::library;
use crate::model::classes::{ClassId, ClassKind, MemberId, Method, Parameter, Plain};
use crate::model::{Expr, ExprKind, FunctionId, Place, Role};
use crate::value::{FieldId, Type, TypeId};

/// What a method does for the objects of one class. A field comes with the type that first has it.
#[derive(Clone, PartialEq)]
pub(super) enum Target {
    Bound(Vec<FunctionId>),
    Reads(TypeId, FieldId),
    Writes(TypeId, FieldId),
    Runs(MemberId),
}

impl<'s> Checker<'s> {
    /// Calls one of the methods on a value of the class, or of any that extends it.
    pub(super) fn class_call(
        &mut self,
        class: ClassId,
        receiver: Option<Expr>,
        methods: &[MemberId],
        operands: Vec<Operand<'_, 's>>,
        span: Span,
    ) -> Expr {
        let (method, mut arguments) = match self.overload(methods, Routine::Signature, operands, span) {
            Ok(chosen) => chosen,
            Err(invalid) => return invalid,
        };
        let receiver = receiver.filter(|_| !self.classes().method(method).is_static);
        arguments.splice(..0, receiver.clone());
        let call = match &self.targets(class, method)[..] {
            [(_, first), others @ ..] if others.iter().all(|(_, other)| other == first) => {
                self.invoke(first, arguments, span)
            }
            _ => self.routine_call(Routine::Dispatch(class, method), arguments, span),
        };
        if let (Some(receiver), &ExprKind::Call(function, _)) = (receiver, &call.kind) {
            self.note_reactivity(class, self.classes().method(method), &receiver, function);
        }
        let call = match (&self.classes().method(method).returns, &call.kind) {
            (Some(returns), ExprKind::Field(..) | ExprKind::Select(..) | ExprKind::Literal(_)) => {
                let returns = self.written_type(method.0, returns);
                self.convert(call, returns)
            }
            _ => call,
        };
        self.note_uses(call)
    }

    /// `super.name(...)`, which no subclass overrides.
    pub(super) fn exact_call(
        &mut self,
        class: ClassId,
        this: Expr,
        methods: &[MemberId],
        operands: Vec<Operand<'_, 's>>,
        span: Span,
    ) -> Expr {
        self.overload(methods, Routine::Signature, operands, span).map_or_else(
            |invalid| invalid,
            |(method, arguments)| {
                let target = self.target(class, method);
                self.invoke(&target, [vec![this], arguments].concat(), span)
            },
        )
    }

    /// The member that takes the operands, and its arguments. `routine` gives a function with a member's parameters.
    fn overload(
        &mut self,
        members: &[MemberId],
        routine: fn(MemberId) -> Routine,
        mut operands: Vec<Operand<'_, 's>>,
        span: Span,
    ) -> Result<(MemberId, Vec<Expr>), Expr> {
        let written: Vec<_> = members.iter().filter_map(|&member| routine(member).member(self.classes())).collect();
        let is_fixed = written.iter().any(|member| !member.is_variadic && member.parameters.len() == operands.len());
        let spreads = |member: &&Method| member.is_variadic && member.parameters.len() <= operands.len() + 1;
        if let Some(place) = written.iter().position(spreads).filter(|_| !is_fixed) {
            self.gather_rest(members[place].0, written[place], &mut operands, span);
        }
        let functions: Vec<_> = members.iter().map(|&member| self.routine_id(routine(member))).collect();
        let call = self.function_call(&written[0].name, &functions, operands, span);
        let ExprKind::Call(chosen, arguments) = call.kind else { return Err(call) };
        Ok((members[functions.iter().position(|&function| function == chosen).unwrap_or_default()], arguments))
    }

    /// Puts the operands for a last parameter such as `String... names` into an array, unless they are one.
    fn gather_rest(&mut self, class: ClassId, member: &Method, operands: &mut Vec<Operand<'_, 's>>, span: Span) {
        let last = member.parameters.len() - 1;
        let array = self.written_type(class, &member.parameters[last].ty);
        let element = library::element_type(&array).unwrap_or(Type::OBJECT);
        let mut rest: Vec<_> = operands.drain(last..).map(|operand| self.settle(operand, Some(&element))).collect();
        operands.push(Operand::Checked(match &rest[..] {
            [only] if self.fits(&only.ty, &array) => rest.remove(0),
            _ => self.apply(&library::array_of(&element), None, rest, span),
        }));
    }

    /// What the method does in each class that a value of this one may be of. A subclass comes before its parent.
    pub(super) fn targets(&mut self, class: ClassId, method: MemberId) -> Vec<(ClassId, Target)> {
        let classes = self.classes();
        let answers = |&other: &ClassId| match classes[other].kind {
            _ if classes.method(method).is_static => false,
            ClassKind::Concrete | ClassKind::Enum => true,
            ClassKind::Abstract => classes.method(classes.implementation(other, method)).body.is_some(),
            ClassKind::Interface => false,
        };
        let mut candidates: Vec<_> = classes.progeny(class).into_iter().filter(answers).collect();
        candidates.sort_by_cached_key(|&other| Reverse(classes.superclasses(other).count()));
        candidates.extend(candidates.is_empty().then_some(class));
        candidates.into_iter().map(|other| (other, self.target(other, method))).collect()
    }

    pub(super) fn target(&mut self, class: ClassId, called: MemberId) -> Target {
        let id = self.classes().implementation(class, called);
        let plain = self.plain_access(class, id);
        let bound = self.bound_for(class, id, plain.is_some());
        if bound.is_empty() { plain.unwrap_or(Target::Runs(id)) } else { Target::Bound(bound) }
    }

    /// The application's code for a method. It gives way to an override in a class below the one that it is for, and
    /// code for any object gives way to a plain accessor.
    fn bound_for(&self, class: ClassId, id: MemberId, is_plain: bool) -> Vec<FunctionId> {
        let (method, owner) = (self.classes().method(id), self.type_of(id.0));
        let mut bound = match method.is_static {
            true => self.bound_static(Role::Function, &self.classes()[id.0].qualified, &method.name),
            false => self.bound_methods(&self.type_of(class), &method.name),
        };
        bound.retain(|function| {
            let function = &self.program.functions[function.0 as usize];
            let is_for = |this: &Type| if *this == Type::OBJECT { !is_plain } else { self.fits(this, &owner) };
            function.parameters == method.parameters.len() + usize::from(!method.is_static)
                && (method.is_static || is_for(&function.variables[0].ty))
        });
        bound
    }

    fn plain_access(&mut self, class: ClassId, id: MemberId) -> Option<Target> {
        let (classes, ty) = (self.classes(), self.java.types[class.0]?);
        let method = Some(classes.method(id)).filter(|method| !method.is_static)?;
        let slot = |name| self.java.slots.get(&classes.instance_field(id.0, name)?).copied();
        let (field, written) = match (&method.plain, &method.parameters[..], &method.returns) {
            (Some(Plain::Returns(name)), [], Some(returns)) => (slot(name)?, returns),
            (Some(Plain::Assigns(names)), [only], None) => (slot(&names[0])?, &only.ty),
            _ if method.body.is_some() || classes[class].kind == ClassKind::Enum => return None,
            // The accessors of a property that an abstract type has been given a field for.
            (_, [], Some(returns)) => (self.program.schema[ty].field(&method.gets()?)?, returns),
            (_, [only], None) => (self.program.schema[ty].field(&method.sets()?)?, &only.ty),
            _ => return None,
        };
        let written = self.written_type(id.0, written);
        let schema = &self.program.schema;
        let first = schema.ancestry(ty).take_while(|&above| field.index() < schema[above].fields.len()).last()?;
        match method.returns {
            Some(_) => self.fits(&schema[first][field].ty, &written).then_some(Target::Reads(first, field)),
            None => (self.fits(&written, &schema[first][field].ty) && classes[class].kind != ClassKind::Enum)
                .then_some(Target::Writes(first, field)),
        }
    }

    /// The arguments start with the receiver, unless the method is static.
    pub(super) fn invoke(&mut self, target: &Target, mut arguments: Vec<Expr>, span: Span) -> Expr {
        match *target {
            Target::Bound(ref functions) => {
                let first = &self.program.functions[functions[0].0 as usize];
                let (name, types): (_, Vec<_>) =
                    (first.name.clone(), first.variables.iter().map(|v| v.ty.clone()).collect());
                let fitted =
                    arguments.into_iter().zip(&types).map(|(value, ty)| Operand::Checked(self.lowered(value, ty)));
                let operands = fitted.collect();
                self.function_call(&name, functions, operands, span)
            }
            Target::Reads(owner, field) => {
                let record = self.lowered(arguments.remove(0), &self.declared_type(owner));
                self.field(span, record, owner, field)
            }
            Target::Writes(owner, field) => {
                let place = self.invoke(&Target::Reads(owner, field), vec![arguments.remove(0)], span);
                let value = self.convert(arguments.remove(0), place.ty.clone());
                self.note_write(&place);
                let ExprKind::Field(record, _) = place.kind else { return place };
                Expr::new(ExprKind::Assign(Place::Field(record, field), value.into()), place.ty, span)
            }
            Target::Runs(method) => self.routine_call(Routine::Method(method), arguments, span),
        }
    }

    /// The value as one of a narrower type, where an override or a type variable knows more than the caller.
    pub(super) fn lowered(&mut self, value: Expr, ty: &Type) -> Expr {
        let span = value.span;
        let is_wider = value.ty.is_nullable() && !self.fits(&value.ty, ty) && self.could_be(&value.ty, ty);
        if is_wider { self.cast(value, ty.clone(), span) } else { value }
    }

    /// Drools goes by a method's name, and never looks inside it. An accessor touches its own property. Any other
    /// method may read every field, and changes those that `@Modifies` lists.
    fn note_reactivity(&mut self, class: ClassId, method: &Method, receiver: &Expr, function: FunctionId) {
        let (&Type::Record(id), None) = (&receiver.ty, self.java.current) else { return };
        let all: Vec<_> = self.program.schema[id].field_ids().collect();
        let own = |property: &String| self.find_field(&receiver.ty, property).map(|(_, field)| field);
        let fields = |property: &String| own(property).map_or_else(|| all.clone(), |field| vec![field]);
        let (heard, written) = match (method.gets(), method.sets()) {
            (Some(property), _) if own(&property).is_none() && !self.has_setter(class, &property) => {
                (Vec::new(), Vec::new())
            }
            (Some(property), _) => (fields(&property), Vec::new()),
            (_, Some(property)) if method.modifies.is_empty() => (Vec::new(), fields(&property)),
            _ => (all.clone(), method.modifies.iter().flat_map(fields).collect()),
        };
        self.program.classes.heard.insert(function, heard);
        for field in written {
            self.note_write(&Expr::new(ExprKind::Field(receiver.clone().into(), field), Type::Error, receiver.span));
        }
    }

    /// `new`, if the type is a class.
    pub(super) fn class_new(&mut self, ty: &Type, operands: &mut Vec<Operand<'_, 's>>, span: Span) -> Option<Expr> {
        let (classes, &Type::Record(id)) = (self.classes(), ty) else { return None };
        let class = *self.java.by_type.get(&id)?;
        let is_open = |&place: &usize| self.java.current.is_some() || !classes[class].constructors[place].is_private;
        let open: Vec<_> = (0..classes[class].constructors.len()).filter(is_open).map(|place| (class, place)).collect();
        if open.is_empty() || classes[class].kind != ClassKind::Concrete {
            self.discard(std::mem::take(operands));
            let message = format!("`{}` has no constructor that rules can call", classes[class].name);
            return Some(self.error("unknown-method", span, message, "make it as the application does"));
        }
        let made = match self.overload(&open, Routine::New, std::mem::take(operands), span) {
            Ok((constructor, arguments)) => match self.stored_fields(constructor) {
                Some(fields) => self.fresh_object(class, fields.into_iter().zip(arguments).collect(), span),
                None => self.routine_call(Routine::New(constructor), arguments, span),
            },
            Err(invalid) => invalid,
        };
        Some(self.note_uses(made))
    }

    /// The field for each parameter, if neither the constructor nor those above it do anything else.
    fn stored_fields(&mut self, constructor @ (class, _): MemberId) -> Option<Vec<FieldId>> {
        let (classes, id) = (self.classes(), self.java.types[class.0]?);
        let is_idle = |above: ClassId| {
            classes[above].constructors.iter().all(|made| !made.parameters.is_empty() || made.plain.is_some())
        };
        let Method { plain: Some(Plain::Assigns(names)), parameters, .. } = classes.constructor(constructor) else {
            return None;
        };
        if !classes.superclasses(class).skip(1).all(is_idle)
            || classes.superclasses(class).any(|own| classes[own].initialiser.is_some())
        {
            return None;
        }
        let field = |(name, parameter): (&String, &Parameter)| {
            let (slot, given) =
                (*self.java.slots.get(&classes.instance_field(class, name)?)?, self.written_type(class, &parameter.ty));
            self.fits(&given, &self.program.schema[id][slot].ty).then_some(slot)
        };
        names.iter().zip(parameters).map(field).collect()
    }

    /// An object as it is before any constructor has run, but for these fields.
    pub(super) fn fresh_object(&mut self, class: ClassId, given: Vec<(FieldId, Expr)>, span: Span) -> Expr {
        let (classes, Some(id)) = (self.classes(), self.java.types[class.0]) else { return super::invalid(span) };
        let mut fields = Vec::new();
        for (slot, value) in given {
            fields.push((slot, self.convert(value, self.program.schema[id][slot].ty.clone())));
        }
        for owner in classes.superclasses(class) {
            for (place, _) in classes[owner]
                .fields
                .iter()
                .enumerate()
                .filter(|(_, field)| field.initial.is_none() && field.preset.is_some())
            {
                let slot = self
                    .java
                    .slots
                    .get(&(owner, place))
                    .copied()
                    .filter(|slot| fields.iter().all(|(own, _)| own != slot));
                fields.extend(slot.map(|slot| (slot, self.zero(&self.program.schema[id][slot].ty.clone(), span))));
            }
        }
        Expr::new(ExprKind::New(id, fields), Type::Record(id), span)
    }

    /// `this(...)` or `super(...)`: runs a constructor of the class on an object that exists.
    pub(super) fn delegation(
        &mut self,
        class: ClassId,
        this: Expr,
        operands: Vec<Operand<'_, 's>>,
        span: Span,
    ) -> Expr {
        let constructors: Vec<_> = (0..self.classes()[class].constructors.len()).map(|place| (class, place)).collect();
        if constructors.is_empty() {
            return self.unsupported(span, "a constructor that is not in the source", "bind it");
        }
        self.overload(&constructors, Routine::New, operands, span).map_or_else(
            |invalid| invalid,
            |(chosen, arguments)| {
                self.routine_call(Routine::Initialise(chosen), [vec![this], arguments].concat(), span)
            },
        )
    }
}
