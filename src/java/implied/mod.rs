//! Writes out, as Java, the members that a class has without showing them: those of a record, a default constructor,
//! and those that Lombok's annotations ask for. They are then read like any others.

mod builder;
mod lombok;

use foldhash::HashMap;

use super::nodes::Modifiers;
use super::read::Notes;
use crate::model::classes::{ClassId, ClassKind, Classes, JavaClass};

/// A class that holds only the unwritten members, if there are any.
pub(super) fn members(
    classes: &Classes,
    all_notes: &HashMap<ClassId, Notes>,
    id: ClassId,
    uses_lombok: bool,
) -> Option<String> {
    let (class, notes) = (&classes[id], all_notes.get(&id)?);
    let fields = Field::of(classes, notes, id);
    let mut writer =
        Writer { classes, all_notes, id, class, notes, fields, has_constructor: false, members: Vec::new() };
    writer.has_constructor = !class.constructors.is_empty() || class.kind == ClassKind::Interface;
    if uses_lombok {
        writer.lombok();
    }
    if notes.components.is_some() {
        writer.record();
    } else if !writer.has_constructor {
        writer.constructor(&[], "");
    }
    let members = writer.members.join("\n    ");
    (!members.is_empty()).then(|| format!("class {} {{\n    {members}\n}}\n", class.name))
}

/// A field of each object, or a parameter.
#[derive(Clone)]
struct Field<'c> {
    name: &'c str,
    /// Spelt so that it means the same in any file.
    ty: String,
    modifiers: &'c Modifiers,
    initial: Option<&'c str>,
}

impl<'c> Field<'c> {
    fn of(classes: &'c Classes, notes: &'c Notes, id: ClassId) -> Vec<Self> {
        let fields = classes[id].fields.iter().zip(&notes.fields).filter(|(field, _)| !field.is_static);
        fields
            .map(|(field, notes)| Self {
                name: &field.name,
                ty: classes.qualified_type(id, &field.ty).to_string(),
                modifiers: &notes.modifiers,
                initial: notes.initial.as_ref().map(|initial| classes.text(initial)),
            })
            .collect()
    }
}

struct Writer<'c> {
    classes: &'c Classes,
    all_notes: &'c HashMap<ClassId, Notes>,
    id: ClassId,
    class: &'c JavaClass,
    notes: &'c Notes,
    fields: Vec<Field<'c>>,
    has_constructor: bool,
    members: Vec<String>,
}

impl<'c> Writer<'c> {
    fn record(&mut self) {
        let fields = self.fields.clone();
        let is_written = self.class.constructors.iter().any(|written| !written.delegates);
        if !is_written {
            self.constructor(
                &fields,
                self.notes.compact_constructor.as_ref().map_or("", |body| self.classes.text(body)),
            );
        }
        self.members
            .extend(fields.iter().map(|Field { name, ty, .. }| format!("public {ty} {name}() {{ return {name}; }}")));
        self.equals(&fields, false);
        let parts = fields.iter().map(|Field { name, .. }| format!("\"{name}=\" + this.{name}"));
        self.text_form(&format!("{}[", self.class.name), parts, "]");
    }

    /// A constructor that runs the prologue, and then stores each parameter in the field of its name.
    fn constructor(&mut self, fields: &[Field<'_>], prologue: &str) {
        let stores = joined(fields, " ", |Field { name, .. }| format!("this.{name} = {name};"));
        self.members.push(format!("public {}({}) {{ {prologue} {stores} }}", self.class.name, parameters(fields)));
        self.has_constructor = true;
    }

    fn equals(&mut self, fields: &[Field<'_>], calls_super: bool) {
        let class = &self.class.name;
        let start = if calls_super { "super.equals(other)" } else { "true" };
        let tests =
            joined(fields, "", |Field { name, .. }| format!(" && java.util.Objects.equals(this.{name}, that.{name})"));
        self.members.push(format!(
            "public boolean equals(Object other) {{ if (!(other instanceof {class})) return false; \
             {class} that = ({class}) other; return {start}{tests}; }}"
        ));
    }

    /// `toString`, from expressions that each give a string.
    fn text_form(&mut self, open: &str, parts: impl Iterator<Item = String>, close: &str) {
        let parts = parts.map(|part| format!(" + {part}")).collect::<Vec<_>>().join(" + \", \"");
        self.members.push(format!("public String toString() {{ return \"{open}\"{parts} + \"{close}\"; }}"));
    }
}

fn joined(fields: &[Field<'_>], separator: &str, spell: impl Fn(&Field<'_>) -> String) -> String {
    fields.iter().map(spell).collect::<Vec<_>>().join(separator)
}

fn parameters(fields: &[Field<'_>]) -> String {
    joined(fields, ", ", |Field { name, ty, .. }| format!("{ty} {name}"))
}

fn arguments(fields: &[Field<'_>]) -> String {
    joined(fields, ", ", |field| field.name.into())
}
