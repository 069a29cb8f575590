//! Calling the application's code.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Machine, Operand};
use crate::model::{Call, Function, Host, Layouts, Native, Service, VarId};
use crate::value::{RecordId, Schema, Value};

/// Code that hands the parameters in the frame to the application, and yields its answer.
pub(super) fn call(function: &Function, native: &Native, schema: &Arc<Schema>, layouts: &Arc<Layouts>) -> Operand {
    let (code, schema, layouts) = (Arc::clone(&native.code), Arc::clone(schema), Arc::clone(layouts));
    let (parameters, returns) = (function.parameters as u32, function.returns.clone());
    Operand::code(move |machine| {
        let arguments: SmallVec<[Value; 4]> = (0..parameters).map(|place| machine.slot(VarId(place))).collect();
        code(Call { host: machine, schema: &schema, layouts: &layouts, arguments: &arguments, returns: &returns })
    })
}

impl Host for Machine {
    fn service(&self, record: RecordId) -> Option<&Service> {
        self.services.iter().find(|(own, _)| *own == record).map(|(_, service)| service)
    }
}
