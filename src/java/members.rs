//! Reads the members of a class, and tells the bodies that have no logic from those that have.

use super::nodes::{Modifiers, Node, Variables};
use super::read::{FieldNotes, Notes, Reader};
use crate::model::classes::{
    ClassId, ClassKind, EnumConstant, JavaClass, JavaField, Method, Operand, Parameter, Plain, TypeName,
};

/// Adds the members of the declaration to the class. What the class has already, it keeps.
pub(super) fn read(reader: &mut Reader, id: ClassId, declaration: Node<'_>, variables: &Variables) {
    let mut members = Members { reader, id, variables, declaration, replaced: Vec::new() };
    if declaration.kind() == "record_declaration" {
        members.components();
    }
    let body = declaration.list("body");
    let flatten = |node: Node<'_>| node.kind() == "enum_body_declarations";
    let nodes: Vec<_> =
        body.into_iter().flat_map(|node| if flatten(node) { node.children() } else { vec![node] }).collect();
    nodes.iter().for_each(|&node| members.member(node));
    nodes.iter().filter(|node| node.kind() == "constructor_declaration").for_each(|&node| members.presets(node));
    // A mistake within a member is that member's. Any other, such as a missing brace, may have cost several.
    if !nodes.iter().any(|node| node.has_error()) {
        members.reader.note_error(id, declaration);
    }
}

struct Members<'r, 't> {
    reader: &'r mut Reader,
    id: ClassId,
    variables: &'r Variables,
    declaration: Node<'t>,
    /// The methods that constants of an enum have versions of.
    replaced: Vec<&'t str>,
}

impl<'t> Members<'_, 't> {
    fn class(&mut self) -> &mut JavaClass {
        &mut self.reader.classes[self.id]
    }

    fn notes(&mut self) -> &mut Notes {
        self.reader.notes.entry(self.id).or_default()
    }

    /// Whether the member is static, whether or not it says so.
    fn is_static(&mut self, modifiers: &Modifiers) -> bool {
        modifiers.is("static") || self.notes().modifiers.has("UtilityClass")
    }

    fn member(&mut self, node: Node<'t>) {
        match node.kind() {
            "field_declaration" | "constant_declaration" => self.fields(node),
            "method_declaration" => self.add_method(node),
            "constructor_declaration" => self.add_constructor(node),
            "compact_constructor_declaration" => {
                self.notes().compact_constructor = node.part("body").map(Node::excerpt)
            }
            "enum_constant" => self.constant(node),
            "block" => self.class().initialiser = Some(node.excerpt()),
            _ => self.reader.class(node, Some(self.id), self.variables),
        }
        if node.has_error() && !node.part("body").is_some_and(Node::has_error) {
            self.reader.note_error(self.id, node);
        }
    }

    fn components(&mut self) {
        let components = self.declaration.list("parameters");
        for (&node, parameter) in components.iter().zip(parameters(self.declaration, self.variables)) {
            let name = self.reader.classes.text(&parameter.at).into();
            let field = JavaField { name, at: parameter.at, ty: parameter.ty, ..JavaField::default() };
            self.class().fields.push(field);
            self.notes().fields.push(FieldNotes { modifiers: node.modifiers(), initial: None });
        }
        self.notes().components = Some(self.class().fields.len());
    }

    fn fields(&mut self, node: Node<'t>) {
        let Some(written) = node.part("type") else { return };
        let (modifiers, is_of_interface) = (node.modifiers(), self.class().kind == ClassKind::Interface);
        let declarators = node.children().into_iter().filter(|child| child.kind() == "variable_declarator");
        for (place, declarator) in declarators.enumerate() {
            let Some(name) = declarator.part("name") else { continue };
            if self.class().fields.iter().any(|field| field.name == name.text()) {
                continue;
            }
            let mut ty = self.variables.type_name(Some(written));
            ty.dimensions += declarator.dimensions();
            let value = declarator.part("value");
            let is_static = is_of_interface || self.is_static(&modifiers);
            let is_final = is_of_interface || modifiers.is("final");
            let field = JavaField {
                name: name.text().into(),
                at: name.excerpt(),
                ty,
                is_static,
                is_public: is_of_interface || modifiers.is("public"),
                is_constant: is_static && is_final && value.is_some_and(|value| self.stays_as_made(name.text(), value)),
                initial: value.map(|_| Operand { statement: written.up_to(node), place }),
                preset: None,
            };
            self.class().fields.push(field);
            self.notes().fields.push(FieldNotes { modifiers: modifiers.clone(), initial: value.map(Node::excerpt) });
        }
    }

    /// Whether making a static field's value afresh for each use is as good as keeping it. An object that starts empty
    /// is there to be filled, and so is one that the class is seen to change.
    fn stays_as_made(&self, name: &str, value: Node<'_>) -> bool {
        const CHANGES: [&str; 8] = [".add", ".put", ".remove", ".clear", ".set", ".append", ".compute", ".merge"];
        if value.kind().ends_with("literal") {
            return true;
        }
        let is_sized = |argument: &Node<'_>| argument.kind() == "decimal_integer_literal";
        let starts_empty = match value.kind() {
            "object_creation_expression" => {
                !value.word("type").ends_with("BigDecimal") && value.list("arguments").iter().all(is_sized)
            }
            "array_creation_expression" => value.part("value").is_none(),
            _ => false,
        };
        let is_of_moment = [".now(", "andom", "currentTime", "nanoTime"].iter().any(|call| value.text().contains(call));
        let text = self.declaration.text();
        let mut sequels = text.match_indices(name).map(|(at, _)| &text[at + name.len()..]);
        !starts_empty && !is_of_moment && !sequels.any(|rest| CHANGES.iter().any(|change| rest.starts_with(change)))
    }

    fn constant(&mut self, node: Node<'t>) {
        let Some(name) = node.part("name") else { return };
        let call = name.up_to(node.part("arguments").unwrap_or(name));
        self.class().constants.push(EnumConstant {
            name: name.text().into(),
            call,
            arguments: node.list("arguments").len(),
        });
        self.replaced.extend(node.list("body").into_iter().map(|member| member.word("name")));
    }

    fn method(&mut self, node: Node<'t>) -> Option<Method> {
        let (name, modifiers, variables) = (node.part("name")?, node.modifiers(), self.variables.with(node));
        let body = node.part("body").filter(|_| !self.replaced.contains(&name.text()));
        let parameters = parameters(node, &variables);
        let names: Vec<_> = parameters.iter().map(|parameter| self.reader.classes.text(&parameter.at)).collect();
        let plain = body.filter(|body| !body.has_error()).and_then(|body| plain(body, &names));
        let modifies = modifiers.annotation("Modifies").into_iter().flat_map(|listed| listed.values("value"));
        Some(Method {
            name: name.text().into(),
            at: name.excerpt(),
            parameters,
            is_variadic: node.list("parameters").last().is_some_and(|last| last.kind() == "spread_parameter"),
            returns: node.part("type").filter(|ty| ty.kind() != "void_type").map(|ty| variables.type_name(Some(ty))),
            is_static: node.kind() == "method_declaration" && self.is_static(&modifiers),
            is_private: modifiers.is("private"),
            body: body.map(Node::excerpt),
            plain,
            delegates: body.is_some_and(|body| body.child("explicit_constructor_invocation").is_some()),
            modifies: modifies.map(String::from).collect(),
        })
    }

    /// Lombok leaves out a method if one of that name and as many parameters is written.
    fn add_method(&mut self, node: Node<'t>) {
        let Some(method) = self.method(node) else { return };
        let is_written = |other: &Method| {
            other.at.file != method.at.file
                && other.name.eq_ignore_ascii_case(&method.name)
                && other.parameters.len() == method.parameters.len()
        };
        if !self.class().methods.iter().any(is_written) {
            self.class().methods.push(method);
        }
    }

    fn add_constructor(&mut self, node: Node<'t>) {
        let Some(mut constructor) = self.method(node) else { return };
        // `super()` says only what holds anyway.
        constructor.delegates &= constructor.plain.is_none();
        if self.class().constructors.iter().all(|other| other.signature() != constructor.signature()) {
            self.class().constructors.push(constructor);
            self.notes().constructors.push(node.modifiers());
        }
    }

    /// Notes what a constructor without parameters assigns to fields, up to its first statement of any other kind.
    fn presets(&mut self, constructor: Node<'t>) {
        if !constructor.list("parameters").is_empty() {
            return;
        }
        let statements = constructor.list("body").into_iter().filter(|&statement| !is_bare_super(statement));
        for (statement, (target, _)) in statements.map_while(|statement| Some((statement, assignment(statement)?))) {
            let name = field_name(target, &[]);
            if let Some(field) = self.class().fields.iter_mut().find(|field| Some(field.name.as_str()) == name) {
                field.preset = Some(Operand { statement: statement.excerpt(), place: 0 });
            }
        }
    }
}

