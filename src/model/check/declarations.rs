//! `declare`: record types and enums, with their fields, defaults and constants.

use foldhash::HashMap;

use super::Checker;
use super::body::{Dialect, Owner};
use super::definitions::File;
use crate::model::Expr;
use crate::syntax::ast::{self, Item};
use crate::value::{Class, Declaration, Field, FieldId, Shape, Type, TypeId};

/// The most ancestors that a type or a rule may have. Each holds a copy of all that it inherits.
pub(super) const MOST_ANCESTORS: usize = 64;
const MOST_FIELDS: usize = 2_000;

pub(super) struct Declared<'s> {
    pub(super) id: TypeId,
    package: usize,
    pub(super) syntax: &'s ast::Declare<'s>,
}

impl<'s> Checker<'s> {
    /// Fills the schema. In the result each parent comes before its children.
    pub(super) fn declare_types(&mut self, files: &[File<'s>]) -> Vec<Declared<'s>> {
        let mut declared = Vec::new();
        for file in files {
            self.package = file.package;
            for item in file.items {
                if let Item::Declare(syntax) = item {
                    declared.extend(self.name_type(syntax));
                }
            }
        }
        let classes = self.name_classes(&declared);
        self.name_bound_types(&declared);
        self.lay_out_classes(&classes, &mut declared);
        declared.iter().for_each(|ty| self.link_parent(ty));
        declared.iter().for_each(|ty| self.limit_ancestry(ty));
        declared.sort_by_cached_key(|ty| self.program.schema.ancestry(ty.id).count());
        for ty in &declared {
            self.package = ty.package;
            self.declare_fields(ty);
            self.reconcile(ty);
            self.declare_positions(ty);
            ty.syntax.annotations.iter().for_each(|annotation| self.annotate_type(ty.id, annotation));
        }
        self.lay_out();
        declared
    }

    fn name_type(&mut self, syntax: &'s ast::Declare<'s>) -> Option<Declared<'s>> {
        let written = syntax.name.plain();
        let simple = written.rsplit('.').next().unwrap_or_default();
        let qualified = match (self.package().imports.get(simple), self.package().name.as_str()) {
            _ if let Some(class) = self.class_in(self.package(), &written).filter(|_| syntax.fields.is_empty()) => {
                self.classes()[class].qualified.clone()
            }
            (Some(imported), _) if simple == written && crate::library::class(imported).is_none() => imported.clone(),
            (_, package) if package.is_empty() || simple != written => written.to_string(),
            (_, package) => format!("{package}.{simple}"),
        };
        let shape = syntax.constants.as_deref().map_or(Shape::Record, |constants| self.enum_shape(constants));
        let declaration = Declaration { span: Some(syntax.name.span), ..Declaration::new(simple, shape) };
        match self.program.schema.declare(qualified, declaration) {
            Ok(id) => {
                self.packages[self.package].types.insert(simple.into(), id);
                Some(Declared { id, package: self.package, syntax })
            }
            Err(first) => {
                self.duplicate("a type", simple, syntax.name.span, self.program.schema[first].span);
                None
            }
        }
    }

    fn enum_shape(&mut self, constants: &[(ast::Name<'s>, Vec<ast::Expr<'s>>)]) -> Shape {
        let mut seen = HashMap::default();
        for (name, _) in constants {
            if let Some(first) = seen.insert(name.text, name.span) {
                self.duplicate("a constant", name.text, name.span, Some(first));
            }
        }
        Shape::Enum(constants.iter().map(|(name, _)| name.text.into()).collect())
    }

    fn link_parent(&mut self, child: &Declared<'s>) {
        self.package = child.package;
        let Some((&name, others)) = child.syntax.parents.split_first() else { return };
        if let Some(other) = others.first() {
            self.unsupported(other.span, "a second parent", "extend one type");
        }
        match self.named_type(name) {
            Type::Record(parent) => self.program.schema[child.id].parent = Some(parent),
            Type::Error | Type::Library(Class::Object, _) => {}
            _ => drop(self.unsupported(name.span, "extending a class or an enum", "extend a declared type")),
        }
    }

    /// Cuts the link to a parent that makes a cycle or too long a line.
    fn limit_ancestry(&mut self, ty: &Declared<'s>) {
        let ancestors: Vec<_> = self.program.schema.ancestry(ty.id).skip(1).take(MOST_ANCESTORS + 1).collect();
        if ancestors.len() > MOST_ANCESTORS {
            self.program.schema[ty.id].parent = None;
            self.bad_ancestry("type", ty.syntax.parents[0], ancestors.contains(&ty.id));
        }
    }

    pub(super) fn bad_ancestry(&mut self, what: &str, parent: ast::Name<'s>, is_cycle: bool) {
        if is_cycle {
            self.error("cycle", parent.span, format!("this {what} is its own ancestor"), "remove an `extends`");
        } else {
            let message = format!("this {what} has more than {MOST_ANCESTORS} ancestors");
            self.error("too-deep", parent.span, message, "remove an `extends`");
        }
    }

    fn declare_fields(&mut self, ty: &Declared<'s>) {
        let mut declaration = self.program.schema[ty.id].clone();
        if let Some(parent) = declaration.parent {
            declaration.fields.clone_from(&self.program.schema[parent].fields);
        }
        let inherited = declaration.fields.len();
        for ast::Field { name, ty: written, annotations, .. } in &ty.syntax.fields {
            if declaration.fields.len() == MOST_FIELDS {
                self.error("too-large", name.span, format!("a type has at most {MOST_FIELDS} fields"), "split it");
                break;
            }
            let key = annotations.iter().any(|annotation| annotation.name.eq_ignore_ascii_case("key"));
            let field = Field { name: name.text.into(), ty: self.value_type(written), key, span: Some(name.span) };
            match declaration.field(name.text) {
                None => declaration.fields.push(field),
                // A subtype may repeat a field, to give it another default.
                Some(first) if first.index() < inherited && declaration[first].ty == field.ty => {
                    declaration.fields[first.index()].key |= key;
                }
                Some(first) => self.duplicate("a field", name.text, name.span, declaration[first].span),
            }
        }
        self.program.schema[ty.id] = declaration;
    }

    /// Fields with `@position` take their places, and the others fill the gaps in order.
    fn declare_positions(&mut self, ty: &Declared<'s>) {
        let declaration = &self.program.schema[ty.id];
        let mut order = declaration.parent.and_then(|parent| self.positions.get(&parent)).cloned().unwrap_or_default();
        order.extend(declaration.field_ids().skip(order.len()));
        let mut placed = Vec::new();
        for field in &ty.syntax.fields {
            let annotation = field.annotations.iter().find(|found| found.name.eq_ignore_ascii_case("position"));
            let Some((annotation, id)) = annotation.zip(self.program.schema[ty.id].field(field.name.text)) else {
                continue;
            };
            match annotation.text.parse::<usize>() {
                Ok(place) if placed.iter().all(|&(taken, _)| taken != place) => placed.push((place, id)),
                _ => drop(self.error("bad-annotation", annotation.span, "this is no free position", "count from 0")),
            }
        }
        placed.sort_unstable();
        order.retain(|id| placed.iter().all(|(_, other)| other != id));
        for (place, id) in placed {
            order.insert(place.min(order.len()), id);
        }
        self.positions.insert(ty.id, order);
    }

    pub(super) fn annotate_type(&mut self, id: TypeId, annotation: &ast::Annotation<'s>) {
        match annotation.name.to_ascii_lowercase().as_str() {
            "classreactive" => self.program.schema[id].class_reactive = true,
            "role" if annotation.text.trim_matches('"').eq_ignore_ascii_case("fact") => {}
            "role" | "expires" | "timestamp" | "duration" => {
                let help = "keep the time in a field, and delete old facts with a rule";
                self.unsupported(annotation.span, &format!("the event annotation `@{}`", annotation.name), help);
            }
            "traitable" | "propertychangesupport" => {
                self.unsupported(annotation.span, &format!("`@{}`", annotation.name), "remove it");
            }
            _ => {}
        }
    }

    /// Checks the arguments of enum constants, and then the defaults of fields, which may use them.
    pub(super) fn initial_values(&mut self, declared: &[Declared<'s>]) {
        self.program.defaults.resize(self.program.schema.iter().count(), Vec::new());
        for ty in declared {
            self.package = ty.package;
            if let Some(constants) = &ty.syntax.constants {
                let values = constants.iter().map(|(name, values)| self.enum_constant(ty.id, *name, values)).collect();
                self.enum_values.insert(ty.id, values);
            }
        }
        for ty in declared.iter().filter(|ty| ty.syntax.constants.is_none()) {
            self.package = ty.package;
            self.program.defaults[ty.id.index()] = self.defaults(ty);
        }
    }

    fn enum_constant(&mut self, id: TypeId, name: ast::Name<'s>, values: &'s [ast::Expr<'s>]) -> Vec<Expr> {
        let count = self.program.schema[id].fields.len();
        if values.len() != count {
            let message = format!("`{}` has {} values, but the enum has {count} fields", name.text, values.len());
            self.error("argument-count", name.span, message, "give one value for each field, in order");
            return Vec::new();
        }
        (0..).map(FieldId).zip(values).map(|(field, value)| self.initial_value(id, field, value)).collect()
    }

    fn defaults(&mut self, ty: &Declared<'s>) -> Vec<(FieldId, Expr)> {
        let parent = self.program.schema[ty.id].parent;
        let mut defaults = parent.map(|parent| self.program.defaults[parent.index()].clone()).unwrap_or_default();
        for field in &ty.syntax.fields {
            if let Some((value, id)) = field.default.as_deref().zip(self.program.schema[ty.id].field(field.name.text)) {
                defaults.retain(|(inherited, _)| *inherited != id);
                defaults.push((id, self.initial_value(ty.id, id, value)));
            }
        }
        defaults
    }

    fn initial_value(&mut self, ty: TypeId, field: FieldId, value: &'s ast::Expr<'s>) -> Expr {
        self.begin(Owner::Declaration, Dialect::Mvel);
        let value = self.expr_as(value, &self.program.schema[ty][field].ty.clone());
        if self.body.variables.is_empty() {
            return value;
        }
        self.unsupported(value.span, "so involved an initial value", "compute it in a function")
    }
}
