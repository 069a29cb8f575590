//! The application's Java classes, described as data.
//!
//! Signatures are held as they are written, and code only as excerpts of its file, which the checker reads if a rule
//! comes to need them. This module knows nothing of how Java is parsed.
#![cfg_attr(not(feature = "java"), expect(dead_code, reason = "only the feature makes any classes"))]

mod forest;
mod lookup;
mod usage;

use std::fmt;
use std::ops::{Index, IndexMut, Range};

use foldhash::HashMap;

pub(crate) use forest::Forest;
pub(crate) use usage::Usage;

use crate::diag::{Diagnostic, Severity, Source, Span};

#[derive(Debug, Default)]
pub(crate) struct Classes {
    pub(crate) files: Vec<JavaFile>,
    classes: Vec<JavaClass>,
    /// By qualified name, in which a dot also leads to a nested class.
    by_name: HashMap<String, ClassId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ClassId(pub(crate) usize);

/// A field, a method or a constructor: its class, and its place among those of its kind there.
pub(crate) type MemberId = (ClassId, usize);

#[derive(Debug)]
pub(crate) struct JavaFile {
    pub(crate) source: Source,
    pub(crate) package: String,
    pub(crate) imports: Vec<Import>,
}

#[derive(Debug)]
pub(crate) struct Import {
    /// Without any `.*`.
    pub(crate) name: String,
    pub(crate) is_static: bool,
    pub(crate) is_wildcard: bool,
}

/// A piece of one of [`Classes::files`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Excerpt {
    pub(crate) file: usize,
    pub(crate) bytes: Range<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ClassKind {
    #[default]
    Concrete,
    Abstract,
    Interface,
    Enum,
}

#[derive(Debug, Default)]
pub(crate) struct JavaClass {
    pub(crate) name: String,
    pub(crate) qualified: String,
    /// Its name in the file whose imports it uses.
    pub(crate) at: Excerpt,
    pub(crate) kind: ClassKind,
    pub(crate) outer: Option<ClassId>,
    pub(crate) extends: Option<TypeName>,
    pub(crate) implements: Vec<TypeName>,
    pub(crate) fields: Vec<JavaField>,
    pub(crate) methods: Vec<Method>,
    pub(crate) constructors: Vec<Method>,
    pub(crate) constants: Vec<EnumConstant>,
    /// A block that runs with every constructor.
    pub(crate) initialiser: Option<Excerpt>,
    /// The fields that `equals` compares, if the class has one of its own that does only that.
    pub(crate) keys: Option<Vec<MemberId>>,
    pub(crate) class_reactive: bool,
    /// Ways in which the description falls short of the class, to be told only if the rules use it.
    pub(crate) flaws: Vec<Flaw>,

    /// The rest is filled in by [`Classes::link`], and holds only classes that are described here.
    pub(crate) superclass: Option<ClassId>,
    interfaces: Vec<ClassId>,
    children: Vec<ClassId>,
}

#[derive(Debug)]
pub(crate) struct Flaw {
    pub(crate) at: Excerpt,
    pub(crate) is_fatal: bool,
    pub(crate) message: String,
    pub(crate) help: &'static str,
}

/// A type as it is written, but with each type variable and wildcard replaced by its bound.
#[derive(Clone, Debug, Default)]
pub(crate) struct TypeName {
    pub(crate) name: String,
    pub(crate) arguments: Vec<TypeName>,
    pub(crate) dimensions: usize,
    /// Present if it was written as a type variable.
    pub(crate) variable: Option<TypeVariable>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum TypeVariable {
    /// By its place among those of the class that the type is written in.
    OfClass(usize),
    Other,
}

#[derive(Debug, Default)]
pub(crate) struct JavaField {
    pub(crate) name: String,
    pub(crate) at: Excerpt,
    pub(crate) ty: TypeName,
    pub(crate) is_static: bool,
    pub(crate) is_public: bool,
    /// Whether it is static, and neither it nor the object in it is ever changed.
    pub(crate) is_constant: bool,
    pub(crate) initial: Option<Operand>,
    /// What the constructor without parameters assigns to it, and so what a fact that does not give it holds.
    pub(crate) preset: Option<Operand>,
}

/// An expression, as its place within a statement: a declaration's values, a call's arguments or what is assigned.
#[derive(Clone, Debug)]
pub(crate) struct Operand {
    pub(crate) statement: Excerpt,
    pub(crate) place: usize,
}

#[derive(Debug)]
pub(crate) struct EnumConstant {
    pub(crate) name: String,
    /// The whole of `NAME(arguments)`.
    pub(crate) call: Excerpt,
    pub(crate) arguments: usize,
}

/// A method or a constructor.
#[derive(Debug, Default)]
pub(crate) struct Method {
    pub(crate) name: String,
    pub(crate) at: Excerpt,
    pub(crate) parameters: Vec<Parameter>,
    /// Whether the last parameter, an array, takes any number of arguments.
    pub(crate) is_variadic: bool,
    /// Absent for `void`.
    pub(crate) returns: Option<TypeName>,
    pub(crate) is_static: bool,
    pub(crate) is_private: bool,
    /// Absent if it is abstract or native, or if an enum's constants replace it.
    pub(crate) body: Option<Excerpt>,
    pub(crate) plain: Option<Plain>,
    /// Whether a constructor starts with `this(...)` or `super(...)`.
    pub(crate) delegates: bool,
    /// The properties that `@Modifies` lists.
    pub(crate) modifies: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Parameter {
    pub(crate) at: Excerpt,
    pub(crate) ty: TypeName,
}

/// A body with no logic. The names in it are those of fields, unless lookup finds that they are not.
#[derive(Debug)]
pub(crate) enum Plain {
    Returns(String),
    /// Each parameter goes to the field at its place.
    Assigns(Vec<String>),
}

impl Classes {
    /// Adds a class, or fails with the one that has the name already.
    pub(crate) fn add(&mut self, class: JavaClass) -> Result<ClassId, ClassId> {
        if let Some(first) = self.named(&class.qualified) {
            return Err(first);
        }
        let id = ClassId(self.classes.len());
        self.by_name.insert(class.qualified.clone(), id);
        self.classes.push(class);
        Ok(id)
    }

