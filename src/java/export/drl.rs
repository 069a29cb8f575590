//! Classes as `declare` blocks.

use super::{First, Types};
use crate::model::Literal;
use crate::model::classes::JavaClass;
use crate::sets::quoted;
use crate::value::{Class, FieldId, Shape, Type, TypeId};

impl Types<'_> {
    /// A DRL file of `declare` blocks, to load beside the rules.
    ///
    /// A type of any package but the first one's is declared by its qualified name.
    pub fn to_drl(&self) -> String {
        let package = self.types.first().map_or("", |(_, class)| &self.classes.files[class.at.file].package);
        // In a package, no name could declare a class that has none.
        let package = if self.types.iter().all(|(_, class)| class.qualified.contains('.')) { package } else { "" };
        let header = (!package.is_empty()).then(|| format!("package {package};\n"));
        let blocks = self.types.iter().map(|&(id, class)| {
            let is_own = class.qualified == format!("{package}.{}", class.name);
            let note = self.left_out(class).map(|note| format!("// {note}\n")).unwrap_or_default();
            note + &self.declaration(id, if is_own { &class.name } else { &class.qualified })
        });
        header.into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
    }

    fn declaration(&self, id: TypeId, name: &str) -> String {
        let declaration = &self.program.schema[id];
        let (head, lines): (_, Vec<_>) = match &declaration.shape {
            Shape::Enum(constants) => (format!("enum {name}"), self.enum_lines(id, constants)),
            Shape::Record => {
                let parent = declaration.parent.map(|parent| format!(" extends {}", self.drl_name(parent)));
                let annotation = declaration.class_reactive.then(|| "@classReactive".to_owned());
                let fields = declaration.field_ids().filter_map(|field| self.field_line(id, field));
                (format!("{name}{}", parent.unwrap_or_default()), annotation.into_iter().chain(fields).collect())
            }
        };
        format!("declare {head}\n{}end\n", lines.iter().map(|line| format!("    {line}\n")).collect::<String>())
    }

    /// An inherited field is repeated only to say something new of it.
    fn field_line(&self, id: TypeId, field: FieldId) -> Option<String> {
        let schema = &self.program.schema;
        let (own, first) = (&schema[id][field], self.first(id, field));
        let parent = schema[id].parent.filter(|&parent| field.index() < schema[parent].fields.len());
        if parent.is_some_and(|parent| (schema[parent][field].key || !own.key) && self.first(parent, field) == first) {
            return None;
        }
        let value = first.as_ref().and_then(|first| self.drl_value(first)).map(|value| format!(" = {value}"));
        let key = if own.key { " @key" } else { "" };
        let note = if first == Some(First::Computed) { " // Java computes its first value." } else { "" };
        Some(format!(
            "{} : {}{}{key}{note}",
            own.name.replace('.', "_"),
            self.drl_type(&own.ty),
            value.unwrap_or_default()
        ))
    }

    /// Only the fields that every constant has a literal for are kept.
    fn enum_lines(&self, id: TypeId, constants: &[String]) -> Vec<String> {
        let (declaration, values) = (&self.program.schema[id], &self.program.classes.enum_values[&id]);
        let spell = |constant: usize, field: FieldId| {
            self.value(&values[constant][field.index()]).map_or(Some("null".into()), |value| self.drl_value(&value))
        };
        let is_plain = |&field: &FieldId| !matches!(declaration[field].ty, Type::Enum(_));
        let is_spelt = |&field: &FieldId| (0..constants.len()).all(|constant| spell(constant, field).is_some());
        let fields: Vec<_> = declaration.field_ids().filter(is_plain).filter(is_spelt).collect();
        let constant = |(place, name): (usize, &String)| {
            let values: Vec<_> = fields.iter().filter_map(|&field| spell(place, field)).collect();
            let values = if values.is_empty() { String::new() } else { format!("({})", values.join(", ")) };
            format!("{name}{values}{}", if place + 1 == constants.len() { ";" } else { "," })
        };
        let field = |field: FieldId| match fields.contains(&field) {
            true => format!("{} : {}", declaration[field].name, self.drl_type(&declaration[field].ty)),
            false => format!("// The field {} is left out.", declaration[field].name),
        };
        constants.iter().enumerate().map(constant).chain(declaration.field_ids().map(field)).collect()
    }

    fn drl_name(&self, id: TypeId) -> &str {
        let is_unique =
            |class: &&JavaClass| self.types.iter().filter(|(_, other)| other.name == class.name).count() == 1;
        let qualified = || self.program.schema.iter().nth(id.index()).map_or("", |(_, qualified, _)| qualified);
        self.class(id).filter(is_unique).map_or_else(qualified, |class| &class.name)
    }

    /// With the packages that Drools would need.
    fn drl_type(&self, ty: &Type) -> String {
        match ty {
            Type::Record(id) | Type::Enum(id) => self.drl_name(*id).into(),
            Type::Decimal => "java.math.BigDecimal".into(),
            Type::Date | Type::DateTime => format!("java.time.{}", ty.display(&self.program.schema)),
            Type::Array(element) => self.drl_type(element) + "[]",
            Type::Library(class, None) => class_name(*class),
            Type::Library(class, Some(arguments)) => {
                let arguments: Vec<_> = arguments.iter().map(|argument| self.drl_type(argument)).collect();
                format!("{}<{}>", class_name(*class), arguments.join(", "))
            }
            _ => ty.display(&self.program.schema),
        }
    }

    fn drl_value(&self, value: &First<'_>) -> Option<String> {
        let literal = match value {
            First::Literal(literal) => literal,
            First::Empty(class) => return Some(format!("new {}()", class_name(*class))),
            First::Computed => return None,
        };
        Some(match literal {
            Literal::Null => "null".into(),
            Literal::Bool(value) => value.to_string(),
            Literal::Char(unit) => format!("(char) {unit}"),
            Literal::Int(value) => value.to_string(),
            Literal::Long(value) => format!("{value}L"),
            Literal::Float(bits) => format!("{:?}f", f32::from_bits(*bits)),
            Literal::Double(bits) => format!("{:?}", f64::from_bits(*bits)),
            Literal::Decimal(value, _) => format!("new java.math.BigDecimal(\"{value}\")"),
            Literal::String(text) => quoted(text),
            Literal::Date(date) => format!("java.time.LocalDate.parse(\"{date}\")"),
            Literal::DateTime(time) => format!("java.time.LocalDateTime.parse(\"{time}\")"),
            Literal::Enum(id, place) => {
                format!("{}.{}", self.drl_name(*id), self.program.schema[*id].constants()[*place as usize])
            }
        })
    }
}

fn class_name(class: Class) -> String {
    if class.package() == "java.lang" { class.name().into() } else { format!("{}.{}", class.package(), class.name()) }
}
