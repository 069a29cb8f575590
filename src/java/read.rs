//! Reads files into descriptions of their classes.

use foldhash::HashMap;
use tree_sitter::{Parser, Tree};

use super::nodes::{DEEPEST, Modifiers, Node, Variables};
use super::{equality, generics, implied, members};
use crate::diag::Source;
use crate::model::classes::{ClassId, ClassKind, Classes, Excerpt, Flaw, Import, JavaClass, JavaFile};

/// A larger file is generated code or no Java at all, and is not parsed.
const MOST_BYTES: usize = 8 << 20;

/// What the source says of a class beyond its description, for working out the members that it leaves unwritten.
#[derive(Default)]
pub(super) struct Notes {
    pub(super) modifiers: Modifiers,
    /// One for each field.
    pub(super) fields: Vec<FieldNotes>,
    /// Present for a record: how many of the first fields are its components.
    pub(super) components: Option<usize>,
    /// The body of a record's compact constructor.
    pub(super) compact_constructor: Option<Excerpt>,
    /// One for each constructor.
    pub(super) constructors: Vec<Modifiers>,
}

pub(super) struct FieldNotes {
    pub(super) modifiers: Modifiers,
    pub(super) initial: Option<Excerpt>,
}

pub(super) struct Reader {
    parser: Parser,
    /// By file.
    uses_lombok: Vec<bool>,
    pub(super) classes: Classes,
    pub(super) notes: HashMap<ClassId, Notes>,
}

pub(super) fn read(sources: impl IntoIterator<Item = Source>) -> Classes {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_java::LANGUAGE.into()).expect("the grammar suits the parser");
    let mut reader = Reader { parser, uses_lombok: Vec::new(), classes: Classes::default(), notes: HashMap::default() };
    sources.into_iter().for_each(|source| reader.file(&source));
    reader.classes.link();
    generics::settle(&mut reader.classes);
    for id in reader.classes.ids() {
        reader.complete(id);
    }
    reader.classes.link();
    for id in reader.classes.ids() {
        reader.compare_by_fields(id);
    }
    reader.classes
}

impl Reader {
    fn parse(&mut self, text: &str) -> Option<Tree> {
        (text.len() <= MOST_BYTES).then(|| self.parser.parse(text, None)).flatten()
    }

    fn add_file(&mut self, source: &Source) -> usize {
        self.classes.files.push(JavaFile { source: source.clone(), package: String::new(), imports: Vec::new() });
        self.uses_lombok.push(source.text().contains("lombok."));
        self.classes.files.len() - 1
    }

    fn file(&mut self, source: &Source) {
        let Some(tree) = self.parse(source.text()) else { return };
        let file = self.add_file(source);
        let root = Node::root(&tree, source.text(), file);
        for item in root.children() {
            let name = || {
                let name = item.child("scoped_identifier").or_else(|| item.child("identifier"));
                name.map_or("", Node::text).split_whitespace().collect()
            };
            match item.kind() {
                "package_declaration" => self.classes.files[file].package = name(),
                "import_declaration" => {
                    let (is_static, is_wildcard) = (item.child("static").is_some(), item.child("asterisk").is_some());
                    self.classes.files[file].imports.push(Import { name: name(), is_static, is_wildcard });
                }
                _ => self.class(item, None, &Variables::default()),
            }
        }
        self.note_lost_class(root, source);
    }

    /// A file that is too broken to hold its class still names it, so that rules which use it are told why.
    fn note_lost_class(&mut self, root: Node<'_>, source: &Source) {
        let stem = source.name().rsplit(['/', '\\']).next().and_then(|name| name.strip_suffix(".java"));
        let Some((error, name)) = root.error().zip(stem) else { return };
        let at = error.excerpt();
        let qualified = self.qualify(name, None, at.file);
        if let Ok(id) = self.classes.add(JavaClass::new(name, qualified, at, ClassKind::Concrete, None)) {
            self.note_error(id, root);
        }
    }

    pub(super) fn note_error(&mut self, id: ClassId, within: Node<'_>) {
        let class = &mut self.classes[id];
        if let Some(error) = within.error().filter(|_| !class.flaws.iter().any(|flaw| flaw.is_fatal)) {
            let mut at = error.excerpt();
            at.bytes.end = at.bytes.start + error.text().lines().next().map_or(0, str::len);
            let message = format!("the source of `{}` cannot be read from here on", class.name);
            class.flaws.push(Flaw { at, is_fatal: true, message, help: "mend the Java, so that it compiles" });
        }
    }

