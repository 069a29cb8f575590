//! A session's facts, globals and queries as the application's own types.

use std::any::{self, Any, type_name};
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{FactHandle, RuleBase, Session};
use crate::eval::Machine;
use crate::host::{self, Mismatch, Writer};
use crate::runtime::{Engine, FactView, RunError};
use crate::value::{self, Shape, Type, Value};

impl From<Mismatch> for RunError {
    fn from(mismatch: Mismatch) -> Self {
        mismatch.into_fault().into()
    }
}

/// # The application's own types
///
/// Values are copied in and out, so the application shares no memory with a session.
impl Session {
    /// Copies a fact out.
    ///
    /// # Errors
    /// If it is gone or of another type, or if rules have given a field a value that `T` cannot hold, such as null.
    pub fn get<T: DeserializeOwned + 'static>(&self, fact: FactHandle) -> Result<T, RunError> {
        self.fact_of_type::<T>(fact)?.read()
    }

    /// Gives a fact new contents. Only the fields that differ count as changed, and if none does nothing happens.
    ///
    /// # Errors
    /// If the fact is gone, or of another type or variant, or if a value does not fit. No field is written then.
    pub fn update<T: Serialize + 'static>(&mut self, fact: FactHandle, contents: &T) -> Result<(), RunError> {
        self.engine.begin()?;
        let Value::Record(record) = self.fact_of_type::<T>(fact)?.value else {
            return Err(RunError::Invalid("a constant cannot change; delete it and insert another".into()));
        };
        let changed = self.writer().overwrite(record, contents)?;
        if !changed.is_empty() {
            self.engine.modify(fact.key, changed.into_iter().collect());
        }
        Ok(())
    }

    /// Copies out the facts of a type, in the order in which they were inserted.
    ///
    /// # Errors
    /// If `T` is not bound, or as for [`Session::get`].
    pub fn facts_of<T: DeserializeOwned + 'static>(&self) -> Result<Vec<T>, RunError> {
        let ty = self.bound_type::<T>()?;
        let facts = self.engine.facts().filter(|(_, fact)| value::is_instance(fact.heap, fact.value, &ty));
        facts.map(|(_, fact)| fact.read()).collect()
    }

    /// Sets a global to a copy of any serde value. See [`Session::set_global`].
    ///
    /// # Errors
    /// If there is no such global, or the value does not fit its type.
    pub fn set_global_from<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result<(), RunError> {
        self.engine.begin()?;
        let place = self.global_place(name)?;
        let ty = self.engine.network.program.globals[place].ty.clone();
        let value = self.writer().write(value, &ty)?;
        self.assign_global(place, value);
        Ok(())
    }

    /// Copies a global out, such as a list of results that actions add to.
    ///
    /// # Errors
    /// If there is no such global, or `T` cannot hold its value.
    pub fn global_as<T: DeserializeOwned>(&self, name: &str) -> Result<T, RunError> {
        let machine = &self.engine.state.machine;
        Ok(host::read(&machine.heap, machine.globals[self.global_place(name)?])?)
    }

    /// Sets a global to a [service](crate::Builder::service). It is shared and not copied.
    ///
    /// # Errors
    /// If there is no such global, or it is of another type.
    pub fn set_service<T: Any + Send + Sync>(&mut self, name: &str, service: Arc<T>) -> Result<(), RunError> {
        self.engine.begin()?;
        let place = self.global_place(name)?;
        let declared = &self.engine.network.program.globals[place].ty;
        let (Ok(ty), &Type::Record(id)) = (self.bound_type::<Arc<T>>(), declared) else {
            return Err(not_a_service::<T>(name));
        };
        if ty != *declared {
            return Err(not_a_service::<T>(name));
        }
        let record = self.engine.state.machine.blank(id)?;
        self.assign_global(place, Value::Record(record));
        self.engine.state.machine.services.push((record, service));
        Ok(())
    }

    /// Asks a query, with a tuple of arguments, and copies out its rows.
    ///
    /// `Row` is a tuple of the columns, or a struct whose fields are named after them, without any `$`. If there is
    /// one column, `Row` may be its type.
    ///
    /// # Errors
    /// As for [`Session::query`], or if `Row` cannot hold a row.
    pub fn query_as<Row: DeserializeOwned>(
        &mut self,
        name: &str,
        arguments: impl Arguments,
    ) -> Result<Vec<Row>, RunError> {
        self.engine.begin()?;
        let network = Arc::clone(&self.engine.network);
        let place = self.query_taking(name, arguments.count())?;
        let query = &network.program.queries[place];
        let arguments = arguments.write(&mut self.writer(), &|place| &query.variables[place].ty)?;
        let rows = self.engine.query(place, &arguments)?;
        let columns: Vec<_> =
            query.columns.iter().filter_map(|column| query.variables[column.index()].name.as_deref()).collect();
        rows.iter().map(|row| Ok(host::read_row(&self.engine.state.machine.heap, &columns, row)?)).collect()
    }

    #[inline]
    pub(super) fn writer(&mut self) -> Writer<'_, Machine> {
        let Engine { network, state } = &mut *self.engine;
        Writer::new(&mut state.machine, &network.program.schema, &network.program.layouts)
    }

    #[inline]
    pub(super) fn bound_type<T: 'static>(&self) -> Result<Type, RunError> {
        let program = &self.engine.network.program;
        let Some(&id) = program.layouts.by_rust_type.get(&any::TypeId::of::<T>()) else {
            return Err(RunError::Invalid(format!("`{}` has not been given to `Builder::fact`", type_name::<T>())));
        };
        Ok(if let Shape::Record = program.schema[id].shape { Type::Record(id) } else { Type::Enum(id) })
    }

    fn fact_of_type<T: 'static>(&self, fact: FactHandle) -> Result<FactView<'_>, RunError> {
        let (fact, ty) = (self.fact(fact)?, self.bound_type::<T>()?);
        if !value::is_instance(fact.heap, fact.value, &ty) {
            let wanted = ty.display(fact.heap.schema());
            return Err(RunError::Invalid(format!("the fact is of type `{}`, not `{wanted}`", fact.type_name())));
        }
        Ok(fact)
    }

    /// Inserts a value, or each item of a list, however nested. Null is skipped.
    fn insert_each(&mut self, facts: Value) {
        match value::elements(&self.engine.state.machine.heap, facts) {
            Some(items) => items.into_iter().for_each(|item| self.insert_each(item)),
            None if facts == Value::Null => {}
            None => drop(self.insert_value(facts)),
        }
    }
}