fn parameters(declaration: Node<'_>, variables: &Variables) -> Vec<Parameter> {
    let parameter = |node: Node<'_>| {
        let (written, name, more) = match node.kind() {
            "formal_parameter" => (node.part("type"), node.part("name")?, node.dimensions()),
            "spread_parameter" => {
                let written = node.children().into_iter().find(|child| child.kind() != "modifiers");
                (written, node.child("variable_declarator")?.part("name")?, 1)
            }
            _ => return None,
        };
        let ty = variables.type_name(written);
        Some(Parameter { at: name.excerpt(), ty: TypeName { dimensions: ty.dimensions + more, ..ty } })
    };
    declaration.list("parameters").into_iter().filter_map(parameter).collect()
}

/// What the body comes to, if it only returns a field, or only stores each parameter in a field of its own.
fn plain(body: Node<'_>, parameters: &[&str]) -> Option<Plain> {
    let statements: Vec<_> = body.children().into_iter().filter(|&statement| !is_bare_super(statement)).collect();
    if let ([only], []) = (&statements[..], parameters)
        && only.kind() == "return_statement"
    {
        return Some(Plain::Returns(field_name(only.children().pop()?, &[])?.into()));
    }
    let mut fields = vec![None; parameters.len()];
    for statement in statements {
        let (target, value) = assignment(statement)?;
        let place = parameters.iter().position(|&name| name == value.bare().text())?;
        let name = field_name(target, parameters).filter(|name| !fields.contains(&Some(*name)))?;
        if fields[place].replace(name).is_some() {
            return None;
        }
    }
    fields.into_iter().map(|name| name.map(String::from)).collect::<Option<_>>().map(Plain::Assigns)
}

fn is_bare_super(statement: Node<'_>) -> bool {
    statement.word("constructor") == "super" && statement.list("arguments").is_empty()
}

/// The two sides of a statement `a = b;`.
fn assignment(statement: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let expr = statement.children().pop().filter(|_| statement.kind() == "expression_statement")?;
    expr.part("left").zip(expr.part("right")).filter(|_| expr.word("operator") == "=")
}

/// The name in `this.name`, or a name by itself that no parameter hides.
fn field_name<'t>(expr: Node<'t>, parameters: &[&str]) -> Option<&'t str> {
    let expr = expr.bare();
    match expr.kind() {
        "identifier" if !parameters.contains(&expr.text()) => Some(expr.text()),
        "field_access" if expr.word("object") == "this" => Some(expr.word("field")),
        _ => None,
    }
}