    pub(crate) fn named(&self, qualified: &str) -> Option<ClassId> {
        self.by_name.get(qualified).copied()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.classes.is_empty()
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = ClassId> + use<> {
        (0..self.classes.len()).map(ClassId)
    }

    pub(crate) fn text(&self, excerpt: &Excerpt) -> &str {
        &self.files[excerpt.file].source.text()[excerpt.bytes.clone()]
    }

    pub(crate) fn field(&self, (class, place): MemberId) -> &JavaField {
        &self[class].fields[place]
    }

    pub(crate) fn method(&self, (class, place): MemberId) -> &Method {
        &self[class].methods[place]
    }

    pub(crate) fn constructor(&self, (class, place): MemberId) -> &Method {
        &self[class].constructors[place]
    }
}

impl Index<ClassId> for Classes {
    type Output = JavaClass;

    fn index(&self, id: ClassId) -> &JavaClass {
        &self.classes[id.0]
    }
}

impl IndexMut<ClassId> for Classes {
    fn index_mut(&mut self, id: ClassId) -> &mut JavaClass {
        &mut self.classes[id.0]
    }
}

impl JavaClass {
    /// Whether no object is of this very class.
    pub(crate) fn is_abstract(&self) -> bool {
        matches!(self.kind, ClassKind::Abstract | ClassKind::Interface)
    }

    pub(crate) fn new(name: &str, qualified: String, at: Excerpt, kind: ClassKind, outer: Option<ClassId>) -> Self {
        Self { name: name.into(), qualified, at, kind, outer, ..Self::default() }
    }
}

impl Flaw {
    pub(crate) fn diagnostic(&self, span: Span) -> Diagnostic {
        let severity = if self.is_fatal { Severity::Error } else { Severity::Warning };
        Diagnostic::new(severity, "java", span, &self.message).with_help(self.help)
    }
}

impl Method {
    /// The property that it gets, going by its name and its signature.
    pub(crate) fn gets(&self) -> Option<String> {
        let name = self.name.strip_prefix("get").or_else(|| self.name.strip_prefix("is"))?;
        property(name).filter(|_| self.parameters.is_empty() && self.returns.is_some() && !self.is_static)
    }

    /// The property that it sets, going by its name and its signature.
    pub(crate) fn sets(&self) -> Option<String> {
        property(self.name.strip_prefix("set")?).filter(|_| self.parameters.len() == 1 && !self.is_static)
    }

    /// Such as `add(int, List<String>)`.
    pub(crate) fn signature(&self) -> String {
        let types: Vec<_> = self.parameters.iter().map(|parameter| parameter.ty.to_string()).collect();
        format!("{}({})", self.name, types.join(", "))
    }
}

/// As in JavaBeans, `Name` is `name` but `URL` stays as it is.
fn property(capitalised: &str) -> Option<String> {
    let mut letters = capitalised.chars();
    let first = letters.next().filter(|first| !first.is_lowercase())?;
    let is_acronym = letters.as_str().starts_with(char::is_uppercase);
    Some(if is_acronym { capitalised.into() } else { first.to_lowercase().chain(letters).collect() })
}

impl fmt::Display for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments: Vec<_> = self.arguments.iter().map(Self::to_string).collect();
        let arguments = if arguments.is_empty() { String::new() } else { format!("<{}>", arguments.join(", ")) };
        write!(f, "{}{arguments}{}", self.name, "[]".repeat(self.dimensions))
    }
}
