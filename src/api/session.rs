//! A working memory, and the rules' matches in it.

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Serialize;

use super::Rows;
use crate::network::{GroupId, Network};
use crate::runtime::{Engine, Event, FactView, Lease, Limits, Outcome, RunError, Spares};
use crate::value::{self, Data, FactKey, Fault, FieldId, Record, RecordId, Type, Value, hint};

/// Names a fact of one session. It stays valid until the fact is deleted or the session is reset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FactHandle {
    session: u64,
    pub(crate) key: FactKey,
}

/// Facts, globals and an agenda, on one [`RuleBase`](super::RuleBase).
///
/// A session can be sent to another thread, and takes no lock between its opening and its end. Changes only queue work:
/// matching happens when rules are fired or a query is asked.
pub struct Session {
    pub(crate) engine: Lease,
    /// Tells this session's handles from all others.
    id: u64,
    pub(super) firings: u64,
}

fn new_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> RunError {
    RunError::Invalid(format!("there is no {what} `{name}`{}", hint(name, known)))
}

impl Session {
    pub(super) fn new(network: &Arc<Network>, spares: &Spares) -> Self {
        Self { engine: spares.lease(network), id: new_id(), firings: 0 }
    }

    /// Inserts a copy of a fact: a value of a type given to [`Builder::fact`](crate::Builder::fact), or a [`Record`],
    /// whose missing fields take their defaults.
    ///
    /// # Errors
    /// If the type, a field or a value does not fit the rules.
    pub fn insert<T: Serialize + 'static>(&mut self, fact: &T) -> Result<FactHandle, RunError> {
        self.engine.begin()?;
        let fact = match (fact as &dyn Any).downcast_ref::<Record>() {
            Some(record) => value::import_record(&mut self.engine.state.machine, record)?,
            None => {
                let ty = self.bound_type::<T>()?;
                self.writer().write(fact, &ty)?
            }
        };
        Ok(self.insert_value(fact))
    }

    #[inline(always)]
    pub(crate) fn handle(&self, key: FactKey) -> FactHandle {
        FactHandle { session: self.id, key }
    }

    #[inline]
    pub(crate) fn insert_value(&mut self, fact: Value) -> FactHandle {
        FactHandle { session: self.id, key: self.engine.insert(fact) }
    }

    /// Writes fields of a fact. Only those count as changed, even if a value is the same as before.
    ///
    /// # Errors
    /// If the fact is gone, or a field or a value does not fit. No field is written then.
    pub fn modify<'a>(
        &mut self,
        fact: FactHandle,
        fields: impl IntoIterator<Item = (&'a str, Data)>,
    ) -> Result<(), RunError> {
        self.engine.begin()?;
        let record = self.record(fact)?;
        let Engine { network, state } = &mut *self.engine;
        let declaration = &network.program.schema[state.machine.heap.type_of(record)];
        let mut values = Vec::new();
        for (name, data) in fields {
            let field = declaration.field_from(name, FieldId(0))?;
            let value = value::import(&mut state.machine, &data, &declaration[field].ty);
            values.push((field, value.map_err(|fault| Fault::new(format!("field `{name}`: {}", fault.message())))?));
        }
        self.write(fact, &values)
    }

    #[inline]
    pub(crate) fn write(&mut self, fact: FactHandle, fields: &[(FieldId, Value)]) -> Result<(), RunError> {
        let record = self.record(fact)?;
        fields.iter().for_each(|&(field, value)| self.engine.state.machine.heap.set_field(record, field, value));
        self.engine.modify(fact.key, fields.iter().map(|&(field, _)| field).collect());
        Ok(())
    }

    /// Deletes a fact.
    ///
    /// # Errors
    /// If it is gone already.
    #[inline]
    pub fn delete(&mut self, fact: FactHandle) -> Result<(), RunError> {
        self.engine.begin()?;
        self.record(fact)?;
        self.engine.delete(fact.key);
        Ok(())
    }

    #[inline]
    pub(crate) fn record(&self, fact: FactHandle) -> Result<RecordId, RunError> {
        match self.engine.record(fact.key) {
            Some(record) if fact.session == self.id => Ok(record),
            _ => Err(RunError::NoSuchFact),
        }
    }

    /// Reads a fact.
    ///
    /// # Errors
    /// If it is gone.
    pub fn fact(&self, fact: FactHandle) -> Result<FactView<'_>, RunError> {
        Ok(FactView::new(&self.engine.state.machine.heap, self.record(fact)?))
    }

    /// The facts, in the order in which they were inserted.
    ///
    /// A logical fact that has lost its support is listed until the agenda has reached the rule that inserted it.
    pub fn facts(&self) -> impl ExactSizeIterator<Item = (FactHandle, FactView<'_>)> {
        self.engine.facts().map(|(key, fact)| (FactHandle { session: self.id, key }, fact))
    }

    /// How many facts there are.
    pub fn fact_count(&self) -> usize {
        self.engine.fact_count()
    }

    /// Sets a global. As in Drools, conditions that have been tested are not tested again.
    ///
    /// # Errors
    /// If there is no such global, or the value does not fit its type.
    pub fn set_global(&mut self, name: &str, value: impl Into<Data>) -> Result<(), RunError> {
        self.engine.begin()?;
        let place = self.global_place(name)?;
        let Engine { network, state } = &mut *self.engine;
        let value = value::import(&mut state.machine, &value.into(), &network.program.globals[place].ty)?;
        self.assign_global(place, value);
        Ok(())
    }

    /// Lets go of any service that the global held, since its record may now be collected and used again.
    pub(super) fn assign_global(&mut self, place: usize, value: Value) {
        let machine = &mut self.engine.state.machine;
        let former = std::mem::replace(&mut machine.globals[place], value);
        machine.services.retain(|&(record, _)| Value::Record(record) != former);
    }

    /// Copies a global, such as a list that actions add to.
    ///
    /// # Errors
    /// If there is no such global, or its value refers to itself.
    pub fn global(&self, name: &str) -> Result<Data, RunError> {
        let machine = &self.engine.state.machine;
        Ok(value::export(&machine.heap, machine.globals[self.global_place(name)?])?)
    }

    pub(crate) fn global_place(&self, name: &str) -> Result<usize, RunError> {
        let names = || self.engine.network.program.globals.iter().map(|global| global.name.as_str());
        names().position(|global| global == name).ok_or_else(|| unknown("global", name, names()))
    }

    /// Gives an agenda group the focus, until it has nothing left to fire.
    ///
    /// # Errors
    /// If no rule is in that group, or as for [`Session::fire_all`].
    pub fn focus(&mut self, group: &str) -> Result<(), RunError> {
        self.engine.begin()?;
        let group = self.group(group)?;
        self.engine.focus(group)
    }

    pub(crate) fn group(&self, name: &str) -> Result<GroupId, RunError> {
        let groups = &self.engine.network.groups;
        let place = groups
            .get_index_of(name)
            .ok_or_else(|| unknown("agenda group", name, groups.iter().map(String::as_str)))?;
        Ok(GroupId(place as u32))
    }

    /// Fires rules until no match is waiting, or an action halts.
    ///
    /// # Errors
    /// If an action or a condition fails, or a limit is reached. [`RunError`] says what state that leaves.
    pub fn fire_all(&mut self) -> Result<Outcome, RunError> {
        self.fire(u64::MAX)
    }

    /// Fires at most this many matches. The others keep waiting.
    ///
    /// # Errors
    /// As for [`Session::fire_all`].
    pub fn fire(&mut self, most: u64) -> Result<Outcome, RunError> {
        self.engine.begin()?;
        self.engine.fire(most, &mut self.firings)
    }

    /// How many matches have fired since the session was opened or reset, failed ones included.
    pub fn firings(&self) -> u64 {
        self.firings
    }

    /// Asks a query of the rule base.
    ///
    /// # Errors
    /// If there is no such query or the arguments do not fit it, or as for [`Session::fire_all`].
    pub fn query(&mut self, name: &str, arguments: &[Data]) -> Result<Rows, RunError> {
        self.engine.begin()?;
        let network = Arc::clone(&self.engine.network);
        let place = self.query_taking(name, arguments.len())?;
        let query = &network.program.queries[place];
        let import = |(data, ty): (&Data, &Type)| value::import(&mut self.engine.state.machine, data, ty);
        let types = query.variables.iter().map(|parameter| &parameter.ty);
        let arguments: Vec<_> = arguments.iter().zip(types).map(import).collect::<Result<_, _>>()?;
        let rows = self.engine.query(place, &arguments)?;
        let export = |row: Vec<Value>| {
            row.into_iter().map(|value| value::export(&self.engine.state.machine.heap, value)).collect()
        };
        Ok(Rows {
            columns: query.columns.iter().filter_map(|column| query.variables[column.index()].name.clone()).collect(),
            rows: rows.into_iter().map(export).collect::<Result<_, Fault>>()?,
        })
    }

    pub(super) fn query_taking(&self, name: &str, arguments: usize) -> Result<usize, RunError> {
        let place = self.query_place(name)?;
        match self.engine.network.program.queries[place].parameters {
            wanted if wanted == arguments => Ok(place),
            wanted => Err(RunError::Invalid(format!("the query `{name}` takes {wanted} arguments, not {arguments}"))),
        }
    }

    pub(crate) fn query_place(&self, name: &str) -> Result<usize, RunError> {
        let names = || self.engine.network.program.queries.iter().map(|query| query.name.as_str());
        names().position(|query| query == name).ok_or_else(|| unknown("query", name, names()))
    }

    /// Replaces the limits.
    pub fn set_limits(&mut self, limits: Limits) {
        self.engine.set_limits(limits);
    }

    /// Has a function told of every firing and every change to a fact, instead of any earlier one.
    pub fn listen(&mut self, listener: impl FnMut(&Event<'_>) + Send + 'static) {
        self.engine.state.listener = Some(Box::new(listener));
    }

    /// Has a function given what actions write to `System.out`. Until this is called, that text is dropped.
    pub fn print_to(&mut self, output: impl FnMut(&str) + Send + 'static) {
        self.engine.state.machine.output = Some(Box::new(output));
    }

    /// Forgets the facts, the globals and the agenda. The limits, the listener and the output stay.
    pub fn reset(&mut self) {
        self.engine.reset();
        (self.id, self.firings) = (new_id(), 0);
    }

    /// The rules of an agenda group that have a match waiting, by their places in load order.
    #[cfg(feature = "net")]
    pub(crate) fn waiting_rules(&mut self, group: &str) -> Result<Vec<usize>, RunError> {
        self.engine.begin()?;
        let group = self.group(group)?;
        self.engine.waiting_rules(group)
    }

    /// Fires a rule's first waiting match, whatever has the focus, and leaves it waiting. Says whether there was one.
    #[cfg(feature = "net")]
    pub(crate) fn fire_rule(&mut self, rule: usize) -> Result<bool, RunError> {
        self.engine.begin()?;
        self.engine.fire_rule(rule)
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("facts", &self.fact_count())
            .field("firings", &self.firings)
            .finish_non_exhaustive()
    }
}
