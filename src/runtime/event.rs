//! What a listener is told.

use std::fmt;

use super::propagate::unwrapped;
use crate::eval::Machine;
use crate::network::{BranchPlan, Network};
use crate::value::{self, Data, Fault, FieldId, Heap, Record, RecordId, Value};

pub(crate) type Listener = Box<dyn FnMut(&Event<'_>) + Send>;

/// Something that has happened in a session. Nothing is copied unless the listener asks for it.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A rule is about to fire. The changes that its action makes follow when it has ended.
    Firing(Firing<'a>),
    /// A fact has been inserted.
    Inserted(FactView<'a>),
    /// A fact has been modified.
    Modified(FactView<'a>),
    /// A fact has been deleted, or has lost its last support.
    Deleted(FactView<'a>),
}

/// A match that is about to fire.
pub struct Firing<'a> {
    pub(super) network: &'a Network,
    pub(super) branch: &'a BranchPlan,
    pub(super) machine: &'a Machine,
}

impl<'a> Firing<'a> {
    /// The rule's name.
    pub fn rule(&self) -> &'a str {
        &self.network.program.rules[self.branch.rule].name
    }

    /// The rule's place in load order, from 0.
    pub fn rule_index(&self) -> usize {
        self.branch.rule
    }

    /// The facts of its patterns, outside `not`, `exists` and `accumulate`.
    pub fn facts(&self) -> impl Iterator<Item = FactView<'a>> + use<'a> {
        let machine = self.machine;
        self.branch.fact_slots.iter().map(|&slot| FactView { heap: &machine.heap, value: machine.slot(slot) })
    }
}

impl fmt::Debug for Firing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Firing").field("rule", &self.rule()).finish_non_exhaustive()
    }
}

/// A fact, read in place.
#[derive(Clone, Copy)]
pub struct FactView<'a> {
    pub(crate) heap: &'a Heap,
    pub(crate) value: Value,
}

impl<'a> FactView<'a> {
    pub(crate) fn new(heap: &'a Heap, record: RecordId) -> Self {
        Self { heap, value: unwrapped(heap, record) }
    }

    /// The name of its type.
    pub fn type_name(&self) -> String {
        value::class_name(self.heap, self.value)
    }

    /// Copies the fact. One that is not of a declared type gets one field, `value`.
    ///
    /// # Errors
    /// If it refers to itself, or nests too deep.
    pub fn to_record(&self) -> Result<Record, super::RunError> {
        Ok(self.export()?)
    }

    /// Copies one field.
    ///
    /// # Errors
    /// If there is no such field, or its value refers to itself.
    pub fn get(&self, field: &str) -> Result<Data, super::RunError> {
        let Value::Record(record) = self.value else {
            return Err(super::RunError::Invalid(format!("a `{}` has no fields", self.type_name())));
        };
        let field = self.heap.schema()[self.heap.type_of(record)].field_from(field, FieldId(0))?;
        Ok(value::export(self.heap, self.heap.field(record, field))?)
    }

    fn export(&self) -> Result<Record, Fault> {
        Ok(match value::export(self.heap, self.value)? {
            Data::Record(record) => record,
            other => Record::new(self.type_name()).with("value", other),
        })
    }
}

/// Writes the fact on one line.
impl fmt::Display for FactView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.export() {
            Ok(record) => record.fmt(f),
            Err(_) => write!(f, "{}(...)", self.type_name()),
        }
    }
}

impl fmt::Debug for FactView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
