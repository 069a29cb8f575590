//! Small questions about tree-sitter's tree of a Java file: children, modifiers, annotations and types.

use crate::model::classes::{Excerpt, TypeName, TypeVariable};

/// How deeply classes, type arguments and the code of `equals` are followed. The readers recurse over them.
pub(super) const DEEPEST: usize = 32;

/// A node, with the file that it lies in.
#[derive(Clone, Copy)]
pub(super) struct Node<'t> {
    node: tree_sitter::Node<'t>,
    text: &'t str,
    file: usize,
}

impl<'t> Node<'t> {
    pub(super) fn root(tree: &'t tree_sitter::Tree, text: &'t str, file: usize) -> Self {
        Self { node: tree.root_node(), text, file }
    }

    pub(super) fn kind(self) -> &'t str {
        self.node.kind()
    }

    pub(super) fn text(self) -> &'t str {
        self.text.get(self.node.byte_range()).unwrap_or_default()
    }

    pub(super) fn excerpt(self) -> Excerpt {
        self.up_to(self)
    }

    pub(super) fn up_to(self, last: Self) -> Excerpt {
        let boundary = |offset| self.text.floor_char_boundary(offset);
        Excerpt { file: self.file, bytes: boundary(self.node.start_byte())..boundary(last.node.end_byte()) }
    }

    pub(super) fn has_error(self) -> bool {
        self.node.has_error()
    }

    /// The first syntax error within it.
    pub(super) fn error(self) -> Option<Self> {
        let within = |outer: &Self| outer.tokens().into_iter().find(|part| part.has_error() && !outer.node.is_error());
        std::iter::successors(Some(self).filter(|_| self.has_error()), within).last()
    }

    pub(super) fn part(self, role: &str) -> Option<Self> {
        Some(Self { node: self.node.child_by_field_name(role)?, ..self })
    }

    /// The text of a part, or nothing.
    pub(super) fn word(self, role: &str) -> &'t str {
        self.part(role).map_or("", Self::text)
    }

    /// The children, with keywords and punctuation but without comments.
    fn tokens(self) -> Vec<Self> {
        let mut cursor = self.node.walk();
        let children = self.node.children(&mut cursor).filter(|node| !node.kind().ends_with("comment"));
        children.map(|node| Self { node, ..self }).collect()
    }

    /// The children, without keywords, punctuation or comments.
    pub(super) fn children(self) -> Vec<Self> {
        self.tokens().into_iter().filter(|child| child.node.is_named()).collect()
    }

    /// The children of a part, which may be absent.
    pub(super) fn list(self, role: &str) -> Vec<Self> {
        self.part(role).map(Self::children).unwrap_or_default()
    }

    /// The first child of a kind, which may be a keyword.
    pub(super) fn child(self, kind: &str) -> Option<Self> {
        self.tokens().into_iter().find(|child| child.kind() == kind)
    }

    /// Without any brackets around it.
    pub(super) fn bare(self) -> Self {
        let inner =
            |outer: &Self| (outer.kind() == "parenthesized_expression").then(|| outer.children().pop()).flatten();
        std::iter::successors(Some(self), inner).last().unwrap_or(self)
    }

    pub(super) fn modifiers(self) -> Modifiers {
        let mut modifiers = Modifiers::default();
        for token in self.child("modifiers").map(Self::tokens).unwrap_or_default() {
            match token.kind() {
                "annotation" | "marker_annotation" => modifiers.annotations.push(Annotation::of(token)),
                keyword => modifiers.keywords.push(keyword.into()),
            }
        }
        modifiers
    }

    /// How many `[]` follow the name of a variable or the element of an array type.
    pub(super) fn dimensions(self) -> usize {
        self.word("dimensions").matches('[').count()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Modifiers {
    keywords: Vec<String>,
    annotations: Vec<Annotation>,
}

impl Modifiers {
    pub(super) fn is(&self, keyword: &str) -> bool {
        self.keywords.iter().any(|own| own == keyword)
    }

    /// The annotation of that name, with or without its package.
    pub(super) fn annotation(&self, name: &str) -> Option<&Annotation> {
        let is_named = |own: &str| own.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
        self.annotations.iter().find(|annotation| is_named(&annotation.name))
    }

    pub(super) fn has(&self, annotation: &str) -> bool {
        self.annotation(annotation).is_some()
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Annotation {
    name: String,
    /// Each key with one of its values, which has no quotes.
    settings: Vec<(String, String)>,
}

impl Annotation {
    fn of(node: Node<'_>) -> Self {
        let mut settings = Vec::new();
        for setting in node.list("arguments") {
            let (key, value) =
                setting.part("key").map(Node::text).zip(setting.part("value")).unwrap_or(("value", setting));
            let values = if value.kind() == "element_value_array_initializer" { value.children() } else { vec![value] };
            settings.extend(values.into_iter().map(|value| (key.into(), value.text().trim_matches('"').into())));
        }
        Self { name: node.word("name").into(), settings }
    }

    pub(super) fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        self.settings.iter().filter(move |(own, _)| own == key).map(|(_, value)| value.as_str())
    }

    pub(super) fn value(&self, key: &str) -> Option<&str> {
        self.values(key).next()
    }

    pub(super) fn says(&self, key: &str) -> bool {
        self.value(key) == Some("true")
    }
}

/// The type variables in view, each with its bound.
#[derive(Clone, Default)]
pub(super) struct Variables(Vec<(String, TypeName)>);

impl Variables {
    /// With those that a class or a method declares.
    pub(super) fn with(&self, declaration: Node<'_>) -> Self {
        let (mut variables, is_class) =
            (self.clone(), declaration.part("type").is_none() && declaration.kind() != "constructor_declaration");
        if is_class {
            variables.0.iter_mut().for_each(|(_, outer)| outer.variable = Some(TypeVariable::Other));
        }
        for (place, parameter) in declaration.list("type_parameters").into_iter().enumerate() {
            let bound = parameter.child("type_bound").and_then(|bound| bound.children().into_iter().next());
            let variable = Some(if is_class { TypeVariable::OfClass(place) } else { TypeVariable::Other });
            let bound = TypeName { name: variables.type_name(bound).name, variable, ..TypeName::default() };
            variables.0.push((parameter.child("type_identifier").map_or("", Node::text).into(), bound));
        }
        variables
    }

    /// An absent type is `Object`.
    pub(super) fn type_name(&self, node: Option<Node<'_>>) -> TypeName {
        self.nested_name(node, 0)
    }

    fn nested_name(&self, node: Option<Node<'_>>, depth: usize) -> TypeName {
        let Some(node) = node.filter(|_| depth < DEEPEST) else {
            return TypeName { name: "Object".into(), ..TypeName::default() };
        };
        let inner = |node| self.nested_name(node, depth + 1);
        match node.kind() {
            "array_type" => TypeName { dimensions: node.dimensions(), ..inner(node.part("element")) },
            "annotated_type" => inner(node.children().pop()),
            "wildcard" => inner(node.child("extends").and(node.children().pop())),
            "generic_type" => {
                let arguments = node.child("type_arguments").map(Node::children).unwrap_or_default();
                let arguments = arguments.into_iter().map(|argument| inner(Some(argument))).collect();
                TypeName { arguments, ..inner(node.children().into_iter().next()) }
            }
            _ => match self.0.iter().rfind(|(name, _)| name == node.text()) {
                Some((_, bound)) => bound.clone(),
                None => TypeName { name: node.text().split_whitespace().collect(), ..TypeName::default() },
            },
        }
    }
}