fn not_a_service<T>(global: &str) -> RunError {
    RunError::Invalid(format!("`{}` is not bound as the service that the global `{global}` holds", type_name::<T>()))
}

impl RuleBase {
    /// Decides in one call: inserts the facts into a new session, fires all rules, and returns the facts of type `T`.
    ///
    /// `facts` is one fact, or any nesting of tuples, lists and options of them, such as `&(&buyer, &items)`. For
    /// globals, other limits or several types of answer, use a [`Session`].
    ///
    /// # Errors
    /// As for [`Session::insert`], [`Session::fire_all`] and [`Session::facts_of`].
    pub fn decide<T: DeserializeOwned + 'static>(&self, facts: &(impl Serialize + ?Sized)) -> Result<Vec<T>, RunError> {
        let mut session = self.session();
        session.engine.begin()?;
        let facts = session.writer().write(facts, &Type::OBJECT)?;
        session.insert_each(facts);
        session.fire_all()?;
        session.facts_of()
    }
}

impl FactView<'_> {
    /// Copies the fact into any serde type that can hold it, such as a struct with only some of its fields.
    ///
    /// # Errors
    /// If `T` cannot hold it, or it refers to itself.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, RunError> {
        Ok(host::read(self.heap, self.value)?)
    }
}

/// The arguments of a query: a tuple of up to eight serde values, such as `()`, `(100,)` or `("SE", &customer)`.
#[expect(private_bounds, reason = "seals the trait, and keeps the engine's values out of the API")]
pub trait Arguments: Tuple {}

impl<T: Tuple> Arguments for T {}

trait Tuple {
    fn count(&self) -> usize;

    fn write<'a>(
        &self,
        writer: &mut Writer<'_, Machine>,
        ty: &dyn Fn(usize) -> &'a Type,
    ) -> Result<Vec<Value>, Mismatch>;
}

macro_rules! tuples {
    ($(($($T:ident $place:tt)*))*) => {$(
        impl<$($T: Serialize),*> Tuple for ($($T,)*) {
            fn count(&self) -> usize {
                <[usize]>::len(&[$($place),*])
            }

            fn write<'a>(&self, _writer: &mut Writer<'_, Machine>, _ty: &dyn Fn(usize) -> &'a Type) -> Result<Vec<Value>, Mismatch> {
                Ok(vec![$(_writer.write(&self.$place, _ty($place))?),*])
            }
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}
