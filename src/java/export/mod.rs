//! Writes classes as types that need no Java source. It starts from what the checker makes of them, so the fields, the
//! keys and the first values are those that rules would see.

mod drl;
mod rust;

use std::sync::Arc;

use indexmap::IndexSet;

use crate::diag::{Diagnostic, Source, Sources};
use crate::model::classes::{ClassKind, Classes, JavaClass};
use crate::model::{self, Bindings, Expr, ExprKind, Literal, Program, Statement};
use crate::value::{Class, FieldId, Type, TypeId};

/// Some of the [`Classes`](super::Classes), ready to be written in another language. Their methods are left out.
#[derive(Debug)]
pub struct Types<'c> {
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
    classes: &'c Classes,
    program: Program,
    /// The types to write, each with its class. A parent comes before its children.
    types: Vec<(TypeId, &'c JavaClass)>,
}

/// What a field holds at first, if that is not null or zero.
#[derive(PartialEq)]
enum First<'p> {
    Literal(&'p Literal),
    /// A new collection or map of this class.
    Empty(Class),
    Computed,
}

impl<'c> Types<'c> {
    /// Takes the classes that the rules name or, with no rules, all that hold data; and then all that those lead to.
    pub(super) fn new(classes: &'c Arc<Classes>, rules: &[Source]) -> Self {
        let mut sources = Sources::default();
        rules.iter().for_each(|source| _ = sources.add(source.clone()));
        let bindings = Bindings::of_classes(Arc::clone(classes), &mut sources);
        let program = model::sketch_types(&sources, &bindings);
        let schema = &program.schema;
        let all: Vec<_> =
            classes.ids().filter_map(|id| Some((schema.qualified(&classes[id].qualified)?, id))).collect();
        let is_wanted = |class| match rules {
            [] => holds_data(&classes[class]),
            _ => program.classes.named.contains(&class),
        };
        let mut wanted: IndexSet<_> = all.iter().filter(|&&(_, class)| is_wanted(class)).map(|&(id, _)| id).collect();
        let mut next = 0;
        while let Some(&id) = wanted.get_index(next) {
            schema[id].fields.iter().for_each(|field| mention(&field.ty, &mut wanted));
            wanted.extend(schema.iter().filter(|(.., other)| other.parent == Some(id)).map(|(child, ..)| child));
            next += 1;
        }
        // A parent is needed for its children's sake, and does not bring in their siblings.
        let parents: Vec<_> = wanted.iter().flat_map(|&id| schema.ancestry(id)).collect();
        wanted.extend(parents);
        let mut types: Vec<_> =
            all.iter().filter(|(id, _)| wanted.contains(id)).map(|&(id, class)| (id, &classes[class])).collect();
        types.sort_by_cached_key(|&(id, _)| schema.ancestry(id).count());
        let flaws = types.iter().flat_map(|(_, class)| &class.flaws);
        let diagnostics = flaws.map(|flaw| flaw.diagnostic(bindings.span_of(&flaw.at))).collect();
        Self { sources, diagnostics, classes, program, types }
    }

    /// Where a type falls short of its class. An error means that the Java could not be read.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The sources that the diagnostics point into.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    fn class(&self, id: TypeId) -> Option<&'c JavaClass> {
        self.types.iter().find(|&&(own, _)| own == id).map(|&(_, class)| class)
    }

    fn first(&self, id: TypeId, field: FieldId) -> Option<First<'_>> {
        let (_, value) = self.program.defaults.get(id.index())?.iter().find(|(own, _)| *own == field)?;
        self.value(value)
    }

    fn value<'p>(&'p self, value: &'p Expr) -> Option<First<'p>> {
        Some(match &value.kind {
            ExprKind::Literal(Literal::Null) => return None,
            ExprKind::Literal(Literal::Float(bits)) if !f32::from_bits(*bits).is_finite() => First::Computed,
            ExprKind::Literal(Literal::Double(bits)) if !f64::from_bits(*bits).is_finite() => First::Computed,
            ExprKind::Literal(literal) => First::Literal(literal),
            ExprKind::Call(function, _) => match &self.program.functions[function.0 as usize].body[..] {
                [
                    Statement::Return(Some(Expr {
                        kind: ExprKind::Library(made, given),
                        ty: Type::Library(class, _),
                        ..
                    })),
                ] if made.name == "new"
                    && given.is_empty()
                    && (class.extends(Class::Collection) || class.extends(Class::Map)) =>
                {
                    First::Empty(*class)
                }
                [Statement::Return(Some(Expr { kind: ExprKind::Literal(Literal::Null), .. }))] => return None,
                _ => First::Computed,
            },
            _ => First::Computed,
        })
    }

    /// The class's methods that no field stands for, as one sentence.
    fn left_out(&self, class: &JavaClass) -> Option<String> {
        let is_written = |file| file == class.at.file;
        let logic = class.methods.iter().filter(|method| {
            let is_carried = method.plain.is_some() || matches!(&*method.name, "equals" | "hashCode");
            method.body.is_some() && is_written(method.at.file) && !method.is_private && !is_carried
        });
        let names: IndexSet<_> = logic.map(|method| method.name.as_str()).collect();
        (!names.is_empty()).then(|| format!("Methods that are left out: {}.", Vec::from_iter(names).join(", ")))
    }
}

/// A class with fields, an enum, or a marker. A builder, a service or a class of static helpers is none.
fn holds_data(class: &JavaClass) -> bool {
    let is_builder = class.outer.is_some() && class.name.ends_with("Builder");
    let is_marker = class.kind == ClassKind::Concrete && class.methods.is_empty() && class.fields.is_empty();
    let has_state =
        class.fields.iter().any(|field| !field.is_static) || class.methods.iter().any(|method| method.gets().is_some());
    !is_builder && (is_marker || has_state || class.kind == ClassKind::Enum)
}

fn mention(ty: &Type, found: &mut IndexSet<TypeId>) {
    match ty {
        Type::Record(id) | Type::Enum(id) => drop(found.insert(*id)),
        Type::Array(element) => mention(element, found),
        Type::Library(_, Some(arguments)) => arguments.iter().for_each(|argument| mention(argument, found)),
        _ => {}
    }
}
