//! Lombok's builders.

use super::{Field, Writer, arguments, joined};
use crate::java::nodes::Annotation;
use crate::model::capitalised;
use crate::model::classes::{ClassKind, Parameter};

impl<'c> Writer<'c> {
    pub(super) fn builders(&mut self) {
        let (class, modifiers) = (&self.class.name, &self.notes.modifiers);
        if let Some(options) = modifiers.annotation("Builder") {
            let fields = self.settable();
            self.builder(options, &fields, &format!("new {class}({})", arguments(&fields)));
        } else if let Some(options) =
            modifiers.annotation("SuperBuilder").filter(|_| self.class.kind == ClassKind::Concrete)
        {
            self.super_builder(options);
        }
        for (constructor, modifiers) in self.class.constructors.iter().zip(&self.notes.constructors) {
            let Some(options) = modifiers.annotation("Builder") else { continue };
            let field = |parameter: &Parameter| Field {
                name: self.classes.text(&parameter.at),
                ty: self.classes.qualified_type(self.id, &parameter.ty).to_string(),
                modifiers,
                initial: None,
            };
            let fields: Vec<_> = constructor.parameters.iter().map(field).collect();
            self.builder(options, &fields, &format!("new {class}({})", arguments(&fields)));
        }
    }

    /// One builder for the fields of the class and of its superclasses, where Lombok has a line of them.
    fn super_builder(&mut self, options: &Annotation) {
        let mut fields = self.settable();
        for ancestor in self.classes.superclasses(self.id).skip(1) {
            let inherited = self.all_notes.get(&ancestor).map(|notes| Field::of(self.classes, notes, ancestor));
            fields.extend(
                inherited
                    .into_iter()
                    .flatten()
                    .filter(|field| !(field.modifiers.is("final") && field.initial.is_some())),
            );
        }
        let class = &self.class.name;
        let stores = joined(&fields, " ", |Field { name, .. }| format!("this.{name} = builder.{name};"));
        self.members.push(format!("protected {class}({class}Builder builder) {{ {stores} }}"));
        self.has_constructor = true;
        self.builder(options, &fields, &format!("new {class}(this)"));
    }

    fn builder(&mut self, options: &Annotation, fields: &[Field<'_>], made: &str) {
        let class = &self.class.name;
        let builder = options.value("builderClassName").map_or_else(|| format!("{class}Builder"), String::from);
        let start = options.value("builderMethodName").filter(|name| !name.is_empty()).unwrap_or("builder");
        let finish = options.value("buildMethodName").unwrap_or("build");
        let setter = |name: &str| {
            options.value("setterPrefix").map_or(name.into(), |prefix| format!("{prefix}{}", capitalised(name)))
        };
        let members = joined(fields, "\n        ", |field| builder_members(field, &builder, &setter));
        self.members.push(format!("public static {builder} {start}() {{ return new {builder}(); }}"));
        if options.says("toBuilder") {
            let copies = joined(fields, " ", |Field { name, .. }| format!("copy.{}(this.{name});", setter(name)));
            self.members.push(format!(
                "public {builder} toBuilder() {{ {builder} copy = new {builder}(); {copies} return copy; }}"
            ));
        }
        self.members.push(format!(
            "public static class {builder} {{\n        {builder}() {{ }}\n        {members}\n        \
             public {class} {finish}() {{ return {made}; }}\n    }}"
        ));
    }
}

/// The builder's field for one of the class's, with the methods that set it.
fn builder_members(field: &Field<'_>, builder: &str, setter: &dyn Fn(&str) -> String) -> String {
    let Field { name, ty, .. } = field;
    let method = |called: &str, parameters: &str, statement: String| {
        format!("public {builder} {}({parameters}) {{ {statement}; return this; }}", setter(called))
    };
    let whole = format!("{ty} {name}");
    let Some(singular) = field.modifiers.annotation("Singular") else {
        let initial = field.initial.filter(|_| field.modifiers.has("Default")).map(|value| format!(" = {value}"));
        let set = method(name, &whole, format!("this.{name} = {name}"));
        return format!("private {whole}{}; {set}", initial.unwrap_or_default());
    };
    let one = singular.value("value").map_or_else(|| singular_of(name), String::from);
    let (empty, item, add_one, add_all) = match ty.split('<').next().unwrap_or_default() {
        map if map.ends_with("Map") => ("LinkedHashMap", "Object key, Object value", "put(key, value)", "putAll"),
        set if set.ends_with("Set") => ("LinkedHashSet", "Object item", "add(item)", "addAll"),
        _ => ("ArrayList", "Object item", "add(item)", "addAll"),
    };
    let add_one = method(&one, item, format!("((java.util.{empty}) this.{name}).{add_one}"));
    let add_all = method(name, &whole, format!("this.{name}.{add_all}({name})"));
    format!("private {whole} = new java.util.{empty}<>(); {add_one} {add_all}")
}

/// The regular English endings. A field of any other name has to give its singular.
fn singular_of(plural: &str) -> String {
    let endings =
        [("ies", "y"), ("sses", "ss"), ("uses", "us"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("s", "")];
    let singular =
        endings.iter().find_map(|(ending, instead)| Some(format!("{}{instead}", plural.strip_suffix(ending)?)));
    singular.unwrap_or_else(|| plural.into())
}