    fn qualify(&self, name: &str, outer: Option<ClassId>, file: usize) -> String {
        let owner = outer.map_or(&self.classes.files[file].package, |outer| &self.classes[outer].qualified);
        if owner.is_empty() { name.into() } else { format!("{owner}.{name}") }
    }

    /// Reads the node if it declares a class.
    pub(super) fn class(&mut self, node: Node<'_>, outer: Option<ClassId>, variables: &Variables) {
        let modifiers = node.modifiers();
        let kind = match node.kind() {
            "class_declaration" if modifiers.is("abstract") => ClassKind::Abstract,
            "class_declaration" | "record_declaration" => ClassKind::Concrete,
            "interface_declaration" => ClassKind::Interface,
            "enum_declaration" => ClassKind::Enum,
            _ => return,
        };
        let Some(name) = node.part("name").filter(|_| self.classes.enclosing(outer).count() < DEEPEST) else { return };
        let variables = variables.with(node);
        let extends = node.list("superclass").pop().map(|parent| variables.type_name(Some(parent)));
        // To rules an exception is something to throw, and no fact.
        if extends.as_ref().is_some_and(|ty| ["Exception", "Throwable"].iter().any(|end| ty.name.ends_with(end))) {
            return;
        }
        // A class that Lombok adds uses the imports of the one around it.
        let at = match outer.map(|outer| &self.classes[outer].at) {
            Some(around) if around.file != name.excerpt().file => around.clone(),
            _ => name.excerpt(),
        };
        let mut class = JavaClass::new(name.text(), self.qualify(name.text(), outer, at.file), at, kind, outer);
        let lists = node.part("interfaces").or_else(|| node.child("extends_interfaces")).map(Node::children);
        let interfaces = lists.into_iter().flatten().flat_map(Node::children);
        class.implements = interfaces.map(|interface| variables.type_name(Some(interface))).collect();
        (class.extends, class.class_reactive) = (extends, modifiers.has("ClassReactive"));
        match self.classes.add(class) {
            Ok(id) => {
                self.notes.insert(id, Notes { modifiers, ..Notes::default() });
                members::read(self, id, node, &variables);
            }
            Err(first)
                if self.classes[first].at.file == self.classes[outer.unwrap_or(first)].at.file && outer.is_some() =>
            {
                members::read(self, first, node, &variables);
            }
            Err(first) => self.note_twin(first, name),
        }
    }

    fn note_twin(&mut self, first: ClassId, name: Node<'_>) {
        let (at, class) = (name.excerpt(), &self.classes[first]);
        let [used, ignored] = [&class.at, &at].map(|at| &self.classes.files[at.file].source);
        if used.text() != ignored.text() {
            let message = format!("`{}` is also defined in {}, which is used instead", class.qualified, used.name());
            let help = "give only the folders that these rules are built with";
            self.classes[first].flaws.push(Flaw { at, is_fatal: false, message, help });
        }
    }

    /// Adds the members that Java or Lombok would, by writing them out and reading that.
    fn complete(&mut self, id: ClassId) {
        let uses_lombok = self.uses_lombok[self.classes[id].at.file];
        let Some(text) = implied::members(&self.classes, &self.notes, id, uses_lombok) else { return };
        let name = format!("{} (unwritten members).java", self.classes[id].qualified);
        let source = Source::new(name, text);
        let Some(tree) = self.parse(source.text()) else { return };
        let file = self.add_file(&source);
        for class in Node::root(&tree, source.text(), file).children() {
            members::read(self, id, class, &Variables::default());
        }
    }

    /// Finds the fields that a class's own `equals` compares. That needs its getters and its superclasses, so the
    /// method is parsed again now that all are known.
    fn compare_by_fields(&mut self, id: ClassId) {
        let Some(method) = equality::method(&self.classes, id) else { return };
        let at = self.classes.method(method).at.clone();
        let parser = &mut self.parser;
        let verdict = equality::keys(&self.classes, id, &mut |text| parser.parse(text, None));
        let class = &mut self.classes[id];
        let (keys, shortfall) = match verdict {
            Some(equality::Keys { fields, is_exact: true }) => return class.keys = Some(fields),
            Some(equality::Keys { fields, .. }) => (fields, "treats null apart, but here null equals null"),
            None => (Vec::new(), "does more than compare fields, but here an object equals only itself"),
        };
        class.keys = Some(keys);
        let message = format!("`{}.equals` {shortfall}", class.name);
        let help = "that holds for `==` in a condition, for collections and for logical facts";
        class.flaws.push(Flaw { at, is_fatal: false, message, help });
    }
}
