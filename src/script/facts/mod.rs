//! Files of facts: JSON, JSON Lines, CSV and Excel's workbooks.

mod json;
mod names;
#[cfg(feature = "sheets")]
mod rows;
mod values;

use std::path::Path;

use super::ScriptError;
use crate::api::Session;
use crate::diag::{Diagnostic, InputError, Remarks, Source, Span};
use crate::notation::{Complaint, Conventions};
use crate::runtime::RunError;
use crate::value::{self, Data, FieldId, TypeId, Value};

/// A file of facts, to be inserted into a session.
///
/// JSON holds facts by type, as `{"Order": [{"total": 12}]}`, or objects alone, in an array or one to a line. With the
/// feature `sheets`, CSV and Excel files hold a fact in each row, under a row of field names. Where a file does not
/// name the type of its facts, its own name or its fields tell.
///
/// ```
/// use verete::RuleBase;
/// use verete::script::{Conventions, DateOrder, FactFile};
///
/// let drl = "declare Order  total : double  due : java.time.LocalDate  end";
/// let mut session = RuleBase::builder().source("shop.drl", drl).build()?.session();
/// let file = FactFile::new("march.json", br#"[{"Total": "1,200.50", "Due": "03/04/2026"}]"#);
/// assert!(file.insert_into(&mut session, &Conventions::default()).is_err());
///
/// let mut conventions = Conventions::default();
/// conventions.dates = Some(DateOrder::DayFirst);
/// file.insert_into(&mut session, &conventions)?;
/// assert_eq!(session.fact_count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct FactFile<'a> {
    name: &'a str,
    bytes: &'a [u8],
    type_name: Option<&'a str>,
}

impl<'a> FactFile<'a> {
    /// Messages call the file by this name.
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Self {
        Self { name, bytes, type_name: None }
    }

    /// States the type of the facts that do not name their own.
    #[must_use]
    pub fn of_type(self, type_name: &'a str) -> Self {
        Self { type_name: Some(type_name), ..self }
    }

    /// Inserts the facts in order, and returns the warnings, such as of a column that is no field.
    ///
    /// # Errors
    /// If a value is malformed, ambiguous or does not fit the rules. Other facts of the file may have been inserted.
    pub fn insert_into(&self, session: &mut Session, conventions: &Conventions) -> Result<Remarks, ScriptError> {
        let schema = &session.engine.network.program.schema;
        let stated = self.type_name.map(|name| names::type_named(schema, name)).transpose();
        let stated = stated.map_err(|message| self.refusal(Complaint { message, help: None }))?;
        #[cfg(feature = "sheets")]
        if !crate::sheets::is_json(self.name, self.bytes) {
            return rows::insert(self, stated, session, conventions);
        }
        json::insert(self, stated, session, conventions)
    }

    /// The name without its folder and extension.
    fn stem(&self) -> &str {
        Path::new(self.name).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
    }

    fn refusal(&self, Complaint { message, help }: Complaint) -> ScriptError {
        let mut remarks = Remarks::default();
        let span = Span::new(remarks.sources.add(Source::new(self.name, "")), 0..0);
        remarks.diagnostics.push(Diagnostic { help, ..Diagnostic::error("bad-input", span, message) });
        ScriptError::Input(InputError(remarks))
    }
}

/// Inserts a fact. An error comes with the place of the field that caused it, if one did.
fn insert(session: &mut Session, ty: TypeId, fields: &[(FieldId, Data)]) -> Result<(), (Option<usize>, RunError)> {
    session.engine.begin().map_err(|error| (None, error))?;
    let engine = &mut *session.engine;
    let (declaration, machine) = (&engine.network.program.schema[ty], &mut engine.state.machine);
    let record = machine.heap.ensure_room(0).and_then(|()| machine.blank(ty)).map_err(|fault| (None, fault.into()))?;
    for (place, (field, data)) in fields.iter().enumerate() {
        let value =
            value::import(machine, data, &declaration[*field].ty).map_err(|fault| (Some(place), fault.into()))?;
        machine.heap.set_field(record, *field, value);
    }
    session.insert_value(Value::Record(record));
    Ok(())
}
