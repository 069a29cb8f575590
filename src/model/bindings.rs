//! What an application binds: its types and its code, described as data.
//!
//! The checker resolves the rules' names against these. It knows nothing of serde.

use std::any::{self, Any};
use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;

use super::classes::{Classes, Excerpt};
use crate::diag::{SourceId, Sources, Span};
use crate::value::{Fault, FieldId, Maker, Primitive, RecordId, Schema, Type, TypeId, Value};

/// All that an application has bound.
#[derive(Default)]
pub(crate) struct Bindings {
    /// A parent comes before its children.
    pub(crate) types: Vec<BoundType>,
    pub(crate) code: Vec<BoundCode>,
    /// The place in `types` of each that the application has named.
    pub(crate) by_rust_type: HashMap<any::TypeId, usize>,
    pub(crate) classes: Arc<Classes>,
    /// Where each of the classes' files is among the sources.
    pub(crate) class_sources: Vec<SourceId>,
}

impl Bindings {
    /// Adds the classes' files after the rules, so that messages can point into them.
    pub(crate) fn of_classes(classes: Arc<Classes>, sources: &mut Sources) -> Self {
        let class_sources = classes.files.iter().map(|file| sources.add(file.source.clone())).collect();
        Self { classes, class_sources, ..Self::default() }
    }

    pub(crate) fn span_of(&self, excerpt: &Excerpt) -> Span {
        Span::new(self.class_sources[excerpt.file], excerpt.bytes.clone())
    }

    pub(crate) fn is_java(&self, source: SourceId) -> bool {
        self.class_sources.first().is_some_and(|&first| first <= source)
    }
}

/// A type as the application has it, before any rules are read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Unit,
    Any,
    Primitive(Primitive),
    Text,
    Decimal,
    Date,
    DateTime,
    Optional(Box<Form>),
    List(Box<Form>),
    Map(Box<Form>, Box<Form>),
    /// By its place in [`Bindings::types`].
    Named(usize),
}

/// A record type or an enum.
pub(crate) struct BoundType {
    /// What rules call it, with or without a package.
    pub(crate) name: String,
    /// What its values call it.
    pub(crate) tag: &'static str,
    /// The enum that it is a variant of.
    pub(crate) parent: Option<usize>,
    pub(crate) fields: Vec<(&'static str, Form)>,
    /// Present if it is an enum whose variants hold nothing.
    pub(crate) constants: Option<Vec<&'static str>>,
}

/// How rules spell a use of bound code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Function,
    /// Called on its first parameter.
    Method,
    /// Makes what it returns.
    Constructor,
    Constant,
}

pub(crate) struct BoundCode {
    pub(crate) role: Role,
    /// That of a function or a constant may start with a class.
    pub(crate) name: String,
    pub(crate) parameters: Vec<Form>,
    pub(crate) returns: Form,
    pub(crate) native: Native,
}

pub(crate) type NativeCode = Arc<dyn Fn(Call<'_>) -> Result<Value, Fault> + Send + Sync>;

/// The body of a function that the application supplies. Nothing is known of it but what stands here.
#[derive(Clone)]
pub(crate) struct Native {
    /// Whether it has no effects, and gives equal results for equal arguments.
    pub(crate) pure: bool,
    /// The parameters, all records, whose fields it may write.
    pub(crate) writes: Vec<usize>,
    pub(crate) code: NativeCode,
}

impl fmt::Debug for Native {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Native").field("pure", &self.pure).field("writes", &self.writes).finish_non_exhaustive()
    }
}

/// An object of the application that rules can only call methods on.
pub(crate) type Service = Arc<dyn Any + Send + Sync>;

/// What native code needs of a session.
pub(crate) trait Host: Maker {
    /// The service that a record stands for.
    fn service(&self, record: RecordId) -> Option<&Service>;
}

/// One call of native code.
pub(crate) struct Call<'a> {
    pub(crate) host: &'a mut dyn Host,
    pub(crate) schema: &'a Schema,
    pub(crate) layouts: &'a Layouts,
    pub(crate) arguments: &'a [Value],
    pub(crate) returns: &'a Type,
}

/// Where the bound types have ended up in a schema.
#[derive(Debug, Default)]
pub(crate) struct Layouts {
    pub(crate) by_rust_type: HashMap<any::TypeId, TypeId>,
    /// By [`TypeId`]. A type that is not bound has an empty one.
    pub(crate) by_type: Vec<Layout>,
    /// `None` if several types have the tag. Variants are found through their enums.
    pub(crate) by_tag: HashMap<&'static str, Option<TypeId>>,
}

/// A bound type's parts, in the application's order.
#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub(crate) tag: Option<&'static str>,
    pub(crate) slots: Vec<Slot>,
    pub(crate) variants: Vec<(&'static str, TypeId)>,
}

#[derive(Debug)]
pub(crate) struct Slot {
    pub(crate) name: &'static str,
    pub(crate) field: FieldId,
    pub(crate) ty: Type,
    pub(crate) form: Form,
}
